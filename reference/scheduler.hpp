// The reference scheduler: a deterministic state machine with no I/O, threads, clock or randomness.
// A state gives its enabled steps, and a step gives the next state. Everything that upstream leaves
// to chance (the order of actors, the choice among feasible nodes, a failing call) is a step.
#pragma once

#include <functional>
#include <optional>

#include "model/scenario/scenario.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

using Steps = SmallVector<Step, 16>;

class Scheduler {
 public:
  /// Both must outlive it.
  Scheduler(const SchedulerSetup& setup, const RevisionStore& revisions)
      : framework_(setup, revisions) {}

  const Framework& framework() const { return framework_; }
  const RevisionStore& revisions() const { return framework_.revisions(); }
  const SchedulerSetup& setup() const { return framework_.setup(); }

  /// A scheduler that has just started, and has synced with these objects.
  State start(ObjectSetId objects, bool timed) const;

  /// Someone else writes to the API server. None stands for an absent object.
  void write(State& state, RevisionId before, RevisionId after, StepLog& stepLog) const;

  /// Every step that could come next, at any speed of the clock, injected faults among them.
  Steps steps(const State& state) const;

  /// The next step when nothing races: handlers finish before the scheduler moves, and time passes
  /// only when nothing else can. Several steps are the outcomes of one open choice; none is rest.
  /// Steps that are held are left out.
  Steps sequentialSteps(const State& state, const std::function<bool(Step)>& isHeld = {}) const;

  void apply(State& state, Step step, StepLog& stepLog) const;

  /// Whether a step is a fault, which a search has to ration.
  std::optional<Fault> faultOf(const State& state, Step step) const;

  /// With the pool flush off, all that is left is to repeat attempts that end in the same error.
  bool isQuiescent(const State& state) const;

  /// What a scenario calls the step.
  StepName nameOf(const State& state, Step step) const;

 private:
  void addCycleSteps(const State& state, std::uint16_t position, Steps& steps) const;
  bool repeatsItsError(const State& state, const QueuedPodInfo& entry) const;
  std::string choiceName(const State& state, Step step) const;

  Framework framework_;
};

}  // namespace schedcheck
