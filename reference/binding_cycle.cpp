// The second half of pkg/scheduler/schedule_one.go: from assuming a pod to binding it, and the way
// back if that fails. Unreserve and PostBind are called only for plugins that have effects there.
#include <algorithm>
#include <bit>
#include <cassert>
#include <ranges>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// RunReservePluginsUnreserve, which goes through the plugins in reverse, or RunPostBindPlugins.
/// Neither can fail.
void runHook(const Context& context, Cycle& cycle, Hook hook) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  SmallVector<PluginId> plugins;
  if (hook == Hook::Unreserve) {
    for (const PluginId id : profile.at(ExtensionPoint::Reserve) | std::views::reverse)
      plugins.push_back(id);
  } else {
    for (std::size_t id = 0; id < profile.plugins.size(); ++id)
      plugins.push_back(static_cast<PluginId>(id));
  }
  for (const PluginId id : plugins) {
    if ((profile.withEffectsAt(hook) & ~profile.hosted & only(id)) == 0) continue;
    const PluginCall call = bindingCall(context.revisions, context.state, cycle, id);
    carryOut(context, context.framework.effects(hook, call, context.state.api), id, cycle.pod,
             &cycle.cycleState);
  }
  cycle.cycleState = ObjectSetId::Empty;
}

/// Calls Reserve or Permit of one plugin, and carries out its effects unless it refuses the pod.
Status callWithEffects(const Context& context, Cycle& cycle, ExtensionPoint point, PluginId id,
                       const Reservation& reservation) {
  const Framework& framework = context.framework;
  const PluginCall call{id, cycle.pod, reservation.node, cycle.snapshot,
                        context.revisions.with(context.state.listers, cycle.cycleState)};
  Status status = framework.runPlugin(point, id, call.pod, call.node, call.snapshot, call.listers);
  const InternedEffects* effects = nullptr;
  for (const auto& [plugin, own] : reservation.effects) {
    if (plugin == id && point == ExtensionPoint::Reserve) effects = &own;
  }
  if (point == ExtensionPoint::Permit &&
      (framework.profileOf(cycle.pod).withEffectsAt(Hook::Permit) & only(id)) != 0)
    effects = &framework.effects(Hook::Permit, call, ObjectSetId::Empty);
  if (effects != nullptr && (status.ok() || status.code == Code::Wait) &&
      !carryOut(context, *effects, id, cycle.pod, &cycle.cycleState))
    status = {Code::Error, "nothing-to-choose"};
  return context.record(point, id, cycle.pod, reservation.node, status);
}

/// RunReservePluginsReserve or RunPermitPlugins. Returns false at the first plugin that refuses.
bool runPlugins(const Context& context, Cycle& cycle, ExtensionPoint point,
                const Reservation& reservation) {
  for (const PluginId id : context.framework.profileOf(cycle.pod).at(point)) {
    const Status status = callWithEffects(context, cycle, point, id, reservation);
    if (status.code == Code::Wait) {
      const std::uint16_t seconds = context.state.timed ? status.seconds : std::uint16_t{1};
      cycle.waitLeft = cycle.waitingFor == 0 ? seconds : std::min(cycle.waitLeft, seconds);
      cycle.waitingFor |= only(id);
    } else if (!status.ok()) {
      failWith(context, cycle, status.code, only(id));
      return false;
    }
  }
  return true;
}

/// Activates the pods that the Permit plugins have put in PodsToActivate.
void activateOtherPods(const Context& context, const Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  if (context.framework.profileOf(cycle.pod).at(ExtensionPoint::Permit).empty()) return;
  for (const RevisionId other : revisions.contents(context.state.podLister)) {
    if (revisions[other].isPending() &&
        revisions.objectIdOf(other) != revisions.objectIdOf(cycle.pod) &&
        context.framework.activates(cycle.pod, other, cycle.snapshot, context.state.listers)) {
      PriorityQueue(context).activate(other);
    }
  }
}

