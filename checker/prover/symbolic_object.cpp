#include "checker/prover/symbolic_object.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace schedcheck::prover {
namespace {

SymbolicPtr withPresence(const SymbolicPtr& value, const Formula& present) {
  SymbolicValue copy = *value;
  copy.present = present;
  return std::make_shared<const SymbolicValue>(std::move(copy));
}

bool wasRead(SymbolicPtr value, const Path& path) {
  return std::ranges::all_of(path, [&](Symbol name) {
    return value->fields.contains(name) && (value = field(value, name));
  });
}

template <class Entries>
bool hasEntryBelow(const Entries& entries, const std::string& path) {
  const auto next = entries.lower_bound(path + ".");
  return next != entries.end() && next->first.starts_with(path + ".");
}

}  // namespace

SymbolicObjects::SymbolicObjects(ValueContext& values, const Bounds& bounds,
                                 LiteralKeys literalKeys, const search::Limits& limits,
                                 Capacities capacities)
    : smt_(values.smt),
      values_(values),
      bounds_(bounds),
      capacities_(std::move(capacities)),
      literalKeys_(std::move(literalKeys)),
      translate_(values, ApiInvariants::get().module(), null(), limits) {}

SymbolicPtr SymbolicObjects::make(const TypePtr& type, const std::string& name, const Formula& live,
                                  Presets presets) {
  const Root& root =
      roots_.emplace_back(Root{name, std::move(presets), {}, namedTypes().contains(type->name)});
  return makeStruct(type, {.root = &root, .path = "", .live = live, .isRequired = true});
}

SymbolicPtr SymbolicObjects::revise(const SymbolicPtr& object,
                                    const std::vector<AllowedUpdate>& updates, Presets presets) {
  assert(oldAndNew_.empty());
  Root& root = roots_.emplace_back(
      Root{"new", std::move(presets), {}, namedTypes().contains(object->type->name)});
  for (const AllowedUpdate& update : updates) {
    for (const std::string& path : update.paths) root.updates.emplace(path, update);
  }
  oldAndNew_ = {object,
                makeStruct(object->type,
                           {.root = &root, .path = "", .isRequired = true, .previous = object})};
  return oldAndNew_[1];
}

SymbolicPtr SymbolicObjects::makeField(const TypePtr& type, FieldPosition where) {
  const Root& root = *where.root;
  if (const auto given = root.presets.find(where.path); given != root.presets.end())
    return given->second;
  const bool topLevel =
      type->shape == Type::Shape::Struct && where.path.find('.') == std::string::npos;
  where.isRequired = topLevel && (root.builtIn || where.path == "metadata");
  if (frozen_ && !where.isRequired) return where.previous ? where.previous : null();
  if (!where.previous || where.unchangedIf) return makeValue(type, where);

  const bool enclosesMutableField = hasEntryBelow(root.updates, where.path);
  if (!enclosesMutableField && !root.updates.contains(where.path)) {
    smt_.assume(implies(where.previous->present, where.parentPresent));
    return where.previous;
  }
  if (enclosesMutableField) return makeValue(type, where);
  const AllowedUpdate& update = root.updates.at(where.path);
  const std::string& name = update.paths.front();
  if (!mutableFields_.contains(name))
    mutableFields_[name] = {.changes = smt_.freshBool(name + " changes"),
                            .constraint = update.constraint,
                            .preference = update.preference};
  MutableField& mutableField = mutableFields_[name];
  where.unchangedIf = !mutableField.changes;
  mutableField.before = where.previous;
  return mutableField.after = makeValue(type, where);
}

SymbolicPtr SymbolicObjects::makeValue(const TypePtr& type, const FieldPosition& where) {
  switch (type->shape) {
    case Type::Shape::Bool: {
      const Formula truth =
          presence(where, where.parentPresent, where.previous ? where.previous->truth : false);
      return withPresence(ofTruth(truth), where.isRequired ? true : truth);
    }
    case Type::Shape::Integer:
    case Type::Shape::Quantity: return makeNumber(*type, where);
    case Type::Shape::String: return makeString(*type, where);
    case Type::Shape::List: return makeList(*type, where);
    case Type::Shape::Map: return makeMap(*type, where);
    default: return makeStruct(type, where);
  }
}

