// Decides whether `check` explores an input as one world or one pod at a time, and in the second
// case runs the searches and adds up their results. For each class of equivalent pods it searches
// the slices (slicing/slice.hpp) and the screened single changes (slicing/single_changes.hpp). If
// the input is small enough, it then searches all pending pods together.
#pragma once

#include "checker/check_world.hpp"

namespace schedcheck {

/// Checks the world, sliced if need be. runControllers must have turned its workloads into pods.
WorldResult checkSliced(World world, const SchedulerSetup& setup, const CheckOptions& options,
                        int bound);

}  // namespace schedcheck
