// One scenario on one target. The runner owns every expectation: the target hears of actions alone.
#pragma once

#include <optional>

#include "checker/story.hpp"
#include "conformance/target.hpp"

namespace schedcheck::conformance {

struct CaseResult {
  Scenario scenario;
  Outcome outcome{};
  /// Why it did not pass.
  std::string reason = {};
  /// For a pod that should be bound and is pending: whether a restart of the target bound it.
  std::optional<bool> lostWakeup = {};
  std::vector<StoryLine> story = {};
  /// The target's, unless the case passed.
  std::string log = {};
  double seconds = 0;
  /// It failed, and a list of known failures has it.
  bool isKnown = false;
};

/// Leads a target through the actions of a scenario, and keeps the story.
class Trial {
 public:
  Trial(Target& target, const Scenario& scenario) : target_(target), scenario_(scenario) {}

  /// A Setback says `unsupported` if the target lacks something.
  void start();
  /// Passes over a step that only expects something.
  void take(const ScenarioStep& step);

  const Observation& seen() const { return seen_; }
  const std::vector<StoryLine>& story() const { return story_; }

 private:
  ScenarioStep actionOf(const Operation& operation) const;

  Target& target_;
  const Scenario& scenario_;
  Observation seen_;
  std::vector<StoryLine> story_;
};

CaseResult runCase(Target& target, const Scenario& scenario);

}  // namespace schedcheck::conformance
