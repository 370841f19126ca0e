#include "reference/scheduling_queue.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace schedcheck {
namespace {

/// A gauge that has drifted this far has made its point, and stops so that the search ends.
constexpr int lowestGauge = -1;

/// Whether a gated pod hears of the event at all.
bool passesGate(const Context& context, const Entry& entry, Event event) {
  if (!context.delivery().reachesGatedPods) return false;
  if (event.isWildcard() && !context.has(Switch::FlushMissesGated)) return true;
  const Framework& framework = context.framework;
  return !context.has(Feature::GatingFilter) ||
         (framework.subscribers(framework.profileOf(entry.pod), event) & entry.gate) != 0;
}

bool gates(const Context& context, const Eviction& eviction) {
  if (!eviction.marked || !context.has(Feature::PatientEviction) ||
      !context.has(Switch::PreemptorStaysGated) || eviction.next != Action::Evict ||
      eviction.victims.size() != 1)
    return eviction.marked;
  // The last victim may leave before the call that evicts it.
  const Catalog& catalog = context.catalog;
  const Revision* last = catalog.find(
      catalog.lookUp(context.state.podLister, catalog.slotOf(eviction.victims.front())));
  return last != nullptr && !last->terminating;
}

}  // namespace

const Entry* findEntry(const Catalog& catalog, const QueueState& queue, RevId pod) {
  const Name& name = catalog[pod].name;
  const Entry* nearest = nullptr;
  for (const Entry& entry : queue.entries) {
    if (catalog[entry.pod].name == name && (nearest == nullptr || entry.where < nearest->where))
      nearest = &entry;
  }
  return nearest;
}

Entry* Queue::find(RevId pod) {
  const Entry* entry = findEntry(catalog_, queue_, pod);
  return entry == nullptr
             ? nullptr
             : &queue_.entries[static_cast<std::size_t>(entry - queue_.entries.data())];
}

void Queue::count(const Entry& entry, int change) {
  Gauges& gauges = queue_.gauges;
  std::int16_t& parked = entry.gate != 0 ? gauges.gated : gauges.unschedulable;
  std::int16_t& queued = entry.where == SubQueue::Active ? gauges.active : gauges.backoff;
  std::int16_t& gauge = entry.where == SubQueue::Pool ? parked : queued;
  gauge = static_cast<std::int16_t>(
      std::clamp(gauge + change, lowestGauge, static_cast<int>(queue_.entries.size()) + 1));
}

/// The entry gets the newest timestamp.
Entry& Queue::insert(const Entry& entry) {
  Entry& inserted = insertInOrder(queue_.entries, entry,
                                  [&](const Entry& one) { return -catalog_[one.pod].priority; });
  count(inserted, +1);
  return inserted;
}

void Queue::erase(const Entry* entry) {
  count(*entry, -1);
  queue_.entries.erase(queue_.entries.begin() + (entry - queue_.entries.data()));
}

/// Sub-queues know pods by name. The namesake of a pod that has just been placed is left over from
/// a deleted pod (N16), or is the very pod that such a remnant pushes out.
void Queue::displaceNamesakes(RevId pod) {
  if (!context_.has(Feature::GatedNamesakeReplaces)) return;
  auto& entries = queue_.entries;
  const Entry placed = *std::ranges::find(entries, pod, &Entry::pod);
  for (std::size_t i = entries.size(); i-- > 0;) {
    Entry& other = entries[i];
    if (other.pod == pod || catalog_[other.pod].name != catalog_[pod].name) continue;
    if (other.where == SubQueue::Pool) {
      other.gate = 0;
    } else if (context_.has(Feature::NamesakesCoexist) && other.where != placed.where &&
               !(isBackingOff(other) && isBackingOff(placed))) {
      continue;
    }
    erase(&other);
  }
}

Queue::Decision Queue::decide(const Entry& entry, const Occurrence& occurrence) {
  if (entry.rejectors == 0) return Decision::AfterBackoff;
  if (occurrence.event.isWildcard()) {
    const bool forIt = occurrence.after == RevId::None ||
                       catalog_.slotOf(occurrence.after) == catalog_.slotOf(entry.pod);
    return forIt ? Decision::AfterBackoff : Decision::Skip;
  }
  const HintAnswers answers =
      context_.framework.hints(entry.pod, entry.rejectors, occurrence, context_.state.listers);
  context_.journal.hints.push_back({entry.pod, occurrence, entry.rejectors, answers});
  if (context_.has(Switch::TwoHintsNeeded) && std::has_single_bit(answers.queue))
    return Decision::Skip;
  if ((answers.queue & entry.pending) != 0) return Decision::Immediately;
  return answers.queue != 0 ? Decision::AfterBackoff : Decision::Skip;
}

