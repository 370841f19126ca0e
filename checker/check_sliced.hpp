// Decides whether an input is explored as one world or pod by pod, and sums up the parts.
#pragma once

#include "checker/check_world.hpp"

namespace schedcheck {

/// The world's workloads must have been turned into pods.
WorldResult checkSliced(World world, const SchedulerSetup& setup, const CheckOptions& options,
                        int bound);

}  // namespace schedcheck
