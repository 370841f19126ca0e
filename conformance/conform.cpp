#include "conformance/conform.hpp"

#include <algorithm>

#include "checker/findings/shrink.hpp"
#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/differential/generator.hpp"
#include "conformance/differential/refinement_check.hpp"
#include "conformance/process/interrupt.hpp"

namespace schedcheck::conformance {
namespace {

using Clock = search::Limits::Clock;

/// Each shrinking candidate costs a run on the target. So each difference has a time limit, and
/// only the first few are shrunk, since later ones mostly have the same causes.
constexpr double shrinkSeconds = 120;
constexpr std::size_t maxShrunk = 10;

/// How often a known failure has to pass before it counts as fixed.
constexpr int runsOfKnownFailure = 5;

/// Appends the results of run(0) to run(count - 1) to the report, and stops at an interrupt.
template <class Run>
void collectResults(ConformReport& report, std::size_t count, const OnResult& onResult,
                    const Run& run) {
  const auto started = Clock::now();
  try {
    for (std::size_t i = 0; i < count; ++i) {
      report.results.push_back(run(i));
      if (onResult) onResult(report.results.back());
    }
  } catch (const Interrupted&) {
    report.isInterrupted = true;
  }
  report.seconds = search::secondsSince(started);
}

struct RandomRun {
  CaseResult result;
  Comparison comparison = {};
};

/// Runs the scenario on the target, and compares the observations with the reference. An error late
/// in a scenario often follows from an earlier difference, so a difference takes precedence.
RandomRun runAndCompareOnce(Target& target, const Release& release, const Scenario& scenario) {
  RandomRun run{{scenario, Outcome::Pass}};
  CaseResult& result = run.result;
  const auto catchingErrors = [&](const auto& act) {
    try {
      act();
    } catch (const TargetError& error) {
      if (result.outcome == Outcome::Pass)
        std::tie(result.outcome, result.reason) = std::pair(error.outcome, error.what());
    }
  };
  CaseRunner runner(target, scenario);
  std::vector<Observation> observed;
  catchingErrors([&] {
    runner.start();
    for (const ScenarioStep& step : scenario.steps) {
      runner.take(step);
      // Each observation is compared with a quiescent state of the reference, so it must be final.
      for (bool isFinal = false; !isFinal;)
        isFinal = !hasPendingPod(runner.observed()) || runner.confirmQuiescence();
      observed.push_back(runner.observed());
    }
  });
  catchingErrors(
      [&] { run.comparison = compare(release, target.targetInfo(), scenario, observed); });
  result.trace = runner.trace();
  if (const auto& difference = run.comparison.difference) {
    result.scenario = difference->scenario;
    result.outcome = Outcome::Fail;
    result.reason = difference->reason;
    result.trace.resize(std::min(result.trace.size(), difference->actions));
  }
  if (result.outcome == Outcome::Fail || result.outcome == Outcome::Inconclusive)
    result.log = target.log();
  return run;
}

/// A probe pod can wake a pod that the reference leaves in unschedulablePods, so a result counts
/// only if no probe has affected the run.
RandomRun runAndCompare(Target& target, const Release& release, const Scenario& scenario) {
  RandomRun run = runAndCompareOnce(target, release, scenario);
  const bool hasVerdict = run.result.outcome == Outcome::Pass || run.comparison.difference;
  if (!hasVerdict || !target.repeatWithoutProbes()) return run;
  run = runAndCompareOnce(target, release, scenario);
  noteRepeat(run.result);
  return run;
}

/// Shrinks a scenario that shows a difference, and returns the result of the smallest one. It never
/// trades a difference that has an assertion for one that has none.
CaseResult shrunk(Target& target, const Release& release, Scenario scenario, RandomRun first) {
  const auto started = Clock::now();
  scenario.steps.resize(first.comparison.difference.value().actions);
  RandomRun best = std::move(first);
  shrink(std::move(scenario), [&](const Scenario& candidate) {
    if (search::secondsSince(started) > shrinkSeconds) return false;
    try {
      validate(candidate);
    } catch (const InputError&) {
      return false;
    }
    RandomRun again = runAndCompare(target, release, candidate);
    const auto& difference = again.comparison.difference;
    if (!difference ||
        (!difference->hasAssertion && best.comparison.difference.value().hasAssertion))
      return false;
    best = std::move(again);
    return true;
  });
  return std::move(best.result);
}

}  // namespace

std::size_t ConformReport::count(Outcome outcome) const {
  return static_cast<std::size_t>(std::ranges::count(results, outcome, &CaseResult::outcome));
}

Verdict ConformReport::verdict() const {
  const auto known =
      static_cast<std::size_t>(std::ranges::count(results, true, &CaseResult::isKnown));
  if (count(Outcome::Fail) > known || !stale.empty()) return Verdict::Violated;
  const bool isWhole = !isInterrupted && count(Outcome::Inconclusive) == 0;
  return isWhole && count(Outcome::Pass) > 0 ? Verdict::Holds : Verdict::Inconclusive;
}

ConformReport runCases(Target& target, const std::vector<Scenario>& cases, const OnResult& onResult,
                       const std::set<std::string>& knownFailures) {
  ConformReport report{target.targetInfo().name, target.targetInfo().levels};
  collectResults(report, cases.size(), onResult, [&](std::size_t i) {
    CaseResult result = runCase(target, cases[i]);
    const int runs = knownFailures.contains(cases[i].name) ? runsOfKnownFailure : 1;
    for (int run = 1; run < runs && result.outcome == Outcome::Pass; ++run)
      result = runCase(target, cases[i]);
    return result;
  });
  return report;
}

ConformReport runRandom(Target& target, const Release& release, const Selection& selection,
                        std::size_t count, std::uint64_t seed, const OnResult& onResult) {
  const TargetInfo& targetInfo = target.targetInfo();
  std::vector<Level> levels;
  std::ranges::copy_if(targetInfo.levels, std::back_inserter(levels),
                       [&](Level level) { return selection.selects(level); });
  if (levels.empty()) throw InputError(targetInfo.name + " has none of these levels");
  ConformReport report{targetInfo.name, targetInfo.levels};
  RandomSummary& summary = report.random.emplace(release.name(), seed);
  collectResults(report, selection.shard.shareOf(count), onResult, [&](std::size_t position) {
    const std::size_t i = selection.shard.item(position);
    const auto started = Clock::now();
    const Level level = levels[i % levels.size()];
    Rng rng(seed, i);
    Scenario scenario = level == Level::Queue
                            ? randomQueueScenario(release, targetInfo, rng)
                            : randomClusterScenario(release, targetInfo, level, rng);
    scenario.name = "random-" + std::to_string(seed) + "-" + std::to_string(i + 1);
    scenario.description = "What the reference does as release " + release.name() + ".";
    RandomRun first = runAndCompare(target, release, scenario);
    summary.changedVerdict += first.comparison.makesPodFeasible ? 1U : 0U;
    summary.racing += first.comparison.needsRace ? 1U : 0U;
    const bool shrinks = first.comparison.difference && report.count(Outcome::Fail) < maxShrunk;
    CaseResult result = shrinks ? shrunk(target, release, std::move(scenario), std::move(first))
                                : std::move(first.result);
    // A pass keeps only its name and level, or a long run would hold every step in memory.
    if (result.outcome == Outcome::Pass)
      result = {{result.scenario.name, "", {}, {}, {}, level}, Outcome::Pass};
    result.seconds = search::secondsSince(started);
    return result;
  });
  return report;
}

void confirm(Target& target, Finding& finding) {
  const CaseResult result = runCase(target, finding.scenario);
  const std::string& name = target.targetInfo().name;
  const bool needsLostWakeup = finding.violationId.property == Property::NoLostWakeup;
  const bool isLost = result.lostWakeup.value_or(false);
  finding.confirmed = result.outcome == Outcome::Fail && (isLost || !needsLostWakeup);
  if (result.outcome == Outcome::Pass) {
    finding.confirmation = name + " passes the scenario";
  } else if (result.outcome != Outcome::Fail) {
    finding.confirmation = name + " could not check it: " + result.reason;
  } else if (isLost) {
    finding.confirmation = name + " leaves the pod pending, and binds it after a restart";
  } else {
    finding.confirmation = name +
                           (needsLostWakeup ? " fails the scenario, but not by a lost wake-up: "
                                            : " fails the scenario: ") +
                           result.reason;
  }
}

}  // namespace schedcheck::conformance
