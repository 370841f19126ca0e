// Judges a scenario on the reference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checker/replay/scenario_runner.hpp"
#include "checker/trace/trace_text.hpp"

namespace schedcheck {

struct ReplayResult {
  std::string name;
  Outcome outcome{};
  /// Why it did not pass.
  std::string reason;
  /// An expectation failed under every open choice.
  bool certain = false;
  /// The pod that should be bound is pending, and a restart of the scheduler would bind it.
  bool lostWakeup = false;
  /// One way in which it went: a failing one, if there is any.
  std::vector<TraceLine> story;
  search::Statistics statistics;
  /// The release that all this is about and, after a failure, the defects that are to blame.
  std::string release = {};
  std::vector<std::string> defects = {};
  /// When several releases ran it, how each fares.
  std::vector<ReleaseOutcome> standings = {};
};

/// Fails on a step that no scheduler could carry out, such as one that names an absent object.
void validate(const Scenario& scenario);

/// What the scenario's pods need, and the reference lacks.
std::vector<std::string> unmodelledIn(const SchedulerSetup& setup, const Scenario& scenario);

/// Is shown the run that the story tells.
using Viewer = std::function<void(const Testbed&, const Trace&)>;

ReplayResult replay(const SchedulerSetup& setup, const Scenario& scenario,
                    const RunnerOptions& options = {}, const Viewer& viewer = {});

/// The expectation that says exactly what the pod is.
Expectation stateOf(const Object& pod);

/// Why a pod in that state, or none, fails the expectation; empty if it does not.
std::string unmet(const Expectation& expectation, const std::optional<Expectation>& actual);

/// Whether the expectation is met under every open choice once a scheduler has started afresh.
bool holdsAfterRestart(Testbed& testbed, ObjectSetId api, const Expectation& expectation,
                       const RunnerOptions& options = {});

}  // namespace schedcheck