/// Adds the constraints that every new value gets. In the updated object, `same` must hold unless
/// the enclosing mutable field changes, and a counterexample prefers it in any case. In other
/// objects a counterexample prefers `plain`.
void SymbolicObjects::constrain(const FieldPosition& where, const Formula& same,
                                const Formula& plain) {
  if (where.unchangedIf) smt_.assume(implies(*where.unchangedIf, same));
  smt_.prefer(SoftConstraint::Simple, implies(where.live, where.previous ? same : plain));
}

Formula SymbolicObjects::presence(const FieldPosition& where, const Formula& needs,
                                  const Formula& previous) {
  const Formula present = needs & smt_.freshBool(where.root->name + "." + where.path + "?");
  constrain(where, iff(present, previous), !present);
  return present;
}

SymbolicPtr SymbolicObjects::makeNumber(const Type& type, const FieldPosition& where) {
  const SymbolicPtr& previous = where.previous ? where.previous : null();
  const Formula present =
      where.isRequired ? true : presence(where, where.parentPresent, previous->present);
  const bool whole = type.shape == Type::Shape::Integer;
  z3::context& context = smt_.context;
  const z3::expr variable = smt_.variable(where.root->name + "." + where.path,
                                          whole ? context.int_sort() : context.real_sort());
  const SymbolicNumber amount(variable);
  smt_.assume(present | equal(amount, {}));
  if (!whole) {
    smt_.assume(amount.atLeast({}));
    smt_.prefer(SoftConstraint::Integral,
                implies(where.live, Formula(z3::is_int(variable * 1000))));
    smt_.prefer(SoftConstraint::Integral, implies(where.live, Formula(z3::is_int(variable))));
  }
  Formula small;
  for (int digit = 0; digit < 10; ++digit) small |= equal(amount, Number::of(digit));
  smt_.prefer(SoftConstraint::Simple, implies(where.live, small));
  constrain(where, equal(amount, previous->number), true);
  return withPresence(ofNumber(amount), present);
}

SymbolicPtr SymbolicObjects::makeString(const Type& type, const FieldPosition& where) {
  StringTheory& strings = values_.strings;
  const std::string name = where.root->name + "." + where.path;
  SymbolicString text;
  if (type.allowed.empty()) {
    text = strings.variable(name, "x");
    smt_.assume(where.parentPresent | strings.isEmpty(text));
    smt_.prefer(SoftConstraint::Simple,
                implies(where.live,
                        strings.isNonLiteral(text) | (strings.isEmpty(text) & !where.isRequired)));
  }
  for (const std::string& choice : type.allowed) {
    const bool only = where.isRequired && &choice == type.allowed.data();
    text = strings.choose(only ? true : where.parentPresent & smt_.freshBool(name + "=" + choice),
                          Symbol(choice), text);
  }
  constrain(where, where.previous ? strings.equal(text, where.previous->text) : true,
            where.isRequired ? true : strings.isEmpty(text));
  return withPresence(ofString(text), where.isRequired ? true : !strings.isEmpty(text));
}

SymbolicPtr SymbolicObjects::makeItem(const Type& owner, FieldPosition where,
                                      const Formula& present, const Item& previous) {
  where.live &= present;
  where.parentPresent = true;
  where.enclosingLists += owner.shape == Type::Shape::List ? 1 : 0;
  where.isRequired = true;
  where.previous = previous.value;
  if (where.unchangedIf) *where.unchangedIf &= previous.present;
  return makeValue(owner.element, where);
}

Term SymbolicObjects::multiplicity(const FieldPosition& where, const Item& previous) {
  const Term count = values_.multiplicities.variable(where.root->name + "." + where.path);
  if (where.previous) constrain(where, equal(countOf(count), countOf(previous.multiplicity)), true);
  return count;
}

