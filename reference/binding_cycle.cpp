// From assuming a pod to binding it, and the way back if that fails. Plugins keep no state, so
// Unreserve and PostBind have nothing to do.
#include <algorithm>
#include <bit>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

void failWith(const Context& context, Cycle& cycle, Code code, PluginSet rejectors) {
  if (context.has(cycle.binding ? Switch::WaitRejectorLost : Switch::DirectRejectorLost))
    rejectors = 0;
  cycle.rejected = isRejection(code);
  cycle.rejectors = cycle.rejected ? rejectors : 0;
  cycle.pending = code == Code::Pending ? rejectors : 0;
  cycle.waitingFor = 0;
  cycle.waitLeft = 0;
  cycle.next = cycle.binding ? StepKind::Forget : StepKind::Lookup;
}

/// Runs Reserve or Permit up to the first plugin that refuses.
bool admit(const Context& context, Cycle& cycle, ExtensionPoint point, Symbol node) {
  for (const PluginId id : context.framework.profileOf(cycle.pod).at(point)) {
    const Status status = context.call(point, id, cycle.pod, node, cycle.snapshot);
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

void activateOthers(const Context& context, const Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  if (context.framework.profileOf(cycle.pod).at(ExtensionPoint::Permit).empty()) return;
  for (const RevisionId other : revisions.contents(context.state.podLister)) {
    if (revisions[other].isPending() &&
        revisions.objectIdOf(other) != revisions.objectIdOf(cycle.pod) &&
        context.framework.activates(cycle.pod, other, cycle.snapshot, context.state.listers)) {
      Queue(context).activate(other);
    }
  }
}

/// Others, such as an autoscaler, are told where a pod that may take a while is going.
void stateExpectation(const Context& context, const Cycle& cycle, Symbol node) {
  if (!context.has(Feature::NominationForExpectation) ||
      context.revisions[cycle.pod].nominatedNode == node ||
      (cycle.waitingFor == 0 &&
       context.framework.profileOf(cycle.pod).at(ExtensionPoint::PreBind).empty()))
    return;
  const RevisionId stored =
      context.revisions.lookUp(context.state.api, context.revisions.objectIdOf(cycle.pod));
  if (stored != RevisionId::None && context.revisions[stored].node.empty())
    writeToApi(context, stored, context.revisions.edit(stored, Edit::Nominate, node));
}

void passPermit(const Context& context, Cycle& cycle) {
  cycle.waitLeft = 0;
  cycle.next = context.has(Switch::DoneBeforeBinding) ? StepKind::Done : StepKind::Bind;
}

/// What a plugin sees of the cluster during a binding cycle: the cache, but for the pod itself.
ObjectSetId others(const RevisionStore& revisions, const State& state, const Cycle& cycle) {
  return revisions.replace(state.cache, revisions.objectIdOf(cycle.pod), RevisionId::None);
}

/// A waiting pod is judged as the lister has it now.
RevisionId latest(const RevisionStore& revisions, const State& state, const Cycle& cycle) {
  const RevisionId listed = revisions.lookUp(state.podLister, revisions.objectIdOf(cycle.pod));
  return listed == RevisionId::None ? cycle.pod : listed;
}

void resolvePermit(const Context& context, Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  for (const PluginId id : context.framework.profileOf(cycle.pod).at(ExtensionPoint::Permit)) {
    if ((cycle.waitingFor & only(id)) == 0) continue;
    const Status status =
        context.call(ExtensionPoint::Permit, id, latest(revisions, context.state, cycle),
                     revisions[cycle.assumed].node, others(revisions, context.state, cycle));
    if (status.ok()) {
      cycle.waitingFor ^= only(id);
    } else if (status.code != Code::Wait) {
      context.stepLog.calls.back().code = Code::Unschedulable;  // all that Reject can say
      return failWith(context, cycle, Code::Unschedulable, only(id));
    }
  }
  if (cycle.waitingFor == 0) passPermit(context, cycle);
}

void timeOut(const Context& context, Cycle& cycle, PluginId plugin) {
  context.note(ExtensionPoint::Permit, plugin, cycle.pod, context.revisions[cycle.assumed].node,
               {Code::Unschedulable, "timeout"});
  failWith(context, cycle, Code::Unschedulable, only(plugin));
}

/// PreBind, and the first Bind plugin that does not Skip.
Code runBindPlugins(const Context& context, const Cycle& cycle) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  const Symbol node = context.revisions[cycle.assumed].node;
  const ObjectSetId view = others(context.revisions, context.state, cycle);
  for (const PluginId id : profile.at(ExtensionPoint::PreBind)) {
    const Status status = context.call(ExtensionPoint::PreBind, id, cycle.pod, node, view);
    if (!status.ok()) return status.code;
  }
  for (const PluginId id : profile.at(ExtensionPoint::Bind)) {
    const Status status = context.call(ExtensionPoint::Bind, id, cycle.pod, node, view);
    if (status.code != Code::Skip) return status.code;
  }
  return Code::Error;
}

void bind(const Context& context, Cycle& cycle, CallOutcome outcome) {
  const RevisionStore& revisions = context.revisions;
  // A rejection this late records no rejector, so the pod is retried as after an error.
  if (const Code code = runBindPlugins(context, cycle); code != Code::Success) {
    return failWith(context, cycle, code, 0);
  }
  const ObjectId slot = revisions.objectIdOf(cycle.pod);
  const RevisionId stored = revisions.lookUp(context.state.api, slot);
  const bool accepted = outcome != CallOutcome::Fails && stored != RevisionId::None &&
                        revisions[stored].node.empty() && !revisions[stored].terminating;
  if (accepted) {
    writeToApi(context, stored, revisions.edit(stored, Edit::Place, revisions[cycle.assumed].node));
  }
  if (!accepted || outcome == CallOutcome::ReplyLost) {
    context.stepLog.callFailed = true;
    return failWith(context, cycle, Code::Error, 0);
  }
  if (!context.has(Switch::DoneBeforeBinding)) Queue(context).done(slot);
  finish(cycle);
}

/// Tells the other pods that the room is free. A rejected pod must not wake itself, so it is
/// requeued first and then passed over; after an error the order is the reverse.
void release(const Context& context, Cycle& cycle) {
  const auto isOther = [&](const QueuedPodInfo& entry) {
    return !cycle.rejected ||
           context.revisions.objectIdOf(entry.pod) != context.revisions.objectIdOf(cycle.pod);
  };
  if (!context.has(Switch::ForgetSilent))
    Queue(context).move({ClusterEvent::assignedPod(action::remove), cycle.assumed}, isOther);
  cycle.assumed = RevisionId::None;
  cycle.next = StepKind::Lookup;
  if (cycle.rejected) finish(cycle);
}

}  // namespace

