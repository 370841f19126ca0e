// Knows when a kube-scheduler is at rest, with no clock.
//
// A round creates a sentinel pod and holds it in the extender, so no other pod is in the scheduling
// loop, and the call shows which nodes the cache has. It deletes the sentinel and waits for the log
// to say so, by which time the scheduler has received every earlier change to a pod. Then no
// handler, binding or eviction may be at work, and no pod may wait in activeQ or backoffQ. Rest is
// two such rounds in a row, with no pod changed in between.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "conformance/live/extender.hpp"

namespace schedcheck::conformance {

/// The profile of the sentinels. It has no filter, so they reach the extender in a full cluster.
Value sentinelProfile();

class Barrier {
 public:
  /// All must outlive it. `checkAlive` throws if the scheduler has gone.
  Barrier(ApiClient& api, Extender& extender, HttpsClient& scheduler, std::filesystem::path log,
          std::function<void()> checkAlive)
      : api_(api),
        extender_(extender),
        scheduler_(scheduler),
        log_(std::move(log)),
        checkAlive_(std::move(checkAlive)) {}

  /// The pods at rest. A Setback if the time runs out first.
  std::vector<Object> settle(double seconds);

  /// How often each pod has been attempted since the last call.
  std::map<ObjectKey, int> takeAttempts();

 private:
  /// The pods, if nothing was at work.
  std::optional<std::vector<Object>> round(double seconds);
  bool isQuiet(const std::vector<Object>& pods, bool hasNodes, bool holdsSentinel);
  bool isLoopHeld() const;
  void waitFor(const std::string& what, double seconds, const std::function<bool()>& isReady) const;
  std::string get(const std::string& path);
  std::size_t logSize() const;

  ApiClient& api_;
  Extender& extender_;
  HttpsClient& scheduler_;
  std::filesystem::path log_;
  std::function<void()> checkAlive_;
  /// Where in the log the scheduler had received the last change to a pod.
  std::size_t informedAt_ = 0;
  std::size_t countedTo_ = 0;
  /// How many pods this round has found in backoffQ, if it has to wait for them.
  int awaited_ = 0;
};

}  // namespace schedcheck::conformance
