// The properties that speak of how pods move through the queue in one step.
#include <algorithm>
#include <bit>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

using enum Property;

const Entry* entryOf(const Catalog& catalog, const State& state, SlotId pod) {
  for (const Entry& entry : state.queue.entries) {
    if (catalog.slotOf(entry.pod) == pod) return &entry;
  }
  return nullptr;
}

bool isBackoff(const Entry* entry) {
  return entry != nullptr && (entry->where == SubQueue::Backoff || entry->where == SubQueue::Error);
}

Symbol firstOf(const Profile& profile, PluginSet plugins) {
  if (plugins == 0) return {};
  return profile.nameOf(static_cast<PluginId>(std::countr_zero(plugins)));
}

template <class Calls>
PluginSet rejectorsAt(const Calls& calls, Point point) {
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
    return call.point == Point::Filter && isRejection(call.code);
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

bool handlesOwnUpdate(const Catalog& catalog, const Transition& transition, SlotId pod) {
  if (transition.step.action != Action::Handle) return false;
  const Notification& handled = transition.before.listeners[transition.step.actor];
  return handled.channel == unscheduledPods && handled.after != RevId::None &&
         catalog.slotOf(handled.after) == pod;
}

/// Whether a pod that comes back from an attempt is owed a retry whatever the hints say.
bool isForced(const Catalog& catalog, const QueueState& queue, SlotId pod, bool hints) {
  const auto isIt = [&](const Record& item) { return catalog.slotOf(item.after) == pod; };
  const auto marker = std::ranges::find_if(queue.log, [&](const Record& item) {
    return item.isMarker() && item.mark != Mark::Leaked && isIt(item);
  });
  return marker == queue.log.end() || (!hints && marker->mark == Mark::Moved) ||
         std::any_of(marker, queue.log.end(), [&](const Record& item) {
           return item.event.isWildcard() && (item.after == RevId::None || isIt(item));
         });
}

}  // namespace

void Monitor::checkStep(const Transition& transition, Observations& seen) const {
  const auto& [before, step, journal, after] = transition;
  if (journal.attempt != nullptr) {
    const Observations& found = checkAttempt(journal);
    seen.exercised |= found.exercised;
    seen.partial |= journal.dryRun != nullptr && journal.dryRun->partial;
    seen.violations.insert(seen.violations.end(), found.violations.begin(), found.violations.end());
  }
  if (step.action == Action::Attempt || step.action == Action::Permit ||
      step.action == Action::Timeout) {
    checkRejectors(transition, seen);
  }
  if (after.cycles.size() < before.cycles.size()) seen.exercise(NoInFlightLeak);
  for (const HintCall& call : journal.hints) checkWaste(call, after.api, seen);
  for (const Call& call : journal.calls) {
    if (call.point == Point::PreEnqueue && call.code != Code::Success) seen.exercise(GateRespected);
  }

  // The pod's own Add replaces whatever entry it has.
  const bool adds = step.action == Action::Handle &&
                    before.listeners[step.actor].channel == unscheduledPods &&
                    before.listeners[step.actor].before == RevId::None;
  for (const Entry& entry : after.queue.entries) {
    const Entry* earlier = entryOf(catalog_, before, catalog_.slotOf(entry.pod));
    checkGate(transition, earlier, entry, seen);
    if (earlier == nullptr && step.action == Action::Requeue) {
      checkRequeue(transition, entry, seen);
    } else if (earlier != nullptr && earlier->where == SubQueue::Pool && !adds) {
      checkWakeup(transition, *earlier, entry, seen);
    }
  }
}

void Monitor::checkGate(const Transition& transition, const Entry* before, const Entry& after,
                        Observations& seen) const {
  const bool popsBackoff = scheduler_.setup().release.has(Feature::PopFromBackoffQ);
  const auto isWithinReach = [&](const Entry* entry) {
    return entry != nullptr &&
           (entry->where == SubQueue::Active || (popsBackoff && isBackoff(entry)));
  };
  // An update can swap a queued pod for a new one of the same name, as upstream's does.
  const bool swapped = before == nullptr && transition.step.action == Action::Handle &&
                       transition.journal.calls.empty();
  if (!isWithinReach(&after) || isWithinReach(before) || swapped) return;
  const Profile& profile = scheduler_.framework().profileOf(after.pod);
  PluginSet missing = 0;
  for (const PluginId id : profile.at(Point::PreEnqueue)) missing |= only(id);
  for (const Call& call : transition.journal.calls) {
    if (call.point != Point::PreEnqueue || call.pod != catalog_.slotOf(after.pod)) continue;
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
void Monitor::checkWakeup(const Transition& transition, const Entry& before, const Entry& after,
                          Observations& seen) const {
  const SlotId slot = catalog_.slotOf(after.pod);
  PluginSet queued = 0;
  for (const HintCall& call : transition.journal.hints) {
    if (catalog_.slotOf(call.pod) == slot) queued |= call.answers.queue & before.rejectors;
  }
  if (after.where == SubQueue::Pool) {
    if (queued != 0 && after.gate == 0) {
      seen.violate({HintsRespected, "queue-ignored",
                    "{plugin}'s hint said Queue, yet {pod} stays parked.", after.pod,
                    firstOf(scheduler_.framework().profileOf(after.pod), queued)});
    }
    return;
  }
  seen.exercise(HintsRespected);
  const Action action = transition.step.action;
  const bool activated = std::ranges::count(transition.journal.activated, slot) > 0;
  const bool hints = scheduler_.setup().release.has(Feature::QueueingHints);
  const bool forced =
      action == Action::PoolFlush || before.rejectors == 0 ||
      (!hints && handlesOwnUpdate(catalog_, transition, slot)) ||
      (action == Action::Requeue && isForced(catalog_, transition.before.queue, slot, hints));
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

void Monitor::checkRequeue(const Transition& transition, const Entry& after,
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
  const Journal& journal = transition.journal;
  const RevId pod = transition.before.cycles[transition.step.actor].pod;
  const auto failed = std::ranges::find_if(transition.after.cycles, [&](const Cycle& cycle) {
    return journal.attempt != nullptr ? !cycle.binding
                                      : cycle.pod == pod && cycle.next == Action::Forget;
  });
  if (failed == transition.after.cycles.end()) return;

  PluginSet required =
      rejectorsAt(journal.calls, Point::Reserve) | rejectorsAt(journal.calls, Point::Permit);
  PluginSet allowed = required;
  if (journal.attempt != nullptr && journal.attempt->outcome == Attempt::Outcome::Unschedulable) {
    const auto& calls = journal.attempt->calls;
    allowed = rejectorsAt(calls, Point::Filter);
    required = unaccounted(calls, failed->rejectors);
    for (const Call& call : calls) required |= call.narrows ? only(call.plugin) : 0;
    // Each PreFilter rejection blocks the pod all by itself, so any one of them is enough.
    const PluginSet outright = rejectorsAt(calls, Point::PreFilter);
    allowed |= required | outright;
    if (outright != 0) required = (failed->rejectors & outright) != 0 ? 0 : outright;
    allowed |= rejectorsAt(journal.calls, Point::PostFilter);
    if (journal.dryRun != nullptr) allowed |= objectorsAmong(journal.dryRun->calls);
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