/// The plugin that gated the pod last time goes first. Earlier rejectors stay rejectors.
bool Queue::preEnqueue(Entry& entry) {
  const Profile& profile = context_.framework.profileOf(entry.pod);
  const auto admits = [&](PluginId id) {
    if (id != profile.preemption) return context_.call(Point::PreEnqueue, id, entry.pod).ok();
    const bool marked = std::ranges::any_of(context_.state.evictions, [&](const Eviction& one) {
      return catalog_.slotOf(one.preemptor) == catalog_.slotOf(entry.pod) && gates(context_, one);
    });
    static const Symbol rule = "preempting";
    return context_
        .note(Point::PreEnqueue, id, entry.pod, {},
              marked ? Status{Code::Unresolvable, rule} : Status{})
        .ok();
  };
  if (entry.gate != 0 && !admits(static_cast<PluginId>(std::countr_zero(entry.gate)))) return false;
  const PluginSet asked = std::exchange(entry.gate, 0);
  for (const PluginId id : profile.at(Point::PreEnqueue)) {
    if (only(id) == asked || admits(id)) continue;
    entry.gate = only(id);
    entry.rejectors |= only(id);
    return false;
  }
  return true;
}

/// Chooses the entry's sub-queue. The caller keeps the gauges.
void Queue::place(Entry& entry, Decision decision) {
  entry.where = SubQueue::Pool;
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
Entry Queue::asActive(const Entry& entry) const {
  const PluginSet rejectors = context_.has(Switch::RejectorsCarried) ? entry.rejectors : 0;
  return {entry.pod, SubQueue::Active,
          rejectors, 0,
          0,         {entry.backoff.rejections, entry.backoff.errors, 0},
          0};
}

void Queue::add(RevId pod) {
  Entry entry{pod, {}, 0, 0, 0, {}, 0};
  place(entry, Decision::Immediately);
  if (const Entry* namesake = find(pod);
      namesake != nullptr && !context_.has(Feature::NamesakesCoexist)) {
    const bool replaces = context_.has(Feature::GatedNamesakeReplaces);
    if (entry.gate != 0 && (!replaces || namesake->where != SubQueue::Pool)) return;
    if (!replaces) erase(namesake);
  }
  insert(entry);
  displaceNamesakes(pod);
  if (entry.gate == 0 || context_.has(Feature::GatedNominees))
    nominate(pod, catalog_[pod].nominatedNode);
}

void Queue::update(RevId before, RevId after) {
  Record* marker = markerOf(catalog_.slotOf(after));
  if (marker != nullptr && !context_.has(Switch::UpdateDuplicates))
    return updateInFlight(*marker, before, after);
  Entry* entry = find(after);
  if (context_.has(Feature::NamesakesCoexist)) {
    const auto own = std::ranges::find(queue_.entries, catalog_.slotOf(after),
                                       [&](const Entry& one) { return catalog_.slotOf(one.pod); });
    entry = own == queue_.entries.end() ? nullptr : &*own;
  }
  if (entry == nullptr) return add(after);
  entry->pod = after;
  announceNomineeUpdate(before, after);
  refreshNomination(before, after);
  if (entry->where != SubQueue::Pool) return;
  updateInPool(*entry, before, after);
  displaceNamesakes(after);
}

void Queue::updateInFlight(Record& marker, RevId before, RevId after) {
  if (!context_.has(Switch::InFlightUpdateDropped)) marker.after = after;
  if (context_.has(Feature::QueueingHints)) {
    for (const Event event : context_.framework.eventsOf(before, after))
      record({event, before, after});
  } else if (marker.mark == Mark::InFlight && context_.framework.isUpdated(before, after)) {
    marker.mark = Mark::Moved;
  }
  announceNomineeUpdate(before, after);
}

void Queue::updateInPool(Entry& entry, RevId before, RevId after) {
  Entry counted = entry;
  const bool hinted = context_.delivery().asksAboutOwnUpdates;
  if (!hinted && !context_.framework.isUpdated(before, after)) return;
  for (const Event event : context_.framework.eventsOf(before, after)) {
    Decision decision = hinted ? decide(entry, {event, before, after}) : Decision::AfterBackoff;
    if (decision != Decision::Skip && context_.has(Switch::UpdateBypassesBackoff)) {
      decision = Decision::Immediately;
    }
    place(entry, decision);
    if (entry.where != SubQueue::Pool) break;
  }
  if (entry.where == SubQueue::Pool && context_.has(Switch::GaugeIgnoresGating)) return;
  if (entry.gate == 0 && context_.has(Switch::GaugeIgnoresUngating)) counted.gate = 0;
  count(counted, -1);
  count(entry, +1);
}

void Queue::remove(RevId pod) {
  nominate(pod, {});
  if (const Entry* entry = find(pod)) erase(entry);
  Record* marker = markerOf(catalog_.slotOf(pod));
  if (marker != nullptr && !context_.has(Switch::DeletedPodRequeued)) {
    marker->mark = Mark::Deleted;
  }
}

void Queue::activate(RevId pod) {
  context_.journal.activated.push_back(catalog_.slotOf(pod));
  Entry* entry = find(pod);
  for (Entry& other : queue_.entries) {
    if (catalog_[other.pod].name == catalog_[pod].name && other.where > entry->where)
      entry = &other;
  }
  if (entry != nullptr && entry->where != SubQueue::Active) {
    count(*entry, -1);
    if (entry->where != SubQueue::Pool && context_.has(Feature::ActivationSkipsGate) &&
        context_.has(Feature::PopFromBackoffQ)) {
      *entry = asActive(*entry);
    } else {
      place(*entry, Decision::Immediately);
    }
    count(*entry, +1);
    if (entry->where == SubQueue::Active) return displaceNamesakes(entry->pod);
  }
  if (isInFlight(catalog_.slotOf(pod)) && !context_.has(Switch::ActivationMissesInFlight))
    record({Event::wildcard(), RevId::None, pod});
}

void Queue::offer(Entry& entry, const Occurrence& occurrence) {
  if (entry.gate != 0 && !passesGate(context_, entry, occurrence.event)) return;
  const Decision decision = decide(entry, occurrence);
  if (decision == Decision::Skip) return;
  count(entry, -1);
  place(entry, decision);
  count(entry, +1);
}

void Queue::move(const Occurrence& occurrence, const PreCheck& preCheck) {
  if (!context_.framework.isOfInterest(occurrence.event)) return;
  context_.journal.events.push_back(occurrence);
  Small<RevId> offered;
  for (Entry& entry : queue_.entries) {
    if (entry.where != SubQueue::Pool || (preCheck && !preCheck(entry))) continue;
    offer(entry, occurrence);
    offered.push_back(entry.pod);
  }
  for (const RevId pod : offered) displaceNamesakes(pod);
  record(occurrence);
}

std::optional<std::size_t> Queue::head(const QueueState& queue, const Release& release) {
  std::optional<std::size_t> soonest;
  for (std::size_t i = 0; i < queue.entries.size(); ++i) {
    const Entry& entry = queue.entries[i];
    if (entry.where == SubQueue::Active) return i;
    if (entry.where == SubQueue::Backoff && release.has(Feature::PopFromBackoffQ) &&
        (!soonest || entry.backoff.secondsLeft < queue.entries[*soonest].backoff.secondsLeft)) {
      soonest = i;
    }
  }
  return soonest;
}

std::optional<Entry> Queue::pop() {
  const auto position = head(queue_, context_.framework.setup().release);
  assert(position);
  const Entry entry = queue_.entries[*position];
  erase(&queue_.entries[*position]);
  return takeOff(entry.pod) ? std::optional(entry) : std::nullopt;
}

void Queue::startBackoff(Entry& entry) const {
  Backoff& backoff = entry.backoff;
  backoff.secondsLeft = 1;
  if (!context_.state.timed) return;
  const Config& config = context_.framework.setup().config;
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

void Queue::requeue(Entry entry, SlotId flight) {
  const Record* marker = markerOf(flight);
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
  Entry* inserted = &insert(entry);
  if (context_.has(Switch::TimestampKept)) {
    Entry* first = std::find_if(queue_.entries.data(), inserted, [&](const Entry& one) {
      return catalog_[one.pod].priority == catalog_[entry.pod].priority;
    });
    std::rotate(first, inserted, inserted + 1);
  }
}

void Queue::flushBackoff(std::size_t position) {
  Entry& entry = queue_.entries[position];
  const Entry counted = entry;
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
  const Occurrence timeout{Event::wildcard()};
  Small<RevId> offered;
  for (Entry& entry : queue_.entries) {
    if (entry.where != SubQueue::Pool || entry.age < youngest) continue;
    offered.push_back(entry.pod);
    if (context_.has(Feature::FlushRestartsClock)) entry.age = 0;
    offer(entry, timeout);
  }
  if (offered.empty()) return;
  for (const RevId pod : offered) displaceNamesakes(pod);
  context_.journal.events.push_back(timeout);
  record(timeout);
}

}  // namespace schedcheck
