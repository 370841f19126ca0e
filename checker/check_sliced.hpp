// Decides whether an input is explored as one world or pod by pod, and sums up the parts.
#pragma once

#include "checker/check_world.hpp"

namespace schedcheck {

/// The world's workloads must have been turned into pods.
Examination examineInParts(World world, const Setup& setup, const CheckOptions& options, int bound);

}  // namespace schedcheck
