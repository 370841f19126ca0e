#include "checker/explore/symmetry_detection.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "model/data/json.hpp"
#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck {
namespace {

/// Of nodes beyond this many, none is looked at: each swap is tried on the whole world.
constexpr std::size_t mostNodes = 64;

/// All that tells one option from another.
Value describe(const Environment::Option& option, const RevisionStore& revisions) {
  const auto& [verb, target, body, edit, place, isFollowUp] = option.change;
  Value all =
      Value::list({option.isChange, isFollowUp, Value::count(verb), Value::count(target.kind),
                   target.space, target.name,
                   option.created == RevisionId::None ? body : revisions[option.created].manifest});
  if (!edit) return all;
  return all.appended(Value::list({Value::list({edit->path.begin(), edit->path.end()}),
                                   edit->remove, edit->add, edit->unique}));
}

std::vector<Symbol> namesOf(const Object& object) {
  return {object.name.name, object.manifest["metadata"]["uid"].symbol(),
          object.is(Kind::Node) ? object.labels()["kubernetes.io/hostname"].symbol() : Symbol()};
}

/// The manifest without these names.
Value shapeOf(const Object& object, const std::vector<Symbol>& names) {
  Renaming blanks;
  for (const Symbol name : names)
    if (!name.empty()) blanks.move({{}, {name}}, {{}, {"?"}});
  return blanks(object.manifest);
}

class Finder {
 public:
  Finder(const Environment& environment, const SchedulerSetup& setup,
         const RevisionStore& revisions)
      : environment_(environment),
        setup_(setup),
        revisions_(revisions),
        firsts_(revisions.contents(revisions.everything())) {}

  std::vector<std::vector<Unit>> run() {
    for (const Environment::Option& option : environment_.options()) {
      const Revision& pod = revisions_[option.created];
      if (option.arrival != 0 && !environment_.possible().recreation)
        file({{pod.slot}, namesOf(pod), option.arrival});
    }
    std::vector<const Object*> nodes = revisions_.objects(environment_.initial());
    std::erase_if(nodes, [](const Object* one) { return !one->is(Kind::Node); });
    if (nodes.size() > mostNodes) nodes.clear();
    for (const Object* node : nodes) file(unitOf(*node));
    std::erase_if(classes_, [](const std::vector<Unit>& units) { return units.size() < 2; });
    return std::move(classes_);
  }

 private:
  const Revision& first(ObjectId slot) const { return revisions_[revisions_.firstRevision(slot)]; }

  Unit unitOf(const Object& node) const {
    std::vector<std::pair<std::string, ObjectId>> members;
    for (const RevisionId id : firsts_) {
      const Revision& object = revisions_[id];
      const bool isNamesake = object.is(Kind::Node) || object.is(Kind::CSINode);
      if ((isNamesake ? object.name.name : object.node) != node.name.name) continue;
      std::vector<Symbol> names = namesOf(node);
      std::ranges::copy(namesOf(object), std::back_inserter(names));
      members.emplace_back(compactJson(shapeOf(object, names)), object.slot);
    }
    std::ranges::sort(members);
    Unit unit;
    for (const auto& [shape, slot] : members) {
      unit.slots.push_back(slot);
      std::ranges::copy(namesOf(first(slot)), std::back_inserter(unit.names));
    }
    return unit;
  }

  /// Swaps with the first of a class generate all its permutations.
  void file(Unit unit) {
    for (std::vector<Unit>& units : classes_) {
      if (maySwap(units.front(), unit)) return units.push_back(std::move(unit));
    }
    classes_.push_back({std::move(unit)});
  }

  bool maySwap(const Unit& one, const Unit& other) {
    Renaming swap;
    if (one.slots.size() != other.slots.size() || !swap.move(one, other) || !swap.move(other, one))
      return false;
    const auto isKept = [&](ObjectId slot) {
      const auto isThere = [&](ObjectId which) {
        return revisions_.lookUp(environment_.initial(), which) != RevisionId::None;
      };
      return swap(first(slot).manifest) == first(swap(slot)).manifest &&
             isThere(slot) == isThere(swap(slot));
    };
    const auto objectIdOf = [&](RevisionId id) { return revisions_.objectIdOf(id); };
    return std::ranges::all_of(one.slots, isKept) &&
           std::ranges::all_of(firsts_, isKept, objectIdOf) && keepsOptions(swap) &&
           keepsOrderOfVictims(swap) && goesUnnoticed(swap, one);
  }

