#include "reference/scheduling_queue.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace schedcheck {
namespace {

/// A gauge that has drifted this far has made its point, and stops so that the search ends.
constexpr int lowestGauge = -1;

/// Whether a gated pod hears of the event at all.
bool passesGate(const Context& context, const QueuedPodInfo& entry, ClusterEvent event) {
  if (!context.delivery().reachesGatedPods) return false;
  if (event.isWildcard() && !context.has(Switch::FlushMissesGated)) return true;
  const Framework& framework = context.framework;
  return !context.has(Feature::GatingFilter) ||
         (framework.subscribers(framework.profileOf(entry.pod), event) & entry.gate) != 0;
}

bool gates(const Context& context, const Preemption& eviction) {
  if (!eviction.marked || !context.has(Feature::PatientEviction) ||
      !context.has(Switch::PreemptorStaysGated) || eviction.next != StepKind::Evict ||
      eviction.victims.size() != 1)
    return eviction.marked;
  // The last victim may leave before the call that evicts it.
  const RevisionStore& revisions = context.revisions;
  const Revision* last = revisions.find(
      revisions.lookUp(context.state.podLister, revisions.objectIdOf(eviction.victims.front())));
  return last != nullptr && !last->terminating;
}

}  // namespace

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

QueuedPodInfo* Queue::find(RevisionId pod) {
  const QueuedPodInfo* entry = findEntry(revisions_, queue_, pod);
  return entry == nullptr
             ? nullptr
             : &queue_.entries[static_cast<std::size_t>(entry - queue_.entries.data())];
}

void Queue::count(const QueuedPodInfo& entry, int change) {
  Gauges& gauges = queue_.gauges;
  std::int16_t& parked = entry.gate != 0 ? gauges.gated : gauges.unschedulable;
  std::int16_t& queued = entry.where == SubQueue::Active ? gauges.active : gauges.backoff;
  std::int16_t& gauge = entry.where == SubQueue::Unschedulable ? parked : queued;
  gauge = static_cast<std::int16_t>(
      std::clamp(gauge + change, lowestGauge, static_cast<int>(queue_.entries.size()) + 1));
}

/// The entry gets the newest timestamp.
QueuedPodInfo& Queue::insert(const QueuedPodInfo& entry) {
  QueuedPodInfo& inserted = insertInOrder(queue_.entries, entry, [&](const QueuedPodInfo& one) {
    return -revisions_[one.pod].priority;
  });
  count(inserted, +1);
  return inserted;
}

void Queue::erase(const QueuedPodInfo* entry) {
  count(*entry, -1);
  queue_.entries.erase(queue_.entries.begin() + (entry - queue_.entries.data()));
}

/// Sub-queues know pods by name. The namesake of a pod that has just been placed is left over from
/// a deleted pod (N16), or is the very pod that such a remnant pushes out.
void Queue::displaceNamesakes(RevisionId pod) {
  if (!context_.has(Feature::GatedNamesakeReplaces)) return;
  auto& entries = queue_.entries;
  const QueuedPodInfo placed = *std::ranges::find(entries, pod, &QueuedPodInfo::pod);
  for (std::size_t i = entries.size(); i-- > 0;) {
    QueuedPodInfo& other = entries[i];
    if (other.pod == pod || revisions_[other.pod].name != revisions_[pod].name) continue;
    if (other.where == SubQueue::Unschedulable) {
      other.gate = 0;
    } else if (context_.has(Feature::NamesakesCoexist) && other.where != placed.where &&
               !(isBackingOff(other) && isBackingOff(placed))) {
      continue;
    }
    erase(&other);
  }
}

Queue::Decision Queue::decide(const QueuedPodInfo& entry, const EventInstance& occurrence) {
  if (entry.rejectors == 0) return Decision::AfterBackoff;
  if (occurrence.event.isWildcard()) {
    const bool forIt = occurrence.after == RevisionId::None ||
                       revisions_.objectIdOf(occurrence.after) == revisions_.objectIdOf(entry.pod);
    return forIt ? Decision::AfterBackoff : Decision::Skip;
  }
  const HintAnswers answers =
      context_.framework.hints(entry.pod, entry.rejectors, occurrence, context_.state.listers);
  context_.stepLog.hints.push_back({entry.pod, occurrence, entry.rejectors, answers});
  if (context_.has(Switch::TwoHintsNeeded) && std::has_single_bit(answers.queue))
    return Decision::Skip;
  if ((answers.queue & entry.pending) != 0) return Decision::Immediately;
  return answers.queue != 0 ? Decision::AfterBackoff : Decision::Skip;
}

