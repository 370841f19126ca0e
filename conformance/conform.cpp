#include "conformance/conform.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <semaphore>

#include "checker/findings/shrink.hpp"
#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/differential/generator.hpp"
#include "conformance/differential/placement_check.hpp"
#include "conformance/process/interrupt.hpp"
#include "support/parallel.hpp"

namespace schedcheck::conformance {
namespace {

using Clock = search::Limits::Clock;

/// Each shrinking candidate costs a run on the target. So each difference has a time limit, and
/// only the first few are shrunk, since later ones mostly have the same causes.
constexpr double shrinkSeconds = 120;
constexpr std::size_t maxShrunk = 10;
constexpr std::size_t maxShrunkCrashes = 3;

/// How often a known failure has to pass before it counts as fixed.
constexpr int runsOfKnownFailure = 5;

/// Runs one item, and asks for its job's target only if it needs one.
using RunOne = std::function<CaseResult(std::size_t index, const std::function<Target&()>& target)>;

/// Holds one unit of a semaphore while it lives.
class Turn {
 public:
  explicit Turn(std::counting_semaphore<>& turns) : turns_(turns) { turns_.acquire(); }
  ~Turn() { turns_.release(); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::counting_semaphore<>& turns_;
};

std::vector<std::size_t> indicesBelow(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Starts the items in the given order, and reports them by their indices. Stops at an interrupt.
void collectResults(ConformReport& report, Target& first, const std::vector<std::size_t>& order,
                    const RunOptions& options, const RunOne& run) {
  const auto started = Clock::now();
  std::vector<std::optional<CaseResult>> results(order.size());
  std::vector<std::unique_ptr<Target>> others(options.jobs);
  std::mutex reporting;
  // A server takes most of a core to start, so more than one per core would stall the running
  // cases.
  std::counting_semaphore<> starting(options.cores);
  std::atomic<bool> isStopped = false;
  try {
    search::forEachInParallel(order.size(), options.jobs, [&](std::size_t position, unsigned job) {
      const std::size_t i = order[position];
      if (isStopped) return;
      const auto target = [&]() -> Target& {
        if (job > 0 && !others[job]) {
          const Turn turn(starting);
          others[job] = options.startAnother();
        }
        return job == 0 ? first : *others[job];
      };
      try {
        CaseResult result = run(i, target);
        const std::scoped_lock lock(reporting);
        if (options.onResult) options.onResult(result);
        results[i] = std::move(result);
      } catch (...) {
        isStopped = true;
        throw;
      }
    });
  } catch (const Interrupted&) {
    report.isInterrupted = true;
  }
  for (std::optional<CaseResult>& result : results) {
    if (result) report.results.push_back(std::move(*result));
  }
  report.seconds = search::secondsSince(started);
}

std::vector<std::string> unexercisedIn(const ConformReport& report, const Capabilities& claimed) {
  std::map<std::string, bool> hasRun;
  for (const CaseResult& result : report.results) {
    for (const std::string& need : needsOf(result.scenario))
      hasRun[need] |= result.outcome != Outcome::Unsupported;
  }
  std::vector<std::string> names;
  for (const auto& [name, isExercised] : hasRun) {
    if (!isExercised && claimed.contains(name)) names.push_back(name);
  }
  return names;
}

/// A pod that a scheduler keeps in backoff is bound only after the probes. So, as for an
/// expectation, the scheduler gets until its `retry` deadline to do what `isRight` requires.
void awaitFinalObservation(Target& target, CaseRunner& runner,
                           const std::function<bool(const Observation&)>& isRight) {
  for (bool isFinal = false; !isFinal;) {
    isFinal = !hasPendingPod(runner.observed()) || runner.confirmQuiescence();
    if (!isFinal || !hasPendingPod(runner.observed()) || isRight(runner.observed())) continue;
    const Observation late = runner.observed();
    runner.record(
        target.awaitObservation(late, [&](const Observation& one) { return one != late; }));
    isFinal = runner.observed() == late;
  }
}

/// Describes the end of the scheduler's process as a difference, so that it is shrunk like one.
Difference crashIn(Scenario scenario, const CaseResult& result) {
  const std::size_t steps = result.trace.size();
  scenario.steps.resize(steps);
  const std::string where = steps == 0 ? "" : "step " + std::to_string(steps) + ": ";
  return {std::move(scenario), where + result.reason, steps, false, false};
}

struct RandomRun {
  CaseResult result;
  Comparison comparison = {};
};

/// Runs the scenario on the target, and compares the observations with the reference. An error late
/// in a scenario often follows from an earlier difference, so a difference takes precedence.
RandomRun runAndCompareOnce(Target& target, const std::optional<Release>& release,
                            const Scenario& scenario) {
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
  std::optional<PlacementCheck> placements;
  catchingErrors([&] {
    runner.start();
    if (!release) placements.emplace(target.targetInfo(), scenario);
    for (const ScenarioStep& step : scenario.steps) {
      runner.take(step);
      // Each observation is compared with a quiescent state of the reference, so it must be final.
      awaitFinalObservation(target, runner, [&](const Observation& one) {
        return !placements || placements->allows(one);
      });
      if (const auto late = &step == &scenario.steps.back() ? target.finish() : std::nullopt)
        runner.record(*late);
      observed.push_back(runner.observed());
      if (!placements) continue;
      placements->advance(runner.observed());
      run.comparison = placements->comparison();
      if (placements->isOver()) return;
    }
  });
  if (release)
    catchingErrors(
        [&] { run.comparison = compare(*release, target.targetInfo(), scenario, observed); });
  result.trace = runner.trace();
  if (result.outcome == Outcome::Fail && !run.comparison.difference) {
    result.isCrash = true;
    run.comparison.difference = crashIn(scenario, result);
  }
  if (const auto& difference = run.comparison.difference) {
    result.scenario = difference->scenario;
    result.outcome = Outcome::Fail;
    result.reason = difference->reason;
    result.trace.resize(std::min(result.trace.size(), difference->actions));
  }
  if (result.isFailedOrUndecided()) result.keepLogsOf(target);
  return run;
}

RandomRun runAndCompare(Target& target, const std::optional<Release>& release,
                        const Scenario& scenario) {
  Comparison comparison;
  CaseResult result = runUntilProbesCannotMatter(target, [&](const BlameProbes& blameProbes) {
    RandomRun run = runAndCompareOnce(target, release, scenario);
    comparison = std::move(run.comparison);
    if (comparison.difference && comparison.difference->mayComeFromProbes) blameProbes();
    return std::move(run.result);
  });
  return {std::move(result), std::move(comparison)};
}

/// Shrinks a scenario that shows a difference, and returns the result of the smallest one. It never
/// trades a difference that has an assertion for one that has none, nor a crash for something else.
CaseResult shrunk(Target& target, const std::optional<Release>& release, Scenario scenario,
                  RandomRun first) {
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
    if (!difference || again.result.isCrash != best.result.isCrash ||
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

ConformReport runCases(Target& target, const std::vector<Scenario>& cases,
                       const RunOptions& options, const std::set<std::string>& knownFailures) {
  const TargetInfo& targetInfo = target.targetInfo();
  ConformReport report{targetInfo.name, targetInfo.levels};
  // A failure waits for its deadline, so it should not be the last case that is still running.
  std::vector<std::size_t> order = indicesBelow(cases.size());
  if (options.jobs > 1)
    std::ranges::stable_partition(
        order, [&](std::size_t i) { return knownFailures.contains(cases[i].name); });
  collectResults(report, target, order, options, [&](std::size_t i, const auto& ownTarget) {
    if (const std::string why = whyUnsupported(targetInfo, cases[i]); !why.empty())
      return CaseResult{cases[i], Outcome::Unsupported, why};
    CaseResult result = runCase(ownTarget(), cases[i]);
    const int runs = knownFailures.contains(cases[i].name) ? runsOfKnownFailure : 1;
    for (int run = 1; run < runs && result.outcome == Outcome::Pass; ++run)
      result = runCase(ownTarget(), cases[i]);
    return result;
  });
  if (!report.isInterrupted) report.unexercised = unexercisedIn(report, targetInfo.capabilities);
  return report;
}

ConformReport runRandom(Target& target, const std::optional<Release>& release,
                        const Selection& selection, std::size_t count, std::uint64_t seed,
                        const RunOptions& options) {
  const TargetInfo targetInfo =
      release ? target.targetInfo() : withOnlyPlacements(target.targetInfo());
  const Release reference = release.value_or(Release::named(idealRelease));
  std::vector<Level> levels;
  std::ranges::copy_if(targetInfo.levels, std::back_inserter(levels),
                       [&](Level level) { return selection.selects(level); });
  if (levels.empty()) throw InputError(targetInfo.name + " has none of these levels");
  ConformReport report{targetInfo.name, targetInfo.levels};
  std::atomic<std::size_t> changedVerdict = 0;
  std::atomic<std::size_t> racing = 0;
  std::atomic<std::size_t> endedEarly = 0;
  std::atomic<std::size_t> differences = 0;
  std::atomic<std::size_t> crashes = 0;
  const auto runOne = [&](std::size_t position, const std::function<Target&()>& ownTarget) {
    const std::size_t i = selection.shard.item(position);
    Target& own = ownTarget();
    const auto started = Clock::now();
    const Level level = levels[i % levels.size()];
    Rng rng(seed, i);
    Scenario scenario = level == Level::Queue
                            ? randomQueueScenario(reference, targetInfo, rng)
                            : randomClusterScenario(reference, targetInfo, level, rng);
    scenario.name = "random-" + std::to_string(seed) + "-" + std::to_string(i + 1);
    scenario.description = release ? "What the reference does as release " + release->name() + "."
                                   : "A pod is bound if it fits a node, and only where it fits.";
    RandomRun first = runAndCompare(own, release, scenario);
    changedVerdict += first.comparison.makesPodFeasible ? 1U : 0U;
    racing += first.comparison.needsRace ? 1U : 0U;
    endedEarly += first.comparison.endsEarly ? 1U : 0U;
    const bool shrinks = first.result.isCrash
                             ? crashes++ < maxShrunkCrashes
                             : first.comparison.difference && differences++ < maxShrunk;
    CaseResult result = shrinks ? shrunk(own, release, std::move(scenario), std::move(first))
                                : std::move(first.result);
    // A pass keeps only its name and level, or a long run would hold every step in memory.
    if (result.outcome == Outcome::Pass)
      result = {{result.scenario.name, "", {}, {}, {}, level}, Outcome::Pass};
    result.seconds = search::secondsSince(started);
    return result;
  };
  collectResults(report, target, indicesBelow(selection.shard.shareOf(count)), options, runOne);
  report.random = {reference.name(), seed, changedVerdict, racing, !release, endedEarly};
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
