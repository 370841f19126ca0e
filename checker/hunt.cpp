// The searches go from cheap to expensive. Sequential searches come first, because they give
// scenarios that a real scheduler can run. Every search is tried with a small budget of states
// before any gets a larger one.
#include "checker/hunt.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/explore.hpp"
#include "checker/explore/instance.hpp"
#include "checker/replay/replay.hpp"
#include "checker/workloads/controllers.hpp"
#include "support/embedded.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using search::Stop;

constexpr std::array<std::size_t, 4> stateBudgets{4'000, 25'000, 150'000,
                                                  std::numeric_limits<std::size_t>::max() / 2};
/// How many counterexamples are shrunk in the hope of a finding that real schedulers can confirm.
constexpr int maxTries = 6;

/// The releases that have been compared with real binaries. A release that has the feature gate for
/// queueing hints appears with the gate on and off.
const std::vector<Release>& binaries() {
  static const std::vector<Release> all = [] {
    std::vector<Release> releases;
    for (const ReleaseRow& row : releaseRows()) {
      if (row.confirmed) std::ranges::copy(withHintsOnAndOff(row), std::back_inserter(releases));
    }
    return releases;
  }();
  return all;
}

/// How many of those releases fail the scenario without having the defect, or pass it although they
/// have it. The lower the count, the better the scenario tests for this one defect.
int countMisclassified(const Scenario& scenario, const Defect& defect) {
  if (!scenario.isPlain() || !scenario.plugins.empty()) return static_cast<int>(binaries().size());
  return static_cast<int>(std::ranges::count_if(binaries(), [&](const Release& release) {
    return (replay(SchedulerSetup(release, scenario.config, {}), scenario).outcome !=
            Outcome::Pass) != release.hasDefect(defect.id);
  }));
}

/// The parameters of one search: the position of a world, and the SearchBounds of the same names.
struct SearchConfig {
  std::size_t world;
  bool sequential;
  int changes;
  int lag;

  auto operator<=>(const SearchConfig&) const = default;
};

/// The worlds and the results on baselines, which the searches for all defects share.
class SharedSearches {
 public:
  explicit SharedSearches(HuntOptions options) : options_(std::move(options)) {
    for (World& world : options_.worlds) {
      const SchedulerSetup setup(Release::named(idealRelease), world.config, world.plugins);
      runControllers(world, setup, options_.limits);
      completeWorld(world, setup, options_.limits);
    }
  }

  const HuntOptions& options() const { return options_; }
  int boundOf(std::size_t world) const {
    return options_.bound.value_or(options_.worlds[world].bound.value_or(defaultBound));
  }

  Exploration search(const ModelInstance& instance, SearchConfig config,
                     std::size_t stateBudget) const {
    const PropertySet wanted =
        options_.properties & findProperties(options_.worlds[config.world].properties);

    search::Options limited{1, options_.limits, {}};
    limited.limits.states = stateBudget;
    return explore(instance.testbed,
                   TransitionSystem(instance.testbed, instance.environment,
                                    SearchBounds{config.changes, config.sequential,
                                                 options_.reductions, config.lag}
                                        .checking(wanted)),
                   wanted, limited);
  }

  /// The ids of the violations that the baseline has by itself. Its search gets twice the budget,
  /// so that it is likely to cover what the search with the defect did.
  std::set<ViolationId> violationsOf(const Release& baseline, SearchConfig config,
                                     std::size_t stateBudget) {
    const std::tuple key(baseline.name(), config, stateBudget);
    if (const std::scoped_lock lock(mutex_); violations_.contains(key)) return violations_.at(key);
    const ModelInstance instance(options_.worlds[config.world], baseline);
    std::set<ViolationId> violations;
    for (const auto& [violationId, counterexample] :
         search(instance, config, stateBudget * 2).counterexamples)
      violations.insert(violationId);
    const std::scoped_lock lock(mutex_);
    return violations_[key] = violations;
  }

 private:
  HuntOptions options_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, SearchConfig, std::size_t>, std::set<ViolationId>> violations_;
};

/// The search for one defect. It is resumed with each larger budget until it has a finding.
class DefectSearch {
 public:
  DefectSearch(const Defect& defect, SharedSearches& shared)
      : shared_(shared), baseline_(Release::baselineOf(defect)), result_{defect, {}, {}, {}} {}

  void search(std::size_t stateBudget) {
    if (isOver()) return;
    for (const World& world : shared_.options().worlds)
      instances_.emplace_back(world, baseline_.with(result_.defect));
    for (std::size_t world = 0; world < instances_.size() && !isOver(); ++world)
      deepen({world, true, 0, defaultLag}, stateBudget);
    evaluateCandidates();
    for (const int lag : {0, defaultLag}) {
      for (std::size_t world = 0; world < instances_.size() && !isOver(); ++world) {
        deepen({world, false, 0, lag}, stateBudget);
        evaluateCandidates();
      }
    }
    instances_.clear();
  }

