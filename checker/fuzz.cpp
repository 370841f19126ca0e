#include "checker/fuzz.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/instance.hpp"
#include "checker/explore/random_walk.hpp"
#include "checker/findings/attribution.hpp"
#include "checker/replay/replay.hpp"
#include "checker/workloads/controllers.hpp"
#include "properties/random_world.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// Drawing a world costs as much as a run in it, and its runs share what the plugins answered.
constexpr std::size_t runsPerWorld = 4;
/// Worlds are run this many at a time, and then looked at in order.
constexpr std::size_t batchWorlds = 50;

/// Most bugs show in small worlds, where runs are cheap and shrink well.
int sizeFor(std::size_t world) {
  if (world % 1000 == 299) return largestWorldSize;
  return world % 100 == 49 ? largestWorldSize / 4 : static_cast<int>(world % 9);
}

struct Trial : ModelInstance {
  using ModelInstance::ModelInstance;

  std::vector<Walk> walks;
  /// With plugins of the user's: the same world on the release without its defects. A fault of the
  /// release can come first in a run, and hide one of theirs.
  std::optional<Attribution> attribution;
  std::unique_ptr<Trial> flawless;
};

class Fuzzer {
 public:
  explicit Fuzzer(FuzzOptions options) : options_(std::move(options)) {
    report_.release = options_.release.name();
    report_.seed = options_.seed;
    tested_ =
        options_.world ? pluginsUnderTest(options_.plugins, *options_.world) : options_.plugins;
    PropertySet checked = propertiesFor({}, !tested_.empty());
    if (options_.world) {
      World& world = *options_.world;
      report_.limit(runControllers(world, setupOf(world), options_.search.limits));
      report_.limit(unknownKindsOf(world));
      report_.limit(complete(world));
      checked = propertiesFor(world.properties, !tested_.empty());
    }
    report_.checked = options_.properties.value_or(checked) & ~only(Property::EventuallyScheduled);
    if (report_.checked == 0)
      throw InputError("a random run ends, so it cannot judge eventually-scheduled; use check");
  }

  FuzzReport run() {
    const search::Options& search = options_.search;
    while (report_.runs < options_.runs && !isOver() &&
           report_.statistics.stop == search::Stop::Complete) {
      std::vector<std::unique_ptr<Trial>> batch(
          std::min(batchWorlds, (options_.runs - report_.runs + runsPerWorld - 1) / runsPerWorld));
      search::forEachInParallel(batch.size(), search.threads, [&](std::size_t i) {
        if (search.limits.reached() == search::Stop::Complete)
          batch[i] = runTrial(report_.runs + (i * runsPerWorld));
      });
      for (const auto& trial : batch) {
        if (!trial)
          report_.statistics.stop =
              search.limits.isExpired() ? search::Stop::TimeLimit : search::Stop::MemoryLimit;
        if (!trial || isOver()) break;
        note(*trial);
      }
      if (search.progress) search.progress(report_.statistics);
    }
    noteGaps();
    report_.conclude(std::move(findings_));
    return std::move(report_);
  }

 private:
  Limitations complete(World& world) const {
    return completeWorld(world, setupOf(world), options_.search.limits);
  }

  SchedulerSetup setupOf(const World& world) const {
    return {options_.release, world.config, combinePlugins(options_.plugins, world.plugins)};
  }

  bool isOver() const {
    return !options_.keepGoing &&
           std::ranges::any_of(findings_, [](const Finding& one) { return !one.excuse; });
  }

  std::unique_ptr<Trial> runTrial(std::size_t firstRun) const {
    const auto seedOf = [&](std::size_t run) { return mixHash(mixHash(1, options_.seed), run); };
    World drawn;
    if (!options_.world) {
      drawn = parseWorld(parseDocuments(
          "random world", randomWorld(seedOf(firstRun), sizeFor(firstRun / runsPerWorld))));
      complete(drawn);
    }
    const World& world = options_.world ? *options_.world : drawn;
    const auto runOn = [&](const Release& release) {
      auto trial = std::make_unique<Trial>(world, release, options_.plugins);
      for (std::size_t run = firstRun; run < std::min(options_.runs, firstRun + runsPerWorld);
           ++run) {
        trial->walks.push_back(
            walk(trial->testbed, trial->environment, report_.checked, seedOf(run), options_.steps));
      }
      return trial;
    };
    auto trial = runOn(options_.release);
    if (options_.plugins.empty()) return trial;
    trial->attribution.emplace(options_.release, world, options_.plugins);
    if (!options_.release.defectIds().empty())
      trial->flawless = runOn(options_.release.withoutDefects());
    return trial;
  }

