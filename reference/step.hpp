// The atomic steps of the scheduler. Each is a stretch of upstream code that no other goroutine can
// affect or observe halfway, such as one call to the queue. Any other actor may run between two
// steps.
#pragma once

#include <array>
#include <cstdint>

#include "reference/plugins/call_outcome.hpp"

namespace schedcheck {

enum class StepKind : std::uint8_t {
  // An informer updates its lister (Inform), and a listener takes one step of its event handler
  // (Handle). With Relist, the listener gets the deletion of a pod and the creation of another with
  // its name as one update. Gate decides which of several plugins has gated a pod.
  Inform,
  Handle,
  Relist,
  Gate,
  // These are the steps of the scheduling loop. AwaitEviction is where it waits for a synchronous
  // preemption, and is never taken.
  Pop,
  Snapshot,
  Attempt,
  AwaitEviction,
  // These are the steps of a binding cycle. Announce sets the pod's nominatedNodeName, and Release
  // emits the event that frees the node of a forgotten pod. PreBind, AwaitPreBind, PostBind and
  // Unreserve are steps only for plugins that have effects or wait there.
  Announce,
  Permit,
  Timeout,
  Done,
  PreBind,
  AwaitPreBind,
  Bind,
  PostBind,
  Unreserve,
  Forget,
  Release,
  // These are the steps of handleSchedulingFailure, in the scheduling loop or in a binding cycle.
  Lookup,
  Requeue,
  Nominate,
  Patch,
  // These are the steps of a preemption.
  ClearNominations,
  Evict,
  Unmark,
  Activate,
  // These are the two periodic flushes of the queue.
  BackoffFlush,
  UnschedulableFlush,
  // A plugin's timer fires.
  Timer,
  // One of the cluster's controllers writes to the API server.
  Control,
  // Time passes: any number of seconds with Tick, and one second with Age. Only Age counts towards
  // the flush of unschedulablePods.
  Tick,
  Age,
};

/// The name of each StepKind in a scenario.
constexpr std::array<const char*, 33> stepNames{
    "inform",     "handle",         "relist",   "gate",          "pop",        "snapshot",
    "attempt",    "await-eviction", "announce", "permit",        "timeout",    "done",
    "pre-bind",   "await-pre-bind", "bind",     "post-bind",     "unreserve",  "forget",
    "release",    "lookup",         "requeue",  "nominate",      "patch",      "clear-nominations",
    "evict",      "unmark",         "activate", "backoff-flush", "pool-flush", "timer",
    "controller", "tick",           "age"};

struct Step {
  StepKind kind{};
  /// The position, in its list of State, of the notification, cycle, preemption, timer or queue
  /// entry that takes the step. For Control, it is the position among the writes that are due.
  std::uint16_t actor = 0;
  /// The nondeterministic choice of the step: a feasible node or a set of victims, a CallOutcome,
  /// the plugin that times out or gates, a number of seconds, or 1 for a tombstone.
  std::uint16_t choice = 0;
};

constexpr bool isCycleStep(StepKind kind) {
  return kind >= StepKind::Snapshot && kind <= StepKind::Patch;
}

/// Whether the step ends a wait at Permit or at PreBind because its time is up.
constexpr bool isTimeout(Step step) {
  return step.kind == StepKind::Timeout ||
         (step.kind == StepKind::AwaitPreBind && step.choice != 0);
}

constexpr bool isPreemptionStep(StepKind kind) {
  return kind >= StepKind::ClearNominations && kind <= StepKind::Activate;
}

}  // namespace schedcheck
