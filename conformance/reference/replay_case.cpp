#include "conformance/reference/replay_case.hpp"

#include <algorithm>

#include "checker/findings/plugin_contract.hpp"
#include "conformance/cases/case_runner.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/reference_target.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t mostWays = 2000;

/// Counts through the sequences of choices, the last one fastest.
class Odometer {
 public:
  std::size_t choose(std::size_t count) {
    if (position_ == wheels_.size()) wheels_.push_back({0, count});
    return wheels_[position_++].value;
  }

  /// False once every sequence has been taken.
  bool advance() {
    position_ = 0;
    while (!wheels_.empty() && ++wheels_.back().value == wheels_.back().count) wheels_.pop_back();
    return !wheels_.empty();
  }

 private:
  struct Wheel {
    std::size_t value;
    std::size_t count;
  };

  std::vector<Wheel> wheels_;
  std::size_t position_ = 0;
};

/// A target shows one way at a time, so the case runs once for each.
ReplayResult replayAsTarget(const Release& release, const Scenario& scenario) {
  Odometer odometer;
  std::string doubt;
  const auto target = referenceTarget(release, {}, [&](const ScenarioRunner& runner) {
    if (runner.isPartial()) doubt = tooManyVictimOrders;
    return odometer.choose(runner.branches().size());
  });
  CaseResult worst = runCase(*target, scenario);
  bool allFail = worst.outcome == Outcome::Fail;
  for (std::size_t ways = 1; doubt.empty() && odometer.advance(); ++ways) {
    if (ways == mostWays) doubt = "its open choices are too many to try";
    CaseResult next = runCase(*target, scenario);
    allFail = allFail && next.outcome == Outcome::Fail;
    if (worst.outcome != Outcome::Fail && next.outcome != Outcome::Pass) worst = std::move(next);
  }
  if (worst.outcome == Outcome::Pass && !doubt.empty())
    std::tie(worst.outcome, worst.reason) = std::pair(Outcome::Inconclusive, doubt);
  return {scenario.name,
          worst.outcome,
          worst.reason,
          allFail && doubt.empty(),
          worst.lostWakeup.value_or(false),
          std::move(worst.story),
          {},
          release.name()};
}

}  // namespace

ReplayResult replayCase(const Release& release, const Scenario& scenario) {
  const bool isInspected = std::ranges::any_of(scenario.steps, [](const ScenarioStep& step) {
    return std::holds_alternative<StateAssertion>(step);
  });
  const bool isSupported =
      std::ranges::includes(capabilitiesOf(release, Visibility::Reference), needsOf(scenario));
  if (isInspected || scenario.level == Level::Queue || !isSupported)
    return replayAsTarget(release, scenario);
  return replay(SchedulerSetup(release, scenario.config, pluginFilesOf(scenario)), scenario);
}

ReplayResult replayCase(const Release& release, const Scenario& scenario,
                        const RemotePlugins& remote) {
  remote.forget();
  return remote.untilHabitsAreKnown([&] {
    const SchedulerSetup setup(release, scenario.config, scenario.plugins);
    ReplayResult result;
    try {
      checkStaleState(setup, scenario);
      result = replayCase(release, scenario);
    } catch (const RemoteLost&) {
      result.name = scenario.name;
      result.release = release.name();
      result.outcome = Outcome::Inconclusive;
    }
    std::vector<Finding> findings;
    Findings report;
    addContractViolations(setup, findings, report);
    const auto grave =
        std::ranges::find_if(findings, [](const Finding& one) { return !one.excuse; });
    // A scenario need not reach every hint.
    const auto unfollowed = std::ranges::find_if(report.limitations, [](const Limitation& one) {
      return one.kind == Limitation::Kind::NotFollowed;
    });
    if (grave != findings.end() && result.outcome != Outcome::Fail) {
      std::tie(result.outcome, result.reason) = std::pair(Outcome::Fail, grave->summary);
    } else if (unfollowed != report.limitations.end() && result.outcome != Outcome::Fail) {
      std::tie(result.outcome, result.reason) =
          std::pair(Outcome::Inconclusive, unfollowed->subject + ": " + unfollowed->details.at(0));
    }
    return result;
  });
}

}  // namespace schedcheck::conformance
