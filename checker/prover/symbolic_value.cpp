#include "checker/prover/symbolic_value.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

using Shape = Symbolic::Shape;

Sym make(Symbolic value) {
  return std::make_shared<const Symbolic>(std::move(value));
}

Sym collection(Shape shape, std::vector<Item> items, TypePtr pool = nullptr) {
  std::erase_if(items, [](const Item& item) { return item.present.is(false); });
  return make({.shape = shape,
               .present = anyPresent(items),
               .items = std::move(items),
               .type = std::move(pool)});
}

/// The item that has this very key, which no other item of the map can then have.
const Item* entryFor(const Sym& map, const Text& key) {
  const auto at = std::ranges::find(map->items, key, [](const Item& one) { return one.key->text; });
  return at == map->items.end() ? nullptr : &*at;
}

}  // namespace

const Sym& null() {
  static const Sym none = make({});
  return none;
}

Sym ofTruth(const Formula& truth) {
  return make({.shape = Shape::Bool, .present = true, .truth = truth});
}

Sym ofAmount(const Amount& amount) {
  return make({.shape = Shape::Number, .present = true, .amount = amount});
}

Sym ofText(const Text& text) {
  return make({.shape = Shape::String, .present = true, .text = text});
}

Sym listOf(std::vector<Item> items) {
  return collection(Shape::List, std::move(items));
}

Sym mapOf(std::vector<Item> items, TypePtr pool) {
  return collection(Shape::Map, std::move(items), std::move(pool));
}

Sym structOf(const Formula& present, TypePtr type, std::function<Sym(Symbol)> makeField) {
  return make({.shape = Shape::Struct,
               .present = present,
               .type = std::move(type),
               .makeField = std::move(makeField)});
}

Sym constant(const Value& value, const TypePtr& type) {
  if (value.isNull()) return null();
  if (value.shape() == Value::Shape::Bool) return ofTruth(value.truth());
  if (value.shape() == Value::Shape::Number) return ofAmount(value.number());
  if (value.shape() == Value::Shape::String) return ofText(value.symbol());
  if (type && type->shape == Type::Shape::Struct)
    return structOf(true, type,
                    [=](Symbol name) { return constant(value[name], type->field(name)); });
  std::vector<Item> items;
  for (std::size_t i = 0; i < value.size(); ++i) {
    items.push_back({true, constant(value.items()[i], type->element),
                     value.isMap() ? ofText(value.keys()[i]) : nullptr});
  }
  return collection(value.isMap() ? Shape::Map : Shape::List, std::move(items));
}

Sym field(const Sym& owner, Symbol name) {
  if (owner->shape != Shape::Struct) return null();
  if (const auto known = owner->fields.find(name); known != owner->fields.end())
    return known->second;
  const Sym made = owner->makeField(name);
  return owner->fields.emplace(name, made).first->second;
}

Sym field(const Sym& owner, const Path& path) {
  Sym value = owner;
  for (const Symbol name : path) value = field(value, name);
  return value;
}

Sym with(const Sym& owner, const Path& path, const Sym& replacement) {
  if (path.empty()) return replacement;
  return structOf(owner->present, owner->type, [=](Symbol name) {
    return name == path[0] ? with(field(owner, name), {path.begin() + 1, path.end()}, replacement)
                           : field(owner, name);
  });
}

Formula anyPresent(const std::vector<Item>& items) {
  Formula any;
  for (const Item& item : items) any |= item.present;
  return any;
}

std::vector<Item> Values::chooseItems(const Formula& condition, const Sym& first,
                                      const Sym& second) {
  // Lists are paired by position, and maps by key.
  const auto twinIn = [](const Sym& other, const Sym& own, const Item& item) {
    const auto position = static_cast<std::size_t>(&item - own->items.data());
    if (item.key) return entryFor(other, item.key->text);
    return position < other->items.size() ? &other->items[position] : nullptr;
  };
  std::vector<Item> items;
  for (const Item& item : first->items) {
    const Item* twin = twinIn(second, first, item);
    if (twin == nullptr) {
      items.emplace_back(item).present = condition & item.present;
      continue;
    }
    const Amount count =
        prover::choose(condition, countOf(item.multiplicity), countOf(twin->multiplicity));
    items.push_back({prover::choose(condition, item.present, twin->present),
                     choose(condition, item.value, twin->value), item.key, count.term()});
  }
  for (const Item& item : second->items) {
    if (twinIn(first, second, item) == nullptr)
      items.emplace_back(item).present = (!condition) & item.present;
  }
  return items;
}

