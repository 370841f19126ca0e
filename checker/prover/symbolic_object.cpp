#include "checker/prover/symbolic_object.hpp"

#include <algorithm>
#include <utility>

namespace schedcheck::prover {
namespace {

Sym withPresence(const Sym& value, const Formula& present) {
  Symbolic copy = *value;
  copy.present = present;
  return std::make_shared<const Symbolic>(std::move(copy));
}

bool wasRead(Sym value, const Path& path) {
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

Unknowns::Unknowns(SmtContext& theory, Values& values, const Bounds& bounds,
                   LiteralKeys literalKeys, const search::Limits& limits, Rooms rooms)
    : theory_(theory),
      values_(values),
      bounds_(bounds),
      rooms_(std::move(rooms)),
      literalKeys_(std::move(literalKeys)),
      translate_(values, Api::get().module(), null(), limits) {}

Sym Unknowns::make(const TypePtr& type, const std::string& name, const Formula& live,
                   Presets presets) {
  const Root& root =
      roots_.emplace_back(Root{name, std::move(presets), {}, namedTypes().contains(type->name)});
  return makeStruct(type, {.root = &root, .path = "", .live = live, .isItem = true});
}

Sym Unknowns::revise(const Sym& object, const std::vector<Update>& updates, Presets presets) {
  Root& root = roots_.emplace_back(
      Root{"new", std::move(presets), {}, namedTypes().contains(object->type->name)});
  for (const Update& update : updates) {
    for (const std::string& path : update.parts) root.parts.emplace(path, update);
  }
  update_ = {object,
             makeStruct(object->type, {.root = &root, .path = "", .isItem = true, .twin = object})};
  return update_[1];
}

Sym Unknowns::child(const TypePtr& type, Site site) {
  const Root& root = *site.root;
  if (const auto given = root.presets.find(site.path); given != root.presets.end())
    return given->second;
  const bool topLevel =
      type->shape == Type::Shape::Struct && site.path.find('.') == std::string::npos;
  site.isItem = topLevel && (root.builtIn || site.path == "metadata");
  if (frozen_ && !site.isItem) return site.twin ? site.twin : null();
  if (!site.twin || site.stays) return fresh(type, site);

  const bool leadsToAspect = hasEntryBelow(root.parts, site.path);
  if (!leadsToAspect && !root.parts.contains(site.path)) {
    theory_.assume(implies(site.twin->present, site.owned));
    return site.twin;
  }
  if (leadsToAspect) return fresh(type, site);
  const Update& update = root.parts.at(site.path);
  const std::string& name = update.parts.front();
  if (!aspects_.contains(name))
    aspects_[name] = {
        .changes = theory_.flag(name + " changes"), .only = update.only, .wish = update.wish};
  Aspect& aspect = aspects_[name];
  site.stays = !aspect.changes;
  aspect.before = site.twin;
  return aspect.after = fresh(type, site);
}

Sym Unknowns::fresh(const TypePtr& type, const Site& site) {
  switch (type->shape) {
    case Type::Shape::Bool: {
      const Formula truth = presence(site, site.owned, site.twin ? site.twin->truth : false);
      return withPresence(ofTruth(truth), site.isItem ? true : truth);
    }
    case Type::Shape::Integer:
    case Type::Shape::Quantity: return makeNumber(*type, site);
    case Type::Shape::String: return makeString(*type, site);
    case Type::Shape::List: return makeList(*type, site);
    case Type::Shape::Map: return makeMap(*type, site);
    default: return makeStruct(type, site);
  }
}

/// In a revision the value is the `same` as before unless its aspect changes. A counterexample
/// prefers that, and in any other object that it is `plain`.
void Unknowns::tie(const Site& site, const Formula& same, const Formula& plain) {
  if (site.stays) theory_.assume(implies(*site.stays, same));
  theory_.wish(Wish::Plain, implies(site.live, site.twin ? same : plain));
}

Formula Unknowns::presence(const Site& site, const Formula& needs, const Formula& twin) {
  const Formula present = needs & theory_.flag(site.root->name + "." + site.path + "?");
  tie(site, iff(present, twin), !present);
  return present;
}

Sym Unknowns::makeNumber(const Type& type, const Site& site) {
  const Sym& twin = site.twin ? site.twin : null();
  const Formula present = site.isItem ? true : presence(site, site.owned, twin->present);
  const bool whole = type.shape == Type::Shape::Integer;
  z3::context& context = theory_.context;
  const z3::expr variable = theory_.variable(site.root->name + "." + site.path,
                                             whole ? context.int_sort() : context.real_sort());
  const Amount amount(variable);
  theory_.assume(present | equal(amount, {}));
  if (!whole) {
    theory_.assume(amount.atLeast({}));
    theory_.wish(Wish::Whole, implies(site.live, Formula(z3::is_int(variable * 1000))));
    theory_.wish(Wish::Whole, implies(site.live, Formula(z3::is_int(variable))));
  }
  Formula small;
  for (int digit = 0; digit < 10; ++digit) small |= equal(amount, Number::of(digit));
  theory_.wish(Wish::Plain, implies(site.live, small));
  tie(site, equal(amount, twin->amount), true);
  return withPresence(ofAmount(amount), present);
}

Sym Unknowns::makeString(const Type& type, const Site& site) {
  Strings& strings = values_.strings;
  const std::string name = site.root->name + "." + site.path;
  Text text;
  if (type.allowed.empty()) {
    text = strings.variable(name, "x");
    theory_.assume(site.owned | strings.isEmpty(text));
    theory_.wish(Wish::Plain,
                 implies(site.live, strings.isFree(text) | (strings.isEmpty(text) & !site.isItem)));
  }
  for (const std::string& choice : type.allowed) {
    const bool only = site.isItem && &choice == type.allowed.data();
    text = strings.choose(only ? true : site.owned & theory_.flag(name + "=" + choice),
                          Symbol(choice), text);
  }
  tie(site, site.twin ? strings.equal(text, site.twin->text) : true,
      site.isItem ? true : strings.isEmpty(text));
  return withPresence(ofText(text), site.isItem ? true : !strings.isEmpty(text));
}

Sym Unknowns::makeItem(const Type& owner, Site site, const Formula& present, const Item& twin) {
  site.live &= present;
  site.owned = true;
  site.enclosingLists += owner.shape == Type::Shape::List ? 1 : 0;
  site.isItem = true;
  site.twin = twin.value;
  if (site.stays) *site.stays &= twin.present;
  return fresh(owner.element, site);
}

Term Unknowns::multiplicity(const Site& site, const Item& twin) {
  const Term count = values_.multiplicities.variable(site.root->name + "." + site.path);
  if (site.twin) tie(site, equal(countOf(count), countOf(twin.multiplicity)), true);
  return count;
}

Sym Unknowns::makeList(const Type& type, const Site& site) {
  const Room room = roomFor(listAt(site.path, site.enclosingLists), bounds_, rooms_);
  const auto length = static_cast<std::size_t>(room.size);
  // On the way to an aspect, the list itself cannot change.
  const bool fixed = site.twin && !site.stays;
  const Symbol key = Api::get().keyOf(*type.element);
  std::vector<Item> items;
  for (std::size_t i = 0; i < length; ++i) {
    const bool paired = site.twin && i < site.twin->items.size();
    const Item twin = paired ? site.twin->items[i] : Item{false, site.twin ? null() : nullptr};
    const Formula needs = i == 0 || !key.empty() ? site.owned : items.back().present;
    const Formula present = fixed ? twin.present : presence(site, needs, twin.present);
    const Sym item = makeItem(type, site, present, twin);
    for (const Item& earlier : items) {
      if (!key.empty()) theory_.assume(!values_.alike(field(earlier.value, key), field(item, key)));
    }
    const bool isFree = room.hasReplicas && !fixed;
    items.push_back({present, item, {}, isFree ? multiplicity(site, twin) : twin.multiplicity});
  }
  return site.isItem ? withPresence(listOf(std::move(items)), true) : listOf(std::move(items));
}

const std::vector<Item>& Unknowns::poolFor(const Type& element) {
  std::vector<Item>& pool = pools_[element.name];
  if (!pool.empty()) return pool;
  Strings& strings = values_.strings;
  for (const Symbol literal : literalKeys_[element.name])
    pool.push_back({true, null(), ofText(literal)});
  const bool resources = element.shape == Type::Shape::Quantity;
  const Room room = roomFor(keysOf(element), bounds_, rooms_);
  for (int i = 0; i < room.size; ++i) {
    const Text key = strings.variable("key", resources ? "example.com/r" : "key-");
    theory_.assume(!strings.isEmpty(key));
    for (const Item& other : pool) theory_.assume(!strings.equal(key, other.key->text));
    theory_.wish(Wish::Plain,
                 resources && i == 0 ? strings.equal(key, Symbol("cpu")) : strings.isFree(key));
    pool.push_back({true, null(), ofText(key),
                    room.hasReplicas ? values_.multiplicities.variable("key") : Term()});
  }
  return pool;
}

Sym Unknowns::makeMap(const Type& type, const Site& site) {
  std::vector<Item> items;
  for (const auto& [always, none, key, replicas] : poolFor(*type.element)) {
    Item twin{false, site.twin ? null() : nullptr};
    if (site.twin) {
      const auto at = std::ranges::find(site.twin->items, key->text,
                                        [](const Item& one) { return one.key->text; });
      if (at != site.twin->items.end()) twin = *at;
    }
    const Formula present = presence(site, site.owned, twin.present);
    items.push_back({present, makeItem(type, site, present, twin), key, replicas});
  }
  const Sym& map = maps_.emplace_back(mapOf(std::move(items), type.element));
  return site.isItem ? withPresence(map, true) : map;
}

Sym Unknowns::makeStruct(const TypePtr& type, const Site& site) {
  const Formula present =
      site.isItem ? true : presence(site, site.owned, site.twin ? site.twin->present : false);
  if (site.twin && !site.stays && !site.isItem) {
    const Aspect& aspect = aspects_[site.path] = {!iff(present, site.twin->present)};
    theory_.wish(Wish::Plain, !aspect.changes);
  }
  const Sym made = structOf(present, type, [=, this](Symbol name) {
    Site inner = site;
    inner.path += (site.path.empty() ? "" : ".") + name.text();
    inner.live &= present;
    inner.owned = present;
    if (site.twin) inner.twin = field(site.twin, name);
    if (site.twin && site.twin != null() && name == Api::get().keyOf(*type)) return inner.twin;
    const TypePtr itsType = type->field(name);
    return itsType ? child(itsType, inner) : null();
  });
  structs_.push_back({made, site.live & present, site.root->builtIn});
  return made;
}

Formula Unknowns::changesOnlyAStrangeKey(const Aspect& aspect) {
  if (aspect.after->shape != Symbolic::Shape::Map) return false;
  const Sym& strange = poolFor(*aspect.after->type).back().key;
  Formula only = values_.strings.isUnique(strange->text);
  for (const auto& [always, none, key, replicas] : poolFor(*aspect.after->type)) {
    const Sym before = values_.lookUp(aspect.before, key->text);
    const Sym after = values_.lookUp(aspect.after, key->text);
    if (key != strange) only &= iff(before->present, after->present) & values_.alike(before, after);
  }
  for (const Sym& map : maps_) {
    if (map != aspect.before && map != aspect.after && map->type == aspect.after->type)
      only &= !values_.lookUp(map, strange->text)->present;
  }
  return only;
}

/// False if there was nothing left to apply. A rule can read fields that have rules of their own.
bool Unknowns::applyRules() {
  bool any = false;
  // NOLINTNEXTLINE(modernize-loop-convert): the rules add structs.
  for (std::size_t i = 0; i < structs_.size(); ++i) {
    Made& made = structs_[i];
    for (const ApiRule& rule : Api::get().rulesFor(*made.value->type)) {
      if (!wasRead(made.value, rule.field) || !made.applied.insert(&rule).second) continue;
      any = true;
      const Formula holds = translate_(rule.holds, {}, {&made.value, 1})->truth;
      if (rule.force == ApiRule::Force::Everywhere ||
          (rule.force == ApiRule::Force::InBuiltInKinds && made.inBuiltInKind)) {
        theory_.assume(implies(made.live, holds));
      } else {
        theory_.wish(Wish::Portable, implies(made.live, holds));
      }
    }
  }
  for (auto& [path, aspect] : aspects_) {
    if (aspect.only == nullptr) continue;
    any = true;
    theory_.assume(translate_(*std::exchange(aspect.only, nullptr), {}, update_)->truth);
    if (aspect.wish != nullptr)
      theory_.wish(Wish::Stageable, translate_(*aspect.wish, {}, update_)->truth);
  }
  return any;
}

void Unknowns::freeze() {
  while (applyRules()) {
  }
  frozen_ = true;
}

Value concrete(const Sym& value, const z3::model& model, Spelling& spelling, const TypePtr& type) {
  using Form = Symbolic::Shape;
  if (!value->present.holdsIn(model)) return {};
  if (value->shape == Form::Bool) return value->truth.holdsIn(model);
  if (value->shape == Form::String) return spelling.of(value->text);
  if (value->shape == Form::Number) {
    const Number number = value->amount.valueIn(model);
    return type && type->shape == Type::Shape::Quantity ? Value::quantity(number) : Value(number);
  }
  Value::Entries entries;
  std::vector<Value> items;
  if (value->shape == Form::Struct) {
    for (const auto& [name, itsType] : value->type->fields)
      entries.emplace_back(name, concrete(field(value, name), model, spelling, itsType));
  }
  for (const Item& item : value->items) {
    if (!item.present.holdsIn(model)) continue;
    const Symbol key = item.key ? spelling.of(item.key->text) : Symbol();
    const Value first = concrete(item.value, model, spelling, type ? type->element : nullptr);
    const std::vector<Value> replicas = spelling.replicas(first, item.multiplicity);
    for (std::size_t i = 0; i < replicas.size(); ++i)
      entries.emplace_back(replicaName(key, i), items.emplace_back(replicas[i]));
  }
  return value->shape == Form::List ? Value::list(std::move(items))
                                    : Value::record(std::move(entries));
}

}  // namespace schedcheck::prover
