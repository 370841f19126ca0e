#include "properties/oracle.hpp"

#include <algorithm>

#include "model/expression/read_set.hpp"

namespace schedcheck {
namespace {

/// What the plugins say of one pod in one cluster.
class FilterRunner {
 public:
  FilterRunner(const Profile& profile, const Object& pod, const Snapshot& cluster,
               PluginSet plugins)
      : profile_(profile), cluster_(cluster.afresh()), judges_(profile.plugins.size()) {
    for (const ExtensionPoint point : {ExtensionPoint::PreFilter, ExtensionPoint::Filter}) {
      for (const PluginId id : profile.at(point)) {
        if ((plugins & only(id)) != 0 && !judges_[id]) {
          judges_[id] = profile.plugins[id]->beginCycle(pod, cluster_);
        }
      }
    }
    for (const PluginId id : profile.at(ExtensionPoint::PreFilter)) {
      if (!judges_[id]) continue;
      const PreFilterResult result = judges_[id]->preFilter();
      const Code code = result.status.code;
      if (code == Code::Skip) {
        judges_[id].reset();
      } else if (code != Code::Success && (refusal_.ok() || refusal_.code == Code::Unschedulable)) {
        refusal_ = {{}, code == Code::Pending ? Code::Error : code, id, result.status.rule};
      } else if (result.nodes && !profile.runs(id, ExtensionPoint::Filter)) {
        // Where there is a Filter, the node set is only a shortcut, and must agree with it.
        sets_.emplace_back(id, result);
      }
    }
  }

  Verdict judge(const Value& node) {
    Verdict verdict = refusal_;
    verdict.node = nameOf(node);
    if (!verdict.ok()) return verdict;
    for (const auto& [id, result] : sets_) {
      if (result.nodes && std::ranges::count(*result.nodes, verdict.node) == 0) {
        return {verdict.node, Code::Unresolvable, id, result.status.rule};
      }
    }
    return filter(node);
  }

  Verdict filter(const Value& node) {
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if (!judges_[id]) continue;
      const Status status = judges_[id]->run(ExtensionPoint::Filter, node);
      if (!status.ok()) return {nameOf(node), status.code, id, status.rule};
    }
    return {nameOf(node), Code::Success, noPlugin, {}};
  }

 private:
  const Profile& profile_;
  Snapshot cluster_;
  std::vector<std::unique_ptr<PluginCycle>> judges_;
  Verdict refusal_;
  std::vector<std::pair<PluginId, PreFilterResult>> sets_;
};

/// A pod in a cluster, with and without the nominees of each node.
class Hearing {
 public:
  Hearing(const Framework& framework, const AttemptKey& key, std::span<const RevisionId> removed,
          PluginSet plugins)
      : profile_(framework.profileOf(key.pod)),
        pod_(framework.revisions()[key.pod]),
        cluster_(without(framework.revisions(), key, removed)),
        nominees_(framework.revisions().objects(key.nominees)),
        plugins_(plugins),
        alone_(profile_, pod_, cluster_, plugins) {}

  std::span<const Value> nodes() const { return cluster_.all(Kind::Node).items(); }

  Verdict judge(const Value& node) {
    std::vector<const Object*> here = nominees_;
    std::erase_if(here, [&](const Object* nominee) { return nominee->node != nameOf(node); });
    const Verdict verdict = alone_.judge(node);
    if (here.empty() || (!verdict.ok() && alone_.filter(node).ok())) return verdict;
    const Verdict crowded =
        FilterRunner(profile_, pod_, cluster_.altered(here, {}), plugins_).filter(node);
    return crowded.ok() ? verdict : crowded;
  }

 private:
  static Snapshot without(const RevisionStore& revisions, const AttemptKey& key,
                          std::span<const RevisionId> removed) {
    std::vector<const Object*> gone;
    for (const RevisionId pod : removed) gone.push_back(&revisions[pod]);
    const Snapshot cluster = revisions.cluster(key.snapshot, key.listers);
    return gone.empty() ? cluster : cluster.altered({}, gone);
  }

  const Profile& profile_;
  const Object& pod_;
  Snapshot cluster_;
  std::vector<const Object*> nominees_;
  PluginSet plugins_;
  FilterRunner alone_;
};

}  // namespace

