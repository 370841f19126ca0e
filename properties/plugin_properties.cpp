// The part of plugin-behaves that depends on the state or the effects of hosted plugins. They must
// not panic, must allow the pods that wait for them, and must not evict pods in vain. Once they
// have seen every change, they must decide as they would after a restart.
#include <algorithm>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

/// The clauses of property.hpp are views of string literals, so they end in a null.
constexpr const char* literalOf(std::string_view clause) {
  return clause.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

/// The input of an attempt on these API objects, with the hosted plugins in the given state.
AttemptKey keyWith(const Framework& framework, AttemptKey key, HostState state) {
  key.listers = framework.revisions().withHostState(
      key.listers, framework.profileOf(key.pod).host->number(), state);
  return key;
}

/// Returns the first hosted plugin that rejects the pod on the node, or noPlugin.
PluginId hostedRejector(const Framework& framework, const Oracle& oracle, const AttemptKey& key,
                        Symbol node) {
  using enum ExtensionPoint;
  const Profile& profile = framework.profileOf(key.pod);
  for (PluginId id = 0; id < static_cast<PluginId>(profile.plugins.size()); ++id) {
    const auto rejectsAt = [&](ExtensionPoint point) {
      return profile.runs(id, point) &&
             isRejection(
                 framework.runPlugin(point, id, key.pod, node, key.snapshot, key.listers).code);
    };
    if (profile.isHosted(id) &&
        (rejectsAt(PreEnqueue) || isRejection(oracle.resultOf(key, node, id, false).code) ||
         rejectsAt(Reserve) || rejectsAt(Permit)))
      return id;
  }
  return noPlugin;
}

/// Whether the attempt of this step has seen all that has happened, with nothing else underway.
bool isUpToDateAttempt(const Transition& transition) {
  const auto& [before, step, stepLog, after] = transition;
  return stepLog.attempt != nullptr && before.informers.empty() && before.listeners.empty() &&
         before.cycles.size() == 1 && before.timers.empty() && before.assumed.empty() &&
         stepLog.attempt->key.snapshot == before.cache;
}

}  // namespace

/// Returns true if it has found a violation. No retry helps such a pod, so it has lost no wake-up.
bool Monitor::checkStaleState(const State& state, RevisionId pod, Observations& seen) const {
  const Framework& framework = scheduler_.framework();
  const Profile& profile = framework.profileOf(pod);
  if (profile.host == nullptr || !oracle_.wouldPassPermit(pod, state.api)) return false;
  const AttemptKey& fresh = oracle_.keyFromApi(pod, state.api);
  const AttemptKey live =
      keyWith(framework, fresh, revisions_.hostState(state.listers, profile.host->number()));
  const std::vector<Symbol>& nodes = oracle_.fit(fresh).feasible;
  const auto rejectorOn = [&](Symbol node) {
    return hostedRejector(framework, oracle_, live, node);
  };
  if (std::ranges::count(nodes, noPlugin, rejectorOn) > 0) return false;
  seen.violate({Property::PluginBehaves, literalOf(staleStateClause),
                "{plugin} still rejects {pod} on {node}, though a new instance would accept it.",
                pod, profile.nameOf(rejectorOn(nodes.front())), nodes.front()});
  return true;
}

/// A pod may time out because it needs pods that never come. But the plugin is at fault if they
/// have come, and it would not allow the pod even in the simplest run with them.
void Monitor::checkTimeout(const Transition& transition, Observations& seen) const {
  const Framework& framework = scheduler_.framework();
  const Cycle& cycle = transition.before.cycles[transition.step.actor];
  const ObjectSetId api = transition.before.api;
  const RevisionId pod = revisions_.lookUp(api, revisions_.objectIdOf(cycle.pod));
  const Profile& profile = framework.profileOf(cycle.pod);
  const auto id = static_cast<PluginId>(transition.step.choice);
  const Symbol node = revisions_[cycle.assumed].node;
  if (!profile.isHosted(id) || !revisions_[pod].isPending()) return;
  const bool isLeft = leftWaiting_.get({toIndex(pod), toIndex(api), id, node.number()}, [&] {
    const AttemptKey& key = oracle_.keyFromApi(pod, api);
    return framework.runPlugin(ExtensionPoint::Permit, id, pod, node, key.snapshot, key.listers)
               .ok() &&
           profile.plugins[id]->leavesWaiting(revisions_[pod], node,
                                              revisions_.cluster(key.snapshot, key.listers));
  });
  if (!isLeft) return;
  seen.violate({Property::PluginBehaves, "never-allowed",
                "{pod} times out at Permit. {plugin} would admit it now that the other pods have "
                "passed, but never allows it.",
                pod, profile.nameOf(id), node});
}

