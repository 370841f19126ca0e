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
  cycle.next = cycle.binding ? Action::Forget : Action::Lookup;
}

/// Runs Reserve or Permit up to the first plugin that refuses.
bool admit(const Context& context, Cycle& cycle, Point point, Symbol node) {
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
  const Catalog& catalog = context.catalog;
  if (context.framework.profileOf(cycle.pod).at(Point::Permit).empty()) return;
  for (const RevId other : catalog.contents(context.state.podLister)) {
    if (catalog[other].isPending() && catalog.slotOf(other) != catalog.slotOf(cycle.pod) &&
        context.framework.activates(cycle.pod, other, cycle.snapshot, context.state.listers)) {
      Queue(context).activate(other);
    }
  }
}

/// Others, such as an autoscaler, are told where a pod that may take a while is going.
void stateExpectation(const Context& context, const Cycle& cycle, Symbol node) {
  if (!context.has(Feature::NominationForExpectation) ||
      context.catalog[cycle.pod].nominatedNode == node ||
      (cycle.waitingFor == 0 && context.framework.profileOf(cycle.pod).at(Point::PreBind).empty()))
    return;
  const RevId stored = context.catalog.lookUp(context.state.api, context.catalog.slotOf(cycle.pod));
  if (stored != RevId::None && context.catalog[stored].node.empty())
    writeToApi(context, stored, context.catalog.edit(stored, Edit::Nominate, node));
}

void passPermit(const Context& context, Cycle& cycle) {
  cycle.waitLeft = 0;
  cycle.next = context.has(Switch::DoneBeforeBinding) ? Action::Done : Action::Bind;
}

/// What a plugin sees of the cluster during a binding cycle: the cache, but for the pod itself.
ViewId others(const Catalog& catalog, const State& state, const Cycle& cycle) {
  return catalog.replace(state.cache, catalog.slotOf(cycle.pod), RevId::None);
}

/// A waiting pod is judged as the lister has it now.
RevId latest(const Catalog& catalog, const State& state, const Cycle& cycle) {
  const RevId listed = catalog.lookUp(state.podLister, catalog.slotOf(cycle.pod));
  return listed == RevId::None ? cycle.pod : listed;
}

void resolvePermit(const Context& context, Cycle& cycle) {
  const Catalog& catalog = context.catalog;
  for (const PluginId id : context.framework.profileOf(cycle.pod).at(Point::Permit)) {
    if ((cycle.waitingFor & only(id)) == 0) continue;
    const Status status =
        context.call(Point::Permit, id, latest(catalog, context.state, cycle),
                     catalog[cycle.assumed].node, others(catalog, context.state, cycle));
    if (status.ok()) {
      cycle.waitingFor ^= only(id);
    } else if (status.code != Code::Wait) {
      context.journal.calls.back().code = Code::Unschedulable;  // all that Reject can say
      return failWith(context, cycle, Code::Unschedulable, only(id));
    }
  }
  if (cycle.waitingFor == 0) passPermit(context, cycle);
}

void timeOut(const Context& context, Cycle& cycle, PluginId plugin) {
  context.note(Point::Permit, plugin, cycle.pod, context.catalog[cycle.assumed].node,
               {Code::Unschedulable, "timeout"});
  failWith(context, cycle, Code::Unschedulable, only(plugin));
}

/// PreBind, and the first Bind plugin that does not Skip.
Code runBindPlugins(const Context& context, const Cycle& cycle) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  const Symbol node = context.catalog[cycle.assumed].node;
  const ViewId view = others(context.catalog, context.state, cycle);
  for (const PluginId id : profile.at(Point::PreBind)) {
    const Status status = context.call(Point::PreBind, id, cycle.pod, node, view);
    if (!status.ok()) return status.code;
  }
  for (const PluginId id : profile.at(Point::Bind)) {
    const Status status = context.call(Point::Bind, id, cycle.pod, node, view);
    if (status.code != Code::Skip) return status.code;
  }
  return Code::Error;
}

void bind(const Context& context, Cycle& cycle, CallOutcome outcome) {
  const Catalog& catalog = context.catalog;
  // A rejection this late records no rejector, so the pod is retried as after an error.
  if (const Code code = runBindPlugins(context, cycle); code != Code::Success) {
    return failWith(context, cycle, code, 0);
  }
  const SlotId slot = catalog.slotOf(cycle.pod);
  const RevId stored = catalog.lookUp(context.state.api, slot);
  const bool accepted = outcome != CallOutcome::Fails && stored != RevId::None &&
                        catalog[stored].node.empty() && !catalog[stored].terminating;
  if (accepted) {
    writeToApi(context, stored, catalog.edit(stored, Edit::Place, catalog[cycle.assumed].node));
  }
  if (!accepted || outcome == CallOutcome::ReplyLost) {
    context.journal.callFailed = true;
    return failWith(context, cycle, Code::Error, 0);
  }
  if (!context.has(Switch::DoneBeforeBinding)) Queue(context).done(slot);
  finish(cycle);
}

