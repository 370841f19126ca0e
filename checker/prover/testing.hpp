// A constraint that fixes a symbolic value to a concrete one, for tests that compare symbolic with
// concrete evaluation.
#pragma once

#include "checker/prover/symbolic_value.hpp"

namespace schedcheck::prover {

/// The formula that `symbolic` equals `value` in all the fields that have been read.
inline Formula pinned(ValueContext& values, const SymbolicPtr& symbolic, const Value& value) {
  if (symbolic->shape < Shape::List) return values.equivalent(symbolic, constant(value));
  Formula same = true;
  for (const auto& [name, inner] : symbolic->fields) {
    // A symbolic object always has a spec and a status, which a manifest may omit.
    if (!inner->present.is(true) || inner->shape != Shape::Struct)
      same &= iff(inner->present, value.has(name));
    same &= pinned(values, inner, value[name]);
  }
  if (symbolic->shape == Shape::Struct) return same;

  // Each item that is present must match the next item of the concrete list, or the entry of the
  // concrete map that has its key.
  SymbolicNumber position;
  for (const Item& item : symbolic->items) {
    Formula matches;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const Formula corresponds = item.key ? values.strings.equal(item.key->text, value.keys()[i])
                                           : equal(position, Value::count(i).number());
      matches |= corresponds & pinned(values, item.value, value.items()[i]);
    }
    same &= implies(item.present, matches);
    position = position + choose(item.present, SymbolicNumber(Number::of(1)), SymbolicNumber());
  }
  return same & equal(position, Value::count(value.size()).number());
}

}  // namespace schedcheck::prover
