#include "checker/explore/symmetry_detection.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "model/api/dependents.hpp"
#include "model/data/json.hpp"
#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck {
namespace {

/// A world with more nodes than this gets no node symmetry, because each candidate swap is tested
/// on the whole world.
constexpr std::size_t maxNodes = 64;

/// The option as a value, so that it can be renamed and compared.
Value describe(const Environment::Option& option, const RevisionStore& revisions) {
  const auto& [verb, target, body, edit, place, isFollowUp, isUndo] = option.change;
  Value all =
      Value::list({option.isChange, isFollowUp, Value::count(verb), Value::count(target.kind),
                   target.ns, target.name,
                   option.created == RevisionId::None ? body : revisions[option.created].manifest});
  if (!edit) return all;
  return all.appended(Value::list({Value::list({edit->path.begin(), edit->path.end()}),
                                   edit->remove, edit->add, edit->unique}));
}

std::vector<Symbol> namesOf(const Object& object) {
  return {object.name.name, object.manifest["metadata"]["uid"].symbol(),
          object.is(Kind::Node) ? object.labels()["kubernetes.io/hostname"].symbol() : Symbol()};
}

/// The manifest with each of these names replaced by "?".
Value shapeOf(const Object& object, const std::vector<Symbol>& names) {
  Renaming blanks;
  for (const Symbol name : names)
    if (!name.empty()) blanks.add({{}, {name}}, {{}, {"?"}});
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

  std::vector<std::vector<SymmetricUnit>> run() {
    const WorldFacts& facts = environment_.facts();
    for (const Environment::Option& option : environment_.options()) {
      const Revision& pod = revisions_[option.created];
      if (option.arrival != 0 && facts.recreated == 0)
        addToClass({{pod.objectId}, namesOf(pod), option.arrival});
    }
    std::vector<const Object*> nodes = revisions_.objects(environment_.initial());
    std::erase_if(nodes, [](const Object* one) { return !one->is(Kind::Node); });
    if (nodes.size() > maxNodes) nodes.clear();
    for (const Object* node : nodes) addToClass(unitOf(*node));
    std::erase_if(classes_,
                  [](const std::vector<SymmetricUnit>& units) { return units.size() < 2; });
    return std::move(classes_);
  }

 private:
  const Revision& first(ObjectId objectId) const {
    return revisions_[revisions_.firstRevision(objectId)];
  }

  /// The members are sorted by their manifests without names, so that those of symmetric nodes
  /// correspond.
  SymmetricUnit unitOf(const Object& node) const {
    std::vector<std::pair<std::string, ObjectId>> members;
    for (const RevisionId id : firsts_) {
      const Revision& object = revisions_[id];
      const bool isNamedAfterNode = object.is(Kind::Node) || object.is(Kind::CSINode);
      if ((isNamedAfterNode ? object.name.name : object.node) != node.name.name) continue;
      std::vector<Symbol> names = namesOf(node);
      std::ranges::copy(namesOf(object), std::back_inserter(names));
      members.emplace_back(compactJson(shapeOf(object, names)), object.objectId);
    }
    std::ranges::sort(members);
    SymmetricUnit unit;
    for (const auto& [shape, objectId] : members) {
      unit.objectIds.push_back(objectId);
      std::ranges::copy(namesOf(first(objectId)), std::back_inserter(unit.names));
    }
    return unit;
  }

  /// Comparing with the first unit of a class is enough, because the swaps with that unit generate
  /// all permutations of the class.
  void addToClass(SymmetricUnit unit) {
    for (std::vector<SymmetricUnit>& units : classes_) {
      if (maySwap(units.front(), unit)) return units.push_back(std::move(unit));
    }
    classes_.push_back({std::move(unit)});
  }

  bool maySwap(const SymmetricUnit& one, const SymmetricUnit& other) {
    Renaming swap;
    if (one.objectIds.size() != other.objectIds.size() || !swap.add(one, other) ||
        !swap.add(other, one))
      return false;
    const auto isKept = [&](ObjectId objectId) {
      const auto isThere = [&](ObjectId which) {
        return revisions_.lookUp(environment_.initial(), which) != RevisionId::None;
      };
      return swap(first(objectId).manifest) == first(swap(objectId)).manifest &&
             isThere(objectId) == isThere(swap(objectId));
    };
    const auto idOf = [&](RevisionId id) { return revisions_.objectIdOf(id); };
    return std::ranges::all_of(one.objectIds, isKept) &&
           std::ranges::all_of(firsts_, isKept, idOf) && keepsOptions(swap) &&
           keepsOrderOfVictims(swap) && isInvisibleToPlugins(swap, one);
  }

  bool keepsOptions(const Renaming& swap) {
    if (options_.empty()) {
      for (const Environment::Option& option : environment_.options())
        options_.insert(describe(option, revisions_));
    }
    return std::ranges::all_of(
        options_, [&](const Value& option) { return options_.contains(swap(option)); });
  }

  /// A preemption evicts the pods of a node, and clears their nominations, in the order of their
  /// object ids. A swap must not change that order for pods that can be on the same node.
  bool keepsOrderOfVictims(const Renaming& swap) const {
    std::vector<const Revision*> outranked;
    for (const RevisionId id : firsts_) {
      const auto outranksIt = [&](RevisionId pod) {
        return revisions_[pod].priority > revisions_[id].priority;
      };
      if (revisions_[id].is(Kind::Pod) &&
          std::ranges::any_of(environment_.pendingPods(), outranksIt))
        outranked.push_back(&revisions_[id]);
    }
    for (auto early = outranked.begin(); early != outranked.end(); ++early) {
      const auto changesPlaces = [&, &one = **early](const Revision* late) {
        const bool mayMeet = one.node == late->node || one.node.empty() || late->node.empty();
        return mayMeet && swap(one.objectId) > swap(late->objectId);
      };
      if (std::any_of(early + 1, outranked.end(), changesPlaces)) return false;
    }
    return true;
  }

  /// Whether no plugin can tell that the names have been swapped. A name that is a number can be
  /// compared with Gt or Lt, and the claims that controllers make are named after their pod.
  bool isInvisibleToPlugins(const Renaming& swap, const SymmetricUnit& unit) const {
    std::set<Symbol> names;
    for (const Symbol name : unit.names) {
      if (swap(name) != name) names.insert({name, swap(name)});
    }
    const auto isNumber = [](Symbol name) { return parseInteger(name.text()).has_value(); };
    const auto namesClaims = [&](ObjectId objectId) {
      return !dependentsOf(first(objectId)).empty() ||
             std::ranges::any_of(first(objectId).spec()["volumes"].items(),
                                 [](const Value& volume) { return volume.has("ephemeral"); });
    };
    return std::ranges::none_of(names, isNumber) &&
           std::ranges::none_of(unit.objectIds, namesClaims) && isSymmetricIn(setup_, names);
  }

  const Environment& environment_;
  const SchedulerSetup& setup_;
  const RevisionStore& revisions_;
  /// The first revision of every object.
  std::span<const RevisionId> firsts_;
  std::unordered_set<Value, ValueHash> options_;
  std::vector<std::vector<SymmetricUnit>> classes_;
};

}  // namespace

bool Renaming::add(const SymmetricUnit& from, const SymmetricUnit& to) {
  for (std::size_t i = 0; i < from.objectIds.size(); ++i)
    objectIds_[from.objectIds[i]] = to.objectIds[i];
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

ObjectId Renaming::operator()(ObjectId objectId) const {
  const auto at = objectIds_.find(objectId);
  return at == objectIds_.end() ? objectId : at->second;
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

std::vector<std::vector<SymmetricUnit>> findSymmetryClasses(const Environment& environment,
                                                            const SchedulerSetup& setup,
                                                            const RevisionStore& revisions) {
  if (setup.hasOutOfProcessPlugin) return {};
  return Finder(environment, setup, revisions).run();
}

}  // namespace schedcheck
