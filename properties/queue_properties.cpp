// The properties that concern one step outside an attempt. Most are about how pods move through the
// queue: gate-respected, hints-respected, errors-retried and rejectors-recorded.
#include <algorithm>
#include <bit>

#include "properties/monitor.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

using enum Property;

Symbol firstOf(const Profile& profile, PluginSet plugins) {
  if (plugins == 0) return {};
  return profile.nameOf(static_cast<PluginId>(std::countr_zero(plugins)));
}

template <class Calls>
PluginSet rejectorsAt(const Calls& calls, ExtensionPoint point) {
  return pluginsWhere(
      calls, [&](const Call& call) { return call.point == point && isRejection(call.code); });
}

/// The Filter plugins that rejected a node which no plugin in `recorded` rejected. One recorded
/// rejector for each node is enough, because the node stays infeasible until that one is resolved.
PluginSet unrecordedRejectors(const std::vector<Call>& calls, PluginSet recorded) {
  const auto rejects = [](const Call& call) {
    return call.point == ExtensionPoint::Filter && isRejection(call.code);
  };
  return pluginsWhere(calls, [&](const Call& call) {
    return rejects(call) && (recorded & only(call.plugin)) == 0 &&
           std::ranges::none_of(calls, [&](const Call& other) {
             return other.node == call.node && rejects(other) &&
                    (recorded & only(other.plugin)) != 0;
           });
  });
}

bool handlesOwnUpdate(const RevisionStore& revisions, const Transition& transition, ObjectId pod) {
  if (transition.step.kind != StepKind::Handle) return false;
  const Notification& handled = transition.before.listeners[transition.step.actor];
  return handled.channel == unscheduledPods && handled.after != RevisionId::None &&
         revisions.objectIdOf(handled.after) == pod;
}

/// Whether a pod that returns from an attempt must be retried whatever the hints say. That is so if
/// it has no in-flight marker, if a move came during the attempt in a release without hints, or if
/// a wildcard event for it came during the attempt.
bool isRetryForced(const RevisionStore& revisions, const QueueState& queue, ObjectId pod,
                   bool hints) {
  const auto isIt = [&](const InFlightItem& item) {
    return revisions.objectIdOf(item.after) == pod;
  };
  const auto marker = std::ranges::find_if(queue.inFlightEvents, [&](const InFlightItem& item) {
    return item.isMarker() && item.mark != Mark::Leaked && isIt(item);
  });
  return marker == queue.inFlightEvents.end() || (!hints && marker->mark == Mark::Moved) ||
         std::any_of(marker, queue.inFlightEvents.end(), [&](const InFlightItem& item) {
           return item.event.isWildcard() && (item.after == RevisionId::None || isIt(item));
         });
}

}  // namespace

void Monitor::checkStep(const Transition& transition, Observations& seen) const {
  const auto& [before, step, stepLog, after] = transition;
  if (!scheduler_.setup().hosts.empty()) {
    checkHostedPlugins(transition, seen);
    if (hasCrashed(scheduler_.framework(), after)) return;
  }
  if (stepLog.attempt != nullptr) {
    const Observations& found = checkAttempt(stepLog);
    seen.exercised |= found.exercised;
    seen.partial |= stepLog.dryRun != nullptr && stepLog.dryRun->partial;
    seen.violations.insert(seen.violations.end(), found.violations.begin(), found.violations.end());
  }
  if (step.kind == StepKind::Attempt || step.kind == StepKind::Permit ||
      step.kind == StepKind::Timeout) {
    checkRejectors(transition, seen);
  }
  if (step.kind == StepKind::Handle || step.kind == StepKind::Relist)
    checkHandler(transition, seen);
  if (step.kind == StepKind::Evict) checkEviction(transition, seen);
  if (step.kind == StepKind::PreBind) checkAllocations(transition, seen);
  if (after.cycles.size() < before.cycles.size()) seen.exercise(NoInFlightLeak);
  for (const HintCall& call : stepLog.hints) checkWastedWakeup(call, after.api, seen);
  for (const Call& call : stepLog.calls) {
    if (call.point == ExtensionPoint::PreEnqueue && call.code != Code::Success)
      seen.exercise(GateRespected);
    if (call.point != ExtensionPoint::PostFilter && isRejection(call.code) &&
        call.plugin !=
            scheduler_.framework().profileOf(revisions_.firstRevision(call.pod)).preemption)
      seen.refusal = call.rule;
  }

  // The pod's own Add replaces whatever entry it has.
  const bool adds = step.kind == StepKind::Handle &&
                    before.listeners[step.actor].channel == unscheduledPods &&
                    before.listeners[step.actor].before == RevisionId::None;
  for (const QueuedPodInfo& entry : after.queue.entries) {
    const QueuedPodInfo* earlier = entryOf(revisions_, before, revisions_.objectIdOf(entry.pod));
    checkGate(transition, earlier, entry, seen);
    if (earlier == nullptr && step.kind == StepKind::Requeue) {
      checkRequeue(transition, entry, seen);
    } else if (earlier != nullptr && earlier->where == SubQueue::Unschedulable && !adds) {
      checkWakeup(transition, *earlier, entry, seen);
    }
  }
}

