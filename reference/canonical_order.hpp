// Some lists of the state are really sets. They are kept sorted, so that equal states consist of
// the same bytes and a search recognises them. Items with equal keys stay in the order in which
// they came, because that order does have a meaning.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "reference/state.hpp"

namespace schedcheck {

inline ObjectId sortKey(const RevisionStore& /*revisions*/, ObjectId assumed) {
  return assumed;
}

inline ObjectId sortKey(const RevisionStore& /*revisions*/, const Nomination& nomination) {
  return nomination.pod;
}

inline ObjectId sortKey(const RevisionStore& revisions, const Preemption& preemption) {
  return revisions.objectIdOf(preemption.preemptor);
}

inline auto sortKey(const RevisionStore& revisions, const PluginTimer& timer) {
  return std::pair(revisions.objectIdOf(timer.pod), timer.plugin);
}

inline auto sortKey(const RevisionStore& revisions, const Cycle& cycle) {
  return std::pair(cycle.binding, revisions.objectIdOf(cycle.pod));
}

/// This key orders the FIFOs if each object has its own. Pods of one name share theirs.
inline ObjectId sortKey(const RevisionStore& revisions, const Notification& notification) {
  return revisions.firstOfName(revisions.objectIdOf(notification.latest()));
}

/// This key orders the events between two markers of inFlightEvents.
inline auto sortKey(const RevisionStore& revisions, const InFlightItem& item) {
  return std::pair(revisions.objectIdOf(latestOf(item.before, item.after)), item.event);
}

/// This is insertion sort, which is the fastest for a few items that are nearly in order.
template <class Iterator>
void sortStably(const RevisionStore& revisions, Iterator first, Iterator last) {
  for (auto next = first; next != last; ++next) {
    for (auto at = next; at != first && sortKey(revisions, *at) < sortKey(revisions, *(at - 1));
         --at)
      std::iter_swap(at, at - 1);
  }
}

template <class T>
void insertSorted(const RevisionStore& revisions, SmallVector<T>& list, T item) {
  insertInOrder(list, std::move(item), [&](const T& one) { return sortKey(revisions, one); });
}

/// Adds an event to inFlightEvents, among those from `first` up to the next marker, unless it is
/// there already.
inline void insertEvent(const RevisionStore& revisions, SmallVector<InFlightItem>& log,
                        InFlightItem* first, const InFlightItem& event) {
  InFlightItem* const last = std::find_if(first, log.end(), std::mem_fn(&InFlightItem::isMarker));
  const auto isSame = [&](const InFlightItem& other) {
    return other.event == event.event && other.before == event.before && other.after == event.after;
  };
  if (std::any_of(first, last, isSame)) return;
  while (first != last && !(sortKey(revisions, event) < sortKey(revisions, *first))) ++first;
  log.insert(first, event);
}

/// Restores the order of all these lists, after symmetry reduction has renamed objects.
inline void sortLists(const RevisionStore& revisions, State& state) {
  const auto sort = [&](auto&... lists) {
    (sortStably(revisions, lists.begin(), lists.end()), ...);
  };
  sort(state.assumed, state.queue.nominations, state.preemptions, state.cycles, state.timers);
  if (state.ordersPerObject) sort(state.informers, state.listeners);
  auto& log = state.queue.inFlightEvents;
  for (auto first = log.begin(); first != log.end();) {
    const auto last = std::find_if(++first, log.end(), [](auto& one) { return one.isMarker(); });
    sortStably(revisions, std::exchange(first, last), last);
  }
}

}  // namespace schedcheck