bool forget(const Context& context, ObjectId pod) {
  State& state = context.state;
  const auto at = std::ranges::find(state.assumed, pod);
  if (at == state.assumed.end()) return false;
  state.assumed.erase(at);
  state.cache = context.revisions.replace(state.cache, pod, RevisionId::None);
  return true;
}

bool isAssumed(const State& state, ObjectId pod) {
  return std::ranges::count(state.assumed, pod) > 0;
}

void assume(const Context& context, Cycle& cycle, Symbol node) {
  State& state = context.state;
  const ObjectId slot = context.revisions.objectIdOf(cycle.pod);
  if (context.revisions.lookUp(state.cache, slot) != RevisionId::None) {
    context.stepLog.callFailed = true;
    return failWith(context, cycle, Code::Error, 0);
  }
  const RevisionId assumed = context.revisions.edit(cycle.pod, Edit::Place, node);
  context.stepLog.assumedOn = node;
  state.cache = context.revisions.with(state.cache, assumed);
  insertSorted(context.revisions, state.assumed, slot);

  const bool admitted = admit(context, cycle, ExtensionPoint::Reserve, node) &&
                        admit(context, cycle, ExtensionPoint::Permit, node);
  Queue(context).assumed(cycle.pod, admitted ? node : Symbol());
  if (!admitted) {
    // No other attempt has seen the assumed pod, so there is nothing to announce.
    if (!context.has(Switch::FailedReserveStaysAssumed)) forget(context, slot);
    return;
  }
  activateOthers(context, cycle);
  cycle.assumed = assumed;
  cycle.binding = true;
  cycle.next = StepKind::Permit;
  stateExpectation(context, cycle, node);
  if (cycle.waitingFor == 0) passPermit(context, cycle);
}

bool isPermitDecided(const Framework& framework, const State& state, const Cycle& cycle) {
  const RevisionStore& revisions = framework.revisions();
  return std::ranges::any_of(
      framework.profileOf(cycle.pod).at(ExtensionPoint::Permit), [&](PluginId id) {
        return (cycle.waitingFor & only(id)) != 0 &&
               framework
                       .ask(ExtensionPoint::Permit, id, latest(revisions, state, cycle),
                            revisions[cycle.assumed].node, others(revisions, state, cycle),
                            state.listers)
                       .code != Code::Wait;
      });
}

bool rejectWaitingPod(const Context& context, ObjectId pod, PluginSet rejectors) {
  for (Cycle& cycle : context.state.cycles) {
    if (cycle.next != StepKind::Permit || context.revisions.objectIdOf(cycle.pod) != pod) continue;
    if (rejectors != 0) {
      context.note(ExtensionPoint::Permit, static_cast<PluginId>(std::countr_zero(rejectors)),
                   cycle.pod, context.revisions[cycle.assumed].node,
                   {Code::Unschedulable, "preempted"});
    }
    failWith(context, cycle, Code::Unschedulable, rejectors);
    return true;
  }
  return false;
}

void continueBinding(const Context& context, Cycle& cycle, Step step) {
  const ObjectId slot = context.revisions.objectIdOf(cycle.pod);
  switch (step.action) {
    case StepKind::Permit: return resolvePermit(context, cycle);
    case StepKind::Timeout: return timeOut(context, cycle, static_cast<PluginId>(step.choice));
    case StepKind::Done:
      Queue(context).done(slot);
      cycle.next = StepKind::Bind;
      return;
    case StepKind::Bind: return bind(context, cycle, static_cast<CallOutcome>(step.choice));
    case StepKind::Forget:
      if (!forget(context, slot)) cycle.assumed = RevisionId::None;
      cycle.next = cycle.rejected || cycle.assumed == RevisionId::None ? StepKind::Lookup
                                                                       : StepKind::Release;
      return;
    default: return release(context, cycle);
  }
}

}  // namespace schedcheck
