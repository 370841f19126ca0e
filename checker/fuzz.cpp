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

/// Drawing a world costs as much as a run in it, and its runs share the memoized plugin answers.
constexpr std::size_t runsPerWorld = 4;
/// This many worlds are run in parallel, and their results are then processed in order.
constexpr std::size_t batchWorlds = 50;

/// Most worlds are small, because most bugs show in small worlds, where runs are cheap and shrink
/// well.
int sizeFor(std::size_t world) {
  if (world % 1000 == 299) return largestWorldSize;
  return world % 100 == 49 ? largestWorldSize / 4 : static_cast<int>(world % 9);
}

/// One world with its random walks.
struct WorldRuns : ModelInstance {
  using ModelInstance::ModelInstance;

  std::vector<Walk> walks;
  /// These two are set if the user has given plugins. `defectFree` has the same walks on the
  /// release without its defects, because a violation that is the release's fault can come first in
  /// a run and hide one of the plugins'.
  std::optional<Attribution> attribution;
  std::unique_ptr<WorldRuns> defectFree;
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
      report_.limit(unmodelledInputOf(world));
      report_.limit(complete(world));
      checked = propertiesFor(world.properties, !tested_.empty());
    }
    if (!setupOf(options_.world.value_or(World())).invariants.empty())
      checked |= only(Property::Invariant);
    report_.checked = options_.properties.value_or(checked) & ~only(Property::EventuallyScheduled);
    if (report_.checked == 0)
      throw InputError("a random run ends, so it cannot check eventually-scheduled; use check");
  }

  FuzzReport run() {
    const search::Options& search = options_.search;
    while (report_.runs < options_.runs && !isOver() &&
           report_.statistics.stop == search::Stop::Complete) {
      std::vector<std::unique_ptr<WorldRuns>> batch(
          std::min(batchWorlds, (options_.runs - report_.runs + runsPerWorld - 1) / runsPerWorld));
      search::forEachInParallel(batch.size(), search.threads, [&](std::size_t i) {
        if (search.limits.reached() == search::Stop::Complete)
          batch[i] = runWorld(report_.runs + (i * runsPerWorld));
      });
      for (const auto& runs : batch) {
        if (!runs)
          report_.statistics.stop =
              search.limits.isExpired() ? search::Stop::TimeLimit : search::Stop::MemoryLimit;
        if (!runs || isOver()) break;
        note(*runs);
      }
      if (search.progress) search.progress(report_.statistics);
    }
    noteLimitations();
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
           std::ranges::any_of(findings_, [](const Finding& one) { return !one.downgradeReason; });
  }

  std::unique_ptr<WorldRuns> runWorld(std::size_t firstRun) const {
    const auto seedOf = [&](std::size_t run) { return mixHash(mixHash(1, options_.seed), run); };
    World drawn;
    if (!options_.world) {
      drawn = parseWorld(parseDocuments(
          "random world", randomWorld(seedOf(firstRun), sizeFor(firstRun / runsPerWorld))));
      complete(drawn);
    }
    const World& world = options_.world ? *options_.world : drawn;
    const auto runOn = [&](const Release& release) {
      auto runs = std::make_unique<WorldRuns>(world, release, options_.plugins);
      for (std::size_t run = firstRun; run < std::min(options_.runs, firstRun + runsPerWorld);
           ++run) {
        runs->walks.push_back(
            walk(runs->testbed, runs->environment, report_.checked, seedOf(run), options_.steps));
      }
      return runs;
    };
    auto runs = runOn(options_.release);
    const bool hasInvariants = !runs->testbed.scheduler.setup().invariants.empty();
    if (options_.plugins.empty() && (!hasInvariants || options_.baseline)) return runs;
    runs->attribution.emplace(options_.release, world, options_.plugins);
    if (!options_.release.defectIds().empty())
      runs->defectFree = runOn(options_.release.withoutDefects());
    return runs;
  }

  void note(const WorldRuns& runs) {
    const RevisionStore& revisions = runs.testbed.revisions;
    const auto count = [&](Kind kind) {
      return static_cast<std::size_t>(
          std::ranges::count_if(revisions.contents(revisions.everything()),
                                [&](RevisionId id) { return revisions[id].is(kind); }));
    };
    report_.mostNodes = std::max(report_.mostNodes, count(Kind::Node));
    report_.mostPods = std::max(report_.mostPods, count(Kind::Pod));
    for (const RevisionId pod : runs.environment.pendingPods()) {
      std::ranges::copy(unmodelledFor(runs.testbed.scheduler.framework().profileOf(pod),
                                      revisions[pod], revisions.cluster(revisions.everything())),
                        std::inserter(unmodelled_, unmodelled_.end()));
    }
    for (const Walk& one : runs.walks) {
      if (isOver()) return;
      ++report_.runs;
      report_.statistics.add({one.steps, one.steps, one.steps});
      coverage_.merge(one.coverage);
      for (const Counterexample& counterexample : one.counterexamples) {
        if (!isOver()) investigate(runs, counterexample, false);
      }
    }
    for (const Walk& one : runs.defectFree ? runs.defectFree->walks : std::vector<Walk>()) {
      for (const Counterexample& counterexample : one.counterexamples) {
        if (!isOver()) investigate(runs, counterexample, true);
      }
    }
  }

  /// Makes a finding of the counterexample, unless there is one with its id already. A
  /// counterexample from the defect-free release replaces a note.
  void investigate(const WorldRuns& runs, const Counterexample& counterexample,
                   bool isOnDefectFree) {
    const Testbed& testbed = (isOnDefectFree ? *runs.defectFree : runs).testbed;
    const ViolationId violationId =
        classify(testbed, counterexample.trace, counterexample.violation);
    const auto known = std::ranges::find(findings_, violationId, &Finding::violationId);
    const bool mayReplace = isOnDefectFree && !isAdvice(violationId.property);
    if (known != findings_.end() && !(mayReplace && known->downgradeReason)) return;
    auto finding = makeFinding(testbed, counterexample.trace, violationId,
                               {withGrace(options_.search.limits), options_.baseline});
    if (!finding || (isOnDefectFree && !runs.attribution->carriesOver(*finding))) return;
    finding->defects = responsibleDefects(options_.release, *finding);
    if (isAdvice(violationId.property) && !options_.baseline) {
      finding->downgradeReason = {Limitation::Kind::Advice};
    } else if (runs.attribution && !isOnDefectFree) {
      finding->downgradeReason = runs.attribution->downgradeReasonFor(*finding);
    }
    if (known != findings_.end()) findings_.erase(known);
    findings_.push_back(std::move(*finding));
  }

  void noteLimitations() {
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
    // The verdict is only about the runs that were drawn, so an order of victims that was not tried
    // is no limitation.
    coverage_.limitations.erase({Limitation::Kind::TooManyVictimOrders});
    report_.limit({coverage_.limitations.begin(), coverage_.limitations.end()});
    if ((report_.checked & only(Property::Invariant)) != 0)
      report_.limit(untestedInvariants(coverage_, setupOf(options_.world.value_or(World()))));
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