/// The plugin that gated the pod last time goes first. Earlier rejectors stay rejectors.
bool Queue::preEnqueue(QueuedPodInfo& entry) {
  const Profile& profile = context_.framework.profileOf(entry.pod);
  const auto admits = [&](PluginId id) {
    if (id != profile.preemption)
      return context_.call(ExtensionPoint::PreEnqueue, id, entry.pod).ok();
    const bool marked = std::ranges::any_of(context_.state.evictions, [&](const Preemption& one) {
      return revisions_.objectIdOf(one.preemptor) == revisions_.objectIdOf(entry.pod) &&
             gates(context_, one);
    });
    static const Symbol rule = "preempting";
    return context_
        .note(ExtensionPoint::PreEnqueue, id, entry.pod, {},
              marked ? Status{Code::Unresolvable, rule} : Status{})
        .ok();
  };
  if (entry.gate != 0 && !admits(static_cast<PluginId>(std::countr_zero(entry.gate)))) return false;
  const PluginSet asked = std::exchange(entry.gate, 0);
  for (const PluginId id : profile.at(ExtensionPoint::PreEnqueue)) {
    if (only(id) == asked || admits(id)) continue;
    entry.gate = only(id);
    entry.rejectors |= only(id);
    return false;
  }
  return true;
}

/// Chooses the entry's sub-queue. The caller keeps the gauges.
void Queue::place(QueuedPodInfo& entry, Decision decision) {
  entry.where = SubQueue::Unschedulable;
  if (decision == Decision::Skip) return;
  const bool waits = decision == Decision::AfterBackoff && entry.backoff.secondsLeft > 0 &&
                     (entry.gate == 0 || !context_.has(Switch::GatedPodsSkipBackoff));
  // When Pop takes from backoffQ, that is the last door; otherwise the backoff flush is.
  if ((!waits || context_.has(Feature::PopFromBackoffQ)) && !preEnqueue(entry)) return;
  if (waits) {
    entry.where = entry.rejectors != 0 ? SubQueue::Backoff : SubQueue::Error;
    return;
  }
  entry = asActive(entry);
}

/// Without all that nothing reads again before Pop clears it.
QueuedPodInfo Queue::asActive(const QueuedPodInfo& entry) const {
  const PluginSet rejectors = context_.has(Switch::RejectorsCarried) ? entry.rejectors : 0;
  return {entry.pod, SubQueue::Active,
          rejectors, 0,
          0,         {entry.backoff.rejections, entry.backoff.errors, 0},
          0};
}

void Queue::add(RevisionId pod) {
  QueuedPodInfo entry{pod, {}, 0, 0, 0, {}, 0};
  place(entry, Decision::Immediately);
  if (const QueuedPodInfo* namesake = find(pod);
      namesake != nullptr && !context_.has(Feature::NamesakesCoexist)) {
    const bool replaces = context_.has(Feature::GatedNamesakeReplaces);
    if (entry.gate != 0 && (!replaces || namesake->where != SubQueue::Unschedulable)) return;
    if (!replaces) erase(namesake);
  }
  insert(entry);
  displaceNamesakes(pod);
  if (entry.gate == 0 || context_.has(Feature::GatedNominees))
    nominate(pod, revisions_[pod].nominatedNode);
}

void Queue::update(RevisionId before, RevisionId after) {
  InFlightItem* marker = markerOf(revisions_.objectIdOf(after));
  if (marker != nullptr && !context_.has(Switch::UpdateDuplicates))
    return updateInFlight(*marker, before, after);
  QueuedPodInfo* entry = find(after);
  if (context_.has(Feature::NamesakesCoexist)) {
    const auto own =
        std::ranges::find(queue_.entries, revisions_.objectIdOf(after),
                          [&](const QueuedPodInfo& one) { return revisions_.objectIdOf(one.pod); });
    entry = own == queue_.entries.end() ? nullptr : &*own;
  }
  if (entry == nullptr) return add(after);
  entry->pod = after;
  announceNomineeUpdate(before, after);
  refreshNomination(before, after);
  if (entry->where != SubQueue::Unschedulable) return;
  updateInPool(*entry, before, after);
  displaceNamesakes(after);
}