/// A handler must not end the process, and must note the nomination of a pod that it adds.
void Monitor::checkHandler(const Transition& transition, Observations& seen) const {
  const Notification& handled = transition.before.listeners[transition.step.actor];
  if (transition.step.kind == StepKind::Relist) seen.exercise(OnePlace);
  if (transition.stepLog.exited) {
    seen.violate(
        {OnePlace, "exits",
         "The scheduler exits, since it takes a new {pod} for the old one on another node.",
         handled.before});
  }
  if (handled.channel != unscheduledPods) return;
  checkDeletion(transition, seen);
  if (handled.before != RevisionId::None || revisions_[handled.after].nominatedNode.empty()) return;
  const State& state = transition.after;
  const ObjectId pod = revisions_.objectIdOf(handled.after);
  if (revisions_[revisions_.lookUp(state.podLister, pod)].isPending() &&
      entryOf(revisions_, state, pod) != nullptr &&
      std::ranges::count(state.queue.nominations, pod, &Nomination::pod) == 0) {
    seen.violate({RoomAccounted,
                  "nomination-ignored",
                  "{pod} is nominated to {node}, but holds no room there.",
                  handled.after,
                  {},
                  revisions_[handled.after].nominatedNode});
  }
}

/// An eviction may write only to the victim that was chosen.
void Monitor::checkEviction(const Transition& transition, Observations& seen) const {
  checkNeedlessRetry(transition, seen);
  const Preemption& preemption = transition.before.preemptions[transition.step.actor];
  for (const Write& write : transition.stepLog.writes) {
    if (revisions_.objectIdOf(write.before) == revisions_.objectIdOf(preemption.victims.front()))
      continue;
    seen.violate({PreemptionHappens,
                  "wrong-victim",
                  "{pod} evicts a new pod that only has the name of its victim on {node}.",
                  preemption.preemptor,
                  {},
                  preemption.node});
  }
}

/// A pod that enters a sub-queue from which Pop takes must have passed every PreEnqueue plugin in
/// this same step.
void Monitor::checkGate(const Transition& transition, const QueuedPodInfo* before,
                        const QueuedPodInfo& after, Observations& seen) const {
  const bool popsBackoff = scheduler_.setup().release.has(Feature::SchedulerPopFromBackoffQ);
  const auto canBePopped = [&](const QueuedPodInfo* entry) {
    return entry != nullptr &&
           (entry->where == SubQueue::Active || (popsBackoff && isBackingOff(*entry)));
  };
  // As upstream, an update can replace a queued pod by a recreated one without running PreEnqueue.
  const bool swapped =
      before == nullptr &&
      (transition.step.kind == StepKind::Handle || transition.step.kind == StepKind::Relist) &&
      transition.stepLog.calls.empty();
  if (!canBePopped(&after) || canBePopped(before) || swapped) return;
  const Profile& profile = scheduler_.framework().profileOf(after.pod);
  PluginSet missing = 0;
  for (const PluginId id : profile.at(ExtensionPoint::PreEnqueue)) missing |= only(id);
  for (const Call& call : transition.stepLog.calls) {
    if (call.point != ExtensionPoint::PreEnqueue || call.pod != revisions_.objectIdOf(after.pod))
      continue;
    missing =
        call.code == Code::Success ? missing & ~only(call.plugin) : missing | only(call.plugin);
  }
  if (missing != 0) {
    seen.violate({GateRespected, "not-admitted",
                  "{pod} can be popped, though {plugin}'s PreEnqueue did not admit it.", after.pod,
                  firstOf(profile, missing)});
  }
}

/// Checks that a pod leaves unschedulablePods exactly if it has a reason to, and that it goes to
/// the right sub-queue. `before` is its entry in unschedulablePods, or the entry that the failure
/// handler hands to the queue.
void Monitor::checkWakeup(const Transition& transition, const QueuedPodInfo& before,
                          const QueuedPodInfo& after, Observations& seen) const {
  const ObjectId objectId = revisions_.objectIdOf(after.pod);
  PluginSet queued = 0;
  for (const HintCall& call : transition.stepLog.hints) {
    if (revisions_.objectIdOf(call.pod) == objectId)
      queued |= call.answers.queue & before.rejectors;
  }
  if (after.where == SubQueue::Unschedulable) {
    if (queued != 0 && after.gatingPlugin == 0) {
      seen.violate({HintsRespected, "queue-ignored",
                    "{plugin}'s hint said Queue, yet {pod} stays in unschedulablePods.", after.pod,
                    firstOf(scheduler_.framework().profileOf(after.pod), queued)});
    }
    return;
  }
  seen.exercise(HintsRespected);
  const StepKind action = transition.step.kind;
  // The queue looks an activated pod up by its name, and so may find its predecessor.
  const bool activated = std::ranges::any_of(transition.stepLog.activated, [&](ObjectId one) {
    return revisions_[revisions_.firstRevision(one)].name == revisions_[after.pod].name;
  });
  const bool hints = scheduler_.setup().release.has(Feature::SchedulerQueueingHints);
  const bool forced = action == StepKind::UnschedulableFlush || before.rejectors == 0 ||
                      (!hints && handlesOwnUpdate(revisions_, transition, objectId)) ||
                      (action == StepKind::Requeue &&
                       isRetryForced(revisions_, transition.before.queue, objectId, hints));
  const bool immediate =
      activated || (queued & before.pending) != 0 || before.backoff.secondsLeft == 0;
  if (queued == 0 && !activated && !forced) {
    seen.violate({HintsRespected, "no-cause", "{pod} is woken, though no rejector asked for it.",
                  after.pod});
  } else if (immediate != (after.where == SubQueue::Active)) {
    seen.violate({HintsRespected, "backoff",
                  immediate ? "{pod} is made to back off, though it need not."
                            : "{pod} enters activeQ while it should be backing off.",
                  after.pod});
  }
}

