// One scenario on one target. The runner owns every expectation: the target hears of actions alone.
#pragma once

#include <optional>

#include "checker/trace/trace_text.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

struct CaseResult {
  Scenario scenario;
  Outcome outcome{};
  /// Why it did not pass.
  std::string reason = {};
  /// For a pod that should be bound and is pending: whether a restart of the target bound it.
  std::optional<bool> lostWakeup = {};
  std::vector<TraceLine> story = {};
  /// The target's, unless the case passed.
  std::string log = {};
  double seconds = 0;
  /// It failed, and a list of known failures has it.
  bool isKnown = false;
};

/// Leads a target through the actions of a scenario, and keeps the story.
class CaseRunner {
 public:
  CaseRunner(Target& target, const Scenario& scenario) : target_(target), scenario_(scenario) {}

  /// A Setback says `unsupported` if the target lacks something.
  void start();
  /// Passes over a step that only expects something.
  void take(const ScenarioStep& step);

  /// Gives the target time to meet the step, unless it does already. Returns whether it does.
  bool meets(const ScenarioStep& step);
  /// Returns true once the target has evidence that `seen` is final, and false if `seen` changes
  /// first. Throws NoEvidence if there is neither.
  bool confirmRest();

  /// What was seen before the last action.
  const Observation& before() const { return before_; }
  const Observation& seen() const { return seen_; }
  const std::vector<TraceLine>& story() const { return story_; }

 private:
  ScenarioStep actionOf(const Operation& operation) const;
  /// Takes in an observation, and adds what is new in it to the last line of the story.
  void see(Observation next);

  Target& target_;
  const Scenario& scenario_;
  Observation before_;
  Observation seen_;
  /// How often `confirmRest` has found a change since the last action.
  std::size_t lateChanges_ = 0;
  std::vector<TraceLine> story_;
};

/// Marks a result as that of the second run of its scenario, if it is no pass.
void noteRepeat(CaseResult& result);

CaseResult runCase(Target& target, const Scenario& scenario);

}  // namespace schedcheck::conformance
