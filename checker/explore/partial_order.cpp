#include "checker/explore/partial_order.hpp"

#include <algorithm>

#include "reference/actors.hpp"

namespace schedcheck {
namespace {

/// The plugins that may be the pod's rejectors when a cycle next hands it back.
PluginSet futureRejectors(const Framework& framework, const State& state, RevisionId pod) {
  PluginSet plugins = 0;
  for (const Cycle& cycle : state.cycles) {
    if (framework.revisions().objectIdOf(cycle.pod) != framework.revisions().objectIdOf(pod))
      continue;
    if (cycle.next == StepKind::Snapshot || cycle.next == StepKind::Attempt) return ~PluginSet{0};
    plugins |= cycle.rejectors | cycle.waitingFor;
    if (cycle.next == StepKind::Permit) plugins |= only(framework.profileOf(pod).preemption);
  }
  return plugins;
}

bool isOfPods(const Notification& notification) {
  return notification.channel == number(Kind::Pod);
}

Step stepOf(StepKind action, std::size_t actor) {
  return {action, static_cast<std::uint16_t>(actor)};
}

bool isQueued(const RevisionStore& revisions, const State& state, ObjectId pod) {
  return std::ranges::any_of(state.queue.entries, [&](const QueuedPodInfo& entry) {
    return revisions.objectIdOf(entry.pod) == pod;
  });
}

std::ptrdiff_t cyclesOf(const RevisionStore& revisions, const State& state, ObjectId pod) {
  return std::ranges::count_if(
      state.cycles, [&](const Cycle& one) { return revisions.objectIdOf(one.pod) == pod; });
}

ObjectId subjectOf(const RevisionStore& revisions, const Notification& one) {
  return revisions.objectIdOf(latestOf(one.before, one.after));
}

}  // namespace

Independence::Independence(const Framework& framework, const Possible& possible)
    : framework_(framework),
      revisions_(framework.revisions()),
      possible_(possible),
      nominates_(possible.highestPriority > possible.lowestPriority) {
  const Release& release = framework.setup().release;
  // With the last of these it matters that an event is in the log, whatever it is.
  hintsDecide_ = !nominates_ && !possible.recreation && release.has(Feature::QueueingHints) &&
                 !release.has(Feature::PreCheck) && !release.has(Switch::ErrorsPark) &&
                 !release.has(Switch::StartingPointPruned) &&
                 !framework.setup().readsScheduledCondition;
  const SchedulerSetup& setup = framework.setup();
  isPlain_ = hintsDecide_ && !setup.listsPendingPods && setup.copies.empty() &&
             !release.has(Switch::HandBackRaces) && !release.has(Switch::UpdateDuplicates) &&
             std::ranges::all_of(setup.profiles, [](const Profile& profile) {
               return profile.at(ExtensionPoint::Permit).empty();
             });
}

/// What plugins see beside the snapshot will never change.
bool Independence::areListersFinal(const State& state, RemainingBudget prospect) const {
  const SchedulerSetup& setup = framework_.setup();
  return !setup.listsPendingPods && setup.copies.empty() &&
         !(prospect.changes && possible_.listerChange) &&
         std::ranges::all_of(state.informers, [](const Notification& one) {
           return isOfPods(one) || one.channel == number(Kind::Node);
         });
}

/// Only its own cycles will write to a pending pod.
bool Independence::arePodsFinal(RemainingBudget prospect) const {
  return !nominates_ && !(prospect.changes && possible_.ownChange);
}

bool Independence::areHintsFinal(const State& state, RemainingBudget prospect) const {
  return hintsDecide_ && arePodsFinal(prospect) && areListersFinal(state, prospect);
}

/// But for the one pending pod itself, which is never requeued once the cache has it for good.
bool Independence::isCacheFinal(const State& state, RemainingBudget prospect) const {
  const auto isOwn = [&](const Notification& one) {
    return !possible_.pendingPods.empty() &&
           subjectOf(revisions_, one) == revisions_.objectIdOf(possible_.pendingPods.front());
  };
  const auto isWritten = [&](const Notification& one) {
    return isOwn(one) || (one.progress > 0 && nextMove(framework_, one) &&
                          !framework_.setup().release.has(Switch::NodeDeleteMovesFirst));
  };
  return isPlain_ && !prospect.changes && !possible_.secondPendingPod && !possible_.victims &&
         std::ranges::all_of(state.informers, isOwn) &&
         std::ranges::all_of(state.listeners, isWritten);
}

/// Each copy of each pending pod that there is or will be, as plugins see it. For use once the
/// hints are final.
Independence::Hearers Independence::hearers(const State& state, RemainingBudget prospect) const {
  Hearers all;
  const auto add = [&](RevisionId copy) {
    const RevisionId pod = hearers_->get(number(copy), [&] {
      const Revision& one = revisions_[copy];
      const bool hears = one.isPending() && framework_.setup().profileOf(one) != nullptr;
      return hears ? framework_.asPluginsSee(copy) : RevisionId::None;
    });
    if (pod != RevisionId::None && std::ranges::count(all, pod) == 0) all.push_back(pod);
  };
  for (const RevisionId pod : revisions_.contents(state.podLister)) add(pod);
  for (const QueuedPodInfo& entry : state.queue.entries) add(entry.pod);
  for (const InFlightItem& item : state.queue.log) add(item.after);
  for (const Cycle& cycle : state.cycles) {
    add(cycle.pod);
    add(cycle.requeued);
  }
  for (const auto* fifos : {&state.informers, &state.listeners}) {
    for (const Notification& one : *fifos) add(one.after);
  }
  if (prospect.arrivals) std::ranges::for_each(possible_.pendingPods, add);
  return all;
}

/// The plugins that may yet park the one pending pod, once the cache is final. One copy of it can
/// be parked by the rejectors of another.
PluginSet Independence::finalRejectors(const State& state, const Hearers& pods) const {
  const Profile& profile = framework_.profileOf(pods.front());
  PluginSet rejectors = 0;
  for (const ExtensionPoint point :
       {ExtensionPoint::PreEnqueue, ExtensionPoint::PostFilter, ExtensionPoint::Reserve}) {
    for (const PluginId id : profile.at(point)) rejectors |= only(id);
  }
  const auto addAttempt = [&](RevisionId pod, ObjectSetId snapshot) {
    for (const PluginSet set : attemptFor(framework_, state, pod, snapshot).rejectors)
      rejectors |= set;
  };
  for (const QueuedPodInfo& entry : state.queue.entries) rejectors |= entry.rejectors;
  for (const Cycle& cycle : state.cycles) {
    rejectors |= cycle.rejectors;
    if (cycle.next == StepKind::Attempt) addAttempt(cycle.pod, cycle.snapshot);
  }
  const ObjectId slot = revisions_.objectIdOf(pods.front());
  const ObjectSetId others = revisions_.lookUp(state.cache, slot) == RevisionId::None
                                 ? state.cache
                                 : revisions_.replace(state.cache, slot, RevisionId::None);
  for (const RevisionId pod : pods) addAttempt(pod, others);
  return rejectors;
}

bool Independence::isSkipped(const State& state, RemainingBudget prospect,
                             const EventInstance& occurrence, PluginSet plugins) const {
  const Hearers pods = hearers(state, prospect);
  PluginSet queue = 0;
  for (const RevisionId pod : pods)
    queue |= framework_.hints(pod, ~PluginSet{0}, occurrence, state.listers).queue & plugins;
  return queue == 0 ||
         (isCacheFinal(state, prospect) && (queue & finalRejectors(state, pods)) == 0);
}

bool Independence::isLocal(const State& state, const Cycle& cycle, RemainingBudget prospect) const {
  const Revision& pod = revisions_[cycle.pod];
  const bool neverNominated = pod.priority <= possible_.lowestPriority;
  const auto isIt = [&](RevisionId other) {
    return other != RevisionId::None && revisions_.objectIdOf(other) == pod.slot;
  };
  // No goroutine is at work or can start, and the environment writes no pod and no node.
  const auto isAlone = [&] {
    return !prospect.changes && !nominates_ && !cycle.binding && state.cycles.size() == 1 &&
           std::ranges::none_of(revisions_.contents(state.api),
                                [&](RevisionId id) { return revisions_[id].evicted; });
  };
  switch (cycle.next) {
    case StepKind::Snapshot:
      return !pod.terminating && state.assumed.empty() &&
             std::ranges::all_of(state.informers,
                                 [&](const Notification& one) {
                                   return isOfPods(one) && revisions_[one.before].node.empty() &&
                                          revisions_[one.after].node.empty();
                                 }) &&
             std::ranges::all_of(state.listeners,
                                 [&](const Notification& one) {
                                   return one.channel == unscheduledPods ||
                                          (one.progress > 0 && nextMove(framework_, one) &&
                                           one.after != RevisionId::None);
                                 }) &&
             isAlone();
    // Where no pod is ever nominated, a failing attempt reads only its snapshot and the listers.
    case StepKind::Attempt: {
      if (nominates_ || !areListersFinal(state, prospect)) return false;
      const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
      return attempt.feasible.empty() && attempt.rejectors.size() == 1;
    }
    // It reads the lister's copy of the pod.
    case StepKind::Lookup:
      return arePodsFinal(prospect) &&
             std::ranges::count_if(state.cycles, isIt, &Cycle::pod) == 1 && !cycle.binding &&
             std::ranges::none_of(state.informers, [&](const Notification& one) {
               return isIt(one.before) || isIt(one.after);
             });
    // It does nothing.
    case StepKind::Nominate: return neverNominated;
    // It does nothing, or is the only writer of pods.
    case StepKind::Patch: {
      if (cycle.requeued == RevisionId::None) return false;
      if (neverNominated && !patchesCondition(revisions_, cycle)) return true;
      const Revision* stored = revisions_.find(revisions_.lookUp(state.api, pod.slot));
      return stored == nullptr || !stored->node.empty() || (!prospect.arrivals && isAlone());
    }
    case StepKind::Done:
    case StepKind::Bind: return isLocalBinding(state, cycle, prospect);
    default: return false;
  }
}

/// Done ends a flight that nothing else will look at. Bind also writes the pod, in some order with
/// all other writes to pods.
bool Independence::isLocalBinding(const State& state, const Cycle& cycle,
                                  RemainingBudget prospect) const {
  const ObjectId slot = revisions_.objectIdOf(cycle.pod);
  const auto concerns = [&](const Notification& one) {
    return subjectOf(revisions_, one) == slot && !isIdle(state, prospect, one);
  };
  if (!isPlain_ || !arePodsFinal(prospect) || isQueued(revisions_, state, slot) ||
      cyclesOf(revisions_, state, slot) > 1 || std::ranges::any_of(state.informers, concerns) ||
      std::ranges::any_of(state.listeners, concerns))
    return false;
  return cycle.next == StepKind::Done ||
         (!prospect.changes && !possible_.secondPendingPod && bindsBlindly(cycle));
}

/// No plugin looks at the cache on the way to the binding.
bool Independence::bindsBlindly(const Cycle& cycle) const {
  const Profile& profile = framework_.profileOf(cycle.pod);
  return profile.at(ExtensionPoint::PreBind).empty() &&
         std::ranges::all_of(profile.at(ExtensionPoint::Bind), [&](PluginId id) {
           return profile.plugins[id]->program() == nullptr;
         });
}

/// Of a pod that the scheduler has in no queue and no cycle, and cannot get there before the step.
std::optional<Step> Independence::localDelivery(const State& state) const {
  const auto isOut = [&](ObjectId pod) {
    return !isQueued(revisions_, state, pod) && cyclesOf(revisions_, state, pod) == 0;
  };
  const auto& informers = state.informers;
  if (const auto head = std::ranges::find_if(informers, isOfPods); head != informers.end()) {
    const ObjectId pod = subjectOf(revisions_, *head);
    const auto mayQueueIt = [&](const Notification& one) {
      return subjectOf(revisions_, one) == pod && !(isEcho(one) && isAssumed(state, pod));
    };
    if (isOut(pod) && std::ranges::none_of(state.listeners, mayQueueIt))
      return stepOf(StepKind::Inform, static_cast<std::size_t>(head - informers.begin()));
  }
  // There is nothing to remove.
  const auto& listeners = state.listeners;
  const auto head = std::ranges::find(listeners, unscheduledPods, &Notification::channel);
  if (head != listeners.end() && head->after == RevisionId::None &&
      !framework_.setup().release.has(Feature::OnePodListener) &&
      isOut(subjectOf(revisions_, *head)))
    return stepOf(StepKind::Handle, static_cast<std::size_t>(head - listeners.begin()));
  return std::nullopt;
}

bool Independence::mayCycleGoFirst(const State& state, RemainingBudget prospect) const {
  if (!isPlain_ || state.cycles.size() != 1 || !areListersFinal(state, prospect) ||
      framework_.setup().release.has(Feature::OnePodListener))
    return false;
  const Cycle& cycle = state.cycles.front();
  // The scheduling loop must not be free to start another cycle, which would write to pods too.
  const bool commutes =
      cycle.binding
          ? state.queue.entries.empty() && (cycle.next == StepKind::Done ||
                                            (cycle.next == StepKind::Bind && bindsBlindly(cycle)))
          : cycle.next == StepKind::Attempt || cycle.next == StepKind::Lookup ||
                (cycle.next == StepKind::Patch && cycle.requeued != RevisionId::None);
  return commutes && std::ranges::all_of(state.listeners, [&](const Notification& one) {
           return one.channel == unscheduledPods
                      ? isIdle(state, prospect, one)
                      : subjectOf(revisions_, one) != revisions_.objectIdOf(cycle.pod);
         });
}

bool Independence::isForListenerAlone(const Write& write) const {
  const SchedulerSetup& setup = framework_.setup();
  const Revision& object = revisions_[latestOf(write.before, write.after)];
  if (std::ranges::count(setup.copies, object.name.kind, originalOf) > 0) return false;
  if (!object.is(Kind::Pod)) return object.is(Kind::Node);
  // A preemption reads and writes its victims, and a finished pod may give no notification.
  return !nominates_ && !possible_.recreation && !possible_.finishing && !possible_.victims &&
         !setup.release.has(Feature::OnePodListener) &&
         !revisions_[revisions_.firstRevision(object.slot)].node.empty();
}

std::optional<Step> Independence::localStep(const State& state, RemainingBudget prospect) const {
  for (std::size_t i = 0; i < state.cycles.size() && !possible_.recreation; ++i) {
    if (isLocal(state, state.cycles[i], prospect)) return stepOf(state.cycles[i].next, i);
  }
  for (std::size_t i = 0; i < state.evictions.size() && !possible_.secondPendingPod; ++i) {
    if (state.evictions[i].next == StepKind::ClearNominations)
      return stepOf(StepKind::ClearNominations, i);
  }
  return isPlain_ ? localDelivery(state) : std::nullopt;
}

std::optional<Step> Independence::silentMove(const State& state, RemainingBudget prospect) const {
  const auto& waiting = state.listeners;
  if (waiting.empty() || !areHintsFinal(state, prospect)) return std::nullopt;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (i > 0 && fifoOf(framework_, waiting[i]) == fifoOf(framework_, waiting[i - 1])) continue;
    const std::optional<EventInstance> move = nextMove(framework_, waiting[i]);
    if (move && isSkipped(state, prospect, *move)) return stepOf(StepKind::Handle, i);
  }
  return std::nullopt;
}

void Independence::pruneLog(State& state, RemainingBudget prospect) const {
  auto& log = state.queue.log;
  if (possible_.recreation || log.size() < 2 ||
      framework_.setup().release.has(Switch::StartingPointPruned))
    return;
  const bool asksHints = areHintsFinal(state, prospect);
  SmallVector<std::pair<RevisionId, PluginSet>> readers;
  const auto isRead = [&](const InFlightItem& item) {
    return std::ranges::any_of(readers, [&](const auto& reader) {
      const PluginSet asked =
          framework_.subscribers(framework_.profileOf(reader.first), item.event) & reader.second;
      return item.event.isWildcard() ||
             (asked != 0 &&
              !(asksHints &&
                isSkipped(state, prospect, {item.event, item.before, item.after}, asked)));
    });
  };
  SmallVector<InFlightItem> kept;
  for (const InFlightItem& item : log) {
    const PluginSet plugins = item.isMarker() ? futureRejectors(framework_, state, item.after) : 0;
    if (plugins != 0) readers.emplace_back(item.after, plugins);
    if (item.isMarker() || isRead(item)) kept.push_back(item);
  }
  if (kept.size() < log.size()) log = kept;
}

}  // namespace schedcheck
