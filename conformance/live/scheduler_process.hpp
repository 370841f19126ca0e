// One run of the scheduler under test, with its companions, from its start to the end of a case.
#pragma once

#include "conformance/live/barrier.hpp"
#include "conformance/live/control_plane.hpp"
#include "conformance/live/target_file.hpp"

namespace schedcheck::conformance {

class SchedulerProcess {
 public:
  /// The plane and the spec must outlive it. Its output goes to `logName`.log in the plane's
  /// folder.
  SchedulerProcess(ControlPlane& plane, const TargetSpec& spec, const Scenario& header,
                   const std::string& logName);

  /// Waits for rest by the barrier, which the target must have, and returns the pods.
  std::vector<Object> settle() { return barrier_.value().settle(spec_.restSeconds); }
  /// Since the last call. Without a barrier nothing is known of them.
  std::map<ObjectKey, int> takeAttempts() {
    return barrier_ ? barrier_->takeAttempts() : std::map<ObjectKey, int>();
  }
  void hold(const Breakpoint& hold);

  /// A Setback that fails the case, if the scheduler has gone.
  void checkAlive() const;

 private:
  Value configFor(const Scenario& header) const;
  Launch launchOf(const std::string& logName, Command command, int port) const;

  ControlPlane& plane_;
  const TargetSpec& spec_;
  /// Before the processes, which have to end first.
  std::optional<Extender> extender_;
  std::optional<HttpsClient> client_;
  std::unique_ptr<Process> process_;
  std::vector<std::unique_ptr<Process>> companions_;
  std::optional<Barrier> barrier_;
};

}  // namespace schedcheck::conformance