void Queue::updateInFlight(InFlightItem& marker, RevisionId before, RevisionId after) {
  if (!context_.has(Switch::InFlightUpdateDropped)) marker.after = after;
  if (context_.has(Feature::QueueingHints)) {
    for (const ClusterEvent event : context_.framework.eventsOf(before, after))
      record({event, before, after});
  } else if (marker.mark == Mark::InFlight && context_.framework.isUpdated(before, after)) {
    marker.mark = Mark::Moved;
  }
  announceNomineeUpdate(before, after);
}

void Queue::updateInPool(QueuedPodInfo& entry, RevisionId before, RevisionId after) {
  QueuedPodInfo counted = entry;
  const bool hinted = context_.delivery().asksAboutOwnUpdates;
  if (!hinted && !context_.framework.isUpdated(before, after)) return;
  for (const ClusterEvent event : context_.framework.eventsOf(before, after)) {
    Decision decision = hinted ? decide(entry, {event, before, after}) : Decision::AfterBackoff;
    if (decision != Decision::Skip && context_.has(Switch::UpdateBypassesBackoff)) {
      decision = Decision::Immediately;
    }
    place(entry, decision);
    if (entry.where != SubQueue::Unschedulable) break;
  }
  if (entry.where == SubQueue::Unschedulable && context_.has(Switch::GaugeIgnoresGating)) return;
  if (entry.gate == 0 && context_.has(Switch::GaugeIgnoresUngating)) counted.gate = 0;
  count(counted, -1);
  count(entry, +1);
}

void Queue::remove(RevisionId pod) {
  nominate(pod, {});
  if (const QueuedPodInfo* entry = find(pod)) erase(entry);
  InFlightItem* marker = markerOf(revisions_.objectIdOf(pod));
  if (marker != nullptr && !context_.has(Switch::DeletedPodRequeued)) {
    marker->mark = Mark::Deleted;
  }
}

void Queue::activate(RevisionId pod) {
  context_.stepLog.activated.push_back(revisions_.objectIdOf(pod));
  QueuedPodInfo* entry = find(pod);
  for (QueuedPodInfo& other : queue_.entries) {
    if (revisions_[other.pod].name == revisions_[pod].name && other.where > entry->where)
      entry = &other;
  }
  if (entry != nullptr && entry->where != SubQueue::Active) {
    count(*entry, -1);
    if (entry->where != SubQueue::Unschedulable && context_.has(Feature::ActivationSkipsGate) &&
        context_.has(Feature::PopFromBackoffQ)) {
      *entry = asActive(*entry);
    } else {
      place(*entry, Decision::Immediately);
    }
    count(*entry, +1);
    if (entry->where == SubQueue::Active) return displaceNamesakes(entry->pod);
  }
  if (isInFlight(revisions_.objectIdOf(pod)) && !context_.has(Switch::ActivationMissesInFlight))
    record({ClusterEvent::wildcard(), RevisionId::None, pod});
}

void Queue::offer(QueuedPodInfo& entry, const EventInstance& occurrence) {
  if (entry.gate != 0 && !passesGate(context_, entry, occurrence.event)) return;
  const Decision decision = decide(entry, occurrence);
  if (decision == Decision::Skip) return;
  count(entry, -1);
  place(entry, decision);
  count(entry, +1);
}

void Queue::move(const EventInstance& occurrence, const PreCheck& preCheck) {
  if (!context_.framework.isOfInterest(occurrence.event)) return;
  context_.stepLog.events.push_back(occurrence);
  SmallVector<RevisionId> offered;
  for (QueuedPodInfo& entry : queue_.entries) {
    if (entry.where != SubQueue::Unschedulable || (preCheck && !preCheck(entry))) continue;
    offer(entry, occurrence);
    offered.push_back(entry.pod);
  }
  for (const RevisionId pod : offered) displaceNamesakes(pod);
  record(occurrence);
}