SymbolicPtr SymbolicObjects::makeList(const Type& type, const FieldPosition& where) {
  const Capacity capacity =
      capacityOf(listAt(where.path, where.enclosingLists), bounds_, capacities_);
  const auto length = static_cast<std::size_t>(capacity.size);
  // If the list only encloses a mutable field, as `containers` encloses `image`, its length cannot
  // change.
  const bool hasFixedLength = where.previous && !where.unchangedIf;
  const Symbol key = ApiInvariants::get().keyOf(*type.element);
  std::vector<Item> items;
  for (std::size_t i = 0; i < length; ++i) {
    const bool paired = where.previous && i < where.previous->items.size();
    const Item previous =
        paired ? where.previous->items[i] : Item{false, where.previous ? null() : nullptr};
    const Formula needs = i == 0 || !key.empty() ? where.parentPresent : items.back().present;
    const Formula present =
        hasFixedLength ? previous.present : presence(where, needs, previous.present);
    const SymbolicPtr item = makeItem(type, where, present, previous);
    for (const Item& earlier : items) {
      if (!key.empty())
        smt_.assume(!values_.equivalent(field(earlier.value, key), field(item, key)));
    }
    const bool getsMultiplicity = capacity.hasReplicas && !hasFixedLength;
    items.push_back({present,
                     item,
                     {},
                     getsMultiplicity ? multiplicity(where, previous) : previous.multiplicity});
  }
  return where.isRequired ? withPresence(listOf(std::move(items)), true) : listOf(std::move(items));
}

const std::vector<Item>& SymbolicObjects::keyUniverse(const Type& element) {
  std::vector<Item>& universe = keyUniverses_[element.name];
  if (!universe.empty()) return universe;
  StringTheory& strings = values_.strings;
  for (const Symbol literal : literalKeys_[element.name])
    universe.push_back({true, null(), ofString(literal)});
  const bool resources = element.shape == Type::Shape::Quantity;
  const Capacity capacity = capacityOf(keysOf(element), bounds_, capacities_);
  for (int i = 0; i < capacity.size; ++i) {
    const SymbolicString key =
        strings.nonEmptyVariable("key", resources ? "example.com/r" : "key-");
    for (const Item& other : universe) smt_.assume(!strings.equal(key, other.key->text));
    smt_.prefer(SoftConstraint::Simple, resources && i == 0 ? strings.equal(key, Symbol("cpu"))
                                                            : strings.isNonLiteral(key));
    universe.push_back({true, null(), ofString(key),
                        capacity.hasReplicas ? values_.multiplicities.variable("key") : Term()});
  }
  return universe;
}

SymbolicPtr SymbolicObjects::makeMap(const Type& type, const FieldPosition& where) {
  std::vector<Item> items;
  for (const auto& [always, none, key, replicas] : keyUniverse(*type.element)) {
    const Item* entry = where.previous ? findEntry(where.previous, key->text) : nullptr;
    const Item previous =
        entry != nullptr ? *entry : Item{false, where.previous ? null() : nullptr};
    const Formula present = presence(where, where.parentPresent, previous.present);
    items.push_back({present, makeItem(type, where, present, previous), key, replicas});
  }
  const SymbolicPtr& map = maps_.emplace_back(mapOf(std::move(items), type.element));
  return where.isRequired ? withPresence(map, true) : map;
}

SymbolicPtr SymbolicObjects::makeStruct(const TypePtr& type, const FieldPosition& where) {
  const Formula present =
      where.isRequired
          ? true
          : presence(where, where.parentPresent, where.previous ? where.previous->present : false);
  if (where.previous && !where.unchangedIf && !where.isRequired) {
    const MutableField& mutableField =
        mutableFields_[where.path] = {!iff(present, where.previous->present)};
    smt_.prefer(SoftConstraint::Simple, !mutableField.changes);
  }
  const SymbolicPtr made = structOf(present, type, [=, this](Symbol name) {
    FieldPosition inner = where;
    inner.path += (where.path.empty() ? "" : ".") + name.text();
    inner.live &= present;
    inner.parentPresent = present;
    if (where.previous) inner.previous = field(where.previous, name);
    if (where.previous && where.previous != null() && name == ApiInvariants::get().keyOf(*type))
      return inner.previous;
    const TypePtr itsType = type->field(name);
    return itsType ? makeField(itsType, inner) : null();
  });
  structs_.push_back({made, where.live & present, where.root->builtIn});
  return made;
}

Formula SymbolicObjects::withOthersUnchanged(Formula formula,
                                             const std::set<std::string>& paths) const {
  for (const auto& [path, mutableField] : mutableFields_) {
    if (!paths.contains(path)) formula &= !mutableField.changes;
  }
  return formula;
}

