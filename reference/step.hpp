// The atomic steps of the scheduler. Each is a stretch of upstream code that no other goroutine can
// affect or observe halfway, such as one call to the queue. Any other actor may run between two
// steps.
#pragma once

#include <array>
#include <cstdint>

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
  // emits the event that frees the node of a forgotten pod.
  Announce,
  Permit,
  Timeout,
  Done,
  Bind,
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
  // Time passes: any number of seconds with Tick, and one second with Age. Only Age counts towards
  // the flush of unschedulablePods.
  Tick,
  Age,
};

/// The name of each StepKind in a scenario.
constexpr std::array<const char*, 27> stepNames{
    "inform",   "handle",  "relist",         "gate",          "pop",
    "snapshot", "attempt", "await-eviction", "announce",      "permit",
    "timeout",  "done",    "bind",           "forget",        "release",
    "lookup",   "requeue", "nominate",       "patch",         "clear-nominations",
    "evict",    "unmark",  "activate",       "backoff-flush", "pool-flush",
    "tick",     "age"};

/// The outcomes of a call to the API server. With ReplyLost, the call takes effect but reports a
/// failure.
enum class CallOutcome : std::uint8_t { Succeeds, Fails, ReplyLost };

struct Step {
  StepKind kind{};
  /// The position, in its list of State, of the notification, cycle, preemption or queue entry that
  /// takes the step.
  std::uint16_t actor = 0;
  /// The nondeterministic choice of the step: a feasible node or a set of victims, a CallOutcome,
  /// the plugin that times out or gates, or a number of seconds.
  std::uint16_t choice = 0;
};

constexpr bool isCycleStep(StepKind kind) {
  return kind >= StepKind::Snapshot && kind <= StepKind::Patch;
}

constexpr bool isPreemptionStep(StepKind kind) {
  return kind >= StepKind::ClearNominations && kind <= StepKind::Activate;
}

}  // namespace schedcheck
