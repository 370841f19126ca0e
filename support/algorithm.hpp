// Small algorithms on sequences that C++20 lacks. All of them keep the order of their input.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace schedcheck {

/// Appends the item unless the list already contains it. Returns whether it was appended.
template <class List>
bool appendUnique(List& list, const typename List::value_type& item) {
  if (std::ranges::find(list, item) != list.end()) return false;
  list.push_back(item);
  return true;
}

/// Partitions the items by the string that `keyOf` gives. The groups are in order of first
/// appearance.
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

/// Returns `function(item)` for each item. The function is called once per item, in order.
template <class Range, class Function>
auto mapToVector(Range&& range, const Function& function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, std::ranges::range_reference_t<Range>>>>
      results;
  results.reserve(std::ranges::size(range));
  for (auto&& item : range) results.push_back(std::invoke(function, item));
  return results;
}

/// Returns copies of the items for which the predicate holds.
template <class Range, class Predicate>
auto filterToVector(const Range& range, const Predicate& keep) {
  std::vector<std::ranges::range_value_t<Range>> kept;
  std::ranges::copy_if(range, std::back_inserter(kept), keep);
  return kept;
}

/// Splits the text at each separator. Empty pieces are kept, so the result is never empty.
inline std::vector<std::string> splitOn(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size(); start += pieces.back().size() + 1)
    pieces.emplace_back(text.substr(start, text.find(separator, start) - start));
  return pieces;
}

/// Returns what follows the last slash, or the whole text if it has none.
inline std::string basenameOf(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace schedcheck