/// The step Announce. It tells others, such as an autoscaler, where the pod is going, since its
/// binding may take a while. The patch goes by name, and an API server refuses it for a bound pod.
void setNominatedNodeName(const Context& context, Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  cycle.announces = false;
  const RevisionId stored = revisions.lookUp(context.state.api, revisions[cycle.pod].name);
  if (stored != RevisionId::None && revisions[stored].node.empty())
    writeToApi(context, stored,
               revisions.edit(stored, Edit::Nominate, revisions[cycle.assumed].node));
}

/// Whether upstream's PreFlight has found work, which it asks only in order to announce the pod.
bool hasPreBindWork(const Context& context, const Cycle& cycle) {
  return context.release.has(Feature::NominatedNodeNameForExpectation) &&
         preBindPreFlight(context.framework, context.state, cycle) != 0;
}

/// After Permit, upstream calls Done and only then binds the pod (B30b).
void leavePermit(const Context& context, Cycle& cycle) {
  cycle.waitLeft = 0;
  cycle.next = StepKind::Done;
  if (context.release.proposedFix(B30b_DoneAfterBinding)) continuePreBind(context, cycle);
}

/// Calls Permit with the lister's copy of the pod, or the popped one if the lister has none.
Status askPermitAgain(const Framework& framework, const State& state, const Cycle& cycle,
                      PluginId id) {
  const RevisionStore& revisions = framework.revisions();
  const PluginCall call = bindingCall(revisions, state, cycle, id);
  const RevisionId listed = revisions.lookUp(state.podLister, revisions.objectIdOf(cycle.pod));
  return framework.runPlugin(ExtensionPoint::Permit, id, latestOf(cycle.pod, listed), call.node,
                             call.snapshot, call.listers);
}

/// Upstream's WaitOnPermit blocks until each plugin calls Allow, or one calls Reject. Plugin files
/// are pure, so we run their Permit again on the present cluster: Success stands for Allow, and any
/// code but Wait for Reject. The step is enabled once some plugin no longer says Wait.
void waitOnPermit(const Context& context, Cycle& cycle) {
  assert(cycle.waitingFor != 0);
  const RevisionStore& revisions = context.revisions;
  const Profile& profile = context.framework.profileOf(cycle.pod);
  for (const PluginId id : profile.at(ExtensionPoint::Permit)) {
    if ((cycle.waitingFor & ~profile.hosted & only(id)) == 0) continue;
    const Status status =
        context.record(ExtensionPoint::Permit, id, cycle.pod, revisions[cycle.assumed].node,
                       askPermitAgain(context.framework, context.state, cycle, id));
    if (status.ok()) {
      cycle.waitingFor ^= only(id);
    } else if (status.code != Code::Wait) {
      context.stepLog.calls.back().code = Code::Unschedulable;  // Reject has no other code.
      return failWith(context, cycle, Code::Unschedulable, only(id));
    }
  }
  if (cycle.waitingFor == 0) leavePermit(context, cycle);
}

/// WaitingPod.Reject, by a plugin or by its timer. `rule` says why, for the trace.
void reject(const Context& context, Cycle& cycle, PluginSet rejectors, Symbol rule) {
  if (rejectors != 0) {
    context.record(ExtensionPoint::Permit, static_cast<PluginId>(std::countr_zero(rejectors)),
                   cycle.pod, context.revisions[cycle.assumed].node, {Code::Unschedulable, rule});
  }
  failWith(context, cycle, Code::Unschedulable, rejectors);
}

/// DefaultBinder's call to the API server, which refuses to bind a pod that is gone, terminating or
/// bound already. `outcome` can also make the call fail.
Code postBinding(const Context& context, const Cycle& cycle, CallOutcome outcome) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId stored = revisions.lookUp(context.state.api, revisions.objectIdOf(cycle.pod));
  const bool accepted = outcome != CallOutcome::Fails && stored != RevisionId::None &&
                        revisions[stored].node.empty() && !revisions[stored].terminating;
  if (accepted)
    writeToApi(context, stored,
               context.framework.asBound(stored, revisions[cycle.assumed].node, context.state.api));
  if (accepted && outcome != CallOutcome::ReplyLost) return Code::Success;
  context.stepLog.callFailed = true;
  return Code::Error;
}

