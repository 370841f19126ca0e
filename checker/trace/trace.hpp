// A trace is one run of the reference scheduler, recorded step by step so that it can be
// classified, described and turned into a scenario.
#pragma once

#include <optional>
#include <vector>

#include "properties/monitor.hpp"

namespace schedcheck {

/// A reference scheduler, the store of its objects, and a monitor that checks it.
struct Testbed {
  /// The setup must outlive the testbed.
  explicit Testbed(const SchedulerSetup& setup);

  RevisionStore revisions;
  Scheduler scheduler;
  Monitor monitor;
};

/// What causes a transition: a step of the scheduler or, if `step` is empty, a write to the API
/// server by the environment.
struct Input {
  std::optional<Step> step;
  Write write = {};
  /// For the step Evict, of a victim that is terminating already: the step finds the victim gone,
  /// although its deletion has yet to be written. Only a search in which each object has its own
  /// FIFOs does this, since it writes a deletion as late as it can.
  bool findsVictimGone = false;
};

void applyInput(const Scheduler& scheduler, State& state, const Input& input, StepLog& stepLog);
/// Applies the input to `state`, which must be a copy of `before`. If the input is a step, the
/// monitor checks that step.
void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen);
/// The same for a caller that has no copy of the state.
void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen);

struct TraceStep {
  State before;
  Input input;
  StepLog stepLog;
};

struct Trace {
  std::vector<TraceStep> steps;
  State end;
  /// If the trace is a lasso, the steps from this position on repeat for ever. The position is the
  /// number of steps if the run is stuck in its last state.
  std::optional<std::size_t> loop = {};

  /// Applies the input to the last state, and records it.
  void append(const Scheduler& scheduler, const Input& input);
  const State& start() const { return steps.empty() ? end : steps[0].before; }
  const State& after(std::size_t index) const {
    return index + 1 < steps.size() ? steps[index + 1].before : end;
  }
};

/// A Namespace object for each namespace that a key in `mentioned` refers to, unless it is in
/// `created`.
std::vector<Object> impliedNamespaces(const std::vector<ObjectKey>& mentioned,
                                      const std::vector<ObjectKey>& created);

}  // namespace schedcheck
