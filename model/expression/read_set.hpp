// What an evaluation looked at. The properties tell by it whether a change could have mattered to a
// plugin.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

struct Reads {
  /// Asks that no filter drop a node, so that all is read which would be on other nodes.
  bool anyNode = false;
  /// By the identity of a map, the keys that were asked for, whether it has them or not.
  std::map<const void*, std::set<Symbol>> keys;
  /// Maps that were iterated or compared.
  std::set<const void*> whole;
  /// Kinds that were listed, and objects that were looked up by name.
  std::set<Kind> collections;
  std::set<ObjectKey> names;

  bool read(const Value& map, Symbol key) const;

  /// Whether two revisions of an object differ in something that was read from either.
  bool touchedBy(const Value& before, const Value& after) const;
};

}  // namespace schedcheck