std::optional<std::size_t> Queue::head(const QueueState& queue, const Release& release) {
  std::optional<std::size_t> soonest;
  for (std::size_t i = 0; i < queue.entries.size(); ++i) {
    const QueuedPodInfo& entry = queue.entries[i];
    if (entry.where == SubQueue::Active) return i;
    if (entry.where == SubQueue::Backoff && release.has(Feature::PopFromBackoffQ) &&
        (!soonest || entry.backoff.secondsLeft < queue.entries[*soonest].backoff.secondsLeft)) {
      soonest = i;
    }
  }
  return soonest;
}

std::optional<QueuedPodInfo> Queue::pop() {
  const auto position = head(queue_, context_.framework.setup().release);
  assert(position);
  const QueuedPodInfo entry = queue_.entries[*position];
  erase(&queue_.entries[*position]);
  return takeOff(entry.pod) ? std::optional(entry) : std::nullopt;
}

void Queue::startBackoff(QueuedPodInfo& entry) const {
  Backoff& backoff = entry.backoff;
  backoff.secondsLeft = 1;
  if (!context_.state.timed) return;
  const SchedulerConfig& config = context_.framework.setup().config;
  const auto delay = [&](int failures) {
    return std::min(std::int64_t{config.initialBackoffSeconds} << (failures - 1),
                    std::int64_t{config.maxBackoffSeconds});
  };
  const bool error = entry.rejectors == 0 && context_.has(Feature::ErrorCounter);
  if (!error) backoff.errors = 0;
  std::uint8_t& failures = error ? backoff.errors : backoff.rejections;
  if (failures == 0 || delay(failures) < config.maxBackoffSeconds) ++failures;
  // With whole-second flooring, a pod is still backing off during the second of its expiry.
  backoff.secondsLeft = static_cast<std::uint16_t>(
      delay(failures) + (context_.has(Feature::PopFromBackoffQ) ? 1 : 0));
}

void Queue::requeue(QueuedPodInfo entry, ObjectId flight) {
  const InFlightItem* marker = markerOf(flight);
  if (marker != nullptr && marker->mark == Mark::Deleted) return;
  // Where the marker follows the pod's updates, its copy is the one that agrees with the log; the
  // lister's may be older or newer.
  if (marker != nullptr && !context_.has(Switch::InFlightUpdateDropped) &&
      !context_.has(Switch::UpdateDuplicates)) {
    entry.pod = marker->after;
  }
  if (find(entry.pod) != nullptr) return;
  startBackoff(entry);
  place(entry, decideFromLog(entry, flight));
  QueuedPodInfo* inserted = &insert(entry);
  if (context_.has(Switch::TimestampKept)) {
    QueuedPodInfo* first =
        std::find_if(queue_.entries.data(), inserted, [&](const QueuedPodInfo& one) {
          return revisions_[one.pod].priority == revisions_[entry.pod].priority;
        });
    std::rotate(first, inserted, inserted + 1);
  }
}

void Queue::flushBackoff(std::size_t position) {
  QueuedPodInfo& entry = queue_.entries[position];
  const QueuedPodInfo counted = entry;
  entry.backoff.secondsLeft = 0;
  if (context_.has(Feature::PopFromBackoffQ) || context_.has(Switch::FlushSkipsPreEnqueue)) {
    entry = asActive(entry);
  } else {
    place(entry, Decision::Immediately);
  }
  if (context_.has(Switch::FlushKeepsGauges)) return;
  count(counted, -1);
  count(entry, +1);
  displaceNamesakes(entry.pod);
}

void Queue::flushPool() {
  if (context_.has(Switch::NoPoolFlush)) return;
  const int youngest =
      context_.state.timed ? poolSeconds(context_.framework.setup().release) + 1 : 0;
  const EventInstance timeout{ClusterEvent::wildcard()};
  SmallVector<RevisionId> offered;
  for (QueuedPodInfo& entry : queue_.entries) {
    if (entry.where != SubQueue::Unschedulable || entry.age < youngest) continue;
    offered.push_back(entry.pod);
    if (context_.has(Feature::FlushRestartsClock)) entry.age = 0;
    offer(entry, timeout);
  }
  if (offered.empty()) return;
  for (const RevisionId pod : offered) displaceNamesakes(pod);
  context_.stepLog.events.push_back(timeout);
  record(timeout);
}

}  // namespace schedcheck
