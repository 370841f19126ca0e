// Every release has faults that even a pod without any constraint can run into. They say nothing
// about a user's input, and no edit of it avoids them, so they do not fail its check. Which faults
// those are is found out by checking such a pod.
#pragma once

#include "checker/check.hpp"

namespace schedcheck {

/// Turns each finding into a note if only such faults cause it. `world` is the input as it was
/// given.
void excuseCommonFaults(const World& world, const CheckOptions& options,
                        std::vector<Finding>& findings, CheckReport& report);

}  // namespace schedcheck