/// The PreBind plugins that have had no step of their own, and then RunBindPlugins up to the first
/// plugin that does not return Skip. A hosted plugin posts the binding itself.
Code runBindPlugins(const Context& context, const Cycle& cycle, std::size_t choice) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  const PluginCall call = bindingCall(context.revisions, context.state, cycle, 0);
  const std::size_t failingWrite = choice < callOutcomes ? 0 : choice + 1 - callOutcomes;
  const auto outcome = static_cast<CallOutcome>(failingWrite == 0 ? choice : 0);
  const auto codeOf = [&](ExtensionPoint point, PluginId id) {
    if (profile.isHosted(id))
      return callHostToBind(context, cycle, point, id, failingWrite, outcome).code;
    const Status status =
        context.framework.runPlugin(point, id, call.pod, call.node, call.snapshot, call.listers);
    return context.record(point, id, call.pod, call.node, status).code;
  };
  for (const PluginId id : profile.at(ExtensionPoint::PreBind)) {
    if ((profile.preBinders & only(id)) != 0) continue;
    const Code code = codeOf(ExtensionPoint::PreBind, id);
    if (code != Code::Success && code != Code::Skip) return code;
  }
  for (const PluginId id : profile.at(ExtensionPoint::Bind)) {
    const Code code = codeOf(ExtensionPoint::Bind, id);
    if (code == Code::Success && !profile.isHosted(id)) return postBinding(context, cycle, outcome);
    if (code != Code::Skip) return code;
  }
  return Code::Error;
}

void runPostBindPlugins(const Context& context, Cycle& cycle) {
  if (context.framework.profileOf(cycle.pod).withEffectsAt(Hook::PostBind) != 0)
    runHook(context, cycle, Hook::PostBind);
  callHostAfterBinding(context, cycle, HostPoint::PostBind);
  finish(cycle);
}

/// PreBind, Bind and the call to the API server, as one step.
void bind(const Context& context, Cycle& cycle, std::size_t choice) {
  // A rejection this late records no rejector, so the pod is retried as after an error.
  if (const Code code = runBindPlugins(context, cycle, choice); code != Code::Success)
    return failWith(context, cycle, code, 0);
  if (context.release.proposedFix(B30b_DoneAfterBinding))
    PriorityQueue(context).done(context.revisions.objectIdOf(cycle.pod));
  cycle.next = StepKind::PostBind;
  if (context.framework.profileOf(cycle.pod).withEffectsAt(Hook::PostBind) == 0)
    runPostBindPlugins(context, cycle);
}

/// Forgets the assumed pod, and then tells the other pods that its node is free (the step Release).
/// After an error that event comes before handleSchedulingFailure. After a rejection it comes last,
/// as upstream defers it, and skips the pod itself, which must not be requeued by its own failure.
void handleBindingCycleError(const Context& context, Cycle& cycle) {
  const ObjectId uid = context.revisions.objectIdOf(cycle.pod);
  if (cycle.next == StepKind::Forget) {
    callHostAfterBinding(context, cycle, HostPoint::End);
    // ForgetPod also succeeds if the handler of the pod's deletion has removed it already.
    const bool isForgotten =
        forgetPod(context, uid) ||
        (context.revisions.lookUp(context.state.cache, uid) == RevisionId::None &&
         !context.release.oldBug(B60_DeletedPodStaysAssumed));
    if (!isForgotten) cycle.assumed = RevisionId::None;
    const bool movesFirst = !cycle.rejected && cycle.assumed != RevisionId::None;
    cycle.next = movesFirst ? StepKind::Release : StepKind::Lookup;
    return;
  }
  if (!context.release.mutant(B36_ForgetEmitsNothing)) {
    PriorityQueue(context).moveAllToActiveOrBackoffQueue(
        {ClusterEvent::assignedPod(action::remove), cycle.assumed},
        [&](const QueuedPodInfo& entry) {
          return !cycle.rejected || context.revisions.objectIdOf(entry.pod) != uid;
        });
  }
  cycle.assumed = RevisionId::None;
  cycle.next = StepKind::Lookup;
  if (cycle.rejected) finish(cycle);
}

}  // namespace

