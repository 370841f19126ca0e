// `replay`: runs a scenario on the reference, and checks its expectations under every
// nondeterministic choice.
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
  /// Why the scenario did not pass.
  std::string reason;
  /// Whether an expectation failed under every nondeterministic choice.
  bool certain = false;
  /// Whether a pod that should be bound is pending, although a restart of the scheduler would bind
  /// it.
  bool lostWakeup = false;
  /// The trace of one run of the scenario. It is a failing run if there is any.
  std::vector<TraceLine> trace;
  search::Statistics statistics;
  /// The release that ran the scenario and, after a failure, its defects that are responsible.
  std::string release = {};
  std::vector<std::string> defects = {};
  /// If several releases ran the scenario, the result on each.
  std::vector<ReleaseOutcome> releaseOutcomes = {};
};

/// Throws an InputError for a step that no scheduler could carry out, such as one that names an
/// absent object.
void validate(const Scenario& scenario);

/// The plugins and features that the scenario's pods need, but that the reference does not model.
std::vector<std::string> unmodelledIn(const SchedulerSetup& setup, const Scenario& scenario);

/// Receives the trace that a ReplayResult describes.
using TraceObserver = std::function<void(const Testbed&, const Trace&)>;

ReplayResult replay(const SchedulerSetup& setup, const Scenario& scenario,
                    const RunnerOptions& options = {}, const TraceObserver& observer = {});

/// The expectation that describes the pod's actual state.
Expectation stateOf(const Object& pod);

/// Why a pod in the state `actual` fails the expectation, or an empty string if it meets it.
/// `actual` is empty if the pod does not exist.
std::string unmet(const Expectation& expectation, const std::optional<Expectation>& actual);

/// Whether a scheduler that starts afresh on these API objects meets the expectation under every
/// nondeterministic choice.
bool holdsAfterRestart(Testbed& testbed, ObjectSetId api, const Expectation& expectation,
                       const RunnerOptions& options = {});

}  // namespace schedcheck
