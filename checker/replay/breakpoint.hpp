// Breakpoints. A scenario's `hold` step pauses one pod at a point of its cycle, and `release` lets
// it continue. This maps those points to steps of the reference.
#pragma once

#include "reference/scheduler.hpp"

namespace schedcheck {

/// Whether the breakpoint keeps this step from being taken.
bool isBlockedBy(const Breakpoint& breakpoint, const Scheduler& scheduler, const State& state,
                 Step step);

}  // namespace schedcheck