Sym Values::choose(const Formula& condition, const Sym& first, const Sym& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  const Symbolic& fuller = first->shape >= second->shape ? *first : *second;
  const Formula present = prover::choose(condition, first->present, second->present);
  if (fuller.shape == Shape::Struct) {
    return structOf(present, fuller.type, [=, this](Symbol name) {
      return choose(condition, field(first, name), field(second, name));
    });
  }
  const bool pooled = first->type == second->type || first->items.empty() || second->items.empty();
  return make({fuller.shape, present, prover::choose(condition, first->truth, second->truth),
               prover::choose(condition, first->amount, second->amount),
               strings.choose(condition, first->text, second->text),
               chooseItems(condition, first, second),
               pooled ? (first->type ? first : second)->type : nullptr});
}

Sym Values::lookUp(const Sym& map, const Text& key) {
  for (const auto& [when, literal] : key.cases) {
    if (map->type && !literal.empty()) literalKeys[map->type->name].insert(literal);
  }
  if (const Item* entry = map->type ? entryFor(map, key) : nullptr)
    return choose(entry->present, entry->value, null());
  Sym found = null();
  for (const Item& item : map->items)
    found = choose(item.present & strings.equal(item.key->text, key), item.value, found);
  return found;
}

/// Row `i` has, for each `j`, whether the left items from `i` on match the right ones from `j` on.
Formula Values::listsAlike(const std::vector<Item>& left, const std::vector<Item>& right) {
  std::vector<Formula> row(right.size() + 1, true);
  for (std::size_t j = right.size(); j-- > 0;) row[j] = row[j + 1] & !right[j].present;
  for (std::size_t i = left.size(); i-- > 0;) {
    const std::vector<Formula> below = row;
    row.back() &= !left[i].present;
    for (std::size_t j = right.size(); j-- > 0;) {
      const Formula& rest = below[j + 1];
      const Formula paired =
          rest.is(false) ? rest
                         : rest & alike(left[i].value, right[j].value) &
                               equal(countOf(left[i].multiplicity), countOf(right[j].multiplicity));
      row[j] = prover::choose(left[i].present, prover::choose(right[j].present, paired, row[j + 1]),
                              below[j]);
    }
  }
  return row[0];
}

Formula Values::mapsAlike(const Sym& left, const Sym& right) {
  Formula same = true;
  for (const Item& item : left->items) {
    const Sym twin = lookUp(right, item.key->text);
    same &= implies(item.present, twin->present & alike(item.value, twin));
  }
  for (const Item& item : right->items)
    same &= implies(item.present, lookUp(left, item.key->text)->present);
  return same;
}

Formula Values::alike(const Sym& left, const Sym& right) {
  if (left == right) return true;
  const Symbolic& fuller = left->shape >= right->shape ? *left : *right;
  switch (fuller.shape) {
    case Shape::Null:
    case Shape::Bool: return iff(left->truth, right->truth);
    case Shape::Number: return equal(left->amount, right->amount);
    case Shape::String: return strings.equal(left->text, right->text);
    case Shape::List: return listsAlike(left->items, right->items);
    case Shape::Map: return mapsAlike(left, right);
    case Shape::Struct: break;
  }
  Formula same = true;
  for (const auto& [name, type] : fuller.type->fields) {
    const Sym one = field(left, name);
    const Sym other = field(right, name);
    same &= iff(one->present, other->present) & alike(one, other);
  }
  return same;
}

}  // namespace schedcheck::prover
