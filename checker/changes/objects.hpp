// Finding and filtering the objects in a plain list, as change derivation and slicing keep them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

using Objects = std::vector<Object>;

/// Returns the object with this key, or null if there is none. The search is linear.
inline const Object* findObject(std::span<const Object> objects, const ObjectKey& key) {
  const auto found = std::ranges::find(objects, key, &Object::name);
  return found == objects.end() ? nullptr : &*found;
}

/// Returns pointers to the items that satisfy the predicate, in their order.
template <class Range, class Predicate>
auto pointersTo(const Range& items, const Predicate& predicate) {
  std::vector<const typename Range::value_type*> pointers;
  for (const auto& item : items) {
    if (predicate(item)) pointers.push_back(&item);
  }
  return pointers;
}

/// Returns pointers to all the items, in their order.
template <class Range>
auto pointersTo(const Range& items) {
  return pointersTo(items, [](const auto& /*item*/) { return true; });
}

}  // namespace schedcheck
