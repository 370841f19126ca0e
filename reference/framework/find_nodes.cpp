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
    attempt_.outcome = decide();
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
  Outcome decide() {
    if (nodes_.empty()) return Outcome::NoNodes;
    const Code code = preFilter();
    if (code == Code::Success) return filterNodes();
    if (release_.has(Switch::SkipSetLost)) attempt_.skipped = 0;
    if (code != Code::Unschedulable && code != Code::Unresolvable) return Outcome::Error;
    if (code == Code::Unschedulable || release_.has(Switch::PreFilterStatusLost)) {
      for (const Value& node : nodes_) attempt_.resolvable.push_back(nameOf(node));
    }
    return Outcome::Unschedulable;
  }

  /// A plugin with nothing to say about the snapshot may have something to say about a nominee.
  PreFilterResult askPreFilter(PluginId id) {
    PreFilterResult result = filter_.judge(id).preFilter();
    if (result.status.code == Code::Skip && !release_.has(Feature::PreFilterSkip))
      result.status.code = Code::Error;
    if (result.status.code != Code::Skip || filter_.nominees().empty() ||
        release_.has(Switch::SkipIgnoresNominees)) {
      return result;
    }
    const Snapshot crowded = filter_.cluster().altered(filter_.nominees(), {}).afresh();
    const Code again = profile_.plugins[id]->beginCycle(pod_, crowded)->preFilter().status.code;
    return again == Code::Skip ? result : PreFilterResult{};
  }

  Code preFilter() {
    PluginSet narrowers = 0;
    PluginId rejector = noPlugin;
    for (const PluginId id : profile_.at(ExtensionPoint::PreFilter)) {
      const auto [status, nodes] = askPreFilter(id);
      attempt_.calls.push_back({ExtensionPoint::PreFilter,
                                id,
                                status.code,
                                nodes.has_value(),
                                pod_.slot,
                                {},
                                status.rule});
      if (status.code == Code::Skip) {
        if (!release_.has(Switch::FilterDespiteSkip)) attempt_.skipped |= only(id);
      } else if (status.code == Code::Unschedulable) {
        // The others still run: preemption may follow, and it needs their state.
        rejector = id;
        if (release_.has(Switch::PreFilterStopsEarly)) break;
      } else if (!status.ok()) {
        attempt_.rejectors = {only(id)};
        return status.code;
      } else if (nodes) {
        narrowers |= only(id);
        if (!narrowTo(*nodes)) {
          attempt_.rejectors = {narrowers};
          return Code::Unresolvable;
        }
      }
    }
    attempt_.rejectors = {only(rejector) |
                          (release_.has(Switch::NarrowerNotRecorded) ? 0 : narrowers)};
    return rejector == noPlugin ? Code::Success : Code::Unschedulable;
  }

  /// False if no name is left.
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

  void blameOneOf(PluginSet plugins) {
    std::set<PluginSet> sets;
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if ((plugins & only(id)) == 0) continue;
      for (const PluginSet earlier : attempt_.rejectors) sets.insert(earlier | only(id));
    }
    attempt_.rejectors.assign(sets.begin(), sets.end());
  }

  /// False for an answer that Filter may not give.
  bool filterNode(const Value& node) {
    const Call last = filter_.run(node, attempt_.skipped);
    if (last.code == Code::Success) attempt_.feasible.push_back(last.node);
    if (!isRejection(last.code)) return last.code == Code::Success;
    blameOneOf(filter_.tied());
    if (last.code == Code::Pending) attempt_.pending |= only(last.plugin);
    if (last.code == Code::Unschedulable &&
        std::ranges::count(attempt_.resolvable, last.node) == 0) {
      attempt_.resolvable.push_back(last.node);
    }
    return true;
  }

  Outcome filterNodes() {
    if (const Value* nominated = findNode(pod_.nominatedNode)) {
      filterNode(*nominated);
      if (!attempt_.feasible.empty()) return Outcome::Feasible;
    }
    if (allowed_ && release_.has(Switch::AbsentNodeIsError) &&
        !std::ranges::all_of(*allowed_, [&](Symbol name) { return findNode(name) != nullptr; })) {
      return Outcome::Error;
    }
    for (const Value& node : nodes_) {
      if (!allowed_ || std::ranges::count(*allowed_, nameOf(node)) > 0) {
        if (!filterNode(node)) return Outcome::Error;
      } else if (release_.has(Switch::ExcludedNodesResolvable)) {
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
      nominees_(revisions.objects(key.nominees)),
      judges_(profile.plugins.size()),
      calls_(calls),
      runsAll_(release.has(Feature::AllFiltersRun)) {}

PluginCycle& NodeFilter::judge(PluginId plugin) {
  if (!judges_[plugin]) judges_[plugin] = profile_.plugins[plugin]->beginCycle(pod_, cluster_);
  return *judges_[plugin];
}

Call NodeFilter::run(const Value& node, PluginSet skipped, std::span<const Object* const> removed) {
  std::vector<const Object*> here = nominees_;
  std::erase_if(here, [&](const Object* nominee) { return nominee->node != nameOf(node); });
  if (!here.empty()) {
    const Snapshot crowded = cluster_.altered(here, removed);
    if (const Call last = pass(node, skipped, &crowded); last.code != Code::Success) return last;
  }
  if (removed.empty()) return pass(node, skipped, nullptr);
  const Snapshot thinned = cluster_.altered({}, removed);
  return pass(node, skipped, &thinned);
}

Call NodeFilter::pass(const Value& node, PluginSet skipped, const Snapshot* altered) {
  const auto call = [&](ExtensionPoint point, PluginId id, const Status& status) {
    return Call{point, id, status.code, false, pod_.slot, nameOf(node), status.rule};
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
            ? judge(id).run(ExtensionPoint::Filter, node)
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

Attempt runAttempt(const Profile& profile, const Release& release, const RevisionStore& revisions,
                   const AttemptKey& key) {
  return AttemptRunner(profile, release, revisions, key).run();
}

}  // namespace schedcheck
