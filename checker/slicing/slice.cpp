#include "checker/slicing/slice.hpp"

#include <algorithm>

#include "checker/slicing/node_profiles.hpp"
#include "checker/slicing/referenced_objects.hpp"
#include "model/api/defaults.hpp"
#include "model/api/pod_requests.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The states of a search grow with the square of the changes, and those with the watched nodes.
constexpr std::size_t watchedPerCut = 3;
constexpr std::size_t mostCuts = 4;
constexpr std::size_t mostWatchedPods = 4;
constexpr std::size_t mostUncutOthers = 40;

using Sites = std::vector<const Site*>;

/// Delta debugging: drops ever smaller runs of the items for as long as the rest will do.
template <class Item, class Suffices>
std::vector<Item> fewest(std::vector<Item> items, const search::Limits& limits,
                         const Suffices& suffices) {
  for (std::size_t run = items.size(); run > 0 && !limits.isExpired();
       run = run == 1 ? 0 : (run + 1) / 2) {
    for (std::size_t at = 0; at < items.size() && !limits.isExpired();) {
      std::vector<Item> rest = items;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(at);
      rest.erase(first, first + static_cast<std::ptrdiff_t>(std::min(run, items.size() - at)));
      if (suffices(rest)) {
        items = std::move(rest);
      } else {
        at += run;
      }
    }
  }
  return items;
}

Object ballastFor(const std::vector<const Object*>& pods, const ObjectKey& name,
                  std::int64_t priority) {
  Value requests;
  for (const Object* pod : pods) requests = plusRequests(requests, pod->manifest);
  // An API server wants a limit beside the request for an extended resource.
  const Value container =
      Value::map({{"name", "all"},
                  {"image", "pause"},
                  {"resources", Value::record({{"requests", requests}, {"limits", requests}})}});
  return withDefaults(blankObject(name).with(
      {"spec"}, Value::record({{"nodeName", pods.front()->node},
                               {"priority", priority == 0 ? Value() : Value::count(priority)},
                               {"containers", Value::list({container})}})));
}

class Cutter {
 public:
  Cutter(const PodContext& setting, const std::vector<Site>& sites, const SchedulerSetup& setup,
         const search::Limits& limits)
      : setting_(setting), sites_(sites), setup_(setup), limits_(limits) {
    for (const Object& object : setting.objects) {
      if (!object.is(Kind::Node) && !object.is(Kind::Pod)) others_.push_back(&object);
    }
  }

  Slice run(const Sites& watched) {
    kept_ = watched;
    for (const Site* site : watched) keepTiedPods(*site, watched);
    keepOutcome();
    keepSupport();
    for (const Site* site : watched) {
      for (const Object* victim : site->victims) appendUnique(pinned_, victim);
    }
    std::vector<const Object*> spare;
    for (const Site* site : kept_) {
      std::ranges::copy_if(site->pods, std::back_inserter(spare), [&](const Object* pod) {
        return std::ranges::count(pinned_, pod) == 0;
      });
    }
    const auto needed = fewest(spare, limits_, [&](const std::vector<const Object*>& some) {
      const Slice cut = assemble(some);
      std::vector<const Object*> objects = others_;
      for (const Object& object : cut.objects) objects.push_back(&object);
      return errors(objects, kept_) == 0;
    });
    return finish(assemble(needed), watched, needed);
  }

  Slice runAround(std::span<const Representative> representatives) {
    Sites watched;
    for (const Representative& one : representatives) watched.push_back(one.site);
    kept_ = watched;
    for (const Site* site : watched) keepTiedPods(*site, watched);
    keepOutcome();
    keepSupport();
    std::vector<const Object*> pods;
    for (const Site* site : kept_) pods.insert(pods.end(), site->pods.begin(), site->pods.end());
    Slice cut = assemble(pods);
    for (const Object& object : cut.objects) cut.fixed.insert(object.name);
    for (const auto& [site, itsPods] : representatives) {
      cut.fixed.erase(site->node->name);
      for (const Object* pod : itsPods) {
        cut.fixed.erase(pod->name);
        cut.fixed.erase({Kind::Node, {}, pod->node});
      }
    }
    cut.objects.push_back(setting_.pod);
    addLookups(cut, others_, setup_, limits_);
    std::erase_if(cut.fixed, [](const ObjectKey& name) { return name.kind > Kind::Pod; });
    return cut;
  }

 private:
  void keep(const Site& site) { appendUnique(kept_, &site); }

