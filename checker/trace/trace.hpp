// One run of the reference, kept step by step so that it can be explained.
#pragma once

#include <optional>
#include <vector>

#include "properties/monitor.hpp"

namespace schedcheck {

/// A reference scheduler with objects of its own, and a monitor on it.
struct Testbed {
  /// The setup must outlive it.
  explicit Testbed(const SchedulerSetup& setup) : scheduler(setup, revisions), monitor(scheduler) {}

  RevisionStore revisions;
  Scheduler scheduler;
  Monitor monitor;
};

/// A step of the scheduler or, with none, a write by someone else.
struct Input {
  std::optional<Step> step;
  Write write = {};
};

/// Applies the input to a state that is a copy of `before`, and has the monitor judge the step.
void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen);
/// The same, where there is no such copy yet.
void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen);

struct TraceStep {
  State before;
  Input input;
  StepLog stepLog;
};

struct Trace {
  std::vector<TraceStep> moves;
  State end;
  /// In a run that never ends, the moves from this one on repeat. There may be none left.
  std::optional<std::size_t> loop = {};

  void append(const Scheduler& scheduler, const Input& input);
  /// Inserts a write to a pod that no lister shows, ahead of all those that the pod informer or
  /// the listener of assigned pods has yet to come to. No step may have been able to see it.
  void backdate(const Scheduler& scheduler, const Write& write);
  const State& start() const { return moves.empty() ? end : moves[0].before; }
  const State& after(std::size_t move) const {
    return move + 1 < moves.size() ? moves[move + 1].before : end;
  }
};

/// A Namespace for each one that a name mentions and that is not among those created.
std::vector<Object> impliedNamespaces(const std::vector<ObjectKey>& mentioned,
                                      const std::vector<ObjectKey>& created);

}  // namespace schedcheck
