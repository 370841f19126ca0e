#include "reference/framework/find_nodes.hpp"

#include <algorithm>
#include <set>

namespace schedcheck {
namespace {

using Outcome = Attempt::Outcome;

class AttemptRunner {
 public:
  AttemptRunner(const Profile& profile, const Release& release, const RevisionStore& revisions,
                const AttemptKey& key)
      : profile_(profile),
        release_(release),
        pod_(revisions[key.pod]),
        filter_(profile, release, revisions, key, attempt_.calls),
        nodes_(filter_.cluster().all(Kind::Node).items()) {
    attempt_.key = key;
  }

  Attempt run() {
    attempt_.outcome = findOutcome();
    if (attempt_.outcome != Outcome::Unschedulable) {
      attempt_.rejectors = {0};
      attempt_.pending = 0;
      attempt_.resolvable.clear();
    }
    if (attempt_.outcome != Outcome::Feasible) attempt_.feasible.clear();
    attempt_.calls.shrink_to_fit();
    return std::move(attempt_);
  }

 private:
  Outcome findOutcome() {
    if (nodes_.empty()) return Outcome::NoNodes;
    const Code code = runPreFilterPlugins();
    if (code == Code::Success) return findNodesThatPassFilters();
    if (release_.mutant(S07_RejectionLosesSkipSet)) attempt_.skipped = 0;
    if (code != Code::Unschedulable && code != Code::Unresolvable) return Outcome::Error;
    if (code == Code::Unschedulable || release_.mutant(S09_UnresolvablePreFilterPreempts)) {
      for (const Value& node : nodes_) attempt_.resolvable.push_back(nameOf(node));
    }
    return Outcome::Unschedulable;
  }

  /// N23: a plugin that has nothing to check in the snapshot may have something to check once the
  /// nominated pods are added. The proposed fix asks it again with them, before it believes a Skip.
  PreFilterResult runPreFilterPlugin(PluginId id) {
    PreFilterResult result = filter_.cycleOf(id).preFilter();
    if (result.status.code == Code::Skip && release_.lacks(Feature::PreFilterSkip))
      result.status.code = Code::Error;
    if (result.status.code != Code::Skip || filter_.nominatedPods().empty() ||
        !release_.proposedFix(N23_SkipConsidersNominatedPods)) {
      return result;
    }
    const Snapshot withNominated =
        filter_.cluster().withPods(filter_.nominatedPods(), {}).asBaseline();
    const Code again =
        profile_.plugins[id]->beginCycle(pod_, withNominated)->preFilter().status.code;
    return again == Code::Skip ? result : PreFilterResult{};
  }

  /// RunPreFilterPlugins, of framework/runtime/framework.go.
  Code runPreFilterPlugins() {
    PluginSet narrowers = 0;
    PluginId rejector = noPlugin;
    for (const PluginId id : profile_.at(ExtensionPoint::PreFilter)) {
      const auto [status, nodes] = runPreFilterPlugin(id);
      attempt_.calls.push_back({ExtensionPoint::PreFilter,
                                id,
                                status.code,
                                nodes.has_value(),
                                pod_.objectId,
                                {},
                                status.rule});
      if (status.code == Code::Skip) {
        if (!release_.mutant(S16_FilterRunsDespiteSkip)) attempt_.skipped |= only(id);
      } else if (status.code == Code::Unschedulable) {
        // The other plugins still run, because preemption may follow and needs their state.
        rejector = id;
        if (release_.oldBug(S08_PreFilterStopsAtRejection)) break;
      } else if (!status.ok()) {
        attempt_.rejectors = {only(id)};
        attempt_.lastPreFilter = id;
        return status.code;
      } else if (nodes) {
        narrowers |= only(id);
        if (!narrowTo(*nodes)) {
          attempt_.rejectors = {narrowers};
          attempt_.lastPreFilter = id;
          return Code::Unresolvable;
        }
      }
    }
    attempt_.rejectors = {only(rejector) |
                          (release_.oldBug(S12_NodeSetHasNoRejector) ? 0 : narrowers)};
    return rejector == noPlugin ? Code::Success : Code::Unschedulable;
  }

  /// Intersects the allowed nodes with a PreFilter result. Returns false if no node is left.
  bool narrowTo(const std::vector<Symbol>& names) {
    if (!allowed_) allowed_ = names;
    std::erase_if(*allowed_, [&](Symbol name) { return std::ranges::count(names, name) == 0; });
    return !allowed_->empty();
  }

  const Value* findNode(Symbol name) const {
    const auto at =
        std::ranges::find_if(nodes_, [&](const Value& one) { return nameOf(one) == name; });
    return at == nodes_.end() ? nullptr : &*at;
  }

  /// Adds one of the plugins to the rejectors. If there are several, each is a possible outcome.
  void addOneRejectorOf(PluginSet plugins) {
    std::set<PluginSet> sets;
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if ((plugins & only(id)) == 0) continue;
      for (const PluginSet earlier : attempt_.rejectors) sets.insert(earlier | only(id));
    }
    attempt_.rejectors.assign(sets.begin(), sets.end());
  }

