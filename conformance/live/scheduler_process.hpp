// One process of the scheduler under test, together with its companion processes. It writes the
// scheduler's configuration, and sets up the extender and the barrier if the target has a barrier.
#pragma once

#include "conformance/live/barrier.hpp"
#include "conformance/live/control_plane.hpp"
#include "conformance/live/target_file.hpp"
#include "conformance/live/write_webhook.hpp"

namespace schedcheck::conformance {

class SchedulerProcess {
 public:
  /// Starts the processes. The control plane and the spec must outlive this object. The scheduler's
  /// output goes to `logName`.log in the control plane's folder.
  SchedulerProcess(ControlPlane& controlPlane, const TargetSpec& spec, const Scenario& header,
                   const std::string& logName);

  /// Waits until the scheduler is quiescent, and returns the pods. The target must have a barrier.
  std::vector<Object> settle() { return barrier_.value().settle(spec_.quiescenceSeconds); }
  /// Returns the attempts of each pod since the previous call. It is empty without a barrier.
  std::map<ObjectKey, int> takeAttempts() {
    return barrier_ ? barrier_->takeAttempts() : std::map<ObjectKey, int>();
  }
  /// Sets, resumes or fails a breakpoint. Throws TargetError if the pod has not reached it.
  void applyBreakpoint(const Breakpoint& breakpoint);

  /// Throws TargetError if a process has exited. The case fails if it was the scheduler, and is
  /// inconclusive if it was a companion.
  void checkAlive() const;
  std::map<std::string, std::string> companionLogs() const;

 private:
  Value configFor(const Scenario& header) const;
  Launch launchOf(const std::string& logName, Command command, int port) const;

  ControlPlane& controlPlane_;
  const TargetSpec& spec_;
  std::filesystem::path log_;
  /// These are declared before the processes, which are therefore killed first.
  std::optional<Extender> extender_;
  std::optional<WriteWebhook> webhook_;
  std::optional<HttpsClient> client_;
  std::unique_ptr<Process> process_;
  std::vector<std::unique_ptr<Process>> companions_;
  std::optional<Barrier> barrier_;
};

}  // namespace schedcheck::conformance