  /// Of a crowd, one pod is kept where no change can reach it, since some always stays.
  void keepTiedPods(const Site& site, const Sites& watched) {
    const auto siteOf = [&](const Object* pod) {
      return &*std::ranges::find(sites_, pod->node,
                                 [](const Site& one) { return one.node->name.name; });
    };
    for (const Object* pod : site.linchpins) {
      appendUnique(linchpins_, pod);
      appendUnique(pinned_, pod);
      keep(*siteOf(pod));
    }
    for (const auto& crowd : site.crowds) {
      const auto beyond = std::ranges::find_if(
          *crowd, [&](const Object* pod) { return std::ranges::count(watched, siteOf(pod)) == 0; });
      if (beyond == crowd->end()) continue;
      appendUnique(pinned_, *beyond);
      keep(*siteOf(*beyond));
    }
  }

  /// An attempt has to end as it does in the whole input: with the same rejectors, or with a node
  /// that is left whatever happens to the watched ones.
  void keepOutcome() {
    const bool fits = std::ranges::count(sites_, 0U, &Site::objections) > 0;
    bool hasSpare = false;
    for (const Site& site : sites_) {
      if (std::ranges::count(kept_, &site) > 0) continue;
      const bool isNeeded =
          fits ? site.objections == 0 && !std::exchange(hasSpare, true)
               : std::ranges::count(kept_, site.firstRejector, &Site::firstRejector) == 0;
      if (isNeeded) keep(site);
    }
  }

  /// On how many of the nodes the verdicts differ from those in the whole input.
  std::size_t errors(const std::vector<const Object*>& objects, const Sites& sites) const {
    const Snapshot cluster(objects);
    const NodeVerdicts panel(*setup_.profileOf(setting_.pod), setting_.pod, cluster);
    return static_cast<std::size_t>(std::ranges::count_if(sites, [&](const Site* site) {
      return textOf(panel.on(site->node->manifest)) != site->verdicts;
    }));
  }

  std::size_t errorsWith(Sites more) const {
    more.insert(more.end(), kept_.begin(), kept_.end());
    std::vector<const Object*> objects = others_;
    for (const Site* site : more) {
      objects.push_back(site->node);
      objects.insert(objects.end(), site->pods.begin(), site->pods.end());
    }
    return errors(objects, more);
  }

  /// The nodes that a verdict rests on, such as that of the emptiest zone. Adding one at a time
  /// finds few. Where no single one helps, taking away from all of them always finds some.
  void keepSupport() {
    for (std::size_t left = errorsWith({}); left > 0;) {
      Sites rest;
      for (const Site& site : sites_) {
        if (std::ranges::count(kept_, &site) == 0) rest.push_back(&site);
      }
      const auto helper = std::ranges::find_if(rest, [&](const Site* site) {
        return !limits_.isExpired() && errorsWith({site}) < left;
      });
      const Sites added =
          helper != rest.end()
              ? Sites{*helper}
              : fewest(rest, limits_, [&](const Sites& some) { return errorsWith(some) == 0; });
      kept_.insert(kept_.end(), added.begin(), added.end());
      left = added.empty() ? 0 : errorsWith({});
    }
  }

  /// The kept nodes with the pinned pods, these pods, and ballast for the others.
  Slice assemble(const std::vector<const Object*>& pods) const {
    Slice cut;
    for (const Site* site : kept_) {
      cut.objects.push_back(*site->node);
      // Those that the pod may come to preempt stay apart, unless its victims are known.
      std::array<std::vector<const Object*>, 2> merged;
      for (const Object* pod : site->pods) {
        if (std::ranges::count(pinned_, pod) + std::ranges::count(pods, pod) > 0) {
          cut.objects.push_back(*pod);
        } else {
          merged.at(pod->priority < setting_.pod.priority && !preempts_ ? 1 : 0).push_back(pod);
        }
      }
      for (std::size_t i = 0; i < merged.size(); ++i) {
        if (merged.at(i).empty()) continue;
        const ObjectKey name{
            Kind::Pod, "default",
            (i == 0 ? "other-pods-on-" : "lesser-pods-on-") + site->node->name.name.text()};
        cut.objects.push_back(
            ballastFor(merged.at(i), name, setting_.pod.priority - static_cast<std::int64_t>(i)));
        for (const Object* pod : merged.at(i)) cut.ballast[name].push_back(pod->name);
      }
    }
    return cut;
  }

  Slice finish(Slice cut, const Sites& watched, const std::vector<const Object*>& needed) const {
    std::vector<const Object*> changing = linchpins_;
    // A plugin of the user's can mind pods for reasons that no tie shows.
    for (const Object* pod : needed) {
      const auto isThere = [&](const Site* site) {
        return site->node->name.name == pod->node && !site->isEntrenched && site->linchpins.empty();
      };
      if (std::ranges::any_of(watched, isThere)) changing.push_back(pod);
    }
    changing.resize(std::min(changing.size(), mostWatchedPods));
    for (const Object& object : cut.objects) cut.fixed.insert(object.name);
    for (const Site* site : watched) cut.fixed.erase(site->node->name);
    for (const Object* pod : changing) cut.fixed.erase(pod->name);
    // A pod on another node of the domain also goes with its node, or with that node's label.
    for (const Object* pod : changing) {
      if (cut.fixed.erase({Kind::Node, {}, pod->node}) > 0) break;
    }
    cut.objects.push_back(setting_.pod);
    addLookups(cut, others_, setup_, limits_);
    return cut;
  }

