// A scenario run as far as the first violation of one kind, and the step that should end it.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/replay/scenario_runner.hpp"

namespace schedcheck {

class Reproduction {
 public:
  /// With no rule in `wanted`, any rule and any change will do.
  Reproduction(const SchedulerSetup& setup, const Scenario& scenario, const ViolationId& wanted,
               std::size_t stateLimit = RunnerOptions().stateLimit);

  bool found() const { return found_; }
  const ViolationId& diagnosis() const { return diagnosis_; }
  const Testbed& testbed() const { return testbed_; }
  const Trace& execution() const { return execution_; }
  const Violation& violation() const { return violation_; }

  /// Ends the scenario at the violation, with a step that says what should have happened.
  Finding conclude(Scenario scenario, const SchedulerSetup& sound);
  /// Whether every interleaving fails the expectation, and every one meets it once the cause is
  /// gone.
  bool isBeyondDoubt(const Scenario& scenario, const SchedulerSetup& sound);

 private:
  bool isRight(const Scenario& scenario, const SchedulerSetup& sound, const RunnerOptions& options);
  bool addExpectation(Scenario& scenario, const SchedulerSetup& sound);
  std::vector<Expectation> expectations() const;

  Testbed testbed_;
  std::size_t stateLimit_;
  Trace execution_;
  Violation violation_;
  ViolationId diagnosis_;
  std::size_t steps_ = 0;
  bool found_ = false;
};

}  // namespace schedcheck
