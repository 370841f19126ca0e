// pkg/scheduler/backend/queue/scheduling_queue.go: which sub-queue a pod goes to, and when.
//
// All sub-queues are one list, so a pod moves by a change to its `where`. moveToActiveQ,
// moveToBackoffQ and requeuePodWithQueueingStrategy do only that, and leave the gauges to their
// callers.
#include "reference/scheduling_queue.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"

namespace schedcheck {

/// Asks the hints of the pod's rejectors about an event. Upstream stops at the first hint that
/// settles the answer. We ask them all, which gives the same answer since hints are pure. A hint's
/// error counts as Queue, and the plugin has turned it into that already.
PriorityQueue::QueueingStrategy PriorityQueue::isPodWorthRequeuing(const QueuedPodInfo& entry,
                                                                   const EventInstance& event) {
  using enum QueueingStrategy;
  if (entry.rejectors == 0) return AfterBackoff;
  // A wildcard event is the flush, which is for every pod, or the activation of one pod.
  if (event.event.isWildcard()) {
    const bool isForThisPod =
        event.after == RevisionId::None ||
        revisions_.objectIdOf(event.after) == revisions_.objectIdOf(entry.pod);
    return isForThisPod ? AfterBackoff : Skip;
  }
  const HintAnswers answers =
      context_.framework.hints(entry.pod, entry.rejectors, event, context_.state.listers);
  context_.stepLog.hints.push_back({entry.pod, event, entry.rejectors, answers});
  callHostForHints(context_, context_.stepLog.hints.back());
  if (release_.mutant(S17_TwoHintsNeeded) && std::has_single_bit(answers.queue)) return Skip;
  if ((answers.queue & entry.pending) != 0) return Immediately;
  return answers.queue != 0 ? AfterBackoff : Skip;
}

/// DefaultPreemption's answer depends on the scheduler's own state, which no plugin file sees.
Status PriorityQueue::runPreEnqueuePlugin(PluginId id, RevisionId pod) const {
  if (id != context_.framework.profileOf(pod).preemption) {
    return context_.framework.runPlugin(ExtensionPoint::PreEnqueue, id, pod, {}, ObjectSetId::Empty,
                                        context_.state.listers);
  }
  static const Status preempting{Code::Unresolvable, "preempting"};
  return isPodRunningPreemption(context_, revisions_.objectIdOf(pod)) ? preempting : Status{};
}

/// Returns false if a plugin gates the pod. That plugin joins the pod's rejectors, so that its
/// hints are asked. The plugin that gated the pod last time runs first. Upstream runs the others in
/// the order of a map. We take the first in the profile that would gate, and if there are more, the
/// step Gate can put any of them in its place.
bool PriorityQueue::runPreEnqueuePlugins(QueuedPodInfo& entry) {
  const auto gates = [&](PluginId id) {
    const Status status = runPreEnqueuePlugin(id, entry.pod);
    callHostForPreEnqueue(context_, id, entry.pod);
    carryOutPreEnqueue(context_, id, entry.pod);
    if (context_.record(ExtensionPoint::PreEnqueue, id, entry.pod, {}, status).ok()) return false;
    if (release_.oldBug(B68_ReasonsLeakWhileUnschedulable) && (entry.rejectors & only(id)) != 0)
      leakReason();
    return true;
  };
  entry.possibleGates = 0;
  entry.gateWasRejector = false;
  if (entry.gatingPlugin != 0 && gates(static_cast<PluginId>(std::countr_zero(entry.gatingPlugin))))
    return false;
  const PluginSet hasRun = std::exchange(entry.gatingPlugin, 0);
  for (const PluginId id : context_.framework.profileOf(entry.pod).at(ExtensionPoint::PreEnqueue)) {
    if (only(id) == hasRun) continue;
    if (entry.gatingPlugin == 0) {
      if (gates(id)) entry.gatingPlugin = only(id);
    } else if (!release_.lacks(Feature::GatingFilter) && !runPreEnqueuePlugin(id, entry.pod).ok()) {
      entry.possibleGates |= entry.gatingPlugin | only(id);
      entry.gateWasRejector = (entry.rejectors & entry.gatingPlugin) != 0;
    }
  }
  entry.rejectors |= entry.gatingPlugin;
  return entry.gatingPlugin == 0;
}

void PriorityQueue::settleGate(std::size_t position, PluginId plugin) {
  QueuedPodInfo& entry = queue_.entries[position];
  addToGauge(entry, -1);
  if (!std::exchange(entry.gateWasRejector, false)) entry.rejectors &= ~entry.gatingPlugin;
  entry.gatingPlugin = only(plugin);
  entry.rejectors |= entry.gatingPlugin;
  entry.possibleGates = 0;
  addToGauge(entry, +1);
}

/// A pod that PreEnqueue gates goes to unschedulablePods instead. With SchedulerPopFromBackoffQ,
/// PreEnqueue has run on entry to backoffQ, and callers skip it for a pod that comes from there.
void PriorityQueue::moveToActiveQ(QueuedPodInfo& entry, bool skipsPreEnqueue) {
  entry.where = SubQueue::Unschedulable;
  if (!skipsPreEnqueue && !runPreEnqueuePlugins(entry)) return;
  entry.where = SubQueue::Active;
  // Nothing reads these fields of a pod in activeQ. We clear them so that equal states compare
  // equal.
  if (queue_.keepsBooks) entry.clearedRejectors = static_cast<std::uint8_t>(countReasons(entry));
  entry.pending = entry.gatingPlugin = 0;
  entry.backoff.secondsLeft = entry.age = 0;
  if (!release_.oldBug(B09_RejectorsOutliveAttempt)) entry.rejectors = 0;
}

/// A pod without rejectors failed with an error. It goes to the heap that Pop never takes from.
void PriorityQueue::moveToBackoffQ(QueuedPodInfo& entry) {
  if (release_.has(Feature::SchedulerPopFromBackoffQ) && !runPreEnqueuePlugins(entry)) return;
  entry.where = entry.rejectors != 0 ? SubQueue::Backoff : SubQueue::Error;
}

/// Puts the pod in the sub-queue that the strategy calls for. In 1.37 this is
/// requeueEntityWithQueueingStrategy.
void PriorityQueue::requeuePodWithQueueingStrategy(QueuedPodInfo& entry,
                                                   QueueingStrategy strategy) {
  entry.where = SubQueue::Unschedulable;
  if (strategy == QueueingStrategy::Skip) return;
  if (release_.oldBug(B24_GatedPodsSkipBackoff) && entry.gatingPlugin != 0)
    return moveToActiveQ(entry);
  if (strategy == QueueingStrategy::AfterBackoff && entry.backoff.secondsLeft > 0)
    return moveToBackoffQ(entry);
  moveToActiveQ(entry);
}

void PriorityQueue::add(RevisionId pod) {
  QueuedPodInfo entry = newEntry(pod);
  moveToActiveQ(entry);
  if (release_.lacks(Feature::SameNameCoexists) && !makeRoomForName(entry)) return;
  insert(entry);
  dropOverwrittenEntries(pod);
  if (release_.oldBug(B65_GatedPodIsNotNominated) && entry.gatingPlugin != 0) return;
  addNominatedPod(pod, revisions_[pod].nominatedNode);
}

/// A pod in flight only gets events. A pod in activeQ or backoffQ is updated where it is. A pod in
/// unschedulablePods may be requeued, and one that the queue does not know is added.
void PriorityQueue::update(RevisionId oldPod, RevisionId newPod) {
  assert(revisions_[oldPod].name == revisions_[newPod].name);
  if (!release_.oldBug(B29_UpdateQueuesPodTwice) && addEventsIfPodInFlight(oldPod, newPod)) return;
  QueuedPodInfo* entry =
      release_.lacks(Feature::SameNameCoexists) ? findByName(newPod) : findByUid(newPod);
  if (entry == nullptr) return add(newPod);
  entry->pod = newPod;
  updateNominatedPod(oldPod, newPod);
  if (entry->where != SubQueue::Unschedulable) return;
  updateUnschedulablePod(*entry, oldPod, newPod);
  dropOverwrittenEntries(newPod);
}

/// The last part of Update: the pod's own update is an event like any other for its rejectors.
void PriorityQueue::updateUnschedulablePod(QueuedPodInfo& entry, RevisionId oldPod,
                                           RevisionId newPod) {
  // Without hints, any change beyond the pod's status requeues it.
  const bool asksHints = context_.framework.setup().eventRules.asksAboutOwnUpdates;
  if (!asksHints && !context_.framework.isPodUpdated(oldPod, newPod)) return;
  QueuedPodInfo asCounted = entry;
  for (const ClusterEvent event : context_.framework.eventsOf(oldPod, newPod)) {
    QueueingStrategy strategy = asksHints ? isPodWorthRequeuing(entry, {event, oldPod, newPod})
                                          : QueueingStrategy::AfterBackoff;
    if (release_.mutant(B26_UpdateBypassesBackoff) && strategy != QueueingStrategy::Skip)
      strategy = QueueingStrategy::Immediately;
    // Without SchedulerPopFromBackoffQ, a later event can still take the pod on to activeQ.
    if (!isBackingOff(entry) || strategy == QueueingStrategy::Immediately)
      requeuePodWithQueueingStrategy(entry, strategy);
    if (entry.where == SubQueue::Active ||
        (isBackingOff(entry) && release_.has(Feature::SchedulerPopFromBackoffQ)))
      break;
  }
  if (release_.mutant(B54_GaugesIgnoreUngating) && entry.gatingPlugin == 0)
    asCounted.gatingPlugin = 0;
  recount(asCounted, entry);
}

/// Updates the gauges for a pod that PreEnqueue has seen without its leaving unschedulablePods
/// first.
void PriorityQueue::recount(const QueuedPodInfo& asCounted, const QueuedPodInfo& entry) {
  const Gauges before = queue_.gauges;
  addToGauge(asCounted, -1);
  addToGauge(entry, +1);
  if (release_.oldBug(B54b_GaugesIgnoreGating) && asCounted.where == SubQueue::Unschedulable &&
      entry.where == SubQueue::Unschedulable) {
    queue_.gauges.unschedulable = before.unschedulable;
    queue_.gauges.gated = before.gated;
  }
}

/// Upstream's Delete. It does not look at the pods in flight.
void PriorityQueue::remove(RevisionId pod) {
  deleteNominatedPodIfExists(pod);
  if (const QueuedPodInfo* entry = findByName(pod)) {
    const bool leaks =
        countReasons(*entry) > 0 &&
        release_.oldBug(entry->where == SubQueue::Unschedulable ? B68_ReasonsLeakWhileUnschedulable
                                                                : B69_ReasonsLeakOnDelete);
    erase(entry);
    if (leaks) leakReason();
  }
  if (release_.proposedFix(N16_DropPodDeletedInFlight)) {
    if (InFlightItem* marker = markerOf(revisions_.objectIdOf(pod))) marker->mark = Mark::Deleted;
  }
}

/// Moves the pod from unschedulablePods or else from backoffQ to activeQ. If that does not happen
/// and the pod is in flight, it gets a wildcard event, which requeues it after its attempt.
void PriorityQueue::activate(RevisionId pod) {
  context_.stepLog.activated.push_back(revisions_.objectIdOf(pod));
  QueuedPodInfo* entry = findByName(pod);
  // Of several entries with this name, upstream finds the one that is farthest from activeQ.
  for (QueuedPodInfo& other : queue_.entries) {
    if (revisions_[other.pod].name == revisions_[pod].name && other.where > entry->where)
      entry = &other;
  }
  if (entry != nullptr && entry->where != SubQueue::Active) {
    const QueuedPodInfo asCounted = *entry;
    moveToActiveQ(*entry, isBackingOff(*entry) && release_.has(Feature::SchedulerPopFromBackoffQ) &&
                              !release_.lacks(Feature::ActivationSkipsPreEnqueue));
    recount(asCounted, *entry);
    if (entry->where == SubQueue::Active) return dropOverwrittenEntries(entry->pod);
  }
  if (release_.oldBug(N32_ActivateMissesPodInFlight)) return;
  if (isInFlight(revisions_.objectIdOf(pod)))
    addEventIfAnyInFlight({ClusterEvent::wildcard(), RevisionId::None, pod});
}

/// Pop takes the first pod of activeQ. If there is none, it may take the pod of podBackoffQ whose
/// backoff ends first (active_queue.go, unlockedPop).
std::optional<std::size_t> PriorityQueue::head(const QueueState& queue, const Release& release) {
  std::optional<std::size_t> soonest;
  for (std::size_t i = 0; i < queue.entries.size(); ++i) {
    const QueuedPodInfo& entry = queue.entries[i];
    if (entry.where == SubQueue::Active) return i;
    if (entry.where == SubQueue::Backoff && release.has(Feature::SchedulerPopFromBackoffQ) &&
        (!soonest || entry.backoff.secondsLeft < queue.entries[*soonest].backoff.secondsLeft)) {
      soonest = i;
    }
  }
  return soonest;
}

/// Upstream's Pop blocks on an empty queue. Ours is a step that is not enabled then.
std::optional<QueuedPodInfo> PriorityQueue::pop() {
  const auto position = head(queue_, release_);
  assert(position);
  const QueuedPodInfo entry = queue_.entries[*position];
  erase(&queue_.entries[*position]);
  return movePodToInFlight(entry.pod) ? std::optional(entry) : std::nullopt;
}

/// In 1.37 this is AddUnschedulablePodIfNotPresent. Upstream calls Done at its end, in a deferred
/// call. Ours leaves that to the caller, because a Pop can come before it (B34).
void PriorityQueue::addUnschedulableIfNotPresent(QueuedPodInfo entry, ObjectId inFlightAs) {
  if (const InFlightItem* marker = markerOf(inFlightAs)) {
    if (release_.proposedFix(N16_DropPodDeletedInFlight) && marker->mark == Mark::Deleted) return;
    // The marker's copy of the pod agrees with its in-flight events. The lister's may not.
    if (release_.proposedFix(B30_RequeueLatestUpdate) && !release_.oldBug(B29_UpdateQueuesPodTwice))
      entry.pod = marker->after;
  }
  if (findByName(entry.pod) != nullptr) return;
  startBackoff(entry);
  requeuePodWithQueueingStrategy(entry, determineSchedulingHintForInFlightPod(entry, inFlightAs));
  QueuedPodInfo& inserted = insert(entry);
  if (release_.mutant(S04_FailedPodKeepsTimestamp)) keepOldTimestamp(inserted);
}

/// A gated pod is considered only for a wildcard, or an event that its gating plugin registers for.
bool PriorityQueue::reachesGatedPod(const QueuedPodInfo& entry, ClusterEvent event) const {
  if (!context_.framework.setup().eventRules.reachesGatedPods) return false;
  if (release_.lacks(Feature::GatingFilter)) return true;
  if (event.isWildcard() && !release_.oldBug(B25_FlushMissesGatedPods)) return true;
  const Framework& framework = context_.framework;
  return (framework.subscribers(framework.profileOf(entry.pod), event) & entry.gatingPlugin) != 0;
}

/// Offers an event to each pod in unschedulablePods, and records it for the pods in flight. This
/// includes upstream's movePodsToActiveOrBackoffQueue. Upstream goes through a map in random order,
/// and we in the order of the queue; no pod's outcome depends on another's.
void PriorityQueue::moveAllToActiveOrBackoffQueue(const EventInstance& event,
                                                  const PreCheck& preCheck) {
  if (!context_.framework.isEventOfInterest(event.event)) return;
  context_.stepLog.events.push_back(event);
  SmallVector<RevisionId> considered;
  for (QueuedPodInfo& entry : queue_.entries) {
    if (entry.where != SubQueue::Unschedulable || (preCheck && !preCheck(entry))) continue;
    considered.push_back(entry.pod);
    if (entry.gatingPlugin != 0 && !reachesGatedPod(entry, event.event)) continue;
    const QueueingStrategy strategy = isPodWorthRequeuing(entry, event);
    if (strategy == QueueingStrategy::Skip) continue;
    addToGauge(entry, -1);
    requeuePodWithQueueingStrategy(entry, strategy);
    addToGauge(entry, +1);
  }
  for (const RevisionId pod : considered) dropOverwrittenEntries(pod);
  addEventIfAnyInFlight(event);
}

/// Upstream flushes all pods whose backoff is over, once a second. Ours flushes one pod, and a
/// search lets that happen at any moment, which covers every length of backoff.
void PriorityQueue::flushBackoffQCompleted(std::size_t position) {
  QueuedPodInfo& entry = queue_.entries[position];
  assert(isBackingOff(entry));
  const QueuedPodInfo asCounted = entry;
  entry.backoff.secondsLeft = 0;
  moveToActiveQ(entry, release_.has(Feature::SchedulerPopFromBackoffQ) ||
                           release_.mutant(S15_BackoffFlushSkipsPreEnqueue));
  if (release_.mutant(S05_BackoffFlushIgnoresGauges)) return;
  addToGauge(asCounted, -1);
  addToGauge(entry, +1);
  dropOverwrittenEntries(entry.pod);
}

/// Sends a wildcard event to the pods that have been unschedulable for five minutes. In 1.37 this
/// is flushUnschedulableEntitiesLeftover. A search has no clock, so there every pod is due. It also
/// counts the flush as an injected fault, since a pod that needs it has lost a wake-up.
void PriorityQueue::flushUnschedulablePodsLeftover() {
  if (release_.mutant(S03_NoUnschedulableFlush)) return;
  const auto isDue = [&](const QueuedPodInfo& entry) {
    return entry.where == SubQueue::Unschedulable &&
           (!context_.state.timed || entry.age > podMaxInUnschedulablePodsSeconds(release_));
  };
  if (std::ranges::none_of(queue_.entries, isDue)) return;
  moveAllToActiveOrBackoffQueue({ClusterEvent::wildcard()}, [&](QueuedPodInfo& entry) {
    if (!isDue(entry)) return false;
    if (!release_.lacks(Feature::FlushRestartsClock)) entry.age = 0;
    return true;
  });
}

}  // namespace schedcheck