  const HuntResult& result() const { return result_; }

 private:
  struct FoundViolation {
    SearchConfig config;
    std::size_t stateBudget;
    ViolationId violationId;
    Trace trace;
  };

  bool isOver() const { return result_.finding || result_.statistics.stop != Stop::Complete; }

  /// Searches with growing bounds, up to the world's bound or the first search that exceeds the
  /// budget.
  void deepen(SearchConfig config, std::size_t stateBudget) {
    for (; config.changes <= shared_.boundOf(config.world); ++config.changes) {
      if (completed_.contains(config)) continue;
      Exploration found = shared_.search(instances_[config.world], config, stateBudget);
      search::Statistics& total = result_.statistics;
      total.add(found.statistics);
      for (auto& [violationId, counterexample] : found.counterexamples) {
        const auto isSame = [&, &kind = violationId](const FoundViolation& other) {
          return other.config.world == config.world && other.violationId == kind;
        };
        if (std::ranges::none_of(candidates_, isSame))
          candidates_.push_back(
              {config, stateBudget, violationId, std::move(counterexample.trace)});
      }
      if (found.statistics.stop != Stop::StateLimit) total.stop = found.statistics.stop;
      if (found.statistics.stop != Stop::Complete) return;
      completed_.insert(config);
      // If the lag bound left nothing out, a larger one would give the same search.
      if (!found.lagBoundReached)
        completed_.insert({config.world, config.sequential, config.changes, defaultLag});
    }
  }

  /// Whether a user could see the violation on a real cluster: it needs no race and no plugin file,
  /// and it decides whether a pod is scheduled.
  bool isVisible(const FoundViolation& candidate) const {
    const Property property = candidate.violationId.property;
    return candidate.config.sequential &&
           shared_.options().worlds[candidate.config.world].plugins.empty() &&
           (dependsOnHistory(property) || property == Property::VerdictSound ||
            property == Property::PreemptionHappens);
  }

  /// Makes findings from the violations that the baseline does not have, and keeps the best.
  void evaluateCandidates() {
    std::vector<FoundViolation> candidates = std::exchange(candidates_, {});
    std::ranges::stable_sort(candidates, {}, [&](const FoundViolation& candidate) {
      return std::pair(!isVisible(candidate), candidate.trace.steps.size());
    });
    const auto cost = [&](const Scenario& scenario) {
      return countMisclassified(scenario, result_.defect);
    };
    const auto rank = [&](const Finding& one) {
      return std::tuple(!one.confirmable, one.race, cost(one.scenario), one.scenario.steps.size());
    };
    std::optional<Finding>& best = result_.finding;
    int tries = 0;
    for (const FoundViolation& candidate : candidates) {
      if (best && (!isVisible(candidate) || tries >= maxTries ||
                   (best->confirmable && cost(best->scenario) == 0)))
        return;
      if (shared_.violationsOf(baseline_, candidate.config, candidate.stateBudget)
              .contains(candidate.violationId))
        continue;
      ++tries;
      auto finding =
          makeFinding(instances_[candidate.config.world].testbed, candidate.trace,
                      candidate.violationId, {shared_.options().limits, baseline_, cost});
      if (!finding || (best && rank(*best) <= rank(*finding))) continue;
      best = std::move(finding);
      best->scenario.name = result_.defect.id;
      best->defects = {result_.defect.id};
      result_.world = shared_.options().worlds[candidate.config.world].name;
    }
  }

  SharedSearches& shared_;
  Release baseline_;
  HuntResult result_;
  std::deque<ModelInstance> instances_;
  std::set<SearchConfig> completed_;
  std::vector<FoundViolation> candidates_;
};

}  // namespace

Verdict HuntReport::verdict() const {
  Verdict verdict = Verdict::Holds;
  for (const HuntResult& result : results) {
    if (result.finding) continue;
    if (result.statistics.stop == Stop::Complete) return Verdict::Violated;
    verdict = Verdict::Inconclusive;
  }
  return verdict;
}

std::vector<World> shippedWorlds() {
  std::vector<World> worlds;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (file.path.starts_with("corpus/worlds/"))
      worlds.push_back(parseWorld(std::array{embeddedDocument(std::string(file.path))}));
  }
  return worlds;
}

HuntReport hunt(const std::vector<Defect>& defects, HuntOptions options) {
  const auto started = search::Limits::Clock::now();
  SharedSearches shared(std::move(options));
  std::deque<DefectSearch> searches;
  for (const Defect& defect : defects) searches.emplace_back(defect, shared);
  for (const std::size_t stateBudget : stateBudgets) {
    search::forEachInParallel(searches.size(), shared.options().threads,
                              [&](std::size_t i) { searches[i].search(stateBudget); });
  }
  HuntReport report;
  for (const DefectSearch& one : searches) report.results.push_back(one.result());
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
