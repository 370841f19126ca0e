#include "properties/oracle.hpp"

#include <algorithm>

#include "model/expression/read_set.hpp"

namespace schedcheck {
namespace {

/// Runs PreFilter once, and then Filter on any number of nodes.
///
/// Unlike NodeVerdicts, it combines the plugins' answers as the framework should: the first
/// rejection counts, and a PreFilter rejection applies to every node. It also ignores the node set
/// of a plugin that has a Filter, so that a wrong node set shows as a violation.
class FilterRunner {
 public:
  FilterRunner(const Profile& profile, const Object& pod, const Snapshot& cluster,
               PluginSet plugins)
      : profile_(profile), cluster_(cluster.asBaseline()), cycles_(profile.plugins.size()) {
    for (const ExtensionPoint point : {ExtensionPoint::PreFilter, ExtensionPoint::Filter}) {
      for (const PluginId id : profile.at(point)) {
        if ((plugins & only(id)) != 0 && !cycles_[id]) {
          cycles_[id] = profile.plugins[id]->beginCycle(pod, cluster_);
        }
      }
    }
    for (const PluginId id : profile.at(ExtensionPoint::PreFilter)) {
      if (!cycles_[id]) continue;
      const PreFilterResult result = cycles_[id]->preFilter();
      const Code code = result.status.code;
      if (code == Code::Skip) {
        cycles_[id].reset();
      } else if (code != Code::Success &&
                 (preFilterRejection_.ok() || preFilterRejection_.code == Code::Unschedulable)) {
        preFilterRejection_ = {
            {}, code == Code::Pending ? Code::Error : code, id, result.status.rule};
      } else if (result.nodes && !profile.runs(id, ExtensionPoint::Filter)) {
        // A plugin that has a Filter is asked there instead.
        nodeSets_.emplace_back(id, result);
      }
    }
  }

  NodeResult evaluate(const Value& node) {
    NodeResult nodeResult = preFilterRejection_;
    nodeResult.node = nameOf(node);
    if (!nodeResult.ok()) return nodeResult;
    for (const auto& [id, result] : nodeSets_) {
      if (result.nodes && std::ranges::count(*result.nodes, nodeResult.node) == 0) {
        return {nodeResult.node, Code::Unresolvable, id, result.status.rule};
      }
    }
    return filter(node);
  }

  /// Runs the Filter plugins alone, ignoring PreFilter's rejections and node sets.
  NodeResult filter(const Value& node) {
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if (!cycles_[id]) continue;
      const Status status = cycles_[id]->run(ExtensionPoint::Filter, node);
      if (!status.ok()) return {nameOf(node), status.code, id, status.rule};
    }
    return {nameOf(node), Code::Success, noPlugin, {}};
  }

 private:
  const Profile& profile_;
  Snapshot cluster_;
  std::vector<std::unique_ptr<PluginCycle>> cycles_;
  NodeResult preFilterRejection_;
  std::vector<std::pair<PluginId, PreFilterResult>> nodeSets_;
};

/// The oracle's version of upstream's RunFilterPluginsWithNominatedPods: a node is feasible only if
/// the pod fits both with and without the pods that are nominated to it.
class FilterRunnerWithNominatedPods {
 public:
  FilterRunnerWithNominatedPods(const Framework& framework, const AttemptKey& key,
                                std::span<const RevisionId> removed, PluginSet plugins)
      : profile_(framework.profileOf(key.pod)),
        pod_(framework.revisions()[key.pod]),
        cluster_(without(framework.revisions(), key, removed)),
        nominatedPods_(framework.revisions().objects(key.nominatedPods)),
        plugins_(plugins),
        withoutNominated_(profile_, pod_, cluster_, plugins) {}

  std::span<const Value> nodes() const { return cluster_.all(Kind::Node).items(); }

