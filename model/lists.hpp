// Short lists that keep their order, and serve as sets.
#pragma once

#include <algorithm>

namespace schedcheck {

/// False if it was there already.
template <class List>
bool addOnce(List& list, const typename List::value_type& item) {
  if (std::ranges::find(list, item) != list.end()) return false;
  list.push_back(item);
  return true;
}

}  // namespace schedcheck
