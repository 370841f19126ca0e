// Lists of the state whose order means nothing are kept sorted, so that equal states are the same
// bytes. Items with equal keys stay in the order of their coming, which does mean something.
#pragma once

#include <algorithm>
#include <utility>

#include "reference/state.hpp"

namespace schedcheck {

inline SlotId sortKey(const Catalog& /*catalog*/, SlotId assumed) {
  return assumed;
}

inline SlotId sortKey(const Catalog& /*catalog*/, const Nomination& nomination) {
  return nomination.pod;
}

inline SlotId sortKey(const Catalog& catalog, const Eviction& eviction) {
  return catalog.slotOf(eviction.preemptor);
}

inline auto sortKey(const Catalog& catalog, const Cycle& cycle) {
  return std::pair(cycle.binding, catalog.slotOf(cycle.pod));
}

/// For the events between two markers.
inline auto sortKey(const Catalog& catalog, const Record& item) {
  return std::pair(catalog.slotOf(latestOf(item.before, item.after)), item.event);
}

/// For a few items that are nearly in order.
template <class Iterator>
void sortStably(const Catalog& catalog, Iterator first, Iterator last) {
  for (auto next = first; next != last; ++next) {
    for (auto at = next; at != first && sortKey(catalog, *at) < sortKey(catalog, *(at - 1)); --at)
      std::iter_swap(at, at - 1);
  }
}

template <class T>
void insertSorted(const Catalog& catalog, Small<T>& list, T item) {
  insertInOrder(list, std::move(item), [&](const T& one) { return sortKey(catalog, one); });
}

/// Sorts them all, after objects have changed places.
inline void sortLists(const Catalog& catalog, State& state) {
  const auto sort = [&](auto&... lists) { (sortStably(catalog, lists.begin(), lists.end()), ...); };
  sort(state.assumed, state.queue.nominations, state.evictions, state.cycles);
  auto& log = state.queue.log;
  for (auto first = log.begin(); first != log.end();) {
    const auto last = std::find_if(++first, log.end(), [](auto& one) { return one.isMarker(); });
    sortStably(catalog, std::exchange(first, last), last);
  }
}

}  // namespace schedcheck
