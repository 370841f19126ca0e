// The containers of the queue: active_queue.go, backoff_queue.go and unschedulable_entities.go in
// pkg/scheduler/backend/queue. Upstream has three heaps and a map, each keyed by the pod's name. We
// have one sorted list, in which each entry says where it is.
#include <algorithm>
#include <cassert>

#include "reference/scheduling_queue.hpp"

namespace schedcheck {

const QueuedPodInfo* findEntry(const RevisionStore& revisions, const QueueState& queue,
                               RevisionId pod) {
  const ObjectKey& name = revisions[pod].name;
  const QueuedPodInfo* nearest = nullptr;
  for (const QueuedPodInfo& entry : queue.entries) {
    if (revisions[entry.pod].name == name && (nearest == nullptr || entry.where < nearest->where))
      nearest = &entry;
  }
  return nearest;
}

QueuedPodInfo* PriorityQueue::findByName(RevisionId pod) {
  return const_cast<QueuedPodInfo*>(findEntry(revisions_, queue_, pod));
}

QueuedPodInfo* PriorityQueue::findByUid(RevisionId pod) {
  const auto at =
      std::ranges::find(queue_.entries, revisions_.objectIdOf(pod),
                        [&](const QueuedPodInfo& one) { return revisions_.objectIdOf(one.pod); });
  return at == queue_.entries.end() ? nullptr : &*at;
}

/// Gives the entry the newest timestamp, which puts it last among the pods of its priority.
QueuedPodInfo& PriorityQueue::insert(const QueuedPodInfo& entry) {
  QueuedPodInfo& inserted = insertInOrder(queue_.entries, entry, [&](const QueuedPodInfo& one) {
    return -revisions_[one.pod].priority;
  });
  addToGauge(inserted, +1);
  return inserted;
}

void PriorityQueue::erase(const QueuedPodInfo* entry) {
  addToGauge(*entry, -1);
  queue_.entries.erase(queue_.entries.begin() + (entry - queue_.entries.data()));
}

/// Upstream's containers are keyed by name, so a pod that enters one overwrites any other pod of
/// its name there. Entering activeQ or backoffQ also deletes that name from unschedulablePods. This
/// does both, after `pod` has moved. Two entries share a name only when a deleted pod has been
/// requeued (N16) and a pod of that name has been created since.
void PriorityQueue::dropOverwrittenEntries(RevisionId pod) {
  if (release_.lacks(Feature::AddOverwritesUnschedulable)) return;
  auto& entries = queue_.entries;
  const auto own = std::ranges::find(entries, pod, &QueuedPodInfo::pod);
  assert(own != entries.end());
  const QueuedPodInfo moved = *own;
  for (std::size_t i = entries.size(); i-- > 0;) {
    QueuedPodInfo& other = entries[i];
    if (other.pod == pod || revisions_[other.pod].name != revisions_[pod].name) continue;
    // Upstream takes the overwritten pod off the `unschedulable` gauge even if it was gated.
    if (other.where == SubQueue::Unschedulable) other.gatingPlugin = 0;
    if (other.where == SubQueue::Unschedulable || other.where == moved.where ||
        (isBackingOff(other) && isBackingOff(moved)) || release_.lacks(Feature::SameNameCoexists))
      erase(&other);
  }
}

/// Changes the gauge of the entry's sub-queue. A gauge that a defect makes drift stops one step
/// outside its possible range. That is enough to show the defect, and keeps the states finite.
void PriorityQueue::addToGauge(const QueuedPodInfo& entry, int change) {
  Gauges& gauges = queue_.gauges;
  std::int16_t& waiting = entry.gatingPlugin != 0 ? gauges.gated : gauges.unschedulable;
  std::int16_t& queued = entry.where == SubQueue::Active ? gauges.active : gauges.backoff;
  std::int16_t& gauge = entry.where == SubQueue::Unschedulable ? waiting : queued;
  gauge = static_cast<std::int16_t>(
      std::clamp(gauge + change, -1, static_cast<int>(queue_.entries.size()) + 1));
  if (queue_.keepsBooks)
    gauges.reasons = static_cast<std::int16_t>(gauges.reasons + (change * countReasons(entry)));
}

/// Counts a failure and sets the backoff, as calculateBackoffDuration does: the delay doubles with
/// each failure, up to the configured maximum. A search has no clock, so there the pod is merely
/// marked as backing off.
void PriorityQueue::startBackoff(QueuedPodInfo& entry) const {
  Backoff& backoff = entry.backoff;
  backoff.secondsLeft = 1;
  if (!context_.state.timed) return;
  const SchedulerConfig& config = context_.framework.setup().config;
  const auto delay = [&](int failures) {
    return std::min(std::int64_t{config.initialBackoffSeconds} << (failures - 1),
                    std::int64_t{config.maxBackoffSeconds});
  };
  const bool isError = entry.rejectors == 0 && !release_.lacks(Feature::ErrorCounter);
  if (!isError) backoff.errors = 0;
  std::uint8_t& failures = isError ? backoff.errors : backoff.rejections;
  if (failures == 0 || delay(failures) < config.maxBackoffSeconds) ++failures;
  // With this gate upstream rounds times down to whole seconds (alignToWindow), so a pod is still
  // backing off during the second in which its backoff ends.
  backoff.secondsLeft = static_cast<std::uint16_t>(
      delay(failures) + (release_.has(Feature::SchedulerPopFromBackoffQ) ? 1 : 0));
}

}  // namespace schedcheck