/// Checks the entry that the failure handler has just put back into the queue.
void Monitor::checkRequeue(const Transition& transition, const QueuedPodInfo& after,
                           Observations& seen) const {
  const Cycle& cycle = transition.before.cycles[transition.step.actor];
  if (!cycle.rejected || cycle.rejectors == 0) {
    seen.exercise(ErrorsRetried);
    if (after.where != SubQueue::Error && after.gatingPlugin == 0) {
      seen.violate({ErrorsRetried, "not-backing-off",
                    "{pod} failed with an error, but is not waiting out a backoff.", after.pod});
    }
    return;
  }
  if (after.where != SubQueue::Active &&
      after.rejectors != (cycle.rejectors | after.gatingPlugin)) {
    seen.violate({RejectorsRecorded, "requeued",
                  "{pod} is queued with other rejectors than its attempt had.", after.pod});
  }
  // The pod has just failed, so it counts as having some backoff left.
  checkWakeup(transition, newEntry(after.pod, cycle.rejectors, cycle.pending, {0, 0, 1}), after,
              seen);
}

/// After a failed attempt or Permit, the recorded rejectors must include the plugins in `required`,
/// and may include only those in `allowed`.
void Monitor::checkRejectors(const Transition& transition, Observations& seen) const {
  const StepLog& stepLog = transition.stepLog;
  const RevisionId pod = transition.before.cycles[transition.step.actor].pod;
  const auto failed = std::ranges::find_if(transition.after.cycles, [&](const Cycle& cycle) {
    return stepLog.attempt != nullptr ? !cycle.binding
                                      : cycle.pod == pod && (cycle.next == StepKind::Unreserve ||
                                                             cycle.next == StepKind::Forget);
  });
  if (failed == transition.after.cycles.end()) return;

  // A plugin may also have rejected other pods, which were waiting at Permit.
  PluginSet required = pluginsWhere(stepLog.calls, [&](const Call& call) {
    return (call.point == ExtensionPoint::Reserve || call.point == ExtensionPoint::Permit) &&
           isRejection(call.code) && call.pod == revisions_.objectIdOf(pod);
  });
  PluginSet allowed = required;
  if (stepLog.attempt != nullptr && stepLog.attempt->outcome == Attempt::Outcome::Unschedulable) {
    const auto& calls = stepLog.attempt->calls;
    allowed = rejectorsAt(calls, ExtensionPoint::Filter);
    required = unrecordedRejectors(calls, failed->rejectors);
    required |= pluginsWhere(calls, [](const Call& call) { return call.narrows; });
    // Each PreFilter rejection blocks the pod all by itself, so any one of them is enough.
    const PluginSet outright = rejectorsAt(calls, ExtensionPoint::PreFilter);
    allowed |= required | outright;
    if (outright != 0) required = (failed->rejectors & outright) != 0 ? 0 : outright;
    allowed |= rejectorsAt(stepLog.calls, ExtensionPoint::PostFilter);
    if (stepLog.dryRun != nullptr)
      allowed |= pluginsWhere(stepLog.dryRun->calls,
                              [](const Call& call) { return call.code != Code::Success; });
  }
  if (allowed != 0) seen.exercise(RejectorsRecorded);
  const Profile& profile = scheduler_.framework().profileOf(pod);
  if (const PluginSet missing = required & ~failed->rejectors; missing != 0) {
    seen.violate({RejectorsRecorded, "missing",
                  "{plugin} stood in the way of {pod}, but is no rejector.", pod,
                  firstOf(profile, missing)});
  }
  if (const PluginSet extra = failed->rejectors & ~allowed; extra != 0) {
    seen.violate({RejectorsRecorded, "extra",
                  "{plugin} is a rejector of {pod}, but did not reject it.", pod,
                  firstOf(profile, extra)});
  }
}

}  // namespace schedcheck
