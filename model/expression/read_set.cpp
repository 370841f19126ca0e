#include "model/expression/read_set.hpp"

#include <algorithm>

namespace schedcheck {

bool DynamicReadSet::read(const Value& map, Symbol key) const {
  if (map.isNull()) return false;
  const auto asked = keys.find(map.identity());
  return whole.contains(map.identity()) || (asked != keys.end() && asked->second.contains(key));
}

bool DynamicReadSet::touchedBy(const Value& before, const Value& after) const {
  const auto touched = [&](Symbol key) {
    if (before[key] == after[key] || (!read(before, key) && !read(after, key))) return false;
    const Value& inner = before.has(key) ? before[key] : after[key];
    const bool opened = keys.contains(inner.identity()) || whole.contains(inner.identity());
    return !opened || touchedBy(before[key], after[key]);
  };
  return std::ranges::any_of(before.keys(), touched) || std::ranges::any_of(after.keys(), touched);
}

}  // namespace schedcheck
