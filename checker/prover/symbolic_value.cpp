#include "checker/prover/symbolic_value.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

SymbolicPtr make(SymbolicValue value) {
  return std::make_shared<const SymbolicValue>(std::move(value));
}

SymbolicPtr collection(Shape shape, std::vector<Item> items, TypePtr universe = nullptr) {
  std::erase_if(items, [](const Item& item) { return item.present.is(false); });
  return make({.shape = shape,
               .present = anyPresent(items),
               .items = std::move(items),
               .type = std::move(universe)});
}

}  // namespace

const SymbolicPtr& null() {
  static const SymbolicPtr none = make({});
  return none;
}

SymbolicPtr ofTruth(const Formula& truth) {
  return make({.shape = Shape::Bool, .present = true, .truth = truth});
}

SymbolicPtr ofNumber(const SymbolicNumber& number) {
  return make({.shape = Shape::Number, .present = true, .number = number});
}

SymbolicPtr ofString(const SymbolicString& text) {
  return make({.shape = Shape::String, .present = true, .text = text});
}

SymbolicPtr listOf(std::vector<Item> items) {
  return collection(Shape::List, std::move(items));
}

SymbolicPtr mapOf(std::vector<Item> items, TypePtr universe) {
  return collection(Shape::Map, std::move(items), std::move(universe));
}

SymbolicPtr structOf(const Formula& present, TypePtr type,
                     std::function<SymbolicPtr(Symbol)> makeField) {
  return make({.shape = Shape::Struct,
               .present = present,
               .type = std::move(type),
               .makeField = std::move(makeField)});
}

SymbolicPtr constant(const Value& value, const TypePtr& type) {
  if (value.isNull()) return null();
  if (value.shape() == Value::Shape::Bool) return ofTruth(value.truth());
  if (value.shape() == Value::Shape::Number) return ofNumber(value.number());
  if (value.shape() == Value::Shape::String) return ofString(value.symbol());
  if (type && type->shape == Type::Shape::Struct)
    return structOf(true, type,
                    [=](Symbol name) { return constant(value[name], type->field(name)); });
  std::vector<Item> items;
  for (std::size_t i = 0; i < value.size(); ++i) {
    items.push_back({true, constant(value.items()[i], type->element),
                     value.isMap() ? ofString(value.keys()[i]) : nullptr});
  }
  return collection(value.isMap() ? Shape::Map : Shape::List, std::move(items));
}

SymbolicPtr field(const SymbolicPtr& owner, Symbol name) {
  if (owner->shape != Shape::Struct) return null();
  if (const auto known = owner->fields.find(name); known != owner->fields.end())
    return known->second;
  const SymbolicPtr made = owner->makeField(name);
  return owner->fields.emplace(name, made).first->second;
}

SymbolicPtr field(const SymbolicPtr& owner, const Path& path) {
  SymbolicPtr value = owner;
  for (const Symbol name : path) value = field(value, name);
  return value;
}

SymbolicPtr with(const SymbolicPtr& owner, const Path& path, const SymbolicPtr& replacement) {
  if (path.empty()) return replacement;
  return structOf(owner->present, owner->type, [=](Symbol name) {
    return name == path[0] ? with(field(owner, name), {path.begin() + 1, path.end()}, replacement)
                           : field(owner, name);
  });
}

SymbolicString nameOf(const SymbolicPtr& object) {
  return field(object, Path{"metadata", "name"})->text;
}

SymbolicString namespaceOf(const SymbolicPtr& object) {
  return field(object, Path{"metadata", "namespace"})->text;
}

Formula anyPresent(const std::vector<Item>& items) {
  return disjunction(items, &Item::present);
}

const Item* findEntry(const SymbolicPtr& map, const SymbolicString& key) {
  const auto at = std::ranges::find(map->items, key, [](const Item& one) { return one.key->text; });
  return at == map->items.end() ? nullptr : &*at;
}

std::vector<Item> ValueContext::chooseItems(const Formula& condition, const SymbolicPtr& first,
                                            const SymbolicPtr& second) {
  // List items are paired by position, and map entries by key.
  const auto counterpartIn = [](const SymbolicPtr& other, const SymbolicPtr& own,
                                const Item& item) {
    const auto position = static_cast<std::size_t>(&item - own->items.data());
    if (item.key) return findEntry(other, item.key->text);
    return position < other->items.size() ? &other->items[position] : nullptr;
  };
  std::vector<Item> items;
  for (const Item& item : first->items) {
    const Item* counterpart = counterpartIn(second, first, item);
    if (counterpart == nullptr) {
      items.emplace_back(item).present = condition & item.present;
      continue;
    }
    const SymbolicNumber count =
        prover::choose(condition, countOf(item.multiplicity), countOf(counterpart->multiplicity));
    items.push_back({prover::choose(condition, item.present, counterpart->present),
                     choose(condition, item.value, counterpart->value), item.key, count.term()});
  }
  for (const Item& item : second->items) {
    if (counterpartIn(first, second, item) == nullptr)
      items.emplace_back(item).present = (!condition) & item.present;
  }
  return items;
}

