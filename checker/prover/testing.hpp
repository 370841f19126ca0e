// Holds a symbolic value to a concrete one, for tests that compare the two.
#pragma once

#include "checker/prover/symbolic_value.hpp"

namespace schedcheck::prover {

/// It is that value, in all the fields that have been read.
inline Formula pinned(Values& values, const Sym& symbolic, const Value& value) {
  using Shape = Symbolic::Shape;
  if (symbolic->shape < Shape::List) return values.alike(symbolic, constant(value));
  Formula same = true;
  for (const auto& [name, inner] : symbolic->fields) {
    // A scene has a spec and a status where a manifest can do without.
    if (!inner->present.is(true) || inner->shape != Shape::Struct)
      same &= iff(inner->present, value.has(name));
    same &= pinned(values, inner, value[name]);
  }
  if (symbolic->shape == Shape::Struct) return same;

  // Each item that is there takes the next of the list, or the entry of the map with its key.
  Amount position;
  for (const Item& item : symbolic->items) {
    Formula matches;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const Formula isIt = item.key ? values.strings.equal(item.key->text, value.keys()[i])
                                    : equal(position, Value::count(i).number());
      matches |= isIt & pinned(values, item.value, value.items()[i]);
    }
    same &= implies(item.present, matches);
    position = position + choose(item.present, Amount(Number::of(1)), Amount());
  }
  return same & equal(position, Value::count(value.size()).number());
}

}  // namespace schedcheck::prover
