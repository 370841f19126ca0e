#include "checker/reduction/step_footprints.hpp"

#include <algorithm>

#include "reference/actors.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

constexpr ObjectMask onlyIf(bool condition, ObjectMask objects) {
  return condition ? objects : 0;
}

using enum Part;

bool isNominated(const State& state, const WorldFacts& facts, ObjectMask pod) {
  return std::ranges::any_of(state.queue.nominations,
                             [&](const Nomination& one) { return facts.of(one.pod) == pod; });
}

bool isInFlight(const State& state, const WorldFacts& facts, ObjectMask pod) {
  return std::ranges::any_of(state.queue.inFlightEvents, [&](const InFlightItem& item) {
    return item.isMarker() && facts.of(item.after) == pod;
  });
}

bool runsBindPlugins(const Profile& profile) {
  return profile.at(ExtensionPoint::Bind).empty() ||
         std::ranges::any_of(profile.at(ExtensionPoint::Bind), [&](PluginId id) {
           return profile.plugins[id]->compiled() != nullptr ||
                  profile.plugins[id]->isOutOfProcess();
         });
}

}  // namespace

StepFootprints::StepFootprints(const Scheduler& scheduler, const WorldFacts& facts,
                               ExtraReaders readers)
    : scheduler_(scheduler),
      framework_(scheduler.framework()),
      revisions_(framework_.revisions()),
      release_(framework_.setup().release),
      facts_(facts),
      readers_(readers),
      hasPermit_(facts.runsAt(ExtensionPoint::Permit)),
      hasBindPlugins_(facts.runsAt(ExtensionPoint::PreBind) ||
                      std::ranges::any_of(framework_.setup().profiles, runsBindPlugins)),
      isQueueShared_(release_.couplesQueuedPods() || facts.recreated != 0),
      ignoresEchoes_(!isQueueShared_ && !framework_.setup().listsPendingPods &&
                     facts.activating == 0),
      room_(readers.liveness && facts.writes.pendingPods.size() > 1 ? freeRoom : 0) {}

bool StepFootprints::isEcho(const Notification& notification) const {
  const auto& [channel, progress, before, after] = notification;
  return ignoresEchoes_ && before != RevisionId::None && before != after &&
         revisions_[after].isPending() && !revisions_[after].terminating &&
         revisions_[after].nominatedNode.empty() && framework_.asPluginsSee(after) == before;
}

bool StepFootprints::isLeaving(const State& state, RevisionId victim) const {
  const Revision* stored =
      revisions_.find(revisions_.lookUp(state.api, revisions_.objectIdOf(victim)));
  return (stored == nullptr || stored->preempted) && !readers_.waste &&
         (facts_.of(victim) & (facts_.reused | facts_.pending)) == 0;
}

// What several steps have in common.

/// A write to the pods' entries or to their markers, whichever `part` is.
Footprint StepFootprints::tracking(Part part, ObjectMask pods) const {
  if (!isQueueShared_) return Footprint().write(part, pods);
  return Footprint()
      .write(Queue, facts_.pending)
      .write(InFlight, facts_.pending)
      .write(Wakeup, facts_.pending);
}

Footprint StepFootprints::tracking(ObjectMask pods) const {
  return tracking(Queue, pods).write(InFlight, pods);
}

/// Asking the hints of the pods and moving them, which runs PreEnqueue. DefaultPreemption's
/// PreEnqueue looks for the last victim of a preemption in the lister.
Footprint StepFootprints::waking(ObjectMask pods, ObjectMask lastVictims) const {
  if (isQueueShared_) pods = facts_.pending;
  Footprint footprint;
  footprint.write(Wakeup, pods).read(Preempting, pods).read(Lister, lastVictims);
  // An entry that moves can overwrite another of its name.
  if ((facts_.recreated & pods) != 0) footprint.write(Nominator, facts_.nominable);
  return footprint.read(PluginView, allObjects);
}

Footprint StepFootprints::waking(const State& state, ObjectMask pods) const {
  ObjectMask lastVictims = 0;
  for (const Preemption& one : state.preemptions) {
    if (one.preempting && one.lastVictim != RevisionId::None)
      lastVictims |= facts_.of(one.lastVictim);
  }
  return waking(pods, lastVictims);
}

/// Putting a pod in unschedulablePods. A loop is fair to the flush if at some time no pod is there,
/// and that depends on when the others leave.
Footprint StepFootprints::parking() const {
  return Footprint().read(Wakeup, room_ == 0 ? 0 : facts_.pending).read(Global, queueOrder);
}