  /// Runs the Filters on one node. Returns false if one fails with an error.
  bool filterNode(const Value& node) {
    const Call last = filter_.runFilterPluginsWithNominatedPods(node, attempt_.skipped);
    if (last.code == Code::Success) attempt_.feasible.push_back(last.node);
    if (!isRejection(last.code)) return last.code == Code::Success;
    addOneRejectorOf(filter_.tied());
    if (last.code == Code::Pending) attempt_.pending |= only(last.plugin);
    if (last.code == Code::Unschedulable &&
        std::ranges::count(attempt_.resolvable, last.node) == 0) {
      attempt_.resolvable.push_back(last.node);
    }
    return true;
  }

  /// The pod's nominated node is tried first (evaluateNominatedNode), and is the only choice if it
  /// fits. Upstream then stops once it has enough feasible nodes. We filter all of them, since any
  /// could be among those.
  Outcome findNodesThatPassFilters() {
    if (const Value* nominated = findNode(pod_.nominatedNode)) {
      filterNode(*nominated);
      if (!attempt_.feasible.empty()) return Outcome::Feasible;
    }
    if (allowed_ && release_.oldBug(B19_AbsentNodeIsError) &&
        !std::ranges::all_of(*allowed_, [&](Symbol name) { return findNode(name) != nullptr; })) {
      return Outcome::Error;
    }
    for (const Value& node : nodes_) {
      if (!allowed_ || std::ranges::count(*allowed_, nameOf(node)) > 0) {
        if (!filterNode(node)) return Outcome::Error;
      } else if (release_.oldBug(S08b_ExcludedNodesAreCandidates)) {
        attempt_.resolvable.push_back(nameOf(node));
      }
    }
    return attempt_.feasible.empty() ? Outcome::Unschedulable : Outcome::Feasible;
  }

  const Profile& profile_;
  const Release& release_;
  const Revision& pod_;
  Attempt attempt_;
  NodeFilter filter_;
  std::span<const Value> nodes_;
  std::optional<std::vector<Symbol>> allowed_;
};

}  // namespace

NodeFilter::NodeFilter(const Profile& profile, const Release& release,
                       const RevisionStore& revisions, const AttemptKey& key,
                       std::vector<Call>& calls)
    : profile_(profile),
      pod_(revisions[key.pod]),
      cluster_(revisions.cluster(key.snapshot, key.listers)),
      nominatedPods_(revisions.objects(key.nominatedPods)),
      cycles_(profile.plugins.size()),
      calls_(calls),
      runsAll_(release.retains(Feature::AllFiltersRun)) {}

PluginCycle& NodeFilter::cycleOf(PluginId plugin) {
  if (!cycles_[plugin]) cycles_[plugin] = profile_.plugins[plugin]->beginCycle(pod_, cluster_);
  return *cycles_[plugin];
}

Call NodeFilter::runFilterPluginsWithNominatedPods(const Value& node, PluginSet skipped,
                                                   std::span<const Object* const> removed) {
  std::vector<const Object*> here = nominatedPods_;
  std::erase_if(here, [&](const Object* nominated) { return nominated->node != nameOf(node); });
  if (!here.empty()) {
    const Snapshot withNominated = cluster_.withPods(here, removed);
    if (const Call last = runFilterPlugins(node, skipped, &withNominated);
        last.code != Code::Success)
      return last;
  }
  if (removed.empty()) return runFilterPlugins(node, skipped, nullptr);
  const Snapshot withoutVictims = cluster_.withPods({}, removed);
  return runFilterPlugins(node, skipped, &withoutVictims);
}

/// RunFilterPlugins, which stops at the first plugin that rejects the node. If pods have been added
/// or removed, upstream adjusts each plugin's state through AddPod and RemovePod. We record those
/// calls, and run the plugin on the `altered` snapshot.
Call NodeFilter::runFilterPlugins(const Value& node, PluginSet skipped, const Snapshot* altered) {
  const auto call = [&](ExtensionPoint point, PluginId id, const Status& status) {
    return Call{point, id, status.code, false, pod_.objectId, nameOf(node), status.rule};
  };
  for (const PluginId id : profile_.at(ExtensionPoint::PreFilter)) {
    if (altered != nullptr && (skipped & only(id)) == 0) {
      calls_.push_back(call(ExtensionPoint::Extension, id, {}));
    }
  }
  Call worst = call(ExtensionPoint::Filter, noPlugin, {});
  for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
    if ((skipped & only(id)) != 0) continue;
    const Status status =
        altered == nullptr
            ? cycleOf(id).run(ExtensionPoint::Filter, node)
            : profile_.plugins[id]->beginCycle(pod_, *altered)->run(ExtensionPoint::Filter, node);
    calls_.push_back(call(ExtensionPoint::Filter, id, status));
    if (status.ok() || (worst.code == Code::Unresolvable && status.code == Code::Unschedulable))
      continue;
    if (status.code != worst.code) {
      worst = calls_.back();
      tied_ = 0;
    }
    tied_ |= only(id);
    if (!runsAll_ || !isRejection(status.code)) break;
  }
  return worst;
}

Attempt findNodesThatFitPod(const Profile& profile, const Release& release,
                            const RevisionStore& revisions, const AttemptKey& key) {
  return AttemptRunner(profile, release, revisions, key).run();
}

}  // namespace schedcheck