  bool keepsOptions(const Renaming& swap) {
    if (options_.empty()) {
      for (const Environment::Option& option : environment_.options())
        options_.insert(describe(option, revisions_));
    }
    return std::ranges::all_of(
        options_, [&](const Value& option) { return options_.contains(swap(option)); });
  }

  /// A preemptor evicts the pods of a node, and ends their nominations, in the order of their
  /// slots.
  bool keepsOrderOfVictims(const Renaming& swap) const {
    std::vector<const Revision*> outranked;
    for (const RevisionId id : firsts_) {
      if (revisions_[id].is(Kind::Pod) &&
          revisions_[id].priority < environment_.possible().highestPriority)
        outranked.push_back(&revisions_[id]);
    }
    for (auto early = outranked.begin(); early != outranked.end(); ++early) {
      const auto changesPlaces = [&, &one = **early](const Revision* late) {
        const bool mayMeet = one.node == late->node || one.node.empty() || late->node.empty();
        return mayMeet && swap(one.slot) > swap(late->slot);
      };
      if (std::any_of(early + 1, outranked.end(), changesPlaces)) return false;
    }
    return true;
  }

  bool goesUnnoticed(const Renaming& swap, const Unit& unit) const {
    std::set<Symbol> names;
    for (const Symbol name : unit.names) {
      if (swap(name) != name) names.insert({name, swap(name)});
    }
    const auto isNumber = [](Symbol name) { return parseInteger(name.text()).has_value(); };
    const auto namesClaims = [&](ObjectId slot) {
      return std::ranges::any_of(first(slot).spec()["volumes"].items(),
                                 [](const Value& volume) { return volume.has("ephemeral"); });
    };
    return std::ranges::none_of(names, isNumber) && std::ranges::none_of(unit.slots, namesClaims) &&
           isSymmetricIn(setup_, names);
  }

  const Environment& environment_;
  const SchedulerSetup& setup_;
  const RevisionStore& revisions_;
  std::span<const RevisionId> firsts_;
  std::unordered_set<Value, ValueHash> options_;
  std::vector<std::vector<Unit>> classes_;
};

}  // namespace

bool Renaming::move(const Unit& from, const Unit& to) {
  for (std::size_t i = 0; i < from.slots.size(); ++i) slots_[from.slots[i]] = to.slots[i];
  for (std::size_t i = 0; i < from.names.size(); ++i) {
    if (from.names[i].empty() != to.names[i].empty()) return false;
    if (names_.try_emplace(from.names[i].number(), to.names[i]).first->second != to.names[i])
      return false;
  }
  return true;
}

Symbol Renaming::operator()(Symbol name) const {
  const auto at = names_.find(name.number());
  return at == names_.end() ? name : at->second;
}

ObjectId Renaming::operator()(ObjectId slot) const {
  const auto at = slots_.find(slot);
  return at == slots_.end() ? slot : at->second;
}

Value Renaming::operator()(const Value& value) const {
  if (value.shape() == Value::Shape::String) return (*this)(value.symbol());
  if (value.size() == 0) return value;
  if (value.isList()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) items.push_back((*this)(item));
    return std::ranges::equal(items, value.items()) ? value : Value::list(std::move(items));
  }
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) std::tie(key, item) = std::pair((*this)(key), (*this)(item));
  return entries == value.entries() ? value : Value::map(std::move(entries));
}

std::vector<std::vector<Unit>> findSymmetryClasses(const Environment& environment,
                                                   const SchedulerSetup& setup,
                                                   const RevisionStore& revisions) {
  if (setup.hasOutOfProcessPlugin) return {};
  return Finder(environment, setup, revisions).run();
}

}  // namespace schedcheck