/// A write to the nominator, which asks the lister first.
Footprint StepFootprints::nominating(ObjectMask pods) const {
  Footprint footprint;
  footprint.write(Nominator, pods & facts_.nominable).read(Lister, pods & facts_.nominable);
  if (facts_.nominable != 0 && release_.nominatorEmitsEvents())
    footprint |= waking(facts_.pending, facts_.victims).read(Global, queueOrder);
  return footprint;
}

/// Adding, removing or updating the pod's entry. The nominator refers to that entry.
Footprint StepFootprints::replacingEntry(const State& state, RevisionId pod) const {
  const ObjectMask self = facts_.of(pod);
  Footprint footprint = tracking(Queue, self).write(Wakeup, self).read(Nominator, self);
  return footprint.write(Nominator, isNominated(state, facts_, self) ? self : 0);
}

Footprint StepFootprints::waitingAtPermit(ObjectMask pods) const {
  return Footprint().read(Cache, allObjects).read(PluginView, allObjects).read(Lister, pods);
}

/// A bound pod no longer needs a place in the queue, which is what one-place asks about.
Footprint StepFootprints::bindingCall(ObjectMask pods) const {
  Footprint footprint = tracking(pods).write(Api, pods);
  if (hasBindPlugins_) footprint.read(Cache, allObjects).read(PluginView, allObjects);
  return footprint.read(Api, facts_.writes.topologyLabelsMatter ? facts_.nodes : 0);
}

/// The effects of plugins, or a look at how those have turned out.
Footprint StepFootprints::acting() const {
  return Footprint().write(Api, facts_.actedOn).write(PluginView, facts_.actedOn);
}

Footprint StepFootprints::controlling(ObjectMask objects) const {
  return Footprint().write(Api, objects).read(Api, facts_.controlled == 0 ? 0 : allObjects);
}

/// A plugin goes through the pending pods in the lister, and activates some.
Footprint StepFootprints::activatingOthers() const {
  return waking(facts_.pending, facts_.victims) | parking()
                                                      .read(Lister, facts_.pending)
                                                      .read(InFlight, facts_.pending)
                                                      .read(Queue, facts_.pending);
}

Footprint StepFootprints::racingWithPop(const State& state, ObjectMask pod) const {
  if (!release_.requeueMayRaceWithPop() || !isInFlight(state, facts_, pod)) return {};
  return Footprint().read(Wakeup, facts_.pending).write(Global, schedulingLoop);
}

/// The patch does nothing to a pod that is bound or gone, and such a pod is never pending again.
Footprint StepFootprints::patching(const State& state, const Cycle& cycle) const {
  const ObjectMask self = facts_.of(cycle.pod);
  const Revision* stored =
      revisions_.find(revisions_.lookUp(state.api, revisions_.objectIdOf(cycle.pod)));
  if ((stored == nullptr || !stored->node.empty()) && (self & facts_.recreated) == 0) return {};
  const bool isFinal = cycle.next >= StepKind::Requeue;
  const bool nominates =
      (self & facts_.nominable) != 0 && (!isFinal || mayPatchNomination(framework_, cycle));
  if (isFinal && !nominates && !patchesCondition(revisions_, cycle)) return {};
  return Footprint().write(Api, self).write(Global, nominates ? room_ : 0);
}

// The bounds that hold in any state.

Footprint StepFootprints::informing(ObjectMask objects) const {
  const ObjectMask viewed = facts_.listed | facts_.inPluginCaches |
                            (framework_.setup().listsPendingPods ? facts_.pending : 0);
  Footprint footprint;
  // Older nominators take a pod in flight from the lister.
  if (release_.lacks(Feature::NominatorKeepsReferences))
    footprint.write(Nominator, objects & facts_.nominable);
  return footprint.write(Lister, objects & facts_.pods).write(PluginView, objects & viewed);
}

Footprint StepFootprints::handlingClusterObjects(ObjectMask objects) const {
  Footprint footprint = waking(facts_.pending, facts_.victims);
  footprint.write(Cache, (objects & (facts_.nodes | facts_.pods)) | facts_.withHostPorts);
  if (release_.retains(Feature::PreCheck)) footprint.read(Cache, allObjects);
  if (facts_.activating != 0) footprint |= activatingOthers().read(Cache, allObjects);
  footprint.write(PluginView, objects & facts_.inPluginCaches);
  footprint.read(Api, objects & facts_.relisted).read(Lister, objects & facts_.relisted);
  return footprint.write(Assumed, objects & facts_.pending);
}

