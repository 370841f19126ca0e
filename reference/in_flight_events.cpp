// The queue's in-flight log. A change that a snapshot missed was cached after Pop, so its event
// comes later still, and finds the pod either in the pool or in flight; this log is the second
// case.
#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {

InFlightItem* Queue::markerOf(ObjectId pod) const {
  for (InFlightItem& item : queue_.log) {
    if (item.isMarker() && item.mark != Mark::Leaked && revisions_.objectIdOf(item.after) == pod)
      return &item;
  }
  return nullptr;
}

bool Queue::takeOff(RevisionId pod) {
  auto& log = queue_.log;
  InFlightItem* earlier = markerOf(revisions_.objectIdOf(pod));
  if (earlier != nullptr && context_.has(Feature::QueueingHints)) {
    if (!context_.has(Switch::SecondPopLeaks)) return false;
    // One leaked marker holds the whole log, and more of them would make the states endless.
    if (std::ranges::count(log, Mark::Leaked, &InFlightItem::mark) == 0) {
      earlier->mark = Mark::Leaked;
    } else {
      done(revisions_.objectIdOf(pod));
    }
  }
  for (InFlightItem& item : log) {
    if (item.mark == Mark::Moved && context_.has(Switch::PopErasesMoves))
      item.mark = Mark::InFlight;
  }
  log.push_back({Mark::InFlight, {}, RevisionId::None, pod});
  return true;
}

void Queue::record(const EventInstance& occurrence) {
  const bool hints = context_.has(Feature::QueueingHints);
  if (hints) append({Mark::None, occurrence.event, occurrence.before, occurrence.after});
  if (hints && !context_.has(Switch::ErrorsPark)) return;
  for (InFlightItem& item : queue_.log) {
    if (item.mark == Mark::InFlight) item.mark = Mark::Moved;
  }
}

/// A pod's decision is the greatest over the events after its marker. Their order and their
/// repeats between two markers make no difference, so they are kept as a sorted set.
void Queue::append(const InFlightItem& fresh) {
  auto& log = queue_.log;
  if (log.empty()) return;
  auto at = log.end();
  for (auto item = log.end() - 1; !item->isMarker(); --item) {
    if (item->event == fresh.event && item->before == fresh.before && item->after == fresh.after)
      return;
    if (sortKey(revisions_, fresh) < sortKey(revisions_, *item)) at = item;
  }
  log.insert(at, fresh);
}

Queue::Decision Queue::decideFromLog(const QueuedPodInfo& entry, ObjectId flight) {
  const InFlightItem* marker = markerOf(flight);
  if (marker == nullptr || (entry.rejectors == 0 && !context_.has(Switch::ErrorsPark)))
    return Decision::AfterBackoff;
  if (entry.rejectors == 0 || !context_.has(Feature::QueueingHints)) {
    return marker->mark == Mark::Moved ? Decision::AfterBackoff : Decision::Skip;
  }
  Decision decision = Decision::Skip;
  if (marker->mark == Mark::Blind) return decision;
  for (const InFlightItem& item : std::span(marker, queue_.log.data() + queue_.log.size())) {
    if (!item.isMarker())
      decision = std::max(decision, decide(entry, {item.event, item.before, item.after}));
  }
  return decision;
}

void Queue::done(ObjectId pod) {
  auto& log = queue_.log;
  const InFlightItem* marker = markerOf(pod);
  if (marker == nullptr) return;
  // The events behind the marker join those before it, or go if no pod is in flight for them.
  const auto at = log.begin() + (marker - log.data());
  const SmallVector<InFlightItem> later(at + 1, log.end());
  log.erase(at, log.end());
  for (const InFlightItem& item : later) {
    if (!item.isMarker()) {
      append(item);
      continue;
    }
    const bool pruned = log.empty() && &item != later.data();
    log.push_back(item);
    if (pruned && item.mark == Mark::InFlight && context_.has(Switch::StartingPointPruned))
      log.back().mark = Mark::Blind;
  }
}

}  // namespace schedcheck
