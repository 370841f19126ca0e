// Runs the steps of a scenario on the reference, down every open choice at once.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "checker/search/breadth_first.hpp"
#include "checker/trace/outcome.hpp"
#include "checker/trace/trace.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// One way in which the scenario can have gone so far.
struct Branch {
  struct Link {
    std::shared_ptr<Link> previous;
    Input input;
    bool timed = true;

    ~Link();
  };

  State state;
  PropertySet violated = 0;
  bool hurried = false;
  std::shared_ptr<Link> history;
  /// If a pod starves, how many of the last inputs repeat.
  std::optional<std::size_t> repeating = {};
};

/// A step that this release's API server lacks is unsupported. Any other obstacle leaves it open.
Outcome outcomeAt(const std::string& obstacle);

/// The branches outgrew the runner's limit.
class TooManyStates : public std::exception {};

struct RunnerOptions {
  /// Between two changes the actors race, rather than go in their usual order.
  bool racing = false;
  std::size_t stateLimit = 200'000;
  /// Hears of each violation, with the branch that has just come to it.
  std::function<void(const Branch&, const Violation&)> onViolation = {};
  /// Past the deadline it gives up, as it does with too many states.
  search::Limits limits = {};
};

class ScenarioRunner {
 public:
  /// Starts a scheduler on these objects, and lets it come to rest.
  ScenarioRunner(Testbed& testbed, ObjectSetId objects, RunnerOptions options);

  /// Why the step could not be taken on some branch; empty if it could. An expectation is no
  /// concern of the runner's, but `holds: eventually-scheduled` takes a search.
  std::string take(const ScenarioStep& step);

  const std::vector<Branch>& branches() const { return branches_; }
  /// Goes on with some of them only.
  void keep(std::vector<Branch> branches) { branches_ = std::move(branches); }
  Trace executionOf(const Branch& branch) const;
  const search::Statistics& statistics() const { return statistics_; }
  /// Some orders of tied victims were left out, so there are more branches than these.
  bool isPartial() const { return partial_; }
  bool hasQueuedPod() const { return (exercised_ & only(Property::GaugesMatch)) != 0; }
  PropertySet exercised() const { return exercised_; }

 private:
  std::string write(const Change& change);
  std::string run(const Run& run);
  std::string hold(const Breakpoint& hold);
  void wait(int seconds);
  void lookForStarvation();
  void setPace(bool manual);
  /// With `clockRuns` false, it stops where only a timer could go on.
  void settle(bool clockRuns = true);
  Steps stepsToSettle(const State& state, bool clockRuns) const;
  Branch follow(Branch branch, const Input& input);

  Testbed& testbed_;
  RunnerOptions options_;
  State start_;
  std::vector<Branch> branches_;
  std::vector<Breakpoint> holds_;
  bool manual_ = false;
  bool partial_ = false;
  PropertySet exercised_ = 0;
  search::Statistics statistics_;
};

/// The namespaces that a scenario uses without creating them, entered in the catalog.
ObjectSetId impliedObjects(const Scenario& scenario, RevisionStore& revisions);

}  // namespace schedcheck
