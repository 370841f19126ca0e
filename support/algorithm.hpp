// Lists that keep their order, and serve as sets or as groups.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace schedcheck {

/// False if it was there already.
template <class List>
bool appendUnique(List& list, const typename List::value_type& item) {
  if (std::ranges::find(list, item) != list.end()) return false;
  list.push_back(item);
  return true;
}

/// The objects that share a key, with the groups in the order of their first ones.
template <class Item, class KeyOf>
std::vector<std::vector<const Item*>> groupBy(const std::vector<const Item*>& items,
                                              const KeyOf& keyOf) {
  std::vector<std::vector<const Item*>> groups;
  std::map<std::string, std::size_t> positions;
  for (const Item* item : items) {
    const auto [at, fresh] = positions.emplace(keyOf(*item), groups.size());
    (fresh ? groups.emplace_back() : groups[at->second]).push_back(item);
  }
  return groups;
}

}  // namespace schedcheck