const Oracle::Pods& Oracle::waitingPods(ObjectSetId api) const {
  return waiting_.get(number(api), [&] {
    Pods pods;
    for (const RevisionId id : revisions_.contents(api)) {
      const Revision& pod = revisions_[id];
      if (pod.isPending() && !pod.terminating && framework_.setup().profileOf(pod) != nullptr) {
        pods.push_back(id);
      }
    }
    return pods;
  });
}

const Oracle::Pods& Oracle::podsThatWouldGetBound(ObjectSetId api) const {
  return fitting_.get(number(api), [&] {
    Pods pods;
    std::ranges::copy_if(waitingPods(api), std::back_inserter(pods),
                         [&](RevisionId pod) { return wouldGetBound(pod, api); });
    return pods;
  });
}

const Oracle::Pods& Oracle::podsThatWouldGetBound(ObjectSetId api, ObjectSetId assumed) const {
  return fittingBeside_.get({number(api), number(assumed)}, [&] {
    Pods pods;
    for (const RevisionId pod : waitingPods(api)) {
      ObjectSetId view = api;
      for (const RevisionId other : revisions_.contents(assumed)) {
        if (revisions_.objectIdOf(other) != revisions_.objectIdOf(pod))
          view = revisions_.with(view, other);
      }
      if (wouldGetBound(pod, view)) pods.push_back(pod);
    }
    return pods;
  });
}

const AttemptKey& Oracle::onApi(RevisionId pod, ObjectSetId api) const {
  return keys_.get({number(pod), number(api)}, [&] {
    std::vector<RevisionId> snapshot;
    std::vector<RevisionId> nominees;
    for (const RevisionId id : revisions_.contents(api)) {
      const Revision& other = revisions_[id];
      if (other.finished || other.slot == revisions_.objectIdOf(pod)) continue;
      if (!other.isPending()) {
        if (other.is(Kind::Node) || other.is(Kind::Pod)) snapshot.push_back(id);
      } else if (!other.nominatedNode.empty() && other.priority >= revisions_[pod].priority &&
                 framework_.setup().profileOf(other) != nullptr) {
        nominees.push_back(revisions_.edit(id, Edit::Place, other.nominatedNode));
      }
    }
    return AttemptKey{framework_.asPluginsSee(pod), revisions_.viewOf(snapshot),
                      framework_.listersInStepWith(api), revisions_.viewOf(nominees)};
  });
}

const Fit& Oracle::fit(const AttemptKey& key) const {
  return fits_.get(key, [&] {
    Hearing hearing(framework_, key, {}, ~PluginSet{0});
    Fit fit;
    for (const Value& node : hearing.nodes()) {
      const Verdict& verdict = fit.nodes.emplace_back(hearing.judge(node));
      if (verdict.ok()) fit.feasible.push_back(verdict.node);
      fit.error = fit.error || (!verdict.ok() && !isRejection(verdict.code));
    }
    if (fit.error) fit.feasible.clear();
    return fit;
  });
}

Verdict Oracle::judge(const AttemptKey& key, Symbol node, std::span<const RevisionId> removed,
                      PluginSet plugins) const {
  Hearing hearing(framework_, key, removed, plugins);
  for (const Value& manifest : hearing.nodes()) {
    if (nameOf(manifest) == node) return hearing.judge(manifest);
  }
  return {node, Code::Unresolvable, noPlugin, {}};
}

const Verdict& Oracle::verdictOf(const AttemptKey& key, Symbol node, PluginId plugin,
                                 bool preempting) const {
  return verdicts_.get({number(key.pod), number(key.snapshot), number(key.listers),
                        number(key.nominees), node.number(), plugin, number(preempting)},
                       [&] {
                         return judge(key, node,
                                      preempting ? lowerPods(key, node) : std::vector<RevisionId>(),
                                      only(plugin));
                       });
}

bool Oracle::passesFilter(const AttemptKey& key, Symbol node, PluginId plugin) const {
  return framework_.ask(ExtensionPoint::Filter, plugin, key.pod, node, key.snapshot, key.listers)
      .ok();
}

bool Oracle::evictionsCure(const AttemptKey& key, const Verdict& verdict) const {
  const std::vector<RevisionId> lower = lowerPods(key, verdict.node);
  const auto cures = [&](std::span<const RevisionId> victims) {
    return judge(key, verdict.node, victims, only(verdict.plugin)).ok();
  };
  return (cures(lower) || std::ranges::any_of(lower, [&](const RevisionId& one) {
            return lower.size() > 1 && cures({&one, 1});
          }));
}

