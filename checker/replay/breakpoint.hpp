// Which steps of the reference a scenario's `hold` keeps back.
#pragma once

#include "reference/scheduler.hpp"

namespace schedcheck {

bool keepsBack(const Hold& hold, const Scheduler& scheduler, const State& state, Step step);

}  // namespace schedcheck