std::set<std::string> SymbolicObjects::changedIn(const z3::model& model) const {
  std::set<std::string> paths;
  for (const auto& [path, mutableField] : mutableFields_) {
    if (mutableField.changes.holdsIn(model)) paths.insert(path);
  }
  return paths;
}

Formula SymbolicObjects::changesOnlyAnUnusedKey(const MutableField& mutableField) {
  if (mutableField.after->shape != Shape::Map) return false;
  const SymbolicPtr& unusedKey = keyUniverse(*mutableField.after->type).back().key;
  Formula only = values_.strings.isUnique(unusedKey->text);
  for (const auto& [always, none, key, replicas] : keyUniverse(*mutableField.after->type)) {
    const SymbolicPtr before = values_.lookUp(mutableField.before, key->text);
    const SymbolicPtr after = values_.lookUp(mutableField.after, key->text);
    if (key != unusedKey)
      only &= iff(before->present, after->present) & values_.equivalent(before, after);
  }
  for (const SymbolicPtr& map : maps_) {
    if (map != mutableField.before && map != mutableField.after &&
        map->type == mutableField.after->type)
      only &= !values_.lookUp(map, unusedKey->text)->present;
  }
  return only;
}

/// Asserts the invariants that have become applicable, and returns whether there were any. An
/// invariant can read fields that have invariants of their own, so the caller repeats this until it
/// returns false.
bool SymbolicObjects::applyRules() {
  bool any = false;
  // NOLINTNEXTLINE(modernize-loop-convert): applying a rule appends to structs_.
  for (std::size_t i = 0; i < structs_.size(); ++i) {
    CreatedStruct& made = structs_[i];
    for (const ApiRule& rule : ApiInvariants::get().rulesFor(*made.value->type)) {
      if (!wasRead(made.value, rule.field) || !made.applied.insert(&rule).second) continue;
      any = true;
      const Formula holds = translate_(rule.holds, {}, {&made.value, 1})->truth;
      if (rule.isEnforced(made.inBuiltInKind)) {
        smt_.assume(implies(made.live, holds));
      } else {
        smt_.prefer(SoftConstraint::Valid, implies(made.live, holds));
      }
    }
  }
  for (auto& [path, mutableField] : mutableFields_) {
    if (mutableField.constraint == nullptr) continue;
    any = true;
    smt_.assume(
        translate_(*std::exchange(mutableField.constraint, nullptr), {}, oldAndNew_)->truth);
    if (mutableField.preference != nullptr)
      smt_.prefer(SoftConstraint::Reproducible,
                  translate_(*mutableField.preference, {}, oldAndNew_)->truth);
  }
  return any;
}

void SymbolicObjects::freeze() {
  while (applyRules()) {
  }
  frozen_ = true;
}

Value concretize(const SymbolicPtr& value, const z3::model& model, StringConcretizer& concretizer,
                 const TypePtr& type) {
  if (!value->present.holdsIn(model)) return {};
  if (value->shape == Shape::Bool) return value->truth.holdsIn(model);
  if (value->shape == Shape::String) return concretizer.concretize(value->text);
  if (value->shape == Shape::Number) {
    const Number number = value->number.valueIn(model);
    return type && type->shape == Type::Shape::Quantity ? Value::quantity(number) : Value(number);
  }
  Value::Entries entries;
  std::vector<Value> items;
  if (value->shape == Shape::Struct) {
    for (const auto& [name, itsType] : value->type->fields)
      entries.emplace_back(name, concretize(field(value, name), model, concretizer, itsType));
  }
  for (const Item& item : value->items) {
    if (!item.present.holdsIn(model)) continue;
    const Symbol key = item.key ? concretizer.concretize(item.key->text) : Symbol();
    const Value first = concretize(item.value, model, concretizer, type ? type->element : nullptr);
    const std::vector<Value> replicas = concretizer.replicas(first, item.multiplicity);
    for (std::size_t i = 0; i < replicas.size(); ++i)
      entries.emplace_back(replicaName(key, i), items.emplace_back(replicas[i]));
  }
  return value->shape == Shape::List ? Value::list(std::move(items))
                                     : Value::record(std::move(entries));
}

}  // namespace schedcheck::prover