/// Tells the other pods that the room is free. A rejected pod must not wake itself, so it is
/// requeued first and then passed over; after an error the order is the reverse.
void release(const Context& context, Cycle& cycle) {
  const auto isOther = [&](const Entry& entry) {
    return !cycle.rejected ||
           context.catalog.slotOf(entry.pod) != context.catalog.slotOf(cycle.pod);
  };
  if (!context.has(Switch::ForgetSilent))
    Queue(context).move({Event::assignedPod(action::remove), cycle.assumed}, isOther);
  cycle.assumed = RevId::None;
  cycle.next = Action::Lookup;
  if (cycle.rejected) finish(cycle);
}

}  // namespace

bool forget(const Context& context, SlotId pod) {
  State& state = context.state;
  const auto at = std::ranges::find(state.assumed, pod);
  if (at == state.assumed.end()) return false;
  state.assumed.erase(at);
  state.cache = context.catalog.replace(state.cache, pod, RevId::None);
  return true;
}

bool isAssumed(const State& state, SlotId pod) {
  return std::ranges::count(state.assumed, pod) > 0;
}

void assume(const Context& context, Cycle& cycle, Symbol node) {
  State& state = context.state;
  const SlotId slot = context.catalog.slotOf(cycle.pod);
  if (context.catalog.lookUp(state.cache, slot) != RevId::None) {
    context.journal.callFailed = true;
    return failWith(context, cycle, Code::Error, 0);
  }
  const RevId assumed = context.catalog.edit(cycle.pod, Edit::Place, node);
  context.journal.assumedOn = node;
  state.cache = context.catalog.with(state.cache, assumed);
  insertSorted(context.catalog, state.assumed, slot);

  const bool admitted =
      admit(context, cycle, Point::Reserve, node) && admit(context, cycle, Point::Permit, node);
  Queue(context).assumed(cycle.pod, admitted ? node : Symbol());
  if (!admitted) {
    // No other attempt has seen the assumed pod, so there is nothing to announce.
    if (!context.has(Switch::FailedReserveStaysAssumed)) forget(context, slot);
    return;
  }
  activateOthers(context, cycle);
  cycle.assumed = assumed;
  cycle.binding = true;
  cycle.next = Action::Permit;
  stateExpectation(context, cycle, node);
  if (cycle.waitingFor == 0) passPermit(context, cycle);
}

bool isPermitDecided(const Framework& framework, const State& state, const Cycle& cycle) {
  const Catalog& catalog = framework.catalog();
  return std::ranges::any_of(framework.profileOf(cycle.pod).at(Point::Permit), [&](PluginId id) {
    return (cycle.waitingFor & only(id)) != 0 &&
           framework
                   .ask(Point::Permit, id, latest(catalog, state, cycle),
                        catalog[cycle.assumed].node, others(catalog, state, cycle), state.listers)
                   .code != Code::Wait;
  });
}

bool rejectWaitingPod(const Context& context, SlotId pod, PluginSet rejectors) {
  for (Cycle& cycle : context.state.cycles) {
    if (cycle.next != Action::Permit || context.catalog.slotOf(cycle.pod) != pod) continue;
    if (rejectors != 0) {
      context.note(Point::Permit, static_cast<PluginId>(std::countr_zero(rejectors)), cycle.pod,
                   context.catalog[cycle.assumed].node, {Code::Unschedulable, "preempted"});
    }
    failWith(context, cycle, Code::Unschedulable, rejectors);
    return true;
  }
  return false;
}

void continueBinding(const Context& context, Cycle& cycle, Step step) {
  const SlotId slot = context.catalog.slotOf(cycle.pod);
  switch (step.action) {
    case Action::Permit: return resolvePermit(context, cycle);
    case Action::Timeout: return timeOut(context, cycle, static_cast<PluginId>(step.choice));
    case Action::Done:
      Queue(context).done(slot);
      cycle.next = Action::Bind;
      return;
    case Action::Bind: return bind(context, cycle, static_cast<CallOutcome>(step.choice));
    case Action::Forget:
      if (!forget(context, slot)) cycle.assumed = RevId::None;
      cycle.next =
          cycle.rejected || cycle.assumed == RevId::None ? Action::Lookup : Action::Release;
      return;
    default: return release(context, cycle);
  }
}

}  // namespace schedcheck