  void note(const Trial& trial) {
    const RevisionStore& revisions = trial.testbed.revisions;
    const auto count = [&](Kind kind) {
      return static_cast<std::size_t>(
          std::ranges::count_if(revisions.contents(revisions.everything()),
                                [&](RevisionId id) { return revisions[id].is(kind); }));
    };
    report_.mostNodes = std::max(report_.mostNodes, count(Kind::Node));
    report_.mostPods = std::max(report_.mostPods, count(Kind::Pod));
    for (const RevisionId pod : trial.environment.pendingPods()) {
      std::ranges::copy(
          unmodelledFor(trial.testbed.scheduler.framework().profileOf(pod), revisions[pod]),
          std::inserter(unmodelled_, unmodelled_.end()));
    }
    for (const Walk& one : trial.walks) {
      if (isOver()) return;
      ++report_.runs;
      report_.statistics.add({one.steps, one.steps, one.steps});
      coverage_.merge(one.coverage);
      for (const Counterexample& witness : one.witnesses) {
        if (!isOver()) investigate(trial, witness, false);
      }
    }
    for (const Walk& one : trial.flawless ? trial.flawless->walks : std::vector<Walk>()) {
      for (const Counterexample& witness : one.witnesses) {
        if (!isOver()) investigate(trial, witness, true);
      }
    }
  }

  void investigate(const Trial& trial, const Counterexample& witness, bool isOnFlawless) {
    const Testbed& testbed = (isOnFlawless ? *trial.flawless : trial).testbed;
    const ViolationId diagnosis = classify(testbed, witness.execution, witness.violation);
    const auto known = std::ranges::find(findings_, diagnosis, &Finding::diagnosis);
    const bool mayReplace = isOnFlawless && !isAdvice(diagnosis.property);
    if (known != findings_.end() && !(mayReplace && known->excuse)) return;
    auto finding = makeFinding(testbed, witness.execution, diagnosis,
                               {withGrace(options_.search.limits), options_.baseline});
    if (!finding || (isOnFlawless && !trial.attribution->carriesOver(*finding))) return;
    finding->defects = blame(options_.release, *finding);
    if (isAdvice(diagnosis.property) && !options_.baseline) {
      finding->excuse = {Limitation::Kind::Advice};
    } else if (trial.attribution && !isOnFlawless) {
      finding->excuse = trial.attribution->excuseFor(*finding);
    }
    if (known != findings_.end()) findings_.erase(known);
    findings_.push_back(std::move(*finding));
  }

  void noteGaps() {
    const search::Stop stop = report_.statistics.stop;
    report_.exercised = coverage_.exercised & report_.checked;
    report_.isComplete = report_.runs == options_.runs;
    if (stop != search::Stop::Complete && !isOver()) {
      report_.limit({limitReached(stop, stage::runs,
                                  {std::to_string(report_.runs), std::to_string(options_.runs)})});
    }
    if (!unmodelled_.empty()) {
      report_.limit(
          {{Limitation::Kind::NotModelled, "a pod", {unmodelled_.begin(), unmodelled_.end()}}});
    }
    if (isOver()) return;
    // The verdict is about the runs that were drawn, so an order of victims that was not is no gap.
    coverage_.limitations.erase({Limitation::Kind::TooManyVictimOrders});
    report_.limit({coverage_.limitations.begin(), coverage_.limitations.end()});
    report_.limit(vacuityOf(coverage_, options_.properties.value_or(0) & report_.checked, tested_));
  }

  FuzzOptions options_;
  FuzzReport report_;
  std::vector<Finding> findings_;
  std::vector<Document> tested_;
  Coverage coverage_;
  std::set<std::string> unmodelled_;
};

}  // namespace

FuzzReport fuzz(FuzzOptions options) {
  const auto started = search::Limits::Clock::now();
  FuzzReport report = Fuzzer(std::move(options)).run();
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
