// The properties that speak of how pods move through the queue in one step.
#include <algorithm>
#include <bit>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

using enum Property;

const QueuedPodInfo* entryOf(const RevisionStore& revisions, const State& state, ObjectId pod) {
  for (const QueuedPodInfo& entry : state.queue.entries) {
    if (revisions.objectIdOf(entry.pod) == pod) return &entry;
  }
  return nullptr;
}

bool isBackoff(const QueuedPodInfo* entry) {
  return entry != nullptr && (entry->where == SubQueue::Backoff || entry->where == SubQueue::Error);
}

Symbol firstOf(const Profile& profile, PluginSet plugins) {
  if (plugins == 0) return {};
  return profile.nameOf(static_cast<PluginId>(std::countr_zero(plugins)));
}

template <class Calls>
PluginSet rejectorsAt(const Calls& calls, ExtensionPoint point) {
  PluginSet plugins = 0;
  for (const Call& call : calls) {
    if (call.point == point && isRejection(call.code)) plugins |= only(call.plugin);
  }
  return plugins;
}

PluginSet objectorsAmong(const std::vector<Call>& calls) {
  PluginSet plugins = 0;
  for (const Call& call : calls) plugins |= call.code == Code::Success ? 0 : only(call.plugin);
  return plugins;
}

/// The plugins that rejected a node of which no rejection is among those recorded.
PluginSet unaccounted(const std::vector<Call>& calls, PluginSet recorded) {
  const auto rejects = [](const Call& call) {
    return call.point == ExtensionPoint::Filter && isRejection(call.code);
  };
  PluginSet plugins = 0;
  for (const Call& call : calls) {
    if (!rejects(call) || (recorded & only(call.plugin)) != 0) continue;
    const bool covered = std::ranges::any_of(calls, [&](const Call& other) {
      return other.node == call.node && rejects(other) && (recorded & only(other.plugin)) != 0;
    });
    if (!covered) plugins |= only(call.plugin);
  }
  return plugins;
}

bool handlesOwnUpdate(const RevisionStore& revisions, const Transition& transition, ObjectId pod) {
  if (transition.step.action != StepKind::Handle) return false;
  const Notification& handled = transition.before.listeners[transition.step.actor];
  return handled.channel == unscheduledPods && handled.after != RevisionId::None &&
         revisions.objectIdOf(handled.after) == pod;
}

/// Whether a pod that comes back from an attempt is owed a retry whatever the hints say.
bool isForced(const RevisionStore& revisions, const QueueState& queue, ObjectId pod, bool hints) {
  const auto isIt = [&](const InFlightItem& item) {
    return revisions.objectIdOf(item.after) == pod;
  };
  const auto marker = std::ranges::find_if(queue.log, [&](const InFlightItem& item) {
    return item.isMarker() && item.mark != Mark::Leaked && isIt(item);
  });
  return marker == queue.log.end() || (!hints && marker->mark == Mark::Moved) ||
         std::any_of(marker, queue.log.end(), [&](const InFlightItem& item) {
           return item.event.isWildcard() && (item.after == RevisionId::None || isIt(item));
         });
}

}  // namespace

void Monitor::checkStep(const Transition& transition, Observations& seen) const {
  const auto& [before, step, stepLog, after] = transition;
  if (stepLog.attempt != nullptr) {
    const Observations& found = checkAttempt(stepLog);
    seen.exercised |= found.exercised;
    seen.partial |= stepLog.dryRun != nullptr && stepLog.dryRun->partial;
    seen.violations.insert(seen.violations.end(), found.violations.begin(), found.violations.end());
  }
  if (step.action == StepKind::Attempt || step.action == StepKind::Permit ||
      step.action == StepKind::Timeout) {
    checkRejectors(transition, seen);
  }
  if (after.cycles.size() < before.cycles.size()) seen.exercise(NoInFlightLeak);
  for (const HintCall& call : stepLog.hints) checkWaste(call, after.api, seen);
  for (const Call& call : stepLog.calls) {
    if (call.point == ExtensionPoint::PreEnqueue && call.code != Code::Success)
      seen.exercise(GateRespected);
  }

  // The pod's own Add replaces whatever entry it has.
  const bool adds = step.action == StepKind::Handle &&
                    before.listeners[step.actor].channel == unscheduledPods &&
                    before.listeners[step.actor].before == RevisionId::None;
  for (const QueuedPodInfo& entry : after.queue.entries) {
    const QueuedPodInfo* earlier = entryOf(revisions_, before, revisions_.objectIdOf(entry.pod));
    checkGate(transition, earlier, entry, seen);
    if (earlier == nullptr && step.action == StepKind::Requeue) {
      checkRequeue(transition, entry, seen);
    } else if (earlier != nullptr && earlier->where == SubQueue::Unschedulable && !adds) {
      checkWakeup(transition, *earlier, entry, seen);
    }
  }
}

