// A scheduler under test. It acts and reports; it is never told what is expected of it.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "checker/findings/defect_bisection.hpp"
#include "conformance/cases/capability.hpp"

namespace schedcheck::conformance {

/// What a target declares.
struct TargetInfo {
  std::string name;
  std::set<Level> levels;
  Capabilities capabilities;
  /// On the queue level's clock: the longest backoff, and the longest stay in the pool.
  int backoffSeconds = 0;
  int flushSeconds = 0;
};

/// Ends the case in hand.
class TargetError : public std::runtime_error {
 public:
  explicit TargetError(const std::string& why, Outcome result = Outcome::Inconclusive)
      : std::runtime_error(why), outcome(result) {}

  Outcome outcome;
};

/// A target could not show that its scheduler is at work. The case can go on, but cannot pass.
class NoEvidence : public TargetError {
 public:
  using TargetError::TargetError;
};

/// What a target reports once it is at rest, with the type of that name in protocol.yaml.
using Observation = Value;

class Target {
 public:
  virtual ~Target() = default;

  virtual const TargetInfo& offer() const = 0;

  /// Forgets the last case. The scenario has no steps, and its tags have only all its needs.
  virtual void start(const Scenario& header) = 0;
  virtual Observation take(const ScenarioStep& step) = 0;
  /// A new scheduler on the same objects, with nothing held.
  virtual Observation restart() = 0;

  /// For a target that cannot be sure of rest: a later observation, which is a wanted one if there
  /// is any before its deadline.
  virtual Observation lookAgain(const Observation& last,
                                const std::function<bool(const Observation&)>& /*isWanted*/) {
    return last;
  }

  /// For a target that cannot be sure of rest: returns nothing once there is evidence that the
  /// scheduler has attempted every pending pod and left it so, or a new observation if a pod
  /// changes first. Throws NoEvidence if neither happens before its deadline.
  virtual std::optional<Observation> confirmRest() { return std::nullopt; }

  /// Whether the probes of `confirmRest` may have woken a pod in the run that has just ended. If
  /// so, the caller runs the same scenario again, and the target makes no probes in that run.
  virtual bool repeatWithoutProbes() { return false; }

  /// What it has written during this case.
  virtual std::string log() { return ""; }
};

}  // namespace schedcheck::conformance