  const PodContext& setting_;
  const std::vector<Site>& sites_;
  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  bool preempts_ =
      std::ranges::any_of(sites_, [](const Site& one) { return !one.victims.empty(); });
  std::vector<const Object*> others_;
  Sites kept_;
  std::vector<const Object*> linchpins_;
  /// The linchpins, and the other pods that never become ballast.
  std::vector<const Object*> pinned_;
};

/// About how many changes it takes to let the pod in. One label can answer several plugins.
std::size_t distanceOf(const Site& site) {
  return site.cures.empty() ? site.objections : 1;
}

/// One node of each kind, those first that the fewest changes would let the pod onto. Kinds that
/// only repeat an earlier one's verdicts come after all others with as many objections.
/// Beside a node to preempt on, none is taken that could become a second one.
Sites oneOfEachKind(const std::vector<Site>& sites, const Object& pod) {
  Sites all;
  for (const Site& site : sites) all.push_back(&site);
  std::ranges::stable_sort(all, {}, [](const Site* site) {
    return std::tuple(site->objections, site->cures.empty(), site->isEntrenched, site->load,
                      site->linchpins.size());
  });
  std::set<std::string> kinds;
  std::erase_if(all, [&](const Site* site) { return !kinds.insert(site->kind).second; });
  std::set<std::string> verdicts;
  const auto repeats = std::ranges::stable_partition(
      all, [&](const Site* site) { return verdicts.insert(site->verdicts + site->cures).second; });
  const std::set<const Site*> repeated(repeats.begin(), repeats.end());
  std::ranges::stable_sort(all, {}, [&](const Site* site) {
    return std::pair(distanceOf(*site), repeated.contains(site));
  });
  const auto chosen =
      std::ranges::find_if(all, [](const Site* one) { return !one->victims.empty(); });
  if (chosen == all.end()) return all;
  std::rotate(all.begin(), chosen, chosen + 1);
  std::erase_if(all, [&](const Site* site) {
    const auto isLesser = [&](const Object* other) { return other->priority < pod.priority; };
    return site->victims.empty() && std::ranges::any_of(site->linchpins, isLesser);
  });
  return all;
}

}  // namespace

bool hasAtMost(std::span<const Object> objects, std::size_t mostNodes, std::size_t mostPods) {
  std::size_t nodes = 0;
  std::size_t pods = 0;
  std::size_t others = 0;
  for (const Object& object : objects) {
    nodes += object.is(Kind::Node) ? 1 : 0;
    pods += !object.node.empty() && !object.finished ? 1 : 0;
    // Each of these can bring changes of its own, and the states grow with their square.
    others += object.is(Kind::Namespace) || object.is(Kind::PodDisruptionBudget) ||
                      isCustom(object.name.kind)
                  ? 1
                  : 0;
  }
  return nodes <= mostNodes && pods <= mostPods && others <= std::max(mostPods, mostUncutOthers);
}

bool isSmall(std::span<const Object> objects) {
  return hasAtMost(objects, mostUncutNodes, mostUncutPods);
}

Slice uncut(const PodContext& setting) {
  Slice all{setting.objects, {}, {}};
  all.objects.push_back(setting.pod);
  return all;
}

Slice cutAround(const PodContext& setting, const std::vector<Site>& sites,
                std::span<const Representative> watched, const SchedulerSetup& setup,
                const search::Limits& limits) {
  return Cutter(setting, sites, setup, limits).runAround(watched);
}

std::vector<Slice> cutsFor(const PodContext& setting, const std::vector<Site>& sites,
                           const SchedulerSetup& setup, const search::Limits& limits) {
  const Sites kinds = oneOfEachKind(sites, setting.pod);
  const bool fits = !kinds.empty() && kinds.front()->objections == 0;
  std::vector<Slice> cuts;
  std::set<std::string> watchedVerdicts;
  for (auto next = kinds.begin(); cuts.size() < mostCuts && !limits.isExpired();) {
    const auto end = next + std::min<std::ptrdiff_t>(watchedPerCut, kinds.end() - next);
    for (const Site* site : std::span(next, end))
      watchedVerdicts.insert(site->verdicts + site->cures);
    cuts.push_back(Cutter(setting, sites, setup, limits).run({next, end}));
    next = end;
    // A further cut is worth its time only for a new way in which one change frees the pod.
    if (fits || next == kinds.end() || distanceOf(**next) > 1 ||
        watchedVerdicts.contains((*next)->verdicts + (*next)->cures))
      break;
  }
  return cuts;
}

}  // namespace schedcheck
