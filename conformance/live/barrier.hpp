// Detects that a kube-scheduler binary is quiescent, without relying on a timeout.
//
// Each round creates a sentinel pod and blocks it in the extender's Filter call. No other pod can
// then be in the scheduling cycle, and the call shows which nodes the scheduler's cache has. The
// round deletes the sentinel and waits until the scheduler logs the deletion, which proves that it
// has received every earlier pod event. It then checks that no handler, binding or eviction is
// running, and that no pod waits in activeQ or backoffQ. The scheduler is quiescent after two such
// rounds in a row with no pod changed in between. A binding cycle that waits for its volumes counts
// as idle once it has looked at them again.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "conformance/live/extender.hpp"

namespace schedcheck::conformance {

/// Returns the scheduler profile for sentinel pods. It has no Filter plugin, so a sentinel reaches
/// the extender even in a full cluster.
Value sentinelProfile();

class Barrier {
 public:
  /// The referenced objects must outlive the barrier. `checkAlive` throws if the scheduler has
  /// exited.
  Barrier(ApiClient& api, Extender& extender, HttpsClient& scheduler, std::filesystem::path log,
          std::function<void()> checkAlive)
      : api_(api),
        extender_(extender),
        scheduler_(scheduler),
        log_(std::move(log)),
        checkAlive_(std::move(checkAlive)) {}

  /// Waits until the scheduler is quiescent, and returns the pods. Throws TargetError on a timeout.
  std::vector<Object> settle(double seconds);

  /// Returns how often each pod has been attempted since the previous call.
  std::map<ObjectKey, int> takeAttempts();

 private:
  std::vector<Object> awaitIdleRounds(double seconds);
  /// Runs one round, and returns the pods if the scheduler was idle in it.
  std::optional<std::vector<Object>> round(double seconds);
  bool isSchedulerIdle(const std::vector<Object>& pods, bool hasNodes, bool isSentinelBlocked);
  /// Returns true if one of the case's breakpoints blocks the scheduling cycle.
  bool isLoopBlocked();
  void waitFor(const std::string& what, double seconds, const std::function<bool()>& isReady) const;
  std::string get(const std::string& path);
  std::size_t logSize() const;

  ApiClient& api_;
  Extender& extender_;
  HttpsClient& scheduler_;
  std::filesystem::path log_;
  std::function<void()> checkAlive_;
  /// An offset in the log by which the scheduler had seen the current cluster. Attempts after it
  /// were made on up-to-date objects.
  std::size_t upToDateOffset_ = 0;
  /// The offset in the log up to which `takeAttempts` has counted.
  std::size_t countedOffset_ = 0;
  /// The size of backoffQ if this round has to wait for a backoff to expire, and otherwise 0.
  int backoffsToAwait_ = 0;
  /// How many binding cycles waited for their volumes in the last round.
  std::size_t pollers_ = 0;
};

}  // namespace schedcheck::conformance
