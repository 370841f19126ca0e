// The reference scheduler: a deterministic state machine with no I/O, threads, clock or randomness.
// `steps` lists what can happen next in a state, and `apply` makes one of those happen. Everything
// that upstream leaves to chance is a choice between steps: which goroutine runs, which feasible
// node wins, and whether a call fails.
//
// README.md in this folder maps upstream's files and functions to ours.
#pragma once

#include <functional>
#include <optional>

#include "model/scenario/scenario.hpp"
#include "model/scenario/world.hpp"
#include "reference/controllers/controllers.hpp"
#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

using Steps = SmallVector<Step, 16>;

struct ControllerStep {
  Symbol controller;
  Write write;
  /// What the controller writes instead if an injected fault makes it give up, or nothing.
  Write failure;
};

class Scheduler {
 public:
  /// Both arguments must outlive the scheduler.
  Scheduler(const SchedulerSetup& setup, const RevisionStore& revisions)
      : framework_(setup, revisions) {}

  const Framework& framework() const { return framework_; }
  const RevisionStore& revisions() const { return framework_.revisions(); }
  const SchedulerSetup& setup() const { return framework_.setup(); }

  /// Returns a scheduler that has just started, and whose informers have synced these objects.
  State start(ObjectSetId objects, bool timed) const;

  /// Applies a write that someone else makes to the API server. None stands for an absent object.
  void write(State& state, RevisionId before, RevisionId after, StepLog& stepLog) const;

  /// Returns every step that could come next at any speed of the clock, including injected faults.
  Steps steps(const State& state) const;

  /// Returns how many of those steps differ from this one only in `choice`, itself included. The
  /// step must not be a Timeout or a Gate, whose choices are plugins.
  std::size_t countChoices(const State& state, Step step) const;

  /// Returns the next step of a sequential run, in which nothing races: event handlers finish
  /// before the scheduler moves, and time passes only when nothing else can happen. Several steps
  /// are the outcomes of one nondeterministic choice, and no step means that the scheduler is idle.
  /// Steps for which `isBlocked` is true are left out.
  Steps sequentialSteps(const State& state, const std::function<bool(Step)>& isBlocked = {}) const;

  void apply(State& state, Step step, StepLog& stepLog) const;

  /// Returns the kind of fault that the step injects, if any. A search allows only a few faults in
  /// a run.
  std::optional<Fault> faultOf(const State& state, Step step) const;

  /// Whether nothing more will happen without a change or the flush of unschedulablePods, apart
  /// from attempts that end in the same error again.
  bool isQuiescent(const State& state) const;

  /// The controllers that have any object to look after.
  Controllers controllers() const;
  /// Returns the writes that the cluster's controllers would make to these objects. Each is a step.
  const std::vector<ControllerStep>& controllerSteps(ObjectSetId api) const;

  /// Returns the name by which a scenario refers to the step.
  StepName nameOf(const State& state, Step step) const;

 private:
  void takeStep(State& state, Step step, StepLog& stepLog) const;
  void addCycleSteps(const State& state, std::uint16_t position, Steps& steps) const;
  bool repeatsItsError(const State& state, const QueuedPodInfo& entry) const;
  std::string choiceName(const State& state, Step step) const;

  void orderControllersLast(const State& state, Steps& steps) const;

  Framework framework_;
  DenseMemo<std::vector<ControllerStep>> controllerSteps_;
};

}  // namespace schedcheck
