// A runtime monitor for the reference scheduler. It checks every safety property on the states and
// steps that it is shown. It only observes: it reads the state and the step log, and compares them
// with the oracle's answers. The checks are spread over the .cpp files named below.
#pragma once

#include <algorithm>

#include "properties/oracle.hpp"
#include "properties/property.hpp"
#include "reference/scheduler.hpp"

namespace schedcheck {

/// One step of the scheduler, with the states on both sides of it.
struct Transition {
  const State& before;
  Step step;
  const StepLog& stepLog;
  const State& after;
};

/// The pod's entry in any sub-queue, or null. Unlike the queue's own lookup by name, this does not
/// confuse a recreated pod with its predecessor.
inline const QueuedPodInfo* entryOf(const RevisionStore& revisions, const State& state,
                                    ObjectId pod) {
  for (const QueuedPodInfo& entry : state.queue.entries) {
    if (revisions.objectIdOf(entry.pod) == pod) return &entry;
  }
  return nullptr;
}

/// Whether no informer, handler or goroutine has work to do. Pods may still be queued, or wait at
/// Permit.
inline bool areActorsIdle(const State& state) {
  return state.informers.empty() && state.listeners.empty() && state.preemptions.empty() &&
         std::ranges::all_of(
             state.cycles, [](const Cycle& cycle) { return cycle.nextStep() == StepKind::Permit; });
}

/// Whether a preempted pod is still terminating. Its deletion is certain to come, and may wake
/// other pods.
inline bool hasTerminatingVictim(const RevisionStore& revisions, const State& state) {
  return std::ranges::any_of(revisions.contents(state.api),
                             [&](RevisionId id) { return revisions[id].preempted; });
}

/// The plugins that made a call which passes the test.
template <class Calls, class Test>
PluginSet pluginsWhere(const Calls& calls, const Test& test) {
  PluginSet plugins = 0;
  for (const Call& call : calls) plugins |= test(call) ? only(call.plugin) : 0;
  return plugins;
}

/// Sets of `whenIdle` invariants, with one bit for each.
struct UnmetInvariants {
  /// Those that are false, or whose stated premise is.
  std::uint64_t all = 0;
  std::uint64_t failing = 0;
};

/// Each check adds its results to `seen`. Several threads may use one monitor at a time.
class Monitor {
 public:
  explicit Monitor(const Scheduler& scheduler)
      : scheduler_(scheduler), revisions_(scheduler.revisions()), oracle_(scheduler.framework()) {}

  void checkState(const State& state, bool permitTimedOutEarly, Observations& seen) const {
    checkInvariants(state, seen);
    checkUnschedulablePods(state, permitTimedOutEarly, seen);
  }
  /// Checks that the sub-queues, the in-flight events, the gauges, and the assumed and nominated
  /// pods are consistent with each other and with the API server.
  void checkInvariants(const State& state, Observations& seen) const;
  /// Looks for lost wake-ups: pods that stay in unschedulablePods although a retry would schedule
  /// them. `permitTimedOutEarly` says that a Permit timer has fired in this run while another actor
  /// could still move. A pod may be unschedulable through that fault alone, so no lost wake-up is
  /// reported then.
  void checkUnschedulablePods(const State& state, bool permitTimedOutEarly,
                              Observations& seen) const;
  void checkStep(const Transition& transition, Observations& seen) const;

  /// Checks the user's invariants in a state that a step or a change has led to from `before`,
  /// which is null for the first state of a run. One that must always hold is reported only where
  /// it becomes false.
  void checkUserInvariants(const State* before, const State& state, bool isByChange,
                           Observations& seen) const;

  /// The state need not be idle. In a loop, an invariant may not stay unmet and keep failing.
  UnmetInvariants unmetInvariants(const State& state) const;
  /// The violation for such a loop, from a state in which the invariant fails.
  Violation falseForEver(std::size_t invariant, const State& state) const;

  const Oracle& oracle() const { return oracle_; }

 private:
  // state_properties.cpp
  void checkOnePlace(const State& state, Observations& seen) const;
  void checkReservations(const State& state, Observations& seen) const;

  // unschedulable_pods.cpp
  bool staysUnschedulableBesideLoop(const State& start, ObjectId pod) const;
  Symbol nodeAfterRetry(const QueuedPodInfo& entry, RevisionId pod, ObjectSetId api,
                        Observations& seen) const;

  // queue_properties.cpp
  void checkGate(const Transition& transition, const QueuedPodInfo* before,
                 const QueuedPodInfo& after, Observations& seen) const;
  void checkWakeup(const Transition& transition, const QueuedPodInfo& before,
                   const QueuedPodInfo& after, Observations& seen) const;
  void checkRequeue(const Transition& transition, const QueuedPodInfo& after,
                    Observations& seen) const;
  void checkRejectors(const Transition& transition, Observations& seen) const;
  void checkHandler(const Transition& transition, Observations& seen) const;
  void checkEviction(const Transition& transition, Observations& seen) const;

  // plugin_properties.cpp
  bool checkStaleState(const State& state, RevisionId pod, Observations& seen) const;
  void checkTimeout(const Transition& transition, Observations& seen) const;
  void checkVictims(const Transition& transition, Observations& seen) const;
  void checkHostedPlugins(const Transition& transition, Observations& seen) const;

  // device_properties.cpp
  void checkAllocations(const Transition& transition, Observations& seen) const;

  // waste_properties.cpp
  void checkBooks(const State& state, Observations& seen) const;
  void checkDeletion(const Transition& transition, Observations& seen) const;
  void checkPreemptions(const State& state, Observations& seen) const;
  void checkNeedlessRetry(const Transition& transition, Observations& seen) const;

  // attempt_properties.cpp
  const Observations& checkAttempt(const StepLog& stepLog) const;

  // user_invariants.cpp
  const InvariantResult& resultOf(std::size_t invariant, const State& state) const;

  // wasted_wakeup.cpp
  void checkWastedWakeup(const HintCall& call, ObjectSetId api, Observations& seen) const;
  bool mayMatter(PluginId id, const HintCall& call, ObjectSetId context) const;

  const Scheduler& scheduler_;
  const RevisionStore& revisions_;
  Oracle oracle_;
  Memo<std::array<std::uint32_t, 7>, Observations> attempts_;
  Memo<std::array<std::uint32_t, 5>, bool> matters_;
  Memo<std::array<std::uint32_t, 4>, bool> leftWaiting_;
  Memo<std::array<std::uint32_t, 6>, InvariantResult> invariants_;
};

}  // namespace schedcheck
