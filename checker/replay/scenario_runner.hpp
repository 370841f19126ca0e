// Runs the steps of a scenario on the reference. Wherever the scheduler has a nondeterministic
// choice, the runner follows every outcome, so after each step it holds a set of branches.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "checker/search/breadth_first.hpp"
#include "checker/trace/outcome.hpp"
#include "checker/trace/trace.hpp"
#include "model/scenario/scenario.hpp"
#include "model/scenario/setup_phase.hpp"

namespace schedcheck {

/// One way in which the scenario may have gone so far.
struct Branch {
  /// A node in the list of a branch's inputs, last first. Branches share their common past.
  struct Link {
    std::shared_ptr<Link> previous;
    Input input;
    bool timed = true;

    ~Link();
  };

  State state;
  /// The properties that have been violated on this branch.
  PropertySet violated = 0;
  bool permitTimedOutEarly = false;
  std::shared_ptr<Link> history;
  /// If a pod starves, how many of the last inputs form the loop.
  std::optional<std::size_t> repeating = {};
  /// The summary of the first violation of an invariant.
  Symbol brokenInvariant = {};
};

/// The outcome of a scenario that cannot take a step, for the reason that ScenarioRunner::take()
/// gave. It is Unsupported if the release's API server lacks the feature, and otherwise
/// Inconclusive.
Outcome outcomeAt(const std::string& obstacle);

/// Thrown when the runner reaches its limit on states or time.
class TooManyStates : public std::exception {};

struct RunnerOptions {
  /// Whether to follow every interleaving of the actors between two changes, and not just the
  /// sequential one.
  bool racing = false;
  std::size_t stateLimit = 200'000;
  /// If set, this is called for each violation, with the branch that has just reached it.
  std::function<void(const Branch&, const Violation&)> onViolation = {};
  /// When the deadline has passed, the runner throws TooManyStates.
  search::Limits limits = {};
  /// Whether the runner starts as after `pace: manual`, so that no controller acts by itself.
  bool startsManual = false;
};

class ScenarioRunner {
 public:
  /// Starts a scheduler on these objects, and runs it until it is quiescent.
  ScenarioRunner(Testbed& testbed, ObjectSetId objects, RunnerOptions options);

  /// Takes the step on every branch. Returns why that is impossible on some branch, or an empty
  /// string. Checking expectations is left to the caller, except that `holds: eventually-scheduled`
  /// and `holds: invariant` start a liveness search.
  std::string take(const ScenarioStep& step);
  /// Puts the invariants in force. They need not hold while the initial objects are being created,
  /// so `take` calls this at the first step that does anything else.
  void startInvariants();

  const std::vector<Branch>& branches() const { return branches_; }
  /// Continues with only these branches.
  void keep(std::vector<Branch> branches) { branches_ = std::move(branches); }
  Trace traceOf(const Branch& branch) const;
  const search::Statistics& statistics() const { return statistics_; }
  /// Whether some orders of tied victims were left out, so that branches are missing.
  bool isPartial() const { return partial_; }
  /// Whether any pod has been queued or relisted, which is when these properties count as
  /// exercised.
  bool hasQueuedPod() const {
    return (exercised_ & (only(Property::GaugesMatch) | only(Property::OnePlace))) != 0;
  }
  PropertySet exercised() const { return exercised_; }

 private:
  std::string write(const Change& change);
  std::string run(const Run& run);
  std::string setBreakpoint(const Breakpoint& breakpoint);
  void wait(int seconds);
  void lookAhead(Property property);
  void setSteppingMode(bool manual);
  /// Replaces each branch by those in which the scheduler can end up. With `clockRuns` false, it
  /// stops where only the passing of time could continue a run.
  void runToQuiescence(bool clockRuns = true);
  Steps stepsTowardQuiescence(const State& state, bool clockRuns) const;
  Branch follow(Branch branch, const Input& input);
  void note(const Observations& seen, Branch& branch);

  Testbed& testbed_;
  RunnerOptions options_;
  State start_;
  std::vector<Branch> branches_;
  std::vector<Breakpoint> breakpoints_;
  SetupPhase setupPhase_;
  bool checksInvariants_ = false;
  bool manual_ = false;
  bool partial_ = false;
  PropertySet exercised_ = 0;
  search::Statistics statistics_;
};

/// Adds the namespaces that a scenario uses without creating them to `revisions`, and returns them.
ObjectSetId impliedObjects(const Scenario& scenario, RevisionStore& revisions);

}  // namespace schedcheck