Footprint StepFootprints::handlingUnscheduledPods(ObjectMask pods) const {
  Footprint footprint = queueing(pods) | waking(facts_.pending, facts_.victims);
  return footprint.read(Assumed, pods).write(Cycles, hasPermit_ ? pods : 0);
}

Footprint StepFootprints::deletingAssumed(ObjectMask pods) const {
  if (!release_.deletionForgetsAssumedPod() && !readers_.waste) return {};
  return forgetting(pods).read(Lister, pods).write(Cycles, pods);
}

Footprint StepFootprints::queueing(ObjectMask pods) const {
  Footprint footprint = tracking(pods) | waking(pods, facts_.victims) | nominating(pods);
  return footprint.write(Global, queueOrder);
}

Footprint StepFootprints::scheduling(ObjectMask pods) const {
  Footprint footprint = bindingCall(pods) | waitingAtPermit(pods) | acting() | forgetting(pods) |
                        deletingAssumed(pods) | queueing(pods) |
                        waking(facts_.pending, facts_.victims) | preempting(pods, facts_.victims);
  footprint.read(Cycles, pods).write(Global, facts_.nominable == 0 ? 0 : room_);
  if (hasPermit_) footprint |= activatingOthers();
  return footprint.read(Nominator, facts_.nominable).write(Global, schedulingLoop);
}

Footprint StepFootprints::forgetting(ObjectMask pods) const {
  // Only a plugin can make a pod be assumed and forgotten for ever.
  return Footprint()
      .write(Cache, pods)
      .write(Assumed, pods)
      .write(Global, hasPermit_ || hasBindPlugins_ ? room_ : 0);
}

Footprint StepFootprints::preempting(ObjectMask pods, ObjectMask victims) const {
  Footprint footprint = waking(pods, facts_.victims) | parking();
  footprint.write(Preempting, pods)
      .read(Queue, pods)
      .read(InFlight, pods)
      .read(Nominator, facts_.nominable & victims);
  footprint.write(Api, victims).write(Cycles, victims & facts_.pending);
  return footprint.write(Global, (victims & facts_.nominable) == 0 ? 0 : room_);
}

Footprint StepFootprints::restOf(const Outlook& outlook, const Cycle& cycle, bool mayFail) const {
  const State& state = outlook.state;
  const ObjectMask self = facts_.of(cycle.pod);
  Footprint footprint = Footprint().read(Cycles, self);
  if (cycle.announces) footprint.write(Api, self).write(Global, room_);
  if (cycle.next == StepKind::Permit) footprint |= waitingAtPermit(self);
  if (cycle.next <= StepKind::Bind) footprint |= bindingCall(self);
  if (cycle.next <= StepKind::Unreserve &&
      (facts_.actedOn != 0 || cycle.preBinders != 0 || cycle.next == StepKind::AwaitPreBind))
    footprint |= acting() | waitingAtPermit(self);
  if (!mayFail) return footprint;
  if (cycle.next <= StepKind::Forget) footprint |= forgetting(self);
  if (cycle.assumed != RevisionId::None) {
    footprint |= ofRelease(outlook, cycle.assumed, true);
    if (cycle.next == StepKind::Release && cycle.rejected) return footprint;
  }
  if (cycle.next <= StepKind::Requeue) footprint |= queueing(self).read(Lister, self) | parking();
  // After Done, the pod is no longer in flight.
  if (cycle.next <= StepKind::Requeue && cycle.next != StepKind::Done)
    footprint |= racingWithPop(state, self);
  // The pod's Requeue may let the flush come as a fault, which is for all pods.
  if (cycle.next <= StepKind::Requeue && outlook.budget.changes > 0)
    footprint |= waking(facts_.pending, facts_.victims);
  if (cycle.next <= StepKind::Nominate && (self & facts_.nominable) != 0)
    footprint |= nominating(self);
  if (cycle.requeued == RevisionId::None) footprint |= tracking(InFlight, self);
  if (readers_.waste) footprint |= tracking(self);
  return footprint | patching(state, cycle);
}

// The footprints of single steps.

Footprint StepFootprints::of(const Outlook& outlook, const Input& input) const {
  if (input.step) {
    Footprint footprint = ofStep(outlook, *input.step);
    if (tamper) tamper(input.step->kind, footprint);
    return footprint;
  }
  const auto& [before, after] = input.write;
  // An API server gives an assigned pod that is created the topology labels of its node.
  const bool readsNode = facts_.writes.topologyLabelsMatter && before == RevisionId::None &&
                         !revisions_[after].node.empty();
  return Footprint()
      .write(Api, facts_.of(latestOf(before, after)))
      .read(Api, readsNode ? facts_.nodes : 0);
}

