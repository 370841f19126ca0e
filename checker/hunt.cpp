// Searches go from cheap to dear: first those without races, which give scenarios that a real
// scheduler can run, and all of them with a small allowance of states before any gets a larger one.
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

constexpr std::array<std::size_t, 4> allowances{4'000, 25'000, 150'000,
                                                std::numeric_limits<std::size_t>::max() / 2};
/// How many findings are worked out in the hope of one that real schedulers can confirm.
constexpr int mostTries = 6;

/// The releases that there is a binary of, each with hints on and off where it has the gate.
const std::vector<Release>& binaries() {
  static const std::vector<Release> all = [] {
    std::vector<Release> releases;
    const FeatureRow& hints = features().at(number(Feature::QueueingHints));
    for (const ReleaseRow& row : releaseRows()) {
      if (!row.confirmed) continue;
      const Release release = releases.emplace_back(Release::named(row.name()));
      if (release.isAmong(hints.gated))
        releases.push_back(
            release.withGates(hints.name + (release.has(hints.feature) ? "=false" : "=true")));
    }
    return releases;
  }();
  return all;
}

/// How many of them would fail the scenario without having the defect, or the reverse. One that
/// tells them apart is the better witness.
int misjudged(const Scenario& scenario, const Defect& defect) {
  if (!scenario.isPlain() || !scenario.plugins.empty()) return static_cast<int>(binaries().size());
  return static_cast<int>(std::ranges::count_if(binaries(), [&](const Release& release) {
    return (replay(SchedulerSetup(release, scenario.config, {}), scenario).outcome !=
            Outcome::Pass) != release.hasDefect(defect.id);
  }));
}

/// One search: a world, with races or without, within bounds.
struct Rung {
  std::size_t world;
  bool calm;
  int changes;
  int lag;

  auto operator<=>(const Rung&) const = default;
};

/// What all hunters share.
class Grounds {
 public:
  explicit Grounds(HuntOptions options) : options_(std::move(options)) {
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

  Exploration search(const ModelInstance& ground, Rung rung, std::size_t allowance) const {
    const PropertySet wanted =
        options_.properties & findProperties(options_.worlds[rung.world].properties);
    const bool liveness = (wanted & only(Property::EventuallyScheduled)) != 0;
    search::Options limited{1, options_.limits, {}};
    limited.limits.states = allowance;
    return explore(
        ground.testbed,
        TransitionSystem(ground.testbed, ground.environment,
                         {rung.changes, rung.calm, options_.reductions, rung.lag, liveness}),
        wanted, limited);
  }

  /// The kinds of violation that a baseline has of its own. It is searched a little further.
  std::set<ViolationId> faultsOf(const Release& baseline, Rung rung, std::size_t allowance) {
    const std::tuple key(baseline.name(), rung, allowance);
    if (const std::scoped_lock lock(mutex_); faults_.contains(key)) return faults_.at(key);
    const ModelInstance ground(options_.worlds[rung.world], baseline);
    std::set<ViolationId> faults;
    for (const auto& [diagnosis, witness] : search(ground, rung, allowance * 2).witnesses)
      faults.insert(diagnosis);
    const std::scoped_lock lock(mutex_);
    return faults_[key] = faults;
  }

 private:
  HuntOptions options_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, Rung, std::size_t>, std::set<ViolationId>> faults_;
};

class Hunter {
 public:
  Hunter(const Defect& defect, Grounds& shared)
      : shared_(shared), baseline_(Release::baselineOf(defect)), result_{defect, {}, {}, {}} {}

  void search(std::size_t allowance) {
    if (isOver()) return;
    for (const World& world : shared_.options().worlds)
      grounds_.emplace_back(world, baseline_.with(result_.defect));
    for (std::size_t world = 0; world < grounds_.size() && !isOver(); ++world)
      climb({world, true, 0, defaultLag}, allowance);
    followLeads();
    for (const int lag : {0, defaultLag}) {
      for (std::size_t world = 0; world < grounds_.size() && !isOver(); ++world) {
        climb({world, false, 0, lag}, allowance);
        followLeads();
      }
    }
    grounds_.clear();
  }

