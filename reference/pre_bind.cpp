// RunPreBindPreFlights and RunPreBindPlugins, of pkg/scheduler/framework/runtime/framework.go, for
// the plugins whose PreBind writes or waits. The others are called in the step Bind.
//
// All writes of one plugin are one step. They go to different objects or follow each other at once,
// so another actor between two of them could just as well come before or after both.
#include <algorithm>
#include <bit>

#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"

namespace schedcheck {
namespace {

Status askPreBind(const Framework& framework, const State& state, const Cycle& cycle, PluginId id) {
  const RevisionStore& revisions = framework.revisions();
  const PluginCall call = bindingCall(revisions, state, cycle, id);
  const bool podIsGone =
      revisions.lookUp(state.podLister, revisions[cycle.pod].name) == RevisionId::None;
  return framework.runPlugin(ExtensionPoint::PreBind, id, call.pod, call.node, call.snapshot,
                             call.listers, podIsGone);
}

const InternedEffects& preBindEffects(const Framework& framework, const State& state,
                                      const Cycle& cycle, PluginId id) {
  static const InternedEffects none;
  if ((framework.profileOf(cycle.pod).withEffectsAt(Hook::PreBind) & only(id)) == 0) return none;
  return framework.effects(Hook::PreBind, bindingCall(framework.revisions(), state, cycle, id),
                           state.api);
}

/// The plugins that can start now. One that does not allow parallel calls runs alone.
SmallVector<PluginId> startable(const Profile& profile, const Cycle& cycle) {
  SmallVector<PluginId> plugins;
  PluginSet running = cycle.waitingFor;
  for (const PluginId id : profile.at(ExtensionPoint::PreBind)) {
    if ((cycle.preBinders & only(id)) == 0) continue;
    if (running != 0 && ((running | only(id)) & ~profile.parallelPreBinders) != 0) break;
    running |= only(id);
    plugins.push_back(id);
  }
  return plugins;
}

/// Upstream compares resource versions, so as not to judge by an object that is older than its own
/// write. We wait until no version of an object in the cycle's state is on its way to the plugin.
bool isOwnWriteOutstanding(const RevisionStore& revisions, const State& state, const Cycle& cycle) {
  const auto isOwn = [&](const Notification& one) {
    return std::ranges::any_of(revisions.contents(cycle.cycleState), [&](RevisionId entry) {
      return RevisionStore::originalObjectId(revisions.objectIdOf(entry)) ==
             revisions.objectIdOf(one.latest());
    });
  };
  return std::ranges::any_of(state.informers, isOwn) ||
         std::ranges::any_of(state.listeners, [&](const Notification& one) {
           return one.channel != unscheduledPods && info(static_cast<Kind>(one.channel)).cacheOf &&
                  isOwn(one);
         });
}

/// Calls the plugin's rules, and returns false if they end the binding cycle. A rejection this late
/// records no rejector, so the pod is retried as after an error.
bool poll(const Context& context, Cycle& cycle, PluginId id) {
  const Status status =
      context.record(ExtensionPoint::PreBind, id, cycle.pod, context.revisions[cycle.assumed].node,
                     askPreBind(context.framework, context.state, cycle, id));
  if (status.code == Code::Wait) return true;
  cycle.waitingFor &= ~only(id);
  if (status.ok() || status.code == Code::Skip) return true;
  failWith(context, cycle, status.code, 0);
  return false;
}

/// A plugin that can wait first looks at the result of its writes in a later step.
bool startPlugin(const Context& context, Cycle& cycle, PreBindChoice choice) {
  const auto [id, failingWrite] = choice;
  cycle.preBinders &= ~only(id);
  if (context.framework.profileOf(cycle.pod).isHosted(id)) {
    const Status status = callHostToBind(context, cycle, ExtensionPoint::PreBind, id, failingWrite);
    if (!status.ok()) failWith(context, cycle, status.code, 0);
    return status.ok();
  }
  if (!carryOut(context, preBindEffects(context.framework, context.state, cycle, id), id, cycle.pod,
                &cycle.cycleState, failingWrite)) {
    context.record(ExtensionPoint::PreBind, id, cycle.pod, {}, {Code::Error, "write-failed"});
    failWith(context, cycle, Code::Error, 0);
    return false;
  }
  if (!context.framework.profileOf(cycle.pod).plugins[id]->waitsAtPreBind())
    return poll(context, cycle, id);
  const std::uint16_t seconds =
      context.state.timed ? askPreBind(context.framework, context.state, cycle, id).seconds : 0;
  if (cycle.waitingFor == 0 || seconds != 0) cycle.waitLeft = std::max<std::uint16_t>(seconds, 1);
  cycle.waitingFor |= only(id);
  return true;
}

}  // namespace

PluginSet preBindPreFlight(const Framework& framework, const State& state, const Cycle& cycle) {
  const Profile& profile = framework.profileOf(cycle.pod);
  const auto isSkipped = [&](PluginId id) {
    if (!profile.isHosted(id))
      return profile.plugins[id]->compiled() != nullptr &&
             askPreBind(framework, state, cycle, id).code == Code::Skip;
    return framework.setup().release.has(Feature::NominatedNodeNameForExpectation) &&
           previewHostCall(framework, state, cycle, HostPoint::PreBindPreFlight, id).status.code ==
               Code::Skip;
  };
  PluginSet plugins = 0;
  for (const PluginId id : profile.at(ExtensionPoint::PreBind)) {
    if (!isSkipped(id)) plugins |= only(id);
  }
  return plugins;
}

SmallVector<PreBindChoice> preBindChoices(const Framework& framework, const State& state,
                                          const Cycle& cycle) {
  const SmallVector<PluginId> plugins = startable(framework.profileOf(cycle.pod), cycle);
  SmallVector<PreBindChoice> choices;
  for (const PluginId id : plugins) choices.push_back({id});
  for (const PluginId id : plugins) {
    const std::size_t writes =
        framework.profileOf(cycle.pod).isHosted(id)
            ? previewHostCall(framework, state, cycle, HostPoint::PreBind, id).writes
            : static_cast<std::size_t>(
                  std::ranges::count(preBindEffects(framework, state, cycle, id), EffectVerb::Write,
                                     &InternedEffect::verb));
    for (std::size_t write = 1; write <= writes; ++write) choices.push_back({id, write});
  }
  return choices;
}

bool isPreBindDecided(const Framework& framework, const State& state, const Cycle& cycle) {
  return !isOwnWriteOutstanding(framework.revisions(), state, cycle) &&
         std::ranges::any_of(framework.profileOf(cycle.pod).at(ExtensionPoint::PreBind),
                             [&](PluginId id) {
                               return (cycle.waitingFor & only(id)) != 0 &&
                                      askPreBind(framework, state, cycle, id).code != Code::Wait;
                             });
}

void continuePreBind(const Context& context, Cycle& cycle) {
  cycle.next = StepKind::Bind;
  if (cycle.waitingFor == 0) cycle.waitLeft = 0;
  if (cycle.waitingFor != 0) cycle.next = StepKind::AwaitPreBind;
  if (cycle.preBinders != 0 && !startable(context.framework.profileOf(cycle.pod), cycle).empty())
    cycle.next = StepKind::PreBind;
}

void runPreBindPlugins(const Context& context, Cycle& cycle, Step step) {
  if (step.kind == StepKind::PreBind) {
    const auto choices = preBindChoices(context.framework, context.state, cycle);
    if (startPlugin(context, cycle, choices[step.choice])) continuePreBind(context, cycle);
    return;
  }
  if (step.choice != 0) {
    context.record(ExtensionPoint::PreBind,
                   static_cast<PluginId>(std::countr_zero(cycle.waitingFor)), cycle.pod, {},
                   {Code::Error, "timeout"});
    return failWith(context, cycle, Code::Error, 0);
  }
  for (const PluginId id : context.framework.profileOf(cycle.pod).at(ExtensionPoint::PreBind)) {
    if ((cycle.waitingFor & only(id)) != 0 && !poll(context, cycle, id)) return;
  }
  continuePreBind(context, cycle);
}

}  // namespace schedcheck