Footprint StepFootprints::ofStep(const Outlook& outlook, Step step) const {
  const State& state = outlook.state;
  if (isCycleStep(step.kind)) return ofCycleStep(outlook, state.cycles[step.actor]);
  if (isPreemptionStep(step.kind)) return ofPreemptionStep(state, state.preemptions[step.actor]);
  switch (step.kind) {
    case StepKind::Inform:
      if (isEcho(state.informers[step.actor])) return {};
      return informing(facts_.of(state.informers[step.actor].latest()));
    case StepKind::Handle: return ofHandler(outlook, state.listeners[step.actor]);
    case StepKind::Pop: return ofPop(state);
    case StepKind::BackoffFlush:
      return waking(state, facts_.of(state.queue.entries[step.actor].pod)) | parking();
    case StepKind::UnschedulableFlush:
      return waking(state, facts_.pending).read(Global, queueOrder);
    case StepKind::Control: {
      const Write& write = scheduler_.controllerSteps(state.api)[step.actor].write;
      const Write& failure = scheduler_.controllerSteps(state.api)[step.actor].failure;
      return controlling(facts_.of(latestOf(write.before, write.after)) |
                         (failure.before == RevisionId::None ? 0 : facts_.of(failure.before)));
    }
    default: return Footprint::everything();
  }
}

/// A pod in activeQ stays first unless one that is ahead of it wakes up, or a more important one is
/// added. A pod in backoffQ is popped only while no pod is in activeQ.
Footprint StepFootprints::ofPop(const State& state) const {
  const auto& entries = state.queue.entries;
  const std::size_t head = PriorityQueue::head(state.queue, release_).value();
  ObjectMask rivals =
      entries[head].where == SubQueue::Active ? facts_.above(entries[head].pod) : facts_.pending;
  for (std::size_t i = 0; i < head; ++i) rivals |= facts_.of(entries[i].pod);
  return replacingEntry(state, entries[head].pod)
      .write(InFlight, facts_.of(entries[head].pod))
      .read(Wakeup, rivals)
      .read(Cycles, facts_.of(entries[head].pod))
      .read(Global, schedulingLoop | (rivals == 0 ? 0 : queueOrder));
}

Footprint StepFootprints::ofAttempt(const State& state, const Cycle& cycle) const {
  const ObjectMask self = facts_.of(cycle.pod);
  Footprint footprint;
  footprint.read(PluginView, allObjects)
      .read(Nominator, facts_.nominable & (~self | facts_.shared | facts_.recreated));
  const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
  if (attempt.outcome == Attempt::Outcome::Feasible) {
    footprint |= forgetting(self).read(Nominator, self).read(Cycles, self);
    if (isNominated(state, facts_, self)) footprint |= nominating(self);
    if (hasPermit_) footprint |= activatingOthers();
    if (facts_.actedOn != 0) footprint |= acting().read(Cache, allObjects).read(Lister, self);
    return footprint.read(Global, schedulingLoop);
  }
  if (framework_.profileOf(cycle.pod).withEffectsAt(Hook::PostFilter) != 0) footprint |= acting();
  footprint.read(Lister, self);
  const DryRun* dryRun = dryRunFor(framework_, state, attempt);
  if (dryRun == nullptr || dryRun->choices.empty()) return footprint;
  return footprint.write(Preempting, self).read(Api, readers_.waste ? facts_.victims : 0);
}

