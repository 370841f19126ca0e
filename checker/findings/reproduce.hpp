// Reproduces a violation: runs a scenario up to the first violation with a given id, and finds the
// assertion that should end the scenario there. The shrinker does this for every candidate.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/replay/scenario_runner.hpp"

namespace schedcheck {

class Reproduction {
 public:
  /// If `wanted` has no rule, any violation of its property by its plugin matches. An invalid
  /// scenario, or one with too many states, reproduces nothing.
  Reproduction(const SchedulerSetup& setup, const Scenario& scenario, const ViolationId& wanted,
               std::size_t stateLimit = RunnerOptions().stateLimit);

  bool found() const { return found_; }
  const ViolationId& violationId() const { return violationId_; }
  const Testbed& testbed() const { return testbed_; }
  const Trace& trace() const { return trace_; }
  const Violation& violation() const { return violation_; }

  /// Makes a finding: truncates the scenario at the violation, and appends a step that asserts what
  /// should have happened. `baseline` is a scheduler that should pass it.
  Finding conclude(Scenario scenario, const SchedulerSetup& baseline);
  /// Whether a real scheduler would settle the matter: every interleaving fails the scenario's
  /// expectation, and every interleaving meets it once the cause is removed.
  bool isConfirmable(const Scenario& scenario, const SchedulerSetup& baseline);

 private:
  bool isJustified(const Scenario& scenario, const SchedulerSetup& baseline,
                   const RunnerOptions& options);
  bool addExpectation(Scenario& scenario, const SchedulerSetup& baseline);
  std::vector<Expectation> expectations() const;

  Testbed testbed_;
  std::size_t stateLimit_;
  Trace trace_;
  Violation violation_;
  ViolationId violationId_;
  /// How many steps of the scenario it takes to reach the violation.
  std::size_t steps_ = 0;
  bool found_ = false;
};

}  // namespace schedcheck