/// In a binding cycle the next step is handleBindingCycleError, and before that it is
/// handleSchedulingFailure.
void failWith(const Context& context, Cycle& cycle, Code code, PluginSet rejectors) {
  if (context.release.oldBug(cycle.binding ? S10_WaitLosesRejector : B11_PermitLosesRejector))
    rejectors = 0;
  cycle.rejected = isRejection(code);
  cycle.rejectors = cycle.rejected ? rejectors : 0;
  cycle.pending = code == Code::Pending ? rejectors : 0;
  cycle.preBinders = cycle.waitingFor = 0;
  cycle.waitLeft = 0;
  cycle.next = StepKind::Lookup;
  if (!cycle.binding) return;
  const bool unreserves =
      context.framework.profileOf(cycle.pod).withEffectsAt(Hook::Unreserve) != 0;
  cycle.next = unreserves ? StepKind::Unreserve : StepKind::Forget;
  if (!unreserves) cycle.cycleState = ObjectSetId::Empty;
}

/// During a binding cycle a plugin sees the cache, without the pod itself.
PluginCall bindingCall(const RevisionStore& revisions, const State& state, const Cycle& cycle,
                       PluginId plugin) {
  return {plugin, cycle.pod, revisions[cycle.assumed].node,
          revisions.replace(state.cache, revisions.objectIdOf(cycle.pod), RevisionId::None),
          revisions.with(state.listers, cycle.cycleState)};
}

bool isAssumed(const State& state, ObjectId pod) {
  return std::ranges::count(state.assumed, pod) > 0;
}

/// ForgetPod, in backend/cache/cache.go.
bool forgetPod(const Context& context, ObjectId pod) {
  State& state = context.state;
  const auto at = std::ranges::find(state.assumed, pod);
  if (at == state.assumed.end()) return false;
  state.assumed.erase(at);
  state.cache = context.revisions.replace(state.cache, pod, RevisionId::None);
  return true;
}

/// This includes upstream's assumeAndReserve, assume and unreserveAndForget. In 1.34 all
/// of it is the end of schedulingCycle.
void prepareForBindingCycle(const Context& context, Cycle& cycle, const Reservation& reservation) {
  State& state = context.state;
  const Symbol node = reservation.node;
  const ObjectId uid = context.revisions.objectIdOf(cycle.pod);
  // AssumePod fails if the cache has the pod already.
  if (context.revisions.lookUp(state.cache, uid) != RevisionId::None) {
    context.stepLog.callFailed = true;
    return failWith(context, cycle, Code::Error, 0);
  }
  const RevisionId assumed = context.revisions.edit(cycle.pod, Edit::Assign, node);
  context.stepLog.assumedOn = node;
  state.cache = context.revisions.with(state.cache, assumed);
  insertSorted(context.revisions, state.assumed, uid);

  const bool admitted = runPlugins(context, cycle, ExtensionPoint::Reserve, reservation) &&
                        runPlugins(context, cycle, ExtensionPoint::Permit, reservation);
  PriorityQueue(context).deleteNominatedPodIfExists(cycle.pod, admitted ? node : Symbol());
  cycle.assumed = assumed;
  if (!admitted) {
    runHook(context, cycle, Hook::Unreserve);
    carryOut(context, callHostForAttempt(context, cycle, node), noPlugin, cycle.pod, nullptr);
    cycle.assumed = RevisionId::None;
    // No other attempt has seen the assumed pod, so forgetting it needs no event.
    if (!context.release.mutant(B38_FailedReserveStaysAssumed)) forgetPod(context, uid);
    return;
  }
  activateOtherPods(context, cycle);
  cycle.binding = true;
  const InternedEffects& hosted = callHostForAttempt(context, cycle, node);
  if (const PluginSet plugins = context.framework.profileOf(cycle.pod).preBinders; plugins != 0)
    cycle.preBinders = plugins & preBindPreFlight(context.framework, state, cycle);
  cycle.next = StepKind::Permit;
  cycle.announces = context.release.has(Feature::NominatedNodeNameForExpectation) &&
                    (cycle.waitingFor != 0 || hasPreBindWork(context, cycle)) &&
                    context.revisions[cycle.pod].nominatedNode != node;
  if (cycle.waitingFor == 0) leavePermit(context, cycle);
  carryOut(context, hosted, noPlugin, cycle.pod, nullptr);
}

