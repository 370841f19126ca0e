// What a search may leave out because no step of the reference could tell the difference.
#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

/// What can ever happen in a world.
struct Possible {
  /// Of all its pods. One that is not above it has no victims, and is never nominated.
  std::int64_t lowestPriority = std::numeric_limits<std::int64_t>::max();
  /// Of its pending pods.
  std::int64_t highestPriority = std::numeric_limits<std::int64_t>::min();
  /// As they arrive.
  std::vector<RevisionId> pendingPods;
  bool secondPendingPod = false;
  /// Some change is to a pending pod, or to an object that is neither a node nor a pod.
  bool ownChange = false;
  bool listerChange = false;
  /// A pending pod has the name of another pod.
  bool recreation = false;
  /// Some change is to a finished pod, or to the phase of one.
  bool finishing = false;
  /// Some pod comes as the victim of an earlier preemption, and so goes at no cost.
  bool victims = false;
};

/// What of that is still to come in one run.
struct RemainingBudget {
  /// Or faults.
  bool changes = true;
  bool arrivals = true;
};

/// Each step that it names commutes with every step of the other actors, now and later, and so may
/// be taken at once.
class Independence {
 public:
  /// Both must outlive it.
  Independence(const Framework& framework, const Possible& possible);

  /// One that touches nothing that another actor may still touch.
  std::optional<Step> localStep(const State& state, RemainingBudget prospect) const;
  /// A handler's move that every hint will skip.
  std::optional<Step> silentMove(const State& state, RemainingBudget prospect) const;

  /// Whether the next step of the one cycle, the informers and the writes to the API server commute
  /// with all that the listeners and the timers can do before one of them moves.
  bool mayCycleGoFirst(const State& state, RemainingBudget prospect) const;
  /// Whether nothing but its listener can tell when someone else makes the write.
  bool isForListenerAlone(const Write& write) const;

  // independence_echoes.cpp
  /// The informer's step for an echo.
  std::optional<Step> informingOfEcho(const State& state) const;
  /// Whether the listener of unscheduled pods has echoes alone, which would do nothing if it took
  /// them now, and which it can still take to no effect after any one step of the others.
  bool mayEchoesWait(const State& state, RemainingBudget prospect) const;

  /// Drops the events of the in-flight log that will queue no pod.
  void pruneLog(State& state, RemainingBudget prospect) const;

 private:
  bool isLocal(const State& state, const Cycle& cycle, RemainingBudget prospect) const;
  bool isLocalBinding(const State& state, const Cycle& cycle, RemainingBudget prospect) const;
  bool bindsBlindly(const Cycle& cycle) const;
  std::optional<Step> localDelivery(const State& state) const;
  bool isEcho(const Notification& notification) const;
  bool isIdle(const State& state, RemainingBudget prospect, const Notification& echo) const;
  bool areListersFinal(const State& state, RemainingBudget prospect) const;
  bool arePodsFinal(RemainingBudget prospect) const;
  bool areHintsFinal(const State& state, RemainingBudget prospect) const;
  using Hearers = SmallVector<RevisionId, 8>;

  bool isCacheFinal(const State& state, RemainingBudget prospect) const;
  Hearers hearers(const State& state, RemainingBudget prospect) const;
  PluginSet finalRejectors(const State& state, const Hearers& pods) const;
  bool isSkipped(const State& state, RemainingBudget prospect, const EventInstance& occurrence,
                 PluginSet plugins = ~PluginSet{0}) const;

  const Framework& framework_;
  const RevisionStore& revisions_;
  const Possible& possible_;
  bool nominates_;
  /// Nothing but a hint's answer, or a wildcard, gets a pod out of the pool.
  bool hintsDecide_;
  /// Beside that, only a pod's own cycles look for it in a lister, and none waits at Permit.
  bool isPlain_;
  /// For each revision, the pending pod that plugins take it for, or None.
  std::shared_ptr<DenseMemo<RevisionId>> hearers_ = std::make_shared<DenseMemo<RevisionId>>();
};

}  // namespace schedcheck
