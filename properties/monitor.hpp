// Judges states and steps of the reference by every property.
#pragma once

#include "properties/oracle.hpp"
#include "properties/property.hpp"
#include "reference/scheduler.hpp"

namespace schedcheck {

struct Transition {
  const State& before;
  Step step;
  const StepLog& stepLog;
  const State& after;
};

class Monitor {
 public:
  explicit Monitor(const Scheduler& scheduler)
      : scheduler_(scheduler), revisions_(scheduler.revisions()), oracle_(scheduler.framework()) {}

  void checkState(const State& state, bool hurried, Observations& seen) const {
    checkAccounts(state, seen);
    checkParkedPods(state, hurried, seen);
  }
  /// Whether the queues, the log, the gauges and the room that is held add up.
  void checkAccounts(const State& state, Observations& seen) const;
  /// Whether the pods that stay queued for good should be. `hurried` says that a Permit timer has
  /// fired while something else could still move. A pod that is parked after that has lost no
  /// wake-up.
  void checkParkedPods(const State& state, bool hurried, Observations& seen) const;
  void checkStep(const Transition& transition, Observations& seen) const;

  const Oracle& oracle() const { return oracle_; }

 private:
  // state_properties.cpp
  void checkPlaces(const State& state, Observations& seen) const;
  void checkHeldRoom(const State& state, Observations& seen) const;

  // parked_pods.cpp
  /// Whether the pod fits and stays parked for ever, while other pods keep the scheduler busy.
  bool staysParkedBesideLoop(const State& start, ObjectId pod) const;
  Symbol owedNode(const QueuedPodInfo& entry, RevisionId pod, ObjectSetId api,
                  Observations& seen) const;
  // queue_properties.cpp
  void checkGate(const Transition& transition, const QueuedPodInfo* before,
                 const QueuedPodInfo& after, Observations& seen) const;
  void checkWakeup(const Transition& transition, const QueuedPodInfo& before,
                   const QueuedPodInfo& after, Observations& seen) const;
  void checkRequeue(const Transition& transition, const QueuedPodInfo& after,
                    Observations& seen) const;
  void checkRejectors(const Transition& transition, Observations& seen) const;

  // attempt_properties.cpp
  const Observations& checkAttempt(const StepLog& stepLog) const;

  // waste.cpp
  void checkWaste(const HintCall& call, ObjectSetId api, Observations& seen) const;
  bool mayMatter(PluginId id, const HintCall& call, ObjectSetId context) const;

  const Scheduler& scheduler_;
  const RevisionStore& revisions_;
  Oracle oracle_;
  Memo<std::array<std::uint32_t, 7>, Observations> attempts_;
  Memo<std::array<std::uint32_t, 5>, bool> matters_;
};

}  // namespace schedcheck
