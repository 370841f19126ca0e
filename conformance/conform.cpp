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

/// Each candidate costs a run on the target, so shrinking has a budget for each difference, and
/// later differences, which are mostly of the same kinds, go without.
constexpr double shrinkSeconds = 120;
constexpr std::size_t mostShrunk = 10;

template <class Run>
void fill(ConformReport& report, std::size_t count, const OnResult& onResult, const Run& run) {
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

struct Sample {
  CaseResult result;
  Comparison comparison = {};
};

/// A setback late in a scenario is often the effect of an earlier difference, which then counts.
Sample sampleOnce(Target& target, const Release& release, const Scenario& scenario) {
  Sample taken{{scenario, Outcome::Pass}};
  CaseResult& result = taken.result;
  const auto orSetback = [&](const auto& act) {
    try {
      act();
    } catch (const TargetError& setback) {
      if (result.outcome == Outcome::Pass)
        std::tie(result.outcome, result.reason) = std::pair(setback.outcome, setback.what());
    }
  };
  CaseRunner trial(target, scenario);
  std::vector<Observation> seen;
  orSetback([&] {
    trial.start();
    for (const ScenarioStep& step : scenario.steps) {
      trial.take(step);
      // Each observation is compared with the reference at rest, so each has to be final.
      for (bool isFinal = false; !isFinal;)
        isFinal = !hasPendingPod(trial.seen()) || trial.confirmRest();
      seen.push_back(trial.seen());
    }
  });
  orSetback([&] { taken.comparison = compare(release, target.offer(), scenario, seen); });
  result.story = trial.story();
  if (const auto& difference = taken.comparison.difference) {
    result.scenario = difference->scenario;
    result.outcome = Outcome::Fail;
    result.reason = difference->reason;
    result.story.resize(std::min(result.story.size(), difference->actions));
  }
  if (result.outcome == Outcome::Fail || result.outcome == Outcome::Inconclusive)
    result.log = target.log();
  return taken;
}

/// A probe can wake a pod that the reference leaves parked, so a difference counts only in a run
/// that no probe has affected.
Sample sample(Target& target, const Release& release, const Scenario& scenario) {
  Sample taken = sampleOnce(target, release, scenario);
  const bool isJudged = taken.result.outcome == Outcome::Pass || taken.comparison.difference;
  if (!isJudged || !target.repeatWithoutProbes()) return taken;
  taken = sampleOnce(target, release, scenario);
  noteRepeat(taken.result);
  return taken;
}

CaseResult shrunk(Target& target, const Release& release, Scenario scenario, Sample first) {
  const auto started = Clock::now();
  scenario.steps.resize(first.comparison.difference.value().actions);
  Sample best = std::move(first);
  shrink(std::move(scenario), [&](const Scenario& candidate) {
    if (search::secondsSince(started) > shrinkSeconds) return false;
    try {
      validate(candidate);
    } catch (const InputError&) {
      return false;
    }
    Sample again = sample(target, release, candidate);
    const auto& difference = again.comparison.difference;
    if (!difference || (!difference->isStated && best.comparison.difference.value().isStated))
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

Conclusion ConformReport::conclusion() const {
  const auto known =
      static_cast<std::size_t>(std::ranges::count(results, true, &CaseResult::isKnown));
  if (count(Outcome::Fail) > known || !stale.empty()) return Conclusion::Violated;
  const bool isWhole = !isInterrupted && count(Outcome::Inconclusive) == 0;
  return isWhole && count(Outcome::Pass) > 0 ? Conclusion::Holds : Conclusion::Inconclusive;
}

ConformReport runCases(Target& target, const std::vector<Scenario>& cases,
                       const OnResult& onResult) {
  ConformReport report{target.offer().name, target.offer().levels};
  fill(report, cases.size(), onResult, [&](std::size_t i) { return runCase(target, cases[i]); });
  return report;
}

ConformReport runRandom(Target& target, const Release& release, const Selection& selection,
                        std::size_t count, std::uint64_t seed, const OnResult& onResult) {
  const TargetInfo& offer = target.offer();
  std::vector<Level> levels;
  std::ranges::copy_if(offer.levels, std::back_inserter(levels),
                       [&](Level level) { return selection.takes(level); });
  if (levels.empty()) throw InputError(offer.name + " has none of these levels");
  ConformReport report{offer.name, offer.levels};
  RandomSummary& summary = report.random.emplace(release.name(), seed);
  fill(report, selection.shard.shareOf(count), onResult, [&](std::size_t position) {
    const std::size_t i = selection.shard.item(position);
    const auto started = Clock::now();
    const Level level = levels[i % levels.size()];
    Rng dice(seed, i);
    Scenario scenario = level == Level::Queue ? randomQueueRun(release, offer, dice)
                                              : randomHistory(release, offer, level, dice);
    scenario.name = "random-" + std::to_string(seed) + "-" + std::to_string(i + 1);
    scenario.description = "What the reference does as release " + release.name() + ".";
    Sample first = sample(target, release, scenario);
    summary.freeing += first.comparison.freesParkedPod ? 1U : 0U;
    summary.racing += first.comparison.needsRace ? 1U : 0U;
    const bool shrinks = first.comparison.difference && report.count(Outcome::Fail) < mostShrunk;
    CaseResult result = shrinks ? shrunk(target, release, std::move(scenario), std::move(first))
                                : std::move(first.result);
    // A long run would otherwise keep every step of every scenario.
    if (result.outcome == Outcome::Pass)
      result = {{result.scenario.name, "", {}, {}, {}, level}, Outcome::Pass};
    result.seconds = search::secondsSince(started);
    return result;
  });
  return report;
}

void confirm(Target& target, Finding& finding) {
  const CaseResult result = runCase(target, finding.scenario);
  const std::string& name = target.offer().name;
  if (result.outcome == Outcome::Unsupported || result.outcome == Outcome::Inconclusive) {
    finding.confirmed = false;
    finding.confirmation = name + " could not judge it: " + result.reason;
    return;
  }
  const bool wantsLoss = finding.diagnosis.property == Property::NoLostWakeup;
  const bool isLost = result.lostWakeup.value_or(false);
  finding.confirmed = result.outcome == Outcome::Fail && (isLost || !wantsLoss);
  if (result.outcome == Outcome::Pass) {
    finding.confirmation = name + " passes the scenario";
  } else if (isLost) {
    finding.confirmation = name + " leaves the pod pending, and binds it after a restart";
  } else {
    finding.confirmation =
        name +
        (wantsLoss ? " fails the scenario, but not by a lost wake-up: " : " fails the scenario: ") +
        result.reason;
  }
}

}  // namespace schedcheck::conformance
