#include "reference/framework/framework.hpp"

#include <algorithm>
#include <cassert>

#include "model/api/host_ports.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {

const Profile& Framework::profileOf(RevisionId pod) const {
  return *profiles_.get(toIndex(pod), [&] {
    const Profile* profile = setup_.profileOf(revisions_[pod]);
    assert(profile != nullptr);
    PluginSet idle = 0;
    for (std::size_t id = 0; id < profile->plugins.size(); ++id)
      idle |=
          profile->plugins[id]->appliesTo(revisions_[pod]) ? 0 : only(static_cast<PluginId>(id));
    return &narrowedProfiles_.get({profile->name.number(), idle},
                                  [&] { return withoutIdlePlugins(*profile, idle); });
  });
}

RevisionId Framework::asPluginsSee(RevisionId pod) const {
  if (setup_.readsScheduledCondition) return pod;
  return asSeen_.get(toIndex(pod),
                     [&] { return revisions_.edit(pod, Edit::ClearScheduledCondition); });
}

RevisionId Framework::asBound(RevisionId pod, Symbol node, ObjectSetId api) const {
  const RevisionId assigned = revisions_.edit(pod, Edit::Assign, node);
  if (!setup_.copiesTopologyLabels) return assigned;
  return labelled_.get({toIndex(assigned), toIndex(api)},
                       [&] { return withTopologyLabels(revisions_, assigned, api); });
}

/// A NodeInfo has a set of the ports in use, and no count of their users. So the ports of a removed
/// pod are free even if other pods on the node have them too (N44).
ObjectSetId Framework::removeFromCache(ObjectSetId cache, ObjectId object) const {
  return removals_.get({toIndex(cache), toIndex(object)}, [&] {
    ObjectSetId rest = revisions_.replace(cache, object, RevisionId::None);
    const Revision& removed = revisions_[revisions_.lookUp(cache, object)];
    if (removed.node.empty() || setup_.release.proposedFix(N44_CountHostPorts)) return rest;
    for (const RevisionId id : revisions_.contents(rest)) {
      if (revisions_[id].node != removed.node) continue;
      if (const auto other = withFreedHostPorts(removed, revisions_[id]))
        rest = revisions_.with(rest, revisions_.revise(id, *other));
    }
    return rest;
  });
}

const Attempt& Framework::attempt(const AttemptKey& key) const {
  return attempts_.get(key, [&] {
    return findNodesThatFitPod(profileOf(key.pod), setup_.release, revisions_, key);
  });
}

const DryRun& Framework::dryRun(const Attempt& attempt) const {
  return dryRuns_.get(attempt.key, [&] {
    return dryRunPreemption(profileOf(attempt.key.pod), setup_.release, revisions_, attempt);
  });
}

Status Framework::runPlugin(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
                            ObjectSetId snapshot, ObjectSetId listers, bool podIsGone) const {
  // The built-in plugins read nothing, so one memoized answer serves every cluster.
  if (const Plugin& asked = *profileOf(pod).plugins[plugin];
      asked.compiled() == nullptr && !asked.isOutOfProcess())
    snapshot = listers = ObjectSetId::Empty;
  const Key<5> key{toIndex(podIsGone) << 16U | toIndex(point) << 8U | plugin, toIndex(pod),
                   node.number(), toIndex(snapshot), toIndex(listers)};
  return answers_.get(key, [&] {
    const Snapshot cluster = revisions_.cluster(snapshot, listers);
    const auto cycle = profileOf(pod).plugins[plugin]->beginCycle(revisions_[pod], cluster);
    cycle->circumstances.podIsGone = podIsGone;
    return cycle->run(point, nodeIn(snapshot, node));
  });
}

Value Framework::nodeIn(ObjectSetId snapshot, Symbol node) const {
  const ObjectKey name{Kind::Node, {}, node};
  const RevisionId known = revisions_.lookUp(snapshot, name);
  return known == RevisionId::None ? blankObject(name).manifest : revisions_[known].manifest;
}

bool Framework::hasMissedPreFilter(PluginId plugin, const Attempt& attempt) const {
  const auto& order = setup_.profileOf(revisions_[attempt.key.pod])->at(ExtensionPoint::PreFilter);
  const auto own = std::ranges::find(order, plugin);
  return own == order.end() || std::ranges::find(order, attempt.lastPreFilter) < own;
}