Footprint StepFootprints::ofCycleStep(const Outlook& outlook, const Cycle& cycle) const {
  const State& state = outlook.state;
  const ObjectMask self = facts_.of(cycle.pod);
  Footprint own = Footprint().read(Cycles, self);
  switch (cycle.nextStep()) {
    case StepKind::Snapshot:
      own.read(Assumed, self);
      if (!revisions_[cycle.pod].terminating && !isAssumed(state, revisions_.objectIdOf(cycle.pod)))
        return own.read(Cache, allObjects);
      return own | tracking(self) | nominating(self).read(Global, schedulingLoop);
    case StepKind::Attempt: return ofAttempt(state, cycle);
    case StepKind::Announce: return own.write(Api, self).write(Global, room_);
    case StepKind::Permit: return own | waitingAtPermit(self);
    case StepKind::Done: return own | tracking(InFlight, self);
    case StepKind::Bind: return own | bindingCall(self);
    case StepKind::PreBind:
    case StepKind::PostBind:
    case StepKind::Unreserve: return own | acting() | waitingAtPermit(self);
    case StepKind::AwaitPreBind: return own | waitingAtPermit(self).read(Api, facts_.actedOn);
    case StepKind::Forget: return own | forgetting(self);
    case StepKind::Release: return own | ofRelease(outlook, cycle.assumed, cycle.rejected);
    case StepKind::Lookup:
      // If the lister has another pod of its name, the cycle takes that one over or gives up.
      if (isQueueShared_) own |= tracking(self).read(Global, schedulingLoop);
      return own.read(Lister, self);
    case StepKind::Requeue: return own | ofRequeue(state, cycle);
    case StepKind::Nominate:
      if (readers_.waste) own |= tracking(self);
      return (self & facts_.nominable) == 0 ? own : own | nominating(self);
    case StepKind::Patch:
      if (cycle.requeued == RevisionId::None) own |= tracking(InFlight, self);
      return own | patching(state, cycle).read(Global, cycle.binding ? 0 : schedulingLoop);
    default: return Footprint::everything();
  }
}

/// The in-flight events are there to make a Requeue commute with a move: the pod's hints are asked
/// about the event in either order. Only the plugins that said Pending can tell the two apart.
Footprint StepFootprints::ofRequeue(const State& state, const Cycle& cycle) const {
  const ObjectMask self = facts_.of(cycle.pod);
  Footprint footprint = replacingEntry(state, cycle.pod) | waking(state, self);
  if (!isQueueShared_ && cycle.pending == 0 && !readers_.waste) footprint.forget(Wakeup);
  if (cycle.rejectors != 0) footprint |= parking();
  if (cycle.binding) footprint |= racingWithPop(state, self);
  return footprint.write(InFlight, self).write(Global, queueOrder);
}

Footprint StepFootprints::ofPreemptionStep(const State& state, const Preemption& preemption) const {
  const ObjectMask self = facts_.of(preemption.preemptor);
  const Footprint activating =
      waking(state, self) | parking().read(Queue, self).read(InFlight, self);
  // The end of a synchronous preemption can activate its pod.
  Footprint own = release_.has(Feature::SchedulerAsyncPreemption) ? Footprint() : activating;
  switch (preemption.next) {
    case StepKind::ClearNominations: {
      const ObjectMask outranked = facts_.below(preemption.preemptor) & facts_.nominable;
      ObjectMask nominated = 0;
      for (const Nomination& one : state.queue.nominations)
        nominated |= one.node == preemption.node ? facts_.of(one.pod) & outranked : 0;
      own.read(Nominator, outranked)
          .write(Api, nominated)
          .write(Global, nominated == 0 ? 0 : room_);
      // This step brings the goroutine to its last victim, if it has only one.
      return own.write(
          Preempting,
          preemption.victims.size() == 1 && preemption.lastVictim != RevisionId::None ? self : 0);
    }
    case StepKind::Evict:
      if (const RevisionId victim = preemption.victims.front(); !isLeaving(state, victim))
        own.write(Api, facts_.of(victim));
      for (const RevisionId victim : preemption.victims)
        own.write(Cycles, hasPermit_ || hasBindPlugins_ ? facts_.of(victim) & facts_.pending : 0);
      return own.write(
          Preempting,
          (preemption.victims.size() > 1 && preemption.preempting) || readers_.waste ? self : 0);
    case StepKind::Unmark: {
      const QueuedPodInfo* entry = findEntry(revisions_, state.queue, preemption.preemptor);
      if (isQueueShared_ || (entry != nullptr && entry->gatingPlugin != 0)) own |= activating;
      return own.write(Preempting, self);
    }
    default: return activating;
  }
}

/// An event that no hint will ever answer with Queue touches nothing.
Footprint StepFootprints::ofMove(const Outlook& outlook, const EventInstance& event) const {
  const ObjectMask pods = isQueueShared_ ? facts_.pending : outlook.mayRequeue(event);
  return pods == 0 ? Footprint() : waking(outlook.state, pods);
}

/// The event that frees the node of a pod that was assumed or nominated. If it skips some of the
/// unschedulable pods, it matters whether those are still in flight.
Footprint StepFootprints::ofRelease(const Outlook& outlook, RevisionId pod, bool skipsSome) const {
  Footprint footprint = ofMove(outlook, {ClusterEvent::assignedPod(action::remove), pod});
  return footprint.read(Global, skipsSome && footprint != Footprint() ? queueOrder : 0);
}

