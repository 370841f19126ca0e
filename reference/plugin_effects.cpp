// Carries out the effects that plugins return. Upstream has no such code: there a plugin writes its
// own caches, and calls the API server and the framework's handle itself.
#include <algorithm>

#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

void updateCache(const Context& context, const InternedEffect& effect, ObjectSetId* cycleState) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId entry = effect.object;
  const bool assumes = effect.verb == EffectVerb::Assume;
  if (info(revisions[entry].name.kind).cacheSource != CacheSource::Cycle)
    return assumes ? assumeInCache(context, entry) : restoreInCache(context, entry);
  if (cycleState == nullptr) return;
  *cycleState = revisions.replace(*cycleState, revisions.objectIdOf(entry),
                                  assumes ? entry : RevisionId::None);
}

void startTimer(const Context& context, RevisionId pod, PluginId plugin, std::uint16_t seconds) {
  const PluginTimer timer{pod, plugin, context.state.timed ? seconds : std::uint16_t{1}};
  PluginTimers& timers = context.state.timers;
  const auto key = [&](const PluginTimer& one) { return sortKey(context.revisions, one); };
  if (auto* const running = std::ranges::find(timers, key(timer), key); running != timers.end())
    timers.erase(running);
  insertInOrder(timers, timer, key);
}

/// A hosted plugin says in whose name it allows or rejects a pod, which may be no plugin's.
PluginId actingPlugin(const Context& context, const InternedEffect& effect, PluginId caller) {
  const Profile* profile = context.framework.setup().profileOf(context.revisions[effect.object]);
  if (caller != noPlugin || profile == nullptr) return caller;
  const auto at = std::ranges::find(profile->plugins, effect.name.text(), &Plugin::name);
  return at == profile->plugins.end() ? noPlugin
                                      : static_cast<PluginId>(at - profile->plugins.begin());
}

/// The queue finds a pod by its name.
void activateByName(const Context& context, RevisionId pod) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId listed = revisions.lookUp(context.state.podLister, revisions[pod].name);
  if (revisions[listed].isPending() &&
      context.framework.setup().profileOf(revisions[listed]) != nullptr)
    PriorityQueue(context).activate(listed);
}

}  // namespace

bool carryOut(const Context& context, const InternedEffects& effects, PluginId plugin,
              RevisionId pod, ObjectSetId* cycleState, std::size_t failingWrite) {
  using enum EffectVerb;
  const RevisionStore& revisions = context.revisions;
  std::size_t writes = 0;
  for (const InternedEffect& effect : effects) {
    if (effect.verb == Fail || (effect.verb == Write && ++writes == failingWrite)) {
      context.stepLog.callFailed = true;
      return false;
    }
    const ObjectId object = revisions.objectIdOf(effect.object);
    const RevisionId stored = revisions.lookUp(context.state.api, object);
    switch (effect.verb) {
      case Write: writeToApi(context, stored, effect.object); break;
      case Delete: writeToApi(context, stored, RevisionId::None); break;
      case Bind:
        writeToApi(context, stored,
                   context.framework.asBound(effect.object, effect.name, context.state.api));
        break;
      case Nominate: break;
      case Activate: activateByName(context, effect.object); break;
      case Allow: allowWaitingPod(context, object, actingPlugin(context, effect, plugin)); break;
      case Reject:
        stopWaitingPod(context, object, Code::Unschedulable,
                       only(actingPlugin(context, effect, plugin)));
        break;
      case StartTimer: startTimer(context, pod, plugin, effect.seconds); break;
      default: updateCache(context, effect, cycleState);
    }
  }
  return true;
}

void carryOutPreEnqueue(const Context& context, PluginId plugin, RevisionId pod) {
  if ((context.framework.profileOf(pod).withEffectsAt(Hook::PreEnqueue) & only(plugin)) == 0)
    return;
  const PluginCall call{plugin, pod, {}, ObjectSetId::Empty, context.state.listers};
  carryOut(context, context.framework.effects(Hook::PreEnqueue, call, ObjectSetId::Empty), plugin,
           pod, nullptr);
}

void fireTimer(const Context& context, std::size_t position) {
  State& state = context.state;
  const PluginTimer timer = state.timers[position];
  state.timers.erase(state.timers.begin() + static_cast<std::ptrdiff_t>(position));
  if (const auto host = hostOf(timer)) return fireHostTimer(context, *host);
  if (!context.framework.profileOf(timer.pod).plugins[timer.plugin]->hasEffects(Hook::Timer))
    return;
  const PluginCall call{timer.plugin, timer.pod, {}, state.cache, state.listers};
  carryOut(context, context.framework.effects(Hook::Timer, call, state.api), timer.plugin,
           timer.pod, nullptr);
}

}  // namespace schedcheck
