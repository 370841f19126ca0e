// What older releases do and the newest one does not. The callers guard each function with `lacks`
// or `oldBug`, and preCheckFor asks EventRules.
#include <algorithm>

#include "reference/variants.hpp"

namespace schedcheck {

/// Before 1.37, the queue holds at most one entry for each name. This makes room for a new pod's
/// entry, and returns false if the new pod is dropped instead, which can happen if it is gated.
bool PriorityQueue::makeRoomForName(const QueuedPodInfo& entry) {
  QueuedPodInfo* other = findByName(entry.pod);
  if (other == nullptr) return true;
  if (!release_.lacks(Feature::AddOverwritesUnschedulable))
    return entry.gatingPlugin == 0 || other->where == SubQueue::Unschedulable;
  if (entry.gatingPlugin != 0) return false;
  // Upstream takes the other pod off the `unschedulable` gauge even if it was gated.
  other->gatingPlugin = 0;
  erase(other);
  return true;
}

/// Without hints, the queue remembers only that some move was requested during a pod's attempt.
/// Upstream does that by comparing moveRequestCycle with the number of the pod's cycle.
void PriorityQueue::recordMoveRequest() {
  for (InFlightItem& item : queue_.inFlightEvents) {
    if (item.mark == Mark::InFlight) item.mark = Mark::Moved;
  }
}

/// S02: the failure handler reads the number of the current cycle, and not that of its pod's. So
/// each Pop makes the earlier move requests count for no pod.
void PriorityQueue::clearMoveRequest() {
  for (InFlightItem& item : queue_.inFlightEvents) {
    if (item.mark == Mark::Moved) item.mark = Mark::InFlight;
  }
}

/// B32: a second Pop of one pod overwrites its entry of inFlightPods, so that the first marker is
/// never removed. One such marker already keeps every later event for ever. We leak no more than
/// one, to keep the states finite.
void PriorityQueue::leakMarker(InFlightItem& marker) {
  if (std::ranges::count(queue_.inFlightEvents, Mark::Leaked, &InFlightItem::mark) > 0)
    return done(revisions_.objectIdOf(marker.after));
  marker.mark = Mark::Leaked;
}

/// B68 and B69: scheduler_unschedulable_pods keeps counting a pod for a plugin. The gauge stops
/// growing once it is too high, which keeps the states finite.
void PriorityQueue::leakReason() {
  int counted = 0;
  for (const QueuedPodInfo& entry : queue_.entries) counted += countReasons(entry);
  if (queue_.keepsBooks && queue_.gauges.reasons <= counted) ++queue_.gauges.reasons;
}

/// B66: the nominator takes an empty node name for a node. No Filter runs on that one.
void PriorityQueue::nominateNowhere(RevisionId pod) {
  QueuedPodInfo* entry = findByUid(pod);
  if (queue_.keepsBooks && entry != nullptr) entry->nominatedNowhere = true;
}

bool updateDespiteUid(const Context& context, std::size_t position) {
  auto& waiting = context.state.listeners;
  const auto deletion = waiting.begin() + static_cast<std::ptrdiff_t>(position);
  const RevisionId oldPod = deletion->before;
  const RevisionId newPod = (deletion + 1)->after;
  const Symbol oldNode = context.revisions[oldPod].node;
  const Symbol newNode = context.revisions[newPod].node;
  // The cache exits if an assigned pod changes its node. The restart then repairs everything.
  context.stepLog.exited = !oldNode.empty() && oldNode != newNode;
  if (!oldNode.empty() || !newNode.empty()) return false;
  waiting.erase(deletion, deletion + 2);
  PriorityQueue(context).update(oldPod, newPod);
  return true;
}

/// Older releases spare the queue some work in two ways. A node's event reaches only the pods that
/// pass a few quick filters on that node (preCheckForNode in eventhandlers.go). An assigned pod's
/// event reaches only the pods whose affinity matches it (B03 and B03b).
PreCheck preCheckFor(const Context& context, const EventInstance& event) {
  const EventFilter filter = context.framework.setup().eventRules.filterFor(event.event);
  if (filter == EventFilter::All) return {};
  if (filter == EventFilter::PassingPreCheck) {
    return [&](QueuedPodInfo& entry) {
      if (context.framework.passesPreCheck(entry.pod, event.after, context.state.cache))
        return true;
      // Whatever lets the node pass later has to make up for the withheld event. The fix forgets
      // the rejectors, since any event requeues a pod that has none.
      if (!context.framework.setup().eventRules.preCheckLosesEvents && entry.gatingPlugin == 0)
        entry.rejectors = entry.pending = 0;
      return false;
    };
  }
  return [&, filter](const QueuedPodInfo& entry) {
    const auto& revisions = context.revisions;
    return context.framework.isAffine(entry.pod, event.after, context.state.listers) ||
           (filter == EventFilter::AffineOrSpread &&
            revisions[entry.pod].name.ns == revisions[event.after].name.ns &&
            std::ranges::count(context.framework.profileOf(entry.pod).namesOf(entry.rejectors),
                               spreadPlugin) > 0);
  };
}

}  // namespace schedcheck
