// Runs the reference's controllers of volumes and devices beside a scheduler under test. The
// harness has no kube-controller-manager, whose timing it could not control.
#pragma once

#include <functional>

#include "model/api_server/change.hpp"

namespace schedcheck::conformance {

/// Makes the writes that are due, one at a time, until there is none. `write` has to return once
/// the scheduler is idle again. Throws TargetError if the writes do not end.
void runControllers(const std::function<std::vector<Object>()>& list,
                    const std::function<void(const Change&)>& write);

}  // namespace schedcheck::conformance
