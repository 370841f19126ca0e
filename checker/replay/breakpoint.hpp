// Which steps of the reference a scenario's `hold` keeps back.
#pragma once

#include "reference/scheduler.hpp"

namespace schedcheck {

bool isBlockedBy(const Breakpoint& hold, const Scheduler& scheduler, const State& state, Step step);

}  // namespace schedcheck