/// A plugin may evict more pods than it has to, or a few at a time. It is at fault only if none of
/// its victims makes a difference to whether the pod fits, whichever other pods go too.
void Monitor::checkVictims(const Transition& transition, Observations& seen) const {
  constexpr std::size_t maxOthers = 6;
  const ObjectSetId api = transition.before.api;
  const RevisionId pod = transition.stepLog.attempt->key.pod;
  std::vector<ObjectId> victims;
  std::vector<ObjectId> others;
  for (const RevisionId id : revisions_.contents(api)) {
    const Revision& one = revisions_[id];
    if (!one.is(Kind::Pod) || one.node.empty()) continue;
    const Revision* later = revisions_.find(revisions_.lookUp(transition.after.api, one.objectId));
    const bool isEvicted = later == nullptr || later->terminating != one.terminating;
    (isEvicted ? victims : others).push_back(one.objectId);
  }
  if (victims.empty() || others.size() > maxOthers) return;
  const auto fitsWithout = [&](const std::vector<ObjectId>& gone) {
    ObjectSetId rest = api;
    for (const ObjectId id : gone) rest = revisions_.replace(rest, id, RevisionId::None);
    return oracle_.fit(oracle_.keyFromApi(pod, rest)).feasible;
  };
  bool canFit = false;
  for (std::size_t subset = 0; subset < (1U << others.size()); ++subset) {
    std::vector<ObjectId> gone;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if ((subset >> i & 1U) != 0) gone.push_back(others[i]);
    }
    const std::vector<Symbol> nodes = fitsWithout(gone);
    gone.insert(gone.end(), victims.begin(), victims.end());
    if (nodes != fitsWithout(gone)) return;
    canFit |= !nodes.empty();
  }
  const Profile& profile = scheduler_.framework().profileOf(pod);
  for (const Call& call : transition.stepLog.calls) {
    if (canFit && call.point == ExtensionPoint::PostFilter && call.code == Code::Success &&
        profile.isHosted(call.plugin))
      seen.violate({Property::PluginBehaves,
                    "evicts-in-vain",
                    "{plugin} evicts {cause} for {pod}, which is no closer to fitting without it.",
                    pod,
                    profile.nameOf(call.plugin),
                    {},
                    revisions_[revisions_.firstRevision(victims.front())].name.text()});
  }
}

void Monitor::checkHostedPlugins(const Transition& transition, Observations& seen) const {
  const auto& [before, step, stepLog, after] = transition;
  if (stepLog.hosted != nullptr && !stepLog.hosted->panic.empty()) {
    return seen.violate({.property = Property::PluginBehaves,
                         .clause = "panic",
                         .message = "{cause}",
                         .plugin = stepLog.hosted->panicking,
                         .cause = stepLog.hosted->panic});
  }
  if (step.kind == StepKind::Timeout) checkTimeout(transition, seen);
  if (!isUpToDateAttempt(transition)) return;
  if (stepLog.hosted != nullptr) checkVictims(transition, seen);
  if (stepLog.assumedOn.empty() || after.assumed.empty()) return;
  const Framework& framework = scheduler_.framework();
  const RevisionId pod = stepLog.attempt->key.pod;
  const Profile& profile = framework.profileOf(pod);
  if (profile.host == nullptr) return;
  const AttemptKey restarted =
      keyWith(framework, oracle_.keyFromApi(pod, before.api), restartedPlugins);
  for (PluginId id = 0; id < static_cast<PluginId>(profile.plugins.size()); ++id) {
    if (profile.isHosted(id) &&
        isRejection(oracle_.resultOf(restarted, stepLog.assumedOn, id, false).code)) {
      Violation violation{
          Property::PluginBehaves,
          literalOf(overAdmitsClause),
          "{plugin} accepts {pod} on {node}, though a new instance would reject it.",
          pod,
          profile.nameOf(id),
          stepLog.assumedOn};
      if (before.unreservedBoundPod) {
        violation.clause = literalOf(freesBoundPodClause);
        violation.message =
            "{plugin} accepts {pod} on {node}, though a new instance would reject it, after its "
            "Unreserve has run for a pod that was bound although the reply was lost.";
      }
      return seen.violate(violation);
    }
  }
}

}  // namespace schedcheck
