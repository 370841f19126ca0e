#include "checker/fuzz.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "checker/derive.hpp"
#include "checker/ground.hpp"
#include "checker/replay.hpp"
#include "checker/scope/controllers.hpp"
#include "checker/search/parallel.hpp"
#include "checker/walk.hpp"
#include "properties/generators.hpp"
#include "reference/plugin_file.hpp"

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

struct Trial : Ground {
  using Ground::Ground;

  std::vector<Walk> walks;
};

class Fuzzer {
 public:
  explicit Fuzzer(FuzzOptions options) : options_(std::move(options)) {
    report_.release = options_.release.name();
    report_.seed = options_.seed;
    PropertySet checked = defaultProperties;
    if (options_.world) {
      World& world = *options_.world;
      report_.remarks = runControllers(world, setupOf(world), options_.search.limits).remarks;
      report_.passedOver = world.passedOver;
      std::ranges::move(complete(*options_.world), std::back_inserter(report_.passedOver));
      checked = findProperties(options_.world->properties);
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
              search.limits.isLate() ? search::Stop::TimeLimit : search::Stop::MemoryLimit;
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
  std::vector<std::string> complete(World& world) const {
    return completeWorld(world, setupOf(world), options_.search.limits);
  }

  Setup setupOf(const World& world) const {
    return {options_.release, world.config, combinePlugins(options_.plugins, world.plugins)};
  }

  bool isOver() const {
    return !options_.keepGoing &&
           std::ranges::any_of(findings_, [](const Finding& one) { return one.excuse.empty(); });
  }

  std::unique_ptr<Trial> runTrial(std::size_t firstRun) const {
    const auto seedOf = [&](std::size_t run) { return mixHash(mixHash(1, options_.seed), run); };
    World drawn;
    if (!options_.world) {
      drawn = parseWorld(parseDocuments(
          "random world", randomWorld(seedOf(firstRun), sizeFor(firstRun / runsPerWorld))));
      complete(drawn);
    }
    auto trial = std::make_unique<Trial>(options_.world ? *options_.world : drawn, options_.release,
                                         options_.plugins);
    for (std::size_t run = firstRun; run < std::min(options_.runs, firstRun + runsPerWorld);
         ++run) {
      trial->walks.push_back(
          walk(trial->testbed, trial->environment, report_.checked, seedOf(run), options_.steps));
    }
    return trial;
  }

  void note(const Trial& trial) {
    const Catalog& catalog = trial.testbed.catalog;
    const auto count = [&](Kind kind) {
      return static_cast<std::size_t>(std::ranges::count_if(
          catalog.contents(catalog.everything()), [&](RevId id) { return catalog[id].is(kind); }));
    };
    report_.mostNodes = std::max(report_.mostNodes, count(Kind::Node));
    report_.mostPods = std::max(report_.mostPods, count(Kind::Pod));
    for (const RevId pod : trial.environment.pendingPods()) {
      std::ranges::copy(
          unmodelledFor(trial.testbed.scheduler.framework().profileOf(pod), catalog[pod]),
          std::inserter(unmodelled_, unmodelled_.end()));
    }
    for (const Walk& one : trial.walks) {
      if (isOver()) return;
      ++report_.runs;
      report_.statistics.add({one.steps, one.steps, one.steps});
      exercised_ |= one.exercised;
      rejectors_.insert(one.rejectors.begin(), one.rejectors.end());
      for (const Witness& witness : one.witnesses) {
        if (!isOver()) investigate(trial.testbed, witness);
      }
    }
  }

  void investigate(const Testbed& testbed, const Witness& witness) {
    const Diagnosis diagnosis = diagnose(testbed, witness.execution, witness.violation);
    if (std::ranges::count(findings_, diagnosis, &Finding::diagnosis) > 0) return;
    auto finding = makeFinding(testbed, witness.execution, diagnosis,
                               {withGrace(options_.search.limits), options_.baseline});
    if (!finding) return;
    finding->defects = blame(options_.release, *finding);
    if (isAdvice(diagnosis.property) && !options_.baseline) {
      finding->excuse = "it is advice";
    } else if (!options_.plugins.empty() && !finding->defects.empty()) {
      finding->excuse = "it goes away when the release's own defects are off";
    }
    findings_.push_back(std::move(*finding));
  }

  void noteGaps() {
    std::vector<std::string>& caveats = report_.caveats;
    const search::Stop stop = report_.statistics.stop;
    report_.exercised = exercised_ & report_.checked;
    report_.isComplete = report_.runs == options_.runs;
    if (stop != search::Stop::Complete && !isOver()) {
      caveats.push_back(limitText(stop) + " after " + std::to_string(report_.runs) + " of " +
                        std::to_string(options_.runs) + " runs");
    }
    if (!unmodelled_.empty())
      caveats.push_back("a pod needs what is not modelled: " +
                        join({unmodelled_.begin(), unmodelled_.end()}));
    if (isOver()) return;
    noteVacuity(exercised_, options_.properties.value_or(0) & report_.checked, options_.plugins,
                rejectors_, caveats);
  }

  FuzzOptions options_;
  FuzzReport report_;
  std::vector<Finding> findings_;
  PropertySet exercised_ = 0;
  std::set<std::string> unmodelled_;
  std::set<std::string> rejectors_;
};

}  // namespace

FuzzReport fuzz(FuzzOptions options) {
  const auto started = search::Limits::Clock::now();
  FuzzReport report = Fuzzer(std::move(options)).run();
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
