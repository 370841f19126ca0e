// inFlightPods and inFlightEvents, of pkg/scheduler/backend/queue/active_queue.go.
//
// The cache is written before the queue gets the event. So a change that a pod's snapshot missed
// finds that pod either in unschedulablePods or still in flight. This file handles the second case:
// Pop appends a marker for the pod, each event is appended while any pod is in flight, and a failed
// pod is offered the events after its marker.
#include <algorithm>
#include <cassert>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"
#include "reference/variants.hpp"

namespace schedcheck {

/// Returns the pod's marker, or null if it is not in flight. Upstream looks it up in inFlightPods.
InFlightItem* PriorityQueue::markerOf(ObjectId pod) const {
  for (InFlightItem& item : queue_.inFlightEvents) {
    if (item.isMarker() && item.mark != Mark::Leaked && revisions_.objectIdOf(item.after) == pod)
      return &item;
  }
  return nullptr;
}

/// Upstream's unlockedMovePodToInFlight. It returns false if the pod is in flight already, and Pop
/// then discards the duplicate. Releases without hints do not notice a duplicate.
bool PriorityQueue::movePodToInFlight(RevisionId pod) {
  InFlightItem* earlier = markerOf(revisions_.objectIdOf(pod));
  if (earlier != nullptr && !release_.lacks(Feature::SchedulerQueueingHints)) {
    if (!release_.oldBug(B32_SecondPopLeaks)) return false;
    leakMarker(*earlier);
  }
  if (release_.oldBug(S02_PopClearsMoveRequest)) clearMoveRequest();
  queue_.inFlightEvents.push_back({Mark::InFlight, {}, RevisionId::None, pod});
  return true;
}

void PriorityQueue::addEventIfAnyInFlight(const EventInstance& event) {
  if (release_.lacks(Feature::SchedulerQueueingHints)) return recordMoveRequest();
  if (release_.oldBug(B08_ErrorIsTreatedAsRejection)) recordMoveRequest();
  appendEvent({Mark::None, event.event, event.before, event.after});
}

/// Records the events of a pod's own update if that pod is in flight, and returns whether it is.
bool PriorityQueue::addEventsIfPodInFlight(RevisionId oldPod, RevisionId newPod) {
  const ObjectId uid = revisions_.objectIdOf(newPod);
  InFlightItem* marker = markerOf(uid);
  if (marker == nullptr) return false;
  if (release_.proposedFix(B30_RequeueLatestUpdate)) marker->after = newPod;
  if (release_.lacks(Feature::SchedulerQueueingHints)) {
    // Every release without hints has B29, so only `ideal` with the gate off comes here.
    if (marker->mark == Mark::InFlight && context_.framework.isPodUpdated(oldPod, newPod))
      marker->mark = Mark::Moved;
  } else {
    for (const ClusterEvent event : context_.framework.eventsOf(oldPod, newPod))
      addEventIfAnyInFlight({event, oldPod, newPod});
  }
  if (context_.framework.setup().eventRules.emitsUpdatesOfNominatedPods)
    emitNominatedPodUpdate(context_, oldPod, newPod, nominatedNode(uid));
  return true;
}

/// A pod's strategy is the strongest over the events after its marker. So the order of the events
/// between two markers makes no difference, and neither do repeats. Upstream appends every event.
/// We keep them as a sorted set, so that equal states compare equal.
void PriorityQueue::appendEvent(const InFlightItem& event) {
  auto& items = queue_.inFlightEvents;
  if (items.empty()) return;
  assert(items.front().isMarker());
  InFlightItem* first = items.end();
  while (!(first - 1)->isMarker()) --first;
  insertEvent(revisions_, items, first, event);
}

/// Decides where a failed pod goes, from the events that came while it was in flight. This is in
/// scheduling_queue.go, and includes clusterEventsForPod.
PriorityQueue::QueueingStrategy PriorityQueue::determineSchedulingHintForInFlightPod(
    const QueuedPodInfo& entry, ObjectId inFlightAs) {
  using enum QueueingStrategy;
  const InFlightItem* marker = markerOf(inFlightAs);
  if (marker == nullptr) return AfterBackoff;
  // These releases requeue the pod if any event at all has come (moveRequestCycle).
  if (entry.rejectors == 0 ? release_.oldBug(B08_ErrorIsTreatedAsRejection)
                           : release_.lacks(Feature::SchedulerQueueingHints))
    return marker->mark == Mark::Moved ? AfterBackoff : Skip;
  // An error may be transient, so the pod is retried without any event.
  if (entry.rejectors == 0) return AfterBackoff;
  if (release_.mutant(B07_DoneHidesLaterEvents) && marker->mark == Mark::Blind) return Skip;
  QueueingStrategy strategy = Skip;
  const auto& items = queue_.inFlightEvents;
  for (const InFlightItem& item : std::span(marker, items.data() + items.size())) {
    if (!item.isMarker())
      strategy =
          std::max(strategy, isPodWorthRequeuing(entry, {item.event, item.before, item.after}));
  }
  return strategy;
}

/// Removes the pod's marker. The events after it join those before it, or are dropped if no earlier
/// pod is in flight to read them.
void PriorityQueue::done(ObjectId pod) {
  auto& items = queue_.inFlightEvents;
  const InFlightItem* marker = markerOf(pod);
  if (marker == nullptr) return;
  const auto at = items.begin() + (marker - items.data());
  SmallVector<InFlightItem> later(at + 1, items.end());
  if (release_.mutant(B07_DoneHidesLaterEvents) && at == items.begin()) blindNextMarker(later);
  items.erase(at, items.end());
  for (const InFlightItem& item : later) {
    if (item.isMarker()) {
      items.push_back(item);
    } else {
      appendEvent(item);
    }
  }
}

}  // namespace schedcheck