Footprint StepFootprints::ofHandler(const Outlook& outlook,
                                    const Notification& notification) const {
  const ObjectMask self = facts_.of(notification.latest());
  // The next notification for this name, even one that has yet to come, can make this a Relist.
  if ((self & facts_.relisted) != 0 && notification.after == RevisionId::None)
    return handlingClusterObjects(self) |
           ((self & facts_.pending) == 0 ? Footprint()
                                         : handlingUnscheduledPods(self) | deletingAssumed(self));
  if (notification.channel == unscheduledPods) return ofUnscheduledPod(outlook, notification);
  if (info(static_cast<Kind>(notification.channel)).cacheOf) {
    if (notification.progress == 0) return Footprint().write(PluginView, self);
    return activatingOthers().read(Cache, allObjects);
  }
  const std::optional<EventInstance> move = nextMove(framework_, notification);
  if (!move) return ofCacheWrite(outlook.state, notification);
  return ofMove(outlook, *move).read(Cache, release_.retains(Feature::PreCheck) ? allObjects : 0);
}

Footprint StepFootprints::ofCacheWrite(const State& state, const Notification& notification) const {
  const ObjectMask self = facts_.of(notification.latest());
  const ObjectId object = revisions_.objectIdOf(notification.latest());
  Footprint footprint = Footprint().read(Cache, self).write(Assumed, self & facts_.pending);
  // The binding of an assumed pod usually leaves the cache as it is.
  if (revisions_.lookUp(state.cache, object) == notification.after) return footprint;
  if (isAssumed(state, object)) footprint |= waking(state, facts_.pending);
  const bool freesPorts =
      notification.after == RevisionId::None && (self & facts_.withHostPorts) != 0;
  return footprint.write(Cache, freesPorts ? facts_.withHostPorts : self);
}

Footprint StepFootprints::ofUnscheduledPod(const Outlook& outlook,
                                           const Notification& notification) const {
  const State& state = outlook.state;
  const auto& [channel, progress, before, after] = notification;
  if (progress > 0) return ofRelease(outlook, before, facts_.above(before) != 0);
  const RevisionId pod = notification.latest();
  const ObjectMask self = facts_.of(pod);
  const bool isQueued = findEntry(revisions_, state.queue, pod) != nullptr;
  const bool assumed = isAssumed(state, revisions_.objectIdOf(pod));
  Footprint footprint = Footprint().read(Queue, self).read(Nominator, self);
  if (isNominated(state, facts_, self) || !revisions_[after].nominatedNode.empty())
    footprint |= nominating(self);

  const bool deletes = after == RevisionId::None ||
                       (before != RevisionId::None &&
                        revisions_[before].terminating != revisions_[after].terminating);
  if (deletes && (release_.deletionForgetsAssumedPod() || readers_.waste)) {
    footprint.read(Assumed, self)
        .read(Lister, onlyIf(assumed, self))
        .write(Cycles, onlyIf(assumed, self));
    // With two listeners, a binding looks like a deletion too, but the lister still has the pod.
    if (assumed &&
        (after != RevisionId::None || release_.has(Feature::OnePodListener) ||
         revisions_.lookUp(state.podLister, revisions_.objectIdOf(pod)) == RevisionId::None))
      footprint |= forgetting(self);
  }
  if (after == RevisionId::None) {
    footprint |= isQueued ? replacingEntry(state, pod) : tracking(Queue, self);
    footprint.write(InFlight, onlyIf(release_.deletionMarksPodInFlight(), self));
    footprint.read(Assumed, onlyIf(release_.has(Feature::OnePodListener), self));
    return footprint.write(Cycles, onlyIf(hasPermit_, self));
  }

  const bool inFlight = isInFlight(state, facts_, self);
  footprint.read(InFlight, self).write(InFlight, onlyIf(inFlight, self));
  if (before != RevisionId::None) {
    footprint.read(Assumed, self);
    if (assumed && !inFlight) return footprint;
    // The events of the update are recorded for all pods in flight.
    for (const ClusterEvent event : framework_.eventsOf(before, after))
      footprint.write(Wakeup, inFlight ? outlook.mayRequeue({event, before, after}) : 0);
    footprint.read(Global, onlyIf(inFlight, queueOrder));
  }
  footprint |= replacingEntry(state, pod) | waking(state, self);
  return footprint.write(Global,
                         before == RevisionId::None || !(isQueued || inFlight) ? queueOrder : 0);
}

}  // namespace schedcheck