  NodeResult evaluate(const Value& node) {
    std::vector<const Object*> here = nominatedPods_;
    std::erase_if(here,
                  [&](const Object* nominatedPod) { return nominatedPod->node != nameOf(node); });
    const NodeResult nodeResult = withoutNominated_.evaluate(node);
    if (here.empty() || (!nodeResult.ok() && withoutNominated_.filter(node).ok()))
      return nodeResult;
    const NodeResult withNominated =
        FilterRunner(profile_, pod_, cluster_.withPods(here, {}), plugins_).filter(node);
    return withNominated.ok() ? nodeResult : withNominated;
  }

 private:
  static Snapshot without(const RevisionStore& revisions, const AttemptKey& key,
                          std::span<const RevisionId> removed) {
    std::vector<const Object*> gone;
    for (const RevisionId pod : removed) gone.push_back(&revisions[pod]);
    const Snapshot cluster = revisions.cluster(key.snapshot, key.listers);
    return gone.empty() ? cluster : cluster.withPods({}, gone);
  }

  const Profile& profile_;
  const Object& pod_;
  Snapshot cluster_;
  std::vector<const Object*> nominatedPods_;
  PluginSet plugins_;
  FilterRunner withoutNominated_;
};

}  // namespace

const Oracle::Pods& Oracle::pendingPodsIn(ObjectSetId api) const {
  return pending_.get(toIndex(api), [&] {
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
  return bindable_.get(toIndex(api), [&] {
    Pods pods;
    std::ranges::copy_if(pendingPodsIn(api), std::back_inserter(pods),
                         [&](RevisionId pod) { return wouldGetBound(pod, api); });
    return pods;
  });
}

const Oracle::Pods& Oracle::podsThatWouldGetBound(ObjectSetId api, ObjectSetId assumed) const {
  return bindableBesideAssumed_.get({toIndex(api), toIndex(assumed)}, [&] {
    Pods pods;
    for (const RevisionId pod : pendingPodsIn(api)) {
      ObjectSetId objectSet = api;
      for (const RevisionId other : revisions_.contents(assumed)) {
        if (revisions_.objectIdOf(other) != revisions_.objectIdOf(pod))
          objectSet = revisions_.with(objectSet, other);
      }
      if (wouldGetBound(pod, objectSet)) pods.push_back(pod);
    }
    return pods;
  });
}

const AttemptKey& Oracle::keyFromApi(RevisionId pod, ObjectSetId api) const {
  return keys_.get({toIndex(pod), toIndex(api)}, [&] {
    std::vector<RevisionId> snapshot;
    std::vector<RevisionId> nominatedPods;
    for (const RevisionId id : revisions_.contents(api)) {
      const Revision& other = revisions_[id];
      if (other.finished || other.objectId == revisions_.objectIdOf(pod)) continue;
      if (!other.isPending()) {
        if (other.is(Kind::Node) || other.is(Kind::Pod)) snapshot.push_back(id);
      } else if (!other.nominatedNode.empty() && other.priority >= revisions_[pod].priority &&
                 framework_.setup().profileOf(other) != nullptr) {
        nominatedPods.push_back(revisions_.edit(id, Edit::Assign, other.nominatedNode));
      }
    }
    return AttemptKey{framework_.asPluginsSee(pod), revisions_.setOf(snapshot),
                      framework_.listersInStepWith(api), revisions_.setOf(nominatedPods)};
  });
}

const Fit& Oracle::fit(const AttemptKey& key) const {
  return fits_.get(key, [&] {
    FilterRunnerWithNominatedPods runner(framework_, key, {}, ~PluginSet{0});
    Fit fit;
    for (const Value& node : runner.nodes()) {
      const NodeResult& nodeResult = fit.nodes.emplace_back(runner.evaluate(node));
      if (nodeResult.ok()) fit.feasible.push_back(nodeResult.node);
      fit.error = fit.error || (!nodeResult.ok() && !isRejection(nodeResult.code));
    }
    if (fit.error) fit.feasible.clear();
    return fit;
  });
}

NodeResult Oracle::evaluate(const AttemptKey& key, Symbol node, std::span<const RevisionId> removed,
                            PluginSet plugins) const {
  FilterRunnerWithNominatedPods runner(framework_, key, removed, plugins);
  for (const Value& manifest : runner.nodes()) {
    if (nameOf(manifest) == node) return runner.evaluate(manifest);
  }
  return {node, Code::Unresolvable, noPlugin, {}};
}

const NodeResult& Oracle::resultOf(const AttemptKey& key, Symbol node, PluginId plugin,
                                   bool preempting) const {
  return results_.get({toIndex(key.pod), toIndex(key.snapshot), toIndex(key.listers),
                       toIndex(key.nominatedPods), node.number(), plugin, toIndex(preempting)},
                      [&] {
                        return evaluate(
                            key, node,
                            preempting ? lowerPriorityPods(key, node) : std::vector<RevisionId>(),
                            only(plugin));
                      });
}

bool Oracle::passesFilter(const AttemptKey& key, Symbol node, PluginId plugin) const {
  return framework_
      .runPlugin(ExtensionPoint::Filter, plugin, key.pod, node, key.snapshot, key.listers)
      .ok();
}

bool Oracle::evictionsResolve(const AttemptKey& key, const NodeResult& rejection) const {
  const std::vector<RevisionId> lower = lowerPriorityPods(key, rejection.node);
  const auto resolves = [&](std::span<const RevisionId> victims) {
    return evaluate(key, rejection.node, victims, only(rejection.plugin)).ok();
  };
  return resolves(lower) || std::ranges::any_of(lower, [&](const RevisionId& one) {
           return lower.size() > 1 && resolves({&one, 1});
         });
}

std::vector<RevisionId> Oracle::lowerPriorityPods(const AttemptKey& key, Symbol node) const {
  return revisions_.podsBelow(key.snapshot, node, revisions_[key.pod].priority);
}

const std::vector<PreemptionOption>& Oracle::preemptionOptions(const AttemptKey& key) const {
  return preemptionOptions_.get(key, [&] {
    std::vector<PreemptionOption> options;
    for (const NodeResult& nodeResult : fit(key).nodes) {
      std::vector<RevisionId> lower = lowerPriorityPods(key, nodeResult.node);
      if (nodeResult.code != Code::Unschedulable || lower.empty() ||
          !evaluate(key, nodeResult.node, lower).ok()) {
        continue;
      }
      std::erase_if(lower, [&](RevisionId pod) { return !revisions_[pod].terminating; });
      options.push_back(
          {nodeResult.node, lower.empty() || !evaluate(key, nodeResult.node, lower).ok()});
    }
    return options;
  });
}

bool Oracle::passesPreEnqueue(RevisionId pod, ObjectSetId api) const {
  return std::ranges::all_of(framework_.profileOf(pod).at(ExtensionPoint::PreEnqueue),
                             [&](PluginId id) {
                               return framework_
                                   .runPlugin(ExtensionPoint::PreEnqueue, id, pod, {},
                                              ObjectSetId::Empty, keyFromApi(pod, api).listers)
                                   .ok();
                             });
}

Code Oracle::admission(RevisionId pod, Symbol node, ObjectSetId api) const {
  const AttemptKey& key = keyFromApi(pod, api);
  Code result = Code::Success;
  for (const ExtensionPoint point : {ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    for (const PluginId id : framework_.profileOf(pod).at(point)) {
      const Code code = framework_.runPlugin(point, id, pod, node, key.snapshot, key.listers).code;
      if (code != Code::Success && code != Code::Wait) return code;
      if (code == Code::Wait) result = code;
    }
  }
  return result;
}

bool Oracle::permitReadsPods(RevisionId pod, ObjectSetId api) const {
  return permitReadsPods_.get({toIndex(pod), toIndex(api)}, [&] {
    const Profile& profile = framework_.profileOf(pod);
    const Snapshot cluster(revisions_.objects(api));
    DynamicReadSet reads;
    reads.anyNode = true;
    for (const PluginId id : profile.at(ExtensionPoint::Permit)) {
      if (profile.plugins[id]->isOutOfProcess()) return true;
      profile.plugins[id]->noteReads(revisions_[pod], cluster, reads);
    }
    return reads.collections.contains(Kind::Pod) ||
           std::ranges::count(reads.names, Kind::Pod, &ObjectKey::kind) > 0;
  });
}

/// Whether Reserve and Permit admit the pod on the node. If the pod would wait at Permit, as the
/// member of a gang does, this tries to assume other pending pods one after another until the wait
/// ends.
bool Oracle::isAdmitted(RevisionId pod, Symbol node, ObjectSetId api) const {
  const Code code = admission(pod, node, api);
  if (code != Code::Wait || !permitReadsPods(pod, api)) return code == Code::Success;
  const ObjectSetId waiting = revisions_.with(api, revisions_.edit(pod, Edit::Assign, node));
  for (const RevisionId other : pendingPodsIn(waiting)) {
    if (!passesPreEnqueue(other, waiting)) continue;
    for (const Symbol there : fit(keyFromApi(other, waiting)).feasible) {
      const Code joins = admission(other, there, waiting);
      if ((joins == Code::Success || joins == Code::Wait) &&
          isAdmitted(pod, node,
                     revisions_.with(api, revisions_.edit(other, Edit::Assign, there)))) {
        return true;
      }
    }
  }
  return false;
}

bool Oracle::wouldPassPermit(RevisionId pod, ObjectSetId api) const {
  return passesPermit_.get({toIndex(pod), toIndex(api)}, [&] {
    const std::vector<Symbol>& feasible = fit(keyFromApi(pod, api)).feasible;
    return !feasible.empty() && passesPreEnqueue(pod, api) &&
           std::ranges::all_of(feasible, [&](Symbol node) { return isAdmitted(pod, node, api); });
  });
}

Symbol Oracle::admittingNode(RevisionId pod, ObjectSetId api) const {
  for (const Symbol node : fit(keyFromApi(pod, api)).feasible) {
    if (passesPreEnqueue(pod, api) && isAdmitted(pod, node, api)) return node;
  }
  return {};
}

Status Oracle::firstRejection(PluginId plugin, RevisionId pod, Symbol node, ObjectSetId api) const {
  const AttemptKey& key = keyFromApi(pod, api);
  const auto ask = [&](ExtensionPoint point, Symbol where, ObjectSetId snapshot) {
    return framework_.profileOf(pod).runs(plugin, point)
               ? framework_.runPlugin(point, plugin, pod, where, snapshot, key.listers)
               : Status{};
  };
  if (const Status gate = ask(ExtensionPoint::PreEnqueue, {}, ObjectSetId::Empty); !gate.ok())
    return {Code::Unresolvable, gate.rule};
  if (const NodeResult nodeResult = evaluate(key, node, {}, only(plugin)); !nodeResult.ok())
    return {nodeResult.code, nodeResult.rule};
  const Status reserved = ask(ExtensionPoint::Reserve, node, key.snapshot);
  return reserved.ok() ? ask(ExtensionPoint::Permit, node, key.snapshot) : reserved;
}

std::set<Symbol> Oracle::solelyRejectingRules(PluginId plugin, ObjectId pod,
                                              ObjectSetId api) const {
  const RevisionId stored = revisions_.lookUp(api, pod);
  std::set<Symbol> rules;
  if (stored == RevisionId::None || !revisions_[stored].isPending() || wouldPassPermit(stored, api))
    return rules;
  const AttemptKey& key = keyFromApi(stored, api);
  for (const NodeResult& nodeResult : fit(key).nodes) {
    const Status status = firstRejection(plugin, stored, nodeResult.node, api);
    if (isRejection(status.code) && evaluate(key, nodeResult.node, {}, ~only(plugin)).ok())
      rules.insert(status.rule);
  }
  return rules;
}

std::set<Symbol> Oracle::rulesResolved(PluginId plugin, ObjectId pod, ObjectSetId before,
                                       ObjectSetId after) const {
  const RevisionId old = revisions_.lookUp(before, pod);
  const RevisionId now = revisions_.lookUp(after, pod);
  std::set<Symbol> rules;
  if (!revisions_[old].isPending() || !revisions_[now].isPending() ||
      wouldPassPermit(old, before) || !wouldPassPermit(now, after))
    return rules;
  const std::vector<NodeResult>& earlier = fit(keyFromApi(old, before)).nodes;
  for (const Symbol node : fit(keyFromApi(now, after)).feasible) {
    const bool isNew = std::ranges::count(earlier, node, &NodeResult::node) == 0;
    for (const NodeResult& nodeResult : earlier) {
      if (!isNew && nodeResult.node != node) continue;
      if (const Status status = firstRejection(plugin, old, nodeResult.node, before); !status.ok())
        rules.insert(status.rule);
    }
  }
  return rules;
}

bool Oracle::wouldGetBound(RevisionId pod, ObjectSetId api) const {
  return getsBound_.get({toIndex(pod), toIndex(api)}, [&] {
    const AttemptKey& key = keyFromApi(pod, api);
    const Profile& profile = framework_.profileOf(pod);
    const auto codeOf = [&](ExtensionPoint point, PluginId id, Symbol node) {
      return framework_.runPlugin(point, id, pod, node, key.snapshot, key.listers).code;
    };
    const auto binds = [&](Symbol node) {
      // The rules of a PreBind that writes are about the result of those writes, which controllers
      // are taken to complete.
      for (const PluginId id : profile.at(ExtensionPoint::PreBind)) {
        if ((profile.withEffectsAt(Hook::PreBind) & only(id)) != 0) continue;
        const Code code = codeOf(ExtensionPoint::PreBind, id, node);
        if (code != Code::Success && code != Code::Skip) return false;
      }
      for (const PluginId id : profile.at(ExtensionPoint::Bind)) {
        if (const Code code = codeOf(ExtensionPoint::Bind, id, node); code != Code::Skip)
          return code == Code::Success;
      }
      return false;
    };
    return wouldPassPermit(pod, api) && std::ranges::all_of(fit(key).feasible, binds);
  });
}

Symbol Oracle::wouldPreemptOn(RevisionId pod, ObjectSetId api) const {
  const Profile& profile = framework_.profileOf(pod);
  const AttemptKey& key = keyFromApi(pod, api);
  if (fit(key).error || !fit(key).feasible.empty() || preemptionOptions(key).empty() ||
      !passesPreEnqueue(pod, api) || revisions_[pod].spec()["preemptionPolicy"].text() == "Never" ||
      !profile.runs(profile.preemption, ExtensionPoint::PostFilter)) {
    return {};
  }
  // An earlier PostFilter plugin that succeeds or fails keeps DefaultPreemption from running.
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    if (id == profile.preemption) break;
    const Code code =
        framework_.runPlugin(ExtensionPoint::PostFilter, id, pod, {}, key.snapshot, key.listers)
            .code;
    if (code != Code::Unschedulable && code != Code::Pending) return {};
  }
  for (const PreemptionOption& option : preemptionOptions(key)) {
    ObjectSetId after = api;
    for (const RevisionId victim : lowerPriorityPods(key, option.node))
      after = revisions_.replace(after, revisions_.objectIdOf(victim), RevisionId::None);
    if (option.needsEviction && isAdmitted(pod, option.node, after)) return option.node;
  }
  return {};
}

}  // namespace schedcheck