std::vector<RevisionId> Oracle::lowerPods(const AttemptKey& key, Symbol node) const {
  std::vector<RevisionId> lower;
  for (const RevisionId id : revisions_.contents(key.snapshot)) {
    if (revisions_[id].node == node && revisions_[id].priority < revisions_[key.pod].priority) {
      lower.push_back(id);
    }
  }
  return lower;
}

const std::vector<PreemptionOption>& Oracle::cures(const AttemptKey& key) const {
  return cures_.get(key, [&] {
    std::vector<PreemptionOption> cures;
    for (const Verdict& verdict : fit(key).nodes) {
      std::vector<RevisionId> lower = lowerPods(key, verdict.node);
      if (verdict.code != Code::Unschedulable || lower.empty() ||
          !judge(key, verdict.node, lower).ok()) {
        continue;
      }
      std::erase_if(lower, [&](RevisionId pod) { return !revisions_[pod].terminating; });
      cures.push_back({verdict.node, lower.empty() || !judge(key, verdict.node, lower).ok()});
    }
    return cures;
  });
}

bool Oracle::passesPreEnqueue(RevisionId pod, ObjectSetId api) const {
  return std::ranges::all_of(framework_.profileOf(pod).at(ExtensionPoint::PreEnqueue),
                             [&](PluginId id) {
                               return framework_
                                   .ask(ExtensionPoint::PreEnqueue, id, pod, {}, ObjectSetId::Empty,
                                        onApi(pod, api).listers)
                                   .ok();
                             });
}