void Monitor::checkGate(const Transition& transition, const QueuedPodInfo* before,
                        const QueuedPodInfo& after, Observations& seen) const {
  const bool popsBackoff = scheduler_.setup().release.has(Feature::PopFromBackoffQ);
  const auto isWithinReach = [&](const QueuedPodInfo* entry) {
    return entry != nullptr &&
           (entry->where == SubQueue::Active || (popsBackoff && isBackoff(entry)));
  };
  // An update can swap a queued pod for a new one of the same name, as upstream's does.
  const bool swapped = before == nullptr && transition.step.action == StepKind::Handle &&
                       transition.stepLog.calls.empty();
  if (!isWithinReach(&after) || isWithinReach(before) || swapped) return;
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

/// `before` is the entry in the pool, or the entry as the failure handler hands it back.
void Monitor::checkWakeup(const Transition& transition, const QueuedPodInfo& before,
                          const QueuedPodInfo& after, Observations& seen) const {
  const ObjectId slot = revisions_.objectIdOf(after.pod);
  PluginSet queued = 0;
  for (const HintCall& call : transition.stepLog.hints) {
    if (revisions_.objectIdOf(call.pod) == slot) queued |= call.answers.queue & before.rejectors;
  }
  if (after.where == SubQueue::Unschedulable) {
    if (queued != 0 && after.gate == 0) {
      seen.violate({HintsRespected, "queue-ignored",
                    "{plugin}'s hint said Queue, yet {pod} stays parked.", after.pod,
                    firstOf(scheduler_.framework().profileOf(after.pod), queued)});
    }
    return;
  }
  seen.exercise(HintsRespected);
  const StepKind action = transition.step.action;
  const bool activated = std::ranges::count(transition.stepLog.activated, slot) > 0;
  const bool hints = scheduler_.setup().release.has(Feature::QueueingHints);
  const bool forced =
      action == StepKind::PoolFlush || before.rejectors == 0 ||
      (!hints && handlesOwnUpdate(revisions_, transition, slot)) ||
      (action == StepKind::Requeue && isForced(revisions_, transition.before.queue, slot, hints));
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

void Monitor::checkRequeue(const Transition& transition, const QueuedPodInfo& after,
                           Observations& seen) const {
  const Cycle& cycle = transition.before.cycles[transition.step.actor];
  if (!cycle.rejected || cycle.rejectors == 0) {
    seen.exercise(ErrorsRetried);
    if (after.where != SubQueue::Error && after.gate == 0) {
      seen.violate({ErrorsRetried, "not-backing-off",
                    "{pod} failed with an error, but is not waiting out a backoff.", after.pod});
    }
    return;
  }
  if (after.where != SubQueue::Active && after.rejectors != (cycle.rejectors | after.gate)) {
    seen.violate({RejectorsRecorded, "requeued",
                  "{pod} is queued with other rejectors than its attempt had.", after.pod});
  }
  checkWakeup(transition, {after.pod, {}, cycle.rejectors, cycle.pending, 0, {0, 0, 1}, 0}, after,
              seen);
}

void Monitor::checkRejectors(const Transition& transition, Observations& seen) const {
  const StepLog& stepLog = transition.stepLog;
  const RevisionId pod = transition.before.cycles[transition.step.actor].pod;
  const auto failed = std::ranges::find_if(transition.after.cycles, [&](const Cycle& cycle) {
    return stepLog.attempt != nullptr ? !cycle.binding
                                      : cycle.pod == pod && cycle.next == StepKind::Forget;
  });
  if (failed == transition.after.cycles.end()) return;

  PluginSet required = rejectorsAt(stepLog.calls, ExtensionPoint::Reserve) |
                       rejectorsAt(stepLog.calls, ExtensionPoint::Permit);
  PluginSet allowed = required;
  if (stepLog.attempt != nullptr && stepLog.attempt->outcome == Attempt::Outcome::Unschedulable) {
    const auto& calls = stepLog.attempt->calls;
    allowed = rejectorsAt(calls, ExtensionPoint::Filter);
    required = unaccounted(calls, failed->rejectors);
    for (const Call& call : calls) required |= call.narrows ? only(call.plugin) : 0;
    // Each PreFilter rejection blocks the pod all by itself, so any one of them is enough.
    const PluginSet outright = rejectorsAt(calls, ExtensionPoint::PreFilter);
    allowed |= required | outright;
    if (outright != 0) required = (failed->rejectors & outright) != 0 ? 0 : outright;
    allowed |= rejectorsAt(stepLog.calls, ExtensionPoint::PostFilter);
    if (stepLog.dryRun != nullptr) allowed |= objectorsAmong(stepLog.dryRun->calls);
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
