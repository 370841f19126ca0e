// A target is a scheduler under test: real binaries, an adapter, or the reference. It performs
// actions and reports what it observes. It is never told what is expected of it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "checker/findings/defect_bisection.hpp"
#include "conformance/cases/capability.hpp"

namespace schedcheck::conformance {

/// What a target declares about itself.
struct TargetInfo {
  std::string name;
  std::set<Level> levels;
  Capabilities capabilities;
  /// For the queue level: how many seconds to wait until any backoff has expired, and until any pod
  /// has been flushed from unschedulablePods.
  int backoffSeconds = 0;
  int flushSeconds = 0;
};

/// Ends the current case with the given outcome. Later cases still run.
class TargetError : public std::runtime_error {
 public:
  explicit TargetError(const std::string& why, Outcome result = Outcome::Inconclusive)
      : std::runtime_error(why), outcome(result) {}

  Outcome outcome;
};

/// Thrown when a target cannot show that its scheduler has attempted the pending pods. The case may
/// go on and fail, but it can no longer pass.
class NoEvidence : public TargetError {
 public:
  using TargetError::TargetError;
};

/// What a target reports once it is quiescent. Its type is `Observation` in protocol.yaml.
using Observation = Value;

class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetInfo& targetInfo() const = 0;

  /// Discards the previous case and starts a new one. `header` is the scenario without its steps,
  /// and its only tag is the full list of capabilities that it needs.
  virtual void start(const Scenario& header) = 0;
  /// Performs one action, lets the scheduler become quiescent, and reports the result.
  virtual Observation take(const ScenarioStep& step) = 0;
  /// Starts a new scheduler on the same objects, with no breakpoints.
  virtual Observation restart() = 0;

  /// Waits for an observation that satisfies `isWanted`, and returns the latest one if the deadline
  /// passes first. A target that knows when its scheduler is quiescent can return `last`.
  virtual Observation awaitObservation(
      const Observation& last, const std::function<bool(const Observation&)>& /*isWanted*/) {
    return last;
  }

  /// Returns nothing once there is evidence that the scheduler has attempted every pending pod and
  /// left it pending, or a new observation if a pod changes first. Throws NoEvidence if neither
  /// happens before the deadline. A target that knows when its scheduler is quiescent need not
  /// override it.
  virtual std::optional<Observation> confirmQuiescence() { return std::nullopt; }

  /// Gives the scheduler time to react to the last action, and returns what it has done by then. A
  /// target whose `take` always waits for that need not override it.
  virtual std::optional<Observation> finish() { return std::nullopt; }

  /// Returns true if the probe pods of `confirmQuiescence` may have woken a pod in the run that has
  /// just ended or, with `afterAnyProbe`, if the case has had any. The caller must then run the
  /// same scenario again, and the target creates no probes at the steps that it has probed before.
  virtual bool repeatWithoutProbes(bool /*afterAnyProbe*/) { return false; }

  /// Returns what the scheduler has logged during the current case.
  virtual std::string log() { return ""; }
  /// Returns the same for each program that runs beside the scheduler, by the program's name.
  virtual std::map<std::string, std::string> companionLogs() { return {}; }
};

}  // namespace schedcheck::conformance