/// Success, Wait, or the first refusal.
Code Oracle::admission(RevisionId pod, Symbol node, ObjectSetId api) const {
  const AttemptKey& key = onApi(pod, api);
  Code result = Code::Success;
  for (const ExtensionPoint point : {ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    for (const PluginId id : framework_.profileOf(pod).at(point)) {
      const Code code = framework_.ask(point, id, pod, node, key.snapshot, key.listers).code;
      if (code != Code::Success && code != Code::Wait) return code;
      if (code == Code::Wait) result = code;
    }
  }
  return result;
}

bool Oracle::permitReadsPods(RevisionId pod, ObjectSetId api) const {
  return gregarious_.get({number(pod), number(api)}, [&] {
    const Profile& profile = framework_.profileOf(pod);
    const Snapshot cluster(revisions_.objects(api));
    Reads reads;
    reads.anyNode = true;
    for (const PluginId id : profile.at(ExtensionPoint::Permit)) {
      if (profile.plugins[id]->isOutOfProcess()) return true;
      profile.plugins[id]->noteReads(revisions_[pod], cluster, reads);
    }
    return reads.collections.contains(Kind::Pod) ||
           std::ranges::count(reads.names, Kind::Pod, &ObjectKey::kind) > 0;
  });
}

/// While the pod would wait at Permit, other pending pods may join it, one after another.
bool Oracle::isAdmitted(RevisionId pod, Symbol node, ObjectSetId api) const {
  const Code code = admission(pod, node, api);
  if (code != Code::Wait || !permitReadsPods(pod, api)) return code == Code::Success;
  const ObjectSetId waiting = revisions_.with(api, revisions_.edit(pod, Edit::Place, node));
  for (const RevisionId other : waitingPods(waiting)) {
    if (!passesPreEnqueue(other, waiting)) continue;
    for (const Symbol there : fit(onApi(other, waiting)).feasible) {
      const Code joins = admission(other, there, waiting);
      if ((joins == Code::Success || joins == Code::Wait) &&
          isAdmitted(pod, node, revisions_.with(api, revisions_.edit(other, Edit::Place, there)))) {
        return true;
      }
    }
  }
  return false;
}

bool Oracle::wouldBind(RevisionId pod, ObjectSetId api) const {
  return bindings_.get({number(pod), number(api)}, [&] {
    const std::vector<Symbol>& feasible = fit(onApi(pod, api)).feasible;
    return !feasible.empty() && passesPreEnqueue(pod, api) &&
           std::ranges::all_of(feasible, [&](Symbol node) { return isAdmitted(pod, node, api); });
  });
}

Symbol Oracle::admittingNode(RevisionId pod, ObjectSetId api) const {
  for (const Symbol node : fit(onApi(pod, api)).feasible) {
    if (passesPreEnqueue(pod, api) && isAdmitted(pod, node, api)) return node;
  }
  return {};
}

Status Oracle::refusal(PluginId plugin, RevisionId pod, Symbol node, ObjectSetId api) const {
  const AttemptKey& key = onApi(pod, api);
  const auto ask = [&](ExtensionPoint point, Symbol where, ObjectSetId snapshot) {
    return framework_.profileOf(pod).runs(plugin, point)
               ? framework_.ask(point, plugin, pod, where, snapshot, key.listers)
               : Status{};
  };
  if (const Status gate = ask(ExtensionPoint::PreEnqueue, {}, ObjectSetId::Empty); !gate.ok())
    return {Code::Unresolvable, gate.rule};
  if (const Verdict verdict = judge(key, node, {}, only(plugin)); !verdict.ok())
    return {verdict.code, verdict.rule};
  const Status reserved = ask(ExtensionPoint::Reserve, node, key.snapshot);
  return reserved.ok() ? ask(ExtensionPoint::Permit, node, key.snapshot) : reserved;
}

std::set<Symbol> Oracle::soleObstacles(PluginId plugin, ObjectId pod, ObjectSetId api) const {
  const RevisionId stored = revisions_.lookUp(api, pod);
  std::set<Symbol> rules;
  if (stored == RevisionId::None || !revisions_[stored].isPending() || wouldBind(stored, api))
    return rules;
  const AttemptKey& key = onApi(stored, api);
  for (const Verdict& verdict : fit(key).nodes) {
    const Status status = refusal(plugin, stored, verdict.node, api);
    if (isRejection(status.code) && judge(key, verdict.node, {}, ~only(plugin)).ok())
      rules.insert(status.rule);
  }
  return rules;
}

std::set<Symbol> Oracle::rulesResolved(PluginId plugin, ObjectId pod, ObjectSetId before,
                                       ObjectSetId after) const {
  const RevisionId old = revisions_.lookUp(before, pod);
  const RevisionId now = revisions_.lookUp(after, pod);
  std::set<Symbol> rules;
  if (!revisions_[old].isPending() || !revisions_[now].isPending() || wouldBind(old, before) ||
      !wouldBind(now, after))
    return rules;
  const std::vector<Verdict>& earlier = fit(onApi(old, before)).nodes;
  for (const Symbol node : fit(onApi(now, after)).feasible) {
    const bool isNew = std::ranges::count(earlier, node, &Verdict::node) == 0;
    for (const Verdict& verdict : earlier) {
      if (!isNew && verdict.node != node) continue;
      if (const Status status = refusal(plugin, old, verdict.node, before); !status.ok())
        rules.insert(status.rule);
    }
  }
  return rules;
}

bool Oracle::wouldGetBound(RevisionId pod, ObjectSetId api) const {
  return completions_.get({number(pod), number(api)}, [&] {
    const AttemptKey& key = onApi(pod, api);
    const auto firstBut = [&](Code passedOver, ExtensionPoint point, Symbol node) {
      for (const PluginId id : framework_.profileOf(pod).at(point)) {
        const Code code = framework_.ask(point, id, pod, node, key.snapshot, key.listers).code;
        if (code != passedOver) return code;
      }
      return passedOver;
    };
    return wouldBind(pod, api) && std::ranges::all_of(fit(key).feasible, [&](Symbol node) {
             return firstBut(Code::Success, ExtensionPoint::PreBind, node) == Code::Success &&
                    firstBut(Code::Skip, ExtensionPoint::Bind, node) == Code::Success;
           });
  });
}

Symbol Oracle::wouldPreemptOn(RevisionId pod, ObjectSetId api) const {
  const Profile& profile = framework_.profileOf(pod);
  const AttemptKey& key = onApi(pod, api);
  if (fit(key).error || !fit(key).feasible.empty() || cures(key).empty() ||
      !passesPreEnqueue(pod, api) || revisions_[pod].spec()["preemptionPolicy"].text() == "Never" ||
      !profile.runs(profile.preemption, ExtensionPoint::PostFilter)) {
    return {};
  }
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    if (id == profile.preemption) break;
    const Code code =
        framework_.ask(ExtensionPoint::PostFilter, id, pod, {}, key.snapshot, key.listers).code;
    if (code != Code::Unschedulable && code != Code::Pending) return {};
  }
  for (const PreemptionOption& cure : cures(key)) {
    ObjectSetId after = api;
    for (const RevisionId victim : lowerPods(key, cure.node))
      after = revisions_.replace(after, revisions_.objectIdOf(victim), RevisionId::None);
    if (cure.needsEviction && isAdmitted(pod, cure.node, after)) return cure.node;
  }
  return {};
}

}  // namespace schedcheck
