// The atomic steps of the scheduler's actors. Any other actor may run between two of them.
#pragma once

#include <array>
#include <cstdint>

namespace schedcheck {

enum class StepKind : std::uint8_t {
  // An informer writes its lister; a listener takes one step of its handler.
  Inform,
  Handle,
  // The scheduling loop.
  Pop,
  Snapshot,
  Attempt,
  AwaitEviction,
  // A binding cycle.
  Permit,
  Timeout,
  Done,
  Bind,
  Forget,
  Release,
  // The failure handler, in either of the two.
  Lookup,
  Requeue,
  Nominate,
  Patch,
  // A preemption.
  ClearNominations,
  Evict,
  Unmark,
  Activate,
  // Timers.
  BackoffFlush,
  PoolFlush,
  // Time passes. With Age it is one second, and counts towards the pool flush.
  Tick,
  Age,
};

/// What scenarios call them.
constexpr std::array<const char*, 24> actionNames{"inform",
                                                  "handle",
                                                  "pop",
                                                  "snapshot",
                                                  "attempt",
                                                  "await-eviction",
                                                  "permit",
                                                  "timeout",
                                                  "done",
                                                  "bind",
                                                  "forget",
                                                  "release",
                                                  "lookup",
                                                  "requeue",
                                                  "nominate",
                                                  "patch",
                                                  "clear-nominations",
                                                  "evict",
                                                  "unmark",
                                                  "activate",
                                                  "backoff-flush",
                                                  "pool-flush",
                                                  "tick",
                                                  "age"};

/// The outcomes of a call to the API server. With ReplyLost it takes effect but reports failure.
enum class CallOutcome : std::uint8_t { Succeeds, Fails, ReplyLost };

struct Step {
  StepKind action{};
  /// The position in the state of the notification, cycle, eviction or entry that moves.
  std::uint16_t actor = 0;
  /// Which feasible node or victims, which CallOutcome, or how many seconds.
  std::uint16_t choice = 0;
};

constexpr bool isCycleAction(StepKind action) {
  return action >= StepKind::Snapshot && action <= StepKind::Patch;
}

constexpr bool isEvictionAction(StepKind action) {
  return action >= StepKind::ClearNominations && action <= StepKind::Activate;
}

}  // namespace schedcheck
