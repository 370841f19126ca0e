// Parses what a kube-scheduler reveals about itself: its log, its metrics and its goroutine dump.
// The barrier decides from these whether the scheduler is quiescent.
#pragma once

#include <map>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck::conformance {

/// Counts the scheduling attempts of each pod in a log.
std::map<ObjectKey, int> attemptsIn(const std::string& log);

/// Returns true if the log shows that the event handler has reached the deletion of this
/// unscheduled pod.
bool showsDeletion(const std::string& log, const ObjectKey& pod);

/// Returns the scheduler_pending_pods gauge of a queue. Throws TargetError if it is missing.
int pendingPods(const std::string& metrics, const std::string& queue);

struct Activity {
  /// Whether an informer or an event handler is running or runnable.
  bool isHandling = false;
  /// Whether the scheduling loop is blocked in Pop.
  bool isLoopIdle = false;
  /// Whether the scheduling loop itself is evicting, as it does without SchedulerAsyncPreemption.
  bool isLoopEvicting = false;
  /// The number of preemptions and binding cycles in progress, except those that wait at Permit.
  std::size_t workers = 0;
  /// How many of them wait for their volumes, at which they look once a second.
  std::size_t pollers = 0;
};

/// Parses /debug/pprof/goroutine?debug=2. That dump stops the world, so it is a consistent
/// snapshot.
Activity activityIn(const std::string& goroutines);

}  // namespace schedcheck::conformance
