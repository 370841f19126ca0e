// Checks a scheduler that is not kube-scheduler against what every scheduler owes its users: it
// binds a pod only to a node on which the pod fits, and leaves no pod pending that fits somewhere.
// The reference says what fits. The order of pods and the choice among nodes are the scheduler's.
#pragma once

#include "conformance/differential/refinement_check.hpp"

namespace schedcheck::conformance {

/// Returns the target without the capabilities whose outcomes `checkPlacements` cannot judge, so
/// that no scenario is generated for them.
TargetInfo withOnlyPlacements(TargetInfo targetInfo);

/// `observed` has an observation for each step, or for a prefix of the steps.
Comparison checkPlacements(const TargetInfo& targetInfo, const Scenario& scenario,
                           const std::vector<Observation>& observed);

}  // namespace schedcheck::conformance
