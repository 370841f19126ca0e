// The part of plugin-behaves that depends on the state of hosted plugins. They must not panic, and
// once they have seen every change, they must decide as they would after a restart.
#include <algorithm>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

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
  for (PluginId id = 0; id < profile.plugins.size(); ++id) {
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
  seen.violate({Property::PluginBehaves, staleStateClause.data(),
                "{plugin} still rejects {pod} on {node}, though a new instance would accept it.",
                pod, profile.nameOf(rejectorOn(nodes.front())), nodes.front()});
  return true;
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
  // The attempt counts only if the plugins have seen all that has happened, and nothing is
  // underway.
  if (stepLog.assumedOn.empty() || !before.informers.empty() || !before.listeners.empty() ||
      before.cycles.size() > 1 || !before.timers.empty() || !before.assumed.empty() ||
      stepLog.attempt->key.snapshot != before.cache || after.assumed.empty())
    return;
  const Framework& framework = scheduler_.framework();
  const RevisionId pod = stepLog.attempt->key.pod;
  const Profile& profile = framework.profileOf(pod);
  if (profile.host == nullptr) return;
  const AttemptKey restarted =
      keyWith(framework, oracle_.keyFromApi(pod, before.api), restartedPlugins);
  for (PluginId id = 0; id < profile.plugins.size(); ++id) {
    if (profile.isHosted(id) &&
        isRejection(oracle_.resultOf(restarted, stepLog.assumedOn, id, false).code)) {
      Violation violation{
          Property::PluginBehaves,
          overAdmitsClause.data(),
          "{plugin} accepts {pod} on {node}, though a new instance would reject it.",
          pod,
          profile.nameOf(id),
          stepLog.assumedOn};
      if (before.unreservedBoundPod) {
        violation.clause = freesBoundPodClause.data();
        violation.message =
            "{plugin} accepts {pod} on {node}, though a new instance would reject it, after its "
            "Unreserve has run for a pod that was bound although the reply was lost.";
      }
      return seen.violate(violation);
    }
  }
}

}  // namespace schedcheck
