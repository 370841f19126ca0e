#include "conformance/reference/replay_case.hpp"

#include <algorithm>

#include "checker/findings/plugin_contract.hpp"
#include "conformance/cases/case_runner.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/reference_target.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t maxRuns = 2000;

/// Enumerates all sequences of choices in depth-first order, as stateless model checking does. Each
/// run replays the recorded choices, and takes the first option at each new one.
class ChoiceEnumerator {
 public:
  std::size_t choose(std::size_t count) {
    if (position_ == choices_.size()) choices_.push_back({0, count});
    return choices_[position_++].value;
  }

  /// Moves to the next sequence. Returns false once all have been tried.
  bool advance() {
    position_ = 0;
    while (!choices_.empty() && ++choices_.back().value == choices_.back().count)
      choices_.pop_back();
    return !choices_.empty();
  }

 private:
  struct Choice {
    std::size_t value;
    std::size_t count;
  };

  std::vector<Choice> choices_;
  std::size_t position_ = 0;
};

/// A target follows one branch at a time, so the case runs once for each sequence of choices.
ReplayResult replayAsTarget(const Release& release, const Scenario& scenario) {
  ChoiceEnumerator choices;
  std::string limitation;
  const auto target = referenceTarget(release, {}, [&](const ScenarioRunner& runner) {
    if (runner.isPartial()) limitation = tooManyVictimOrders;
    return choices.choose(runner.branches().size());
  });
  CaseResult worst = runCase(*target, scenario);
  bool allFail = worst.outcome == Outcome::Fail;
  for (std::size_t runs = 1; limitation.empty() && choices.advance(); ++runs) {
    if (runs == maxRuns) limitation = "it has too many nondeterministic choices to try";
    CaseResult next = runCase(*target, scenario);
    allFail = allFail && next.outcome == Outcome::Fail;
    if (worst.outcome != Outcome::Fail && next.outcome != Outcome::Pass) worst = std::move(next);
  }
  if (worst.outcome == Outcome::Pass && !limitation.empty())
    std::tie(worst.outcome, worst.reason) = std::pair(Outcome::Inconclusive, limitation);
  return {scenario.name,
          worst.outcome,
          worst.reason,
          allFail && limitation.empty(),
          worst.lostWakeup.value_or(false),
          std::move(worst.trace),
          {},
          release.name()};
}

}  // namespace

ReplayResult replayCase(const Release& release, const Scenario& scenario) {
  const bool assertsOnState = std::ranges::any_of(scenario.steps, [](const ScenarioStep& step) {
    return std::holds_alternative<StateAssertion>(step);
  });
  const bool isSupported =
      std::ranges::includes(capabilitiesOf(release, Visibility::Reference), needsOf(scenario));
  if (assertsOnState || scenario.level == Level::Queue || !isSupported)
    return replayAsTarget(release, scenario);
  return replay(SchedulerSetup(release, scenario.config, pluginFilesOf(scenario)), scenario);
}

ReplayResult replayCase(const Release& release, const Scenario& scenario,
                        const RemotePlugins& remote) {
  remote.clearCache();
  return remote.untilTraitsAreKnown([&] {
    const SchedulerSetup setup(release, scenario.config, scenario.plugins);
    ReplayResult result;
    try {
      result = replayCase(release, scenario);
    } catch (const RemoteLost&) {
      result.name = scenario.name;
      result.release = release.name();
      result.outcome = Outcome::Inconclusive;
    }
    std::vector<Finding> findings;
    Report report;
    addContractViolations(setup, findings, report);
    const auto violation =
        std::ranges::find_if(findings, [](const Finding& one) { return !one.downgradeReason; });
    // Only behaviour that the search cannot follow makes a replay inconclusive. A hint that was
    // never called does not, since one scenario need not reach every hint.
    const auto unmodelled = std::ranges::find_if(report.limitations, [](const Limitation& one) {
      return one.kind == Limitation::Kind::NotFollowed;
    });
    if (violation != findings.end() && result.outcome != Outcome::Fail) {
      std::tie(result.outcome, result.reason) = std::pair(Outcome::Fail, violation->summary);
    } else if (unmodelled != report.limitations.end() && result.outcome != Outcome::Fail) {
      std::tie(result.outcome, result.reason) =
          std::pair(Outcome::Inconclusive, unmodelled->subject + ": " + unmodelled->details.at(0));
    }
    return result;
  });
}

}  // namespace schedcheck::conformance
