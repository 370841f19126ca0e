// The read set of an evaluation: the fields and objects that it actually read. It tells whether a
// cluster change could have affected a plugin's result.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

struct DynamicReadSet {
  /// An option for the evaluator: filters keep every node, so that the read set also covers what
  /// the expression would read for other nodes.
  bool anyNode = false;
  /// For each map, by its identity, the keys that were looked up, whether or not the map has them.
  std::map<const void*, std::set<Symbol>> keys;
  /// The identities of the maps that were iterated or compared, and so were read as a whole.
  std::set<const void*> whole;
  /// The kinds that were listed, and the objects that were looked up by name.
  std::set<Kind> collections;
  std::set<ObjectKey> names;

  bool read(const Value& map, Symbol key) const;

  /// Returns whether two revisions of an object differ in a field that was read from either.
  bool touchedBy(const Value& before, const Value& after) const;
};

}  // namespace schedcheck
