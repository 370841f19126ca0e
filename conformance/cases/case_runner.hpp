// Runs one scenario on one target. The target is sent only the actions. The runner checks every
// assertion itself against the target's observations, so a target cannot pass by knowing what is
// expected.
#pragma once

#include <optional>

#include "checker/trace/trace_text.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

struct CaseResult {
  Scenario scenario;
  Outcome outcome{};
  /// Why the case did not pass. It is empty for a pass.
  std::string reason = {};
  /// Is set if a pod that should be bound is pending, and the target can restart. It is true if the
  /// restart bound the pod, which shows that the pod was feasible and its wake-up was lost.
  std::optional<bool> lostWakeup = {};
  std::vector<TraceLine> trace = {};
  /// The target's log. It is empty if the case passed or is unsupported.
  std::string log = {};
  double seconds = 0;
  /// Whether the case failed and is on the list of known failures.
  bool isKnown = false;
  /// Whether the case failed because the scheduler's process ended.
  bool isCrash = false;
  /// The reason that the list gives.
  std::string knownReason = {};
  std::map<std::string, std::string> companionLogs = {};
  /// The files that were written for the case, each with what it holds, such as "The scenario".
  std::vector<std::pair<std::string, std::string>> savedFiles = {};

  bool isFailedOrUndecided() const {
    return outcome == Outcome::Fail || outcome == Outcome::Inconclusive;
  }
  void keepLogsOf(Target& target) {
    log = target.log();
    companionLogs = target.companionLogs();
  }
};

/// Says which level or capabilities of the scenario the target lacks. It is empty if there is none.
std::string whyUnsupported(const TargetInfo& targetInfo, const Scenario& scenario);

/// Sends the actions of a scenario to a target, and records them and their effects as a trace.
class CaseRunner {
 public:
  CaseRunner(Target& target, const Scenario& scenario) : target_(target), scenario_(scenario) {}

  /// Starts the case on the target. Throws TargetError with the outcome Unsupported if the target
  /// lacks the scenario's level or a capability that it needs.
  void start();
  /// Sends the step to the target, unless the step is only an assertion.
  void take(const ScenarioStep& step);

  /// Returns whether the step is met. If it is not met yet, the target first gets time to meet it,
  /// unless one of the steps in `group` can never be met.
  bool meets(const ScenarioStep& step, std::span<const ScenarioStep> group);
  /// Returns true once the target has evidence that the current observation is final, and false if
  /// the observation changes first. Throws NoEvidence if neither happens.
  bool confirmQuiescence();
  /// Makes `next` the current observation, and adds what has changed to the last line of the trace.
  void record(Observation next);

  /// The observation from before the last action.
  const Observation& before() const { return before_; }
  const Observation& observed() const { return observed_; }
  const std::vector<TraceLine>& trace() const { return trace_; }

 private:
  /// Returns what to send for a queue operation. A `pop` loses the pod that it expects, and an
  /// `await` becomes a wait of the length that the target has declared.
  ScenarioStep actionOf(const Operation& operation) const;

  Target& target_;
  const Scenario& scenario_;
  Observation before_;
  Observation observed_;
  /// How often `confirmQuiescence` has found a change since the last action.
  std::size_t lateChanges_ = 0;
  std::vector<TraceLine> trace_;
};

/// Tells a run that has failed, in a way that probe pods could cause, whether it will be repeated.
using BlameProbes = std::function<bool()>;

/// Calls `runOnce` until probe pods cannot have decided its result, and returns that result. A
/// probe can hide a lost wake-up, so a pass may need a repeat without probes. It can also keep a
/// pod waiting, so a failure that is blamed on probes is outweighed by two passes without them.
CaseResult runUntilProbesCannotMatter(Target& target,
                                      const std::function<CaseResult(const BlameProbes&)>& runOnce);

/// Runs a case and checks its assertions.
CaseResult runCase(Target& target, const Scenario& scenario);

}  // namespace schedcheck::conformance
