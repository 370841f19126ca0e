// Lists of the state whose order means nothing are kept sorted, so that equal states are the same
// bytes. Items with equal keys stay in the order of their coming, which does mean something.
#pragma once

#include <algorithm>
#include <utility>

#include "reference/state.hpp"

namespace schedcheck {

inline ObjectId sortKey(const RevisionStore& /*catalog*/, ObjectId assumed) {
  return assumed;
}

inline ObjectId sortKey(const RevisionStore& /*catalog*/, const Nomination& nomination) {
  return nomination.pod;
}

inline ObjectId sortKey(const RevisionStore& revisions, const Preemption& eviction) {
  return revisions.objectIdOf(eviction.preemptor);
}

inline auto sortKey(const RevisionStore& revisions, const Cycle& cycle) {
  return std::pair(cycle.binding, revisions.objectIdOf(cycle.pod));
}

/// For the events between two markers.
inline auto sortKey(const RevisionStore& revisions, const InFlightItem& item) {
  return std::pair(revisions.objectIdOf(latestOf(item.before, item.after)), item.event);
}

/// For a few items that are nearly in order.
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

/// Sorts them all, after objects have changed places.
inline void sortLists(const RevisionStore& revisions, State& state) {
  const auto sort = [&](auto&... lists) {
    (sortStably(revisions, lists.begin(), lists.end()), ...);
  };
  sort(state.assumed, state.queue.nominations, state.evictions, state.cycles);
  auto& log = state.queue.log;
  for (auto first = log.begin(); first != log.end();) {
    const auto last = std::find_if(++first, log.end(), [](auto& one) { return one.isMarker(); });
    sortStably(revisions, std::exchange(first, last), last);
  }
}

}  // namespace schedcheck
