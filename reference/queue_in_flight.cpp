// The queue's in-flight log. A change that a snapshot missed was cached after Pop, so its event
// comes later still, and finds the pod either in the pool or in flight; this log is the second
// case.
#include <algorithm>

#include "reference/queue.hpp"

namespace schedcheck {

Record* Queue::markerOf(SlotId pod) const {
  for (Record& item : queue_.log) {
    if (item.marker && catalog_.slotOf(item.after) == pod) return &item;
  }
  return nullptr;
}

/// A pod's decision is the greatest over the events after its marker. Their order and their
/// repeats between two markers make no difference, so they are kept as a sorted set.
void Queue::record(const Occurrence& occurrence) {
  auto& log = queue_.log;
  if (log.empty()) return;
  const auto key = [&](const Record& item) {
    return std::pair(catalog_.slotOf(item.after == RevId::None ? item.before : item.after),
                     item.event);
  };
  const Record fresh{false, occurrence.event, occurrence.before, occurrence.after};
  auto at = log.end();
  for (auto item = log.end() - 1; !item->marker; --item) {
    if (Occurrence{item->event, item->before, item->after} == occurrence) return;
    if (key(fresh) < key(*item)) at = item;
  }
  log.insert(at, fresh);
}

Queue::Decision Queue::decideFromLog(const Entry& entry) {
  if (entry.rejectors == 0) {
    return context_.has(Switch::ErrorsPark) ? Decision::Skip : Decision::AfterBackoff;
  }
  const Record* marker = markerOf(catalog_.slotOf(entry.pod));
  if (marker == nullptr) return Decision::AfterBackoff;
  Decision decision = Decision::Skip;
  for (const Record& item : std::span(marker, queue_.log.data() + queue_.log.size())) {
    if (!item.marker)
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
    if (item.marker) {
      log.push_back(item);
    } else {
      record({item.event, item.before, item.after});
    }
  }
}

}  // namespace schedcheck