std::size_t countBindWrites(const Framework& framework, const State& state, const Cycle& cycle) {
  const Profile& profile = framework.profileOf(cycle.pod);
  std::size_t most = 0;
  for (const PluginId id : profile.at(ExtensionPoint::Bind)) {
    if (!profile.isHosted(id)) break;
    const HostOutcome& outcome = previewHostCall(framework, state, cycle, HostPoint::Bind, id);
    most = std::max<std::size_t>(most, outcome.writes);
    if (outcome.status.code != Code::Skip) break;
  }
  return most;
}

bool isPermitDecided(const Framework& framework, const State& state, const Cycle& cycle) {
  const Profile& profile = framework.profileOf(cycle.pod);
  return std::ranges::any_of(profile.at(ExtensionPoint::Permit), [&](PluginId id) {
    return (cycle.waitingFor & ~profile.hosted & only(id)) != 0 &&
           askPermitAgain(framework, state, cycle, id).code != Code::Wait;
  });
}

void allowWaitingPod(const Context& context, ObjectId pod, PluginId plugin) {
  for (Cycle& cycle : context.state.cycles) {
    if (cycle.next != StepKind::Permit || context.revisions.objectIdOf(cycle.pod) != pod) continue;
    cycle.waitingFor &= ~only(plugin);
    if (cycle.waitingFor == 0) leavePermit(context, cycle);
  }
}

/// Reject and Preempt of a WaitingPod, in framework/runtime/waiting_pods_map.go.
bool stopWaitingPod(const Context& context, ObjectId pod, Code code, PluginSet rejectors) {
  for (Cycle& cycle : context.state.cycles) {
    if (cycle.next != StepKind::Permit || context.revisions.objectIdOf(cycle.pod) != pod) continue;
    if (code == Code::Error) {
      failWith(context, cycle, code, 0);
    } else {
      const PluginSet preemption = only(context.framework.profileOf(cycle.pod).preemption);
      reject(context, cycle, rejectors, (rejectors & ~preemption) == 0 ? "preempted" : "rejected");
    }
    return true;
  }
  return false;
}

/// CancelPod of a PodInPreBind. A cycle whose next step is Bind counts as being in PreBind. A pod
/// that is past PreBind is deleted, with the same result as for one that has yet to get there.
bool cancelPreBind(const Context& context, ObjectId pod) {
  for (Cycle& cycle : context.state.cycles) {
    if (cycle.nextStep() < StepKind::PreBind || cycle.nextStep() > StepKind::Bind ||
        context.revisions.objectIdOf(cycle.pod) != pod || !hasPreBindWork(context, cycle))
      continue;
    failWith(context, cycle, Code::Error, 0);
    return true;
  }
  return false;
}

/// Upstream runs this as one goroutine for each pod. Here it is a series of steps, between which
/// every other actor may run: Announce, Permit or Timeout, Done, PreBind and its wait, Bind and
/// PostBind. A pod that neither waits nor has PreBind work takes only Done and Bind.
void bindingCycle(const Context& context, Cycle& cycle, Step step) {
  assert(cycle.binding && cycle.assumed != RevisionId::None);
  switch (step.kind) {
    case StepKind::Announce: return setNominatedNodeName(context, cycle);
    case StepKind::Permit: return waitOnPermit(context, cycle);
    case StepKind::Timeout:
      return reject(context, cycle, only(static_cast<PluginId>(step.choice)), "timeout");
    case StepKind::Done:
      continuePreBind(context, cycle);
      return PriorityQueue(context).done(context.revisions.objectIdOf(cycle.pod));
    case StepKind::Bind: return bind(context, cycle, step.choice);
    case StepKind::PreBind:
    case StepKind::AwaitPreBind: return runPreBindPlugins(context, cycle, step);
    case StepKind::PostBind: return runPostBindPlugins(context, cycle);
    case StepKind::Unreserve:
      cycle.next = StepKind::Forget;
      runHook(context, cycle, Hook::Unreserve);
      return callHostAfterBinding(context, cycle, HostPoint::Unreserve);
    default: return handleBindingCycleError(context, cycle);
  }
}

}  // namespace schedcheck
