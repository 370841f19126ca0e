// Partial-order reduction by stubborn sets. A set of actors is stubborn if nothing that the other
// actors can do while these stand still conflicts with the next step of one of them. Whatever a run
// does before one of them moves can then be done afterwards, so the search tries only their steps.
//
// Two more conditions keep every violation. The set has a step that keeps the scheduler from being
// idle, so that no idle state is skipped. And every cycle of the graph has a state in which all
// actors are tried, so that none is put off for ever.
#pragma once

#include <optional>
#include <vector>

#include "checker/reduction/choice.hpp"
#include "checker/reduction/deliveries.hpp"

namespace schedcheck {

class StubbornSets {
 public:
  /// The first three arguments must outlive it. `gatesArrivals` says that PreEnqueue may gate a pod
  /// that is new to the queue.
  StubbornSets(const Scheduler& scheduler, const WorldFacts& facts,
               const StepFootprints& footprints, Reductions reductions, bool gatesArrivals);

  /// Returns a step that is a stubborn set by itself, and for which `isOnlyChoice` holds.
  std::optional<Step> localStep(const Outlook& outlook,
                                const std::function<bool(Step)>& isOnlyChoice) const;
  /// Given all enabled transitions, keeps those of a small stubborn set and sets their deliveries.
  /// `isEchoInTheWay` tells whether some pod is schedulable, or the bound on lag has left out a
  /// Pop.
  void reduce(const Outlook& outlook, const std::function<bool()>& isEchoInTheWay,
              std::vector<Choice>& choices) const;

  const Deliveries& deliveries() const { return deliveries_; }

 private:
  class Actors;

  /// All that one kind of actor may touch, in a form that tells for which objects it conflicts.
  struct Bound {
    Bound() = default;
    Bound(const StepFootprints& footprints, Footprint (StepFootprints::*of)(ObjectMask) const)
        : common((footprints.*of)(0)), all((footprints.*of)(allObjects)) {}

    ObjectMask conflicts(const Footprint& other) const {
      return common.conflictsWith(other) ? allObjects : all.conflicts(other);
    }

    Footprint common;
    Footprint all;
  };

  std::optional<Step> needlessBackoff(const Outlook& outlook) const;

  const Scheduler& scheduler_;
  const WorldFacts& facts_;
  const StepFootprints& footprints_;
  Reductions reductions_;
  bool gatesArrivals_;
  Deliveries deliveries_;
  /// By the contents of the API server: the pending pods that it lacks, and lacks as bound pods.
  DenseMemo<std::pair<ObjectMask, ObjectMask>> absentAndUnbound_;
  Bound informing_, clusterObjects_, unscheduledPods_, queueing_, deletingAssumed_, scheduling_;
};

}  // namespace schedcheck