Circumstances Framework::afterFailure(PluginId plugin, const Attempt& attempt) const {
  std::vector<Value> nodes;
  for (const Call& call : attempt.calls) {
    if (call.plugin == plugin && call.point == ExtensionPoint::Filter && isRejection(call.code))
      nodes.push_back(nodeIn(attempt.key.snapshot, call.node));
  }
  Circumstances after{Value::listOrNull(std::move(nodes)), hasMissedPreFilter(plugin, attempt)};
  if (const Profile& profile = profileOf(attempt.key.pod); profile.isHosted(plugin))
    after.nodeStatuses = nodeStatusesIn(nodeStatusesOf(profile, attempt));
  return after;
}

Status Framework::runPostFilter(PluginId plugin, const Attempt& attempt) const {
  AttemptKey key = attempt.key;
  const Profile& profile = profileOf(key.pod);
  // A plugin that has nothing to do with the pod sees no cluster, so one answer serves them all.
  if ((profile.idle & only(plugin)) != 0) key = {key.pod, {}, {}, {}};
  return postFilters_.get(
      {toIndex(hasMissedPreFilter(plugin, attempt)) << 8U | plugin, toIndex(key.pod),
       toIndex(key.snapshot), toIndex(key.listers), toIndex(key.nominatedPods)},
      [&] {
        const Snapshot cluster = revisions_.cluster(key.snapshot, key.listers);
        const auto cycle = profile.plugins[plugin]->beginCycle(revisions_[key.pod], cluster);
        cycle->circumstances = afterFailure(plugin, attempt);
        return cycle->run(ExtensionPoint::PostFilter, nodeIn({}, {}));
      });
}

bool Framework::activates(RevisionId pod, RevisionId other, ObjectSetId snapshot,
                          ObjectSetId listers) const {
  return activations_.get({toIndex(pod), toIndex(other), toIndex(snapshot), toIndex(listers)}, [&] {
    const Snapshot cluster = revisions_.cluster(snapshot, listers);
    const Profile& profile = profileOf(pod);
    return std::ranges::any_of(profile.at(ExtensionPoint::Permit), [&](PluginId id) {
      return profile.plugins[id]
          ->beginCycle(revisions_[pod], cluster)
          ->activates(revisions_[other]);
    });
  });
}

bool Framework::activatesOnCacheUpdate(Kind pluginCache, RevisionId pod, RevisionId before,
                                       RevisionId after, ObjectSetId listers) const {
  const Key<5> key{toIndex(pluginCache), toIndex(pod), toIndex(before), toIndex(after),
                   toIndex(listers)};
  return cacheActivations_.get(key, [&] {
    const Snapshot cluster = revisions_.cluster(ObjectSetId::Empty, listers);
    return std::ranges::any_of(profileOf(pod).plugins, [&](const PluginPtr& plugin) {
      return plugin->activatesOnCacheUpdate(pluginCache, revisions_[pod],
                                            revisions_[before].manifest, revisions_[after].manifest,
                                            cluster);
    });
  });
}

bool Framework::passesPreCheck(RevisionId pod, RevisionId node, ObjectSetId cache) const {
  return preChecks_.get({toIndex(pod), toIndex(node), toIndex(cache)}, [&] {
    const EventRules& eventRules = setup_.eventRules;
    Value taints;
    for (const Value& taint : revisions_[node].spec()["taints"].items()) {
      if (eventRules.preCheckSeesEveryTaint || taint["effect"].text() == "NoSchedule")
        taints = taints.appended(taint);
    }
    const Value manifest = revisions_[node].manifest.with({"spec", "taints"}, taints);
    std::vector<const Object*> objects = revisions_.objects(cache);
    if (!eventRules.preCheckSeesVictims) {
      std::erase_if(objects, [&](const Object* other) {
        return other->is(Kind::Pod) && other->priority < revisions_[pod].priority;
      });
    }
    const Snapshot cluster(objects);
    return std::ranges::all_of(eventRules.preCheck(profileOf(pod)), [&](const PluginPtr& plugin) {
      return plugin->beginCycle(revisions_[pod], cluster)
          ->run(ExtensionPoint::Filter, manifest)
          .ok();
    });
  });
}