  const HuntResult& result() const { return result_; }

 private:
  struct Lead {
    Rung rung;
    std::size_t allowance;
    ViolationId diagnosis;
    Trace execution;
  };

  bool isOver() const { return result_.finding || result_.statistics.stop != Stop::Complete; }

  void climb(Rung rung, std::size_t allowance) {
    for (; rung.changes <= shared_.boundOf(rung.world); ++rung.changes) {
      if (exhausted_.contains(rung)) continue;
      Exploration found = shared_.search(grounds_[rung.world], rung, allowance);
      search::Statistics& total = result_.statistics;
      total.add(found.statistics);
      for (auto& [diagnosis, witness] : found.witnesses) {
        const auto isAlike = [&, &kind = diagnosis](const Lead& other) {
          return other.rung.world == rung.world && other.diagnosis == kind;
        };
        if (std::ranges::none_of(leads_, isAlike))
          leads_.push_back({rung, allowance, diagnosis, std::move(witness.execution)});
      }
      if (found.statistics.stop != Stop::StateLimit) total.stop = found.statistics.stop;
      if (found.statistics.stop != Stop::Complete) return;
      exhausted_.insert(rung);
      // A bound that held nothing back need not be raised.
      if (!found.lagBoundReached)
        exhausted_.insert({rung.world, rung.calm, rung.changes, defaultLag});
    }
  }

  /// Whether a user could see it on a real cluster: a pod's fate, with in-tree plugins.
  bool isVisible(const Lead& lead) const {
    const Property property = lead.diagnosis.property;
    return lead.rung.calm && shared_.options().worlds[lead.rung.world].plugins.empty() &&
           (dependsOnHistory(property) || property == Property::VerdictSound ||
            property == Property::PreemptionHappens);
  }

  void followLeads() {
    std::vector<Lead> leads = std::exchange(leads_, {});
    std::ranges::stable_sort(leads, {}, [&](const Lead& lead) {
      return std::pair(!isVisible(lead), lead.execution.moves.size());
    });
    const auto cost = [&](const Scenario& scenario) { return misjudged(scenario, result_.defect); };
    const auto flaws = [&](const Finding& one) {
      return std::tuple(!one.confirmable, one.race, cost(one.scenario), one.scenario.steps.size());
    };
    std::optional<Finding>& best = result_.finding;
    int tries = 0;
    for (const Lead& lead : leads) {
      if (best && (!isVisible(lead) || tries >= mostTries ||
                   (best->confirmable && cost(best->scenario) == 0)))
        return;
      if (shared_.faultsOf(baseline_, lead.rung, lead.allowance).contains(lead.diagnosis)) continue;
      ++tries;
      auto finding = makeFinding(grounds_[lead.rung.world].testbed, lead.execution, lead.diagnosis,
                                 {shared_.options().limits, baseline_, cost});
      if (!finding || (best && flaws(*best) <= flaws(*finding))) continue;
      best = std::move(finding);
      best->scenario.name = result_.defect.id;
      best->defects = {result_.defect.id};
      result_.world = shared_.options().worlds[lead.rung.world].name;
    }
  }

  Grounds& shared_;
  Release baseline_;
  HuntResult result_;
  std::deque<ModelInstance> grounds_;
  std::set<Rung> exhausted_;
  std::vector<Lead> leads_;
};

}  // namespace

Conclusion HuntReport::conclusion() const {
  Conclusion conclusion = Conclusion::Holds;
  for (const HuntResult& result : results) {
    if (result.finding) continue;
    if (result.statistics.stop == Stop::Complete) return Conclusion::Violated;
    conclusion = Conclusion::Inconclusive;
  }
  return conclusion;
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
  Grounds shared(std::move(options));
  std::deque<Hunter> hunters;
  for (const Defect& defect : defects) hunters.emplace_back(defect, shared);
  for (const std::size_t allowance : allowances) {
    search::forEachInParallel(hunters.size(), shared.options().threads,
                              [&](std::size_t i) { hunters[i].search(allowance); });
  }
  HuntReport report;
  for (const Hunter& hunter : hunters) report.results.push_back(hunter.result());
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