SymbolicPtr ValueContext::choose(const Formula& condition, const SymbolicPtr& first,
                                 const SymbolicPtr& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  // The shapes are equal unless one of the values is null.
  const SymbolicValue& nonNull = first->shape >= second->shape ? *first : *second;
  const Formula present = prover::choose(condition, first->present, second->present);
  if (nonNull.shape == Shape::Struct) {
    return structOf(present, nonNull.type, [=, this](Symbol name) {
      return choose(condition, field(first, name), field(second, name));
    });
  }
  const bool sharesUniverse =
      first->type == second->type || first->items.empty() || second->items.empty();
  return make({nonNull.shape, present, prover::choose(condition, first->truth, second->truth),
               prover::choose(condition, first->number, second->number),
               strings.choose(condition, first->text, second->text),
               chooseItems(condition, first, second),
               sharesUniverse ? (first->type ? first : second)->type : nullptr});
}

SymbolicPtr ValueContext::lookUp(const SymbolicPtr& map, const SymbolicString& key) {
  for (const auto& [when, literal] : key.cases) {
    if (map->type && !literal.empty()) literalKeys[map->type->name].insert(literal);
  }
  if (const Item* entry = map->type ? findEntry(map, key) : nullptr)
    return choose(entry->present, entry->value, null());
  SymbolicPtr found = null();
  for (const Item& item : map->items)
    found = choose(item.present & strings.equal(item.key->text, key), item.value, found);
  return found;
}

/// Compares the items that are present, by dynamic programming. After the pass for `i`, `row[j]`
/// says that the left items from `i` on equal the right items from `j` on.
Formula ValueContext::listsEquivalent(const std::vector<Item>& left,
                                      const std::vector<Item>& right) {
  std::vector<Formula> row(right.size() + 1, true);
  for (std::size_t j = right.size(); j-- > 0;) row[j] = row[j + 1] & !right[j].present;
  for (std::size_t i = left.size(); i-- > 0;) {
    const std::vector<Formula> below = row;
    row.back() &= !left[i].present;
    for (std::size_t j = right.size(); j-- > 0;) {
      const Formula& rest = below[j + 1];
      const Formula paired =
          rest.is(false) ? rest
                         : rest & equivalent(left[i].value, right[j].value) &
                               equal(countOf(left[i].multiplicity), countOf(right[j].multiplicity));
      row[j] = prover::choose(left[i].present, prover::choose(right[j].present, paired, row[j + 1]),
                              below[j]);
    }
  }
  return row[0];
}

Formula ValueContext::mapsEquivalent(const SymbolicPtr& left, const SymbolicPtr& right) {
  Formula same = true;
  for (const Item& item : left->items) {
    const SymbolicPtr counterpart = lookUp(right, item.key->text);
    same &= implies(item.present, counterpart->present & equivalent(item.value, counterpart));
  }
  for (const Item& item : right->items)
    same &= implies(item.present, lookUp(left, item.key->text)->present);
  return same;
}

Formula ValueContext::equivalent(const SymbolicPtr& left, const SymbolicPtr& right) {
  if (left == right) return true;
  const SymbolicValue& nonNull = left->shape >= right->shape ? *left : *right;
  switch (nonNull.shape) {
    case Shape::Null:
    case Shape::Bool: return iff(left->truth, right->truth);
    case Shape::Number: return equal(left->number, right->number);
    case Shape::String: return strings.equal(left->text, right->text);
    case Shape::List: return listsEquivalent(left->items, right->items);
    case Shape::Map: return mapsEquivalent(left, right);
    case Shape::Struct: break;
  }
  Formula same = true;
  for (const auto& [name, type] : nonNull.type->fields) {
    const SymbolicPtr one = field(left, name);
    const SymbolicPtr other = field(right, name);
    same &= iff(one->present, other->present) & equivalent(one, other);
  }
  return same;
}

}  // namespace schedcheck::prover
