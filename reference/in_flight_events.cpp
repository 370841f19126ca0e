// The queue's in-flight log. A change that a snapshot missed was cached after Pop, so its event
// comes later still, and finds the pod either in the pool or in flight; this log is the second
// case.
#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {

Record* Queue::markerOf(SlotId pod) const {
  for (Record& item : queue_.log) {
    if (item.isMarker() && item.mark != Mark::Leaked && catalog_.slotOf(item.after) == pod)
      return &item;
  }
  return nullptr;
}

bool Queue::takeOff(RevId pod) {
  auto& log = queue_.log;
  Record* earlier = markerOf(catalog_.slotOf(pod));
  if (earlier != nullptr && context_.has(Feature::QueueingHints)) {
    if (!context_.has(Switch::SecondPopLeaks)) return false;
    // One leaked marker holds the whole log, and more of them would make the states endless.
    if (std::ranges::count(log, Mark::Leaked, &Record::mark) == 0) {
      earlier->mark = Mark::Leaked;
    } else {
      done(catalog_.slotOf(pod));
    }
  }
  for (Record& item : log) {
    if (item.mark == Mark::Moved && context_.has(Switch::PopErasesMoves))
      item.mark = Mark::InFlight;
  }
  log.push_back({Mark::InFlight, {}, RevId::None, pod});
  return true;
}

void Queue::record(const Occurrence& occurrence) {
  const bool hints = context_.has(Feature::QueueingHints);
  if (hints) append({Mark::None, occurrence.event, occurrence.before, occurrence.after});
  if (hints && !context_.has(Switch::ErrorsPark)) return;
  for (Record& item : queue_.log) {
    if (item.mark == Mark::InFlight) item.mark = Mark::Moved;
  }
}

/// A pod's decision is the greatest over the events after its marker. Their order and their
/// repeats between two markers make no difference, so they are kept as a sorted set.
void Queue::append(const Record& fresh) {
  auto& log = queue_.log;
  if (log.empty()) return;
  auto at = log.end();
  for (auto item = log.end() - 1; !item->isMarker(); --item) {
    if (item->event == fresh.event && item->before == fresh.before && item->after == fresh.after)
      return;
    if (sortKey(catalog_, fresh) < sortKey(catalog_, *item)) at = item;
  }
  log.insert(at, fresh);
}

Queue::Decision Queue::decideFromLog(const Entry& entry, SlotId flight) {
  const Record* marker = markerOf(flight);
  if (marker == nullptr || (entry.rejectors == 0 && !context_.has(Switch::ErrorsPark)))
    return Decision::AfterBackoff;
  if (entry.rejectors == 0 || !context_.has(Feature::QueueingHints)) {
    return marker->mark == Mark::Moved ? Decision::AfterBackoff : Decision::Skip;
  }
  Decision decision = Decision::Skip;
  if (marker->mark == Mark::Blind) return decision;
  for (const Record& item : std::span(marker, queue_.log.data() + queue_.log.size())) {
    if (!item.isMarker())
      decision = std::max(decision, decide(entry, {item.event, item.before, item.after}));
  }
  return decision;
}

void Queue::done(SlotId pod) {
  auto& log = queue_.log;
  const Record* marker = markerOf(pod);
  if (marker == nullptr) return;
  // The events behind the marker join those before it, or go if no pod is in flight for them.
  const auto at = log.begin() + (marker - log.data());
  const Small<Record> later(at + 1, log.end());
  log.erase(at, log.end());
  for (const Record& item : later) {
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
