// Checks a scheduler that is not kube-scheduler against what every scheduler owes its users: it
// binds a pod only to a node on which the pod fits, and leaves no pod pending that fits somewhere.
// The reference says what fits. The order of pods and the choice among nodes are the scheduler's.
#pragma once

#include "conformance/differential/refinement_check.hpp"

namespace schedcheck::conformance {

/// Returns the target without the capabilities whose outcomes a PlacementCheck cannot judge, so
/// that no scenario is generated for them.
TargetInfo withOnlyPlacements(TargetInfo targetInfo);

/// Follows a target through a scenario, one step at a time. Both arguments must outlive it.
class PlacementCheck {
 public:
  PlacementCheck(const TargetInfo& targetInfo, const Scenario& scenario);

  /// Whether the observation would be right after the next step.
  bool allows(const Observation& observed);
  /// Judges the observation after the next step. It must not be called once `isOver`.
  void advance(const Observation& observed);
  bool isOver() const { return comparison_.difference || comparison_.endsEarly; }
  const Comparison& comparison() const { return comparison_; }

 private:
  const TargetInfo& targetInfo_;
  const Scenario& scenario_;
  SchedulerSetup setup_;
  Testbed testbed_;
  /// The cluster after the steps so far, with the target's choices.
  std::vector<Object> objects_;
  Observation last_;
  std::size_t steps_ = 0;
  Comparison comparison_;
};

}  // namespace schedcheck::conformance