bool Framework::isAffine(RevisionId pod, RevisionId other, ObjectSetId listers) const {
  return affinities_.get({toIndex(pod), toIndex(other), toIndex(listers)}, [&] {
    return EventRules::holds(EventRules::affine(), {}, revisions_[other].manifest,
                             revisions_[pod].manifest, revisions_.cluster(listers));
  });
}

bool Framework::isPodUpdated(RevisionId before, RevisionId after) const {
  return updates_.get({toIndex(before), toIndex(after)}, [&] {
    return EventRules::holds(EventRules::podUpdated(), revisions_[before].manifest,
                             revisions_[after].manifest);
  });
}

ObjectSetId Framework::listersInStepWith(ObjectSetId api) const {
  std::vector<RevisionId> listed;
  for (const RevisionId id : revisions_.contents(api)) {
    const Revision& object = revisions_[id];
    const bool inSnapshot = object.is(Kind::Node) || object.is(Kind::Pod);
    if (!inSnapshot || (object.isPending() && setup_.listsPendingPods)) listed.push_back(id);
    for (const Kind pluginCache : setup_.pluginCaches) {
      if (isInPluginCache(object, pluginCache))
        listed.push_back(revisions_.inPluginCache(id, pluginCache));
    }
  }
  return revisions_.setOf(std::move(listed));
}

HintAnswers Framework::hints(RevisionId pod, PluginSet rejectors, const EventInstance& event,
                             ObjectSetId listers) const {
  const Key<6> key{toIndex(pod),
                   rejectors,
                   std::bit_cast<std::uint32_t>(event.event),
                   toIndex(event.before),
                   toIndex(event.after),
                   toIndex(listers)};
  return hints_.get(key, [&] {
    const Snapshot cluster = revisions_.cluster(listers);
    const Profile& profile = profileOf(pod);
    HintAnswers answers;
    for (const auto& [id, registration, index] : profile.subscriptions) {
      if ((rejectors & only(id)) == 0 || !registration.event.matches(event.event)) continue;
      answers.asked |= only(id);
      if (!registration.hasFunction || !setup_.eventRules.asksHints) {
        answers.queue |= only(id);
      } else if (profile.plugins[id]->hint(index, revisions_[pod],
                                           revisions_[event.before].manifest,
                                           revisions_[event.after].manifest, cluster)) {
        answers.queue |= only(id);
        answers.byFunction |= only(id);
      }
    }
    return answers;
  });
}

PluginSet Framework::subscribers(const Profile& profile, ClusterEvent event) const {
  return subscribers_.get({profile.name.number(), std::bit_cast<std::uint32_t>(event)}, [&] {
    PluginSet plugins = 0;
    for (const Subscription& one : profile.subscriptions) {
      if (one.registration.event.matches(event)) plugins |= only(one.plugin);
    }
    return plugins;
  });
}

bool Framework::isEventOfInterest(ClusterEvent event) const {
  return event.isWildcard() || setup_.release.lacks(Feature::UnregisteredEventsDropped) ||
         std::ranges::any_of(setup_.profiles, [&](const Profile& profile) {
           return subscribers(profile, event) != 0;
         });
}

const std::vector<ClusterEvent>& Framework::eventsOf(RevisionId before, RevisionId after) const {
  return events_.get({toIndex(before), toIndex(after)}, [&] {
    const Revision& latest = revisions_[latestOf(before, after)];
    std::vector<ActionType> actions{before == RevisionId::None ? action::add : action::remove};
    if (before != RevisionId::None && after != RevisionId::None)
      actions = setup_.eventRules.split(revisions_[before], latest);
    const Scope ofPod = latest.node.empty() ? Scope::UnschedulablePod : Scope::AssignedPod;
    std::vector<ClusterEvent> events;
    events.reserve(actions.size());
    for (const ActionType one : actions) {
      events.push_back({latest.name.kind, latest.is(Kind::Pod) ? ofPod : Scope::Whole, one});
    }
    return events;
  });
}

const std::vector<ClusterEvent>& Framework::movesOf(RevisionId before, RevisionId after) const {
  return moves_.get({toIndex(before), toIndex(after)}, [&] {
    std::vector<ClusterEvent> events = eventsOf(before, after);
    std::erase_if(events, [&](ClusterEvent event) {
      return !setup_.eventRules.emits(event) || !isEventOfInterest(event);
    });
    return events;
  });
}

}  // namespace schedcheck
