// What a kube-scheduler tells of itself: its log, its metrics and its goroutines.
#pragma once

#include <map>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck::conformance {

/// How often the log says that each pod was attempted.
std::map<ObjectKey, int> attemptsIn(const std::string& log);

/// Whether the log says that the handler has come to the deletion of a pod that had no node.
bool showsDeletion(const std::string& log, const ObjectKey& pod);

/// The scheduler_pending_pods gauge of a queue.
int pendingPods(const std::string& metrics, const std::string& queue);

struct Activity {
  /// An informer or an event handler is at work, or has work waiting.
  bool isHandling = false;
  /// The scheduling loop waits for a pod.
  bool isLoopIdle = false;
  /// Binding cycles that do not wait at Permit, and preemptions.
  std::size_t workers = 0;
};

/// From /debug/pprof/goroutine?debug=2, which stops the world and so shows one instant.
Activity activityIn(const std::string& goroutines);

}  // namespace schedcheck::conformance
