// The longer planted faults, which no modelled release has. The callers guard each with `mutant`.
#include <algorithm>

#include "reference/scheduling_queue.hpp"

namespace schedcheck {

/// S04: a failed pod keeps its old timestamp, and so goes ahead of the others of its priority.
void PriorityQueue::keepOldTimestamp(QueuedPodInfo& entry) {
  QueuedPodInfo* first = std::find_if(queue_.entries.data(), &entry, [&](const QueuedPodInfo& one) {
    return revisions_[one.pod].priority == revisions_[entry.pod].priority;
  });
  std::rotate(first, &entry, &entry + 1);
}

/// B07: a pod in flight remembers the last event before its Pop as its starting point. When Done
/// prunes that event, the pod finds no events at all. `later` is what follows the first marker.
void PriorityQueue::blindNextMarker(SmallVector<InFlightItem>& later) {
  const auto next = std::ranges::find_if(later, &InFlightItem::isMarker);
  if (next != later.begin() && next != later.end() && next->mark == Mark::InFlight)
    next->mark = Mark::Blind;
}

}  // namespace schedcheck
