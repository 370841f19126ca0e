// Partial-order reduction. If a step commutes with everything that the other actors can still do,
// the search takes that step alone and loses no behaviour (an ample set of one step). Each function
// here is a sufficient condition for that, argued from what the steps of the reference read and
// write.
//
// Many conditions need to know that something will never change again. They get that from what can
// happen in the world at all, and from what the run's budget still allows. reductions_test.cpp
// compares searches with and without them.
#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

/// What can happen in any run of a world.
struct WorldFacts {
  /// The lowest priority of any pod. A pod whose priority is not above it has no victims, and is
  /// never nominated.
  std::int64_t lowestPriority = std::numeric_limits<std::int64_t>::max();
  /// The highest priority of a pending pod.
  std::int64_t highestPriority = std::numeric_limits<std::int64_t>::min();
  /// The pending pods, each as it is created.
  std::vector<RevisionId> pendingPods;
  bool secondPendingPod = false;
  /// Whether some change is to a pending pod, and whether one is to an object that is neither a
  /// node nor a pod.
  bool ownChange = false;
  bool listerChange = false;
  /// True if a pending pod has the name of another pod.
  bool recreation = false;
  /// True if some change is to a finished pod, or to the phase of a pod.
  bool finishing = false;
  /// True if some pod starts as the victim of an earlier preemption, so that its deletion costs no
  /// change.
  bool victims = false;
  /// True if some plugin may notice the labels that a binding copies from the node to the pod.
  bool topologyLabelsMatter = false;
};

/// What can still happen in one run.
struct RemainingBudget {
  /// True while the budget allows another change or injected fault.
  bool changes = true;
  /// True while some pending pod is still to be created.
  bool arrivals = true;
};

/// Finds steps that commute with every step of the other actors, now and later.
class Independence {
 public:
  /// Both arguments must outlive it.
  Independence(const Framework& framework, const WorldFacts& facts);

  /// Returns a step that touches nothing that another actor may still touch.
  std::optional<Step> localStep(const State& state, RemainingBudget budget) const;
  /// Returns a handler's step that only offers an event for which every hint will say QueueSkip.
  std::optional<Step> skippedMove(const State& state, RemainingBudget budget) const;

  /// Whether the next step of the one cycle, the informers and the writes to the API server commute
  /// with all that the listeners and the timers can do before one of them moves.
  bool mayCycleGoFirst(const State& state, RemainingBudget budget) const;
  /// Whether only its listener can tell at which moment someone else makes this write.
  bool isForListenerAlone(const Write& write) const;

  // Returns the informer's step if the next pod notification is an own status update. This and the
  // next are in partial_order_status_updates.cpp.
  std::optional<Step> informingOfOwnStatusUpdate(const State& state) const;
  /// Whether the listener of unscheduled pods has only own status updates to handle, which would do
  /// nothing now, and would still do nothing after any one step of the others.
  bool mayOwnStatusUpdatesWait(const State& state, RemainingBudget budget) const;

  /// Removes the events of inFlightEvents that can requeue no pod.
  void pruneInFlightEvents(State& state, RemainingBudget budget) const;

 private:
  bool isLocal(const State& state, const Cycle& cycle, RemainingBudget budget) const;
  bool isLocalBinding(const State& state, const Cycle& cycle, RemainingBudget budget) const;
  bool bindsWithoutReadingCache(const Cycle& cycle) const;
  std::optional<Step> localDelivery(const State& state) const;
  bool isOwnStatusUpdate(const Notification& notification) const;
  bool hasNoEffect(const State& state, RemainingBudget budget, const Notification& update) const;
  bool areListersFinal(const State& state, RemainingBudget budget) const;
  bool arePodsFinal(RemainingBudget budget) const;
  bool areHintsFinal(const State& state, RemainingBudget budget) const;
  using PendingPods = SmallVector<RevisionId, 8>;

  bool isCacheFinal(const State& state, RemainingBudget budget) const;
  PendingPods pendingPodVersions(const State& state, RemainingBudget budget) const;
  PluginSet finalRejectors(const State& state, const PendingPods& pods) const;
  bool isSkipped(const State& state, RemainingBudget budget, const EventInstance& event,
                 PluginSet plugins = ~PluginSet{0}) const;

  const Framework& framework_;
  const RevisionStore& revisions_;
  const WorldFacts& facts_;
  /// True if some pod can preempt another, and so be nominated.
  bool nominates_;
  /// True if only a hint's answer or a wildcard event gets a pod out of unschedulablePods.
  bool hintsDecide_;
  /// True if, beyond that, only a pod's own cycles look for it in a lister, and no pod waits at
  /// Permit.
  bool isPlain_;
  /// For each revision, the pending pod as plugins see it, or None if it is no pending pod.
  std::shared_ptr<DenseMemo<RevisionId>> asPluginsSee_ = std::make_shared<DenseMemo<RevisionId>>();
};

}  // namespace schedcheck
