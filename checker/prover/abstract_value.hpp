// The abstract domain for the small-model bound (see small_model_bound.hpp). An abstract value does
// not say what an expression evaluates to. It says which items a cluster must contain for the
// expression to come out each way. Those items are its witnesses, and they are identified by ids.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "checker/prover/bounds.hpp"
#include "model/expression/type_checker.hpp"

namespace schedcheck::prover {

/// The ids of the witnesses that are taken from each collection.
using Witnesses = std::map<Collection, std::set<int>>;

/// The union, which is what a conjunction needs.
Witnesses operator+(Witnesses all, const Witnesses& more);

struct AbstractValue;
using AbstractPtr = std::shared_ptr<const AbstractValue>;

/// An item of a list, or a key of a map.
struct AbstractItem {
  AbstractPtr value;
  /// The collections of which this stands for any item. It is empty for an item of a literal list.
  std::vector<Collection> origins = {};
  /// The witnesses that are needed for the item to be in the list, and for it not to be.
  Witnesses ifPresent = {};
  Witnesses ifAbsent = {};
};

struct AbstractValue {
  /// Two values with the same id are equal in every cluster.
  int id = 0;
  /// The witnesses that a condition needs to be true, and to be false. For a value that is not a
  /// condition, the two are equal.
  Witnesses ifTrue = {};
  Witnesses ifFalse = {};
  /// True for a literal. As a map key it needs no witness, because every key universe has it.
  bool isLiteral = false;
  /// Set if the value is the name of an object in this collection, or one of its keys.
  std::optional<Collection> names = {};
  /// Set for a quantity or a sum of quantities, to the collections that it sums over.
  std::optional<std::set<Collection>> quantity = {};
  /// For a map, the key universes that its keys come from.
  std::vector<Collection> keyUniverses = {};
  /// Returns a field of a struct or, for a map, the value under an arbitrary key.
  std::function<AbstractPtr(Symbol)> part = {};
  /// Returns the items of a list or the keys of a map. Each call creates new witnesses, because
  /// two loops over one list can need different items.
  std::function<std::vector<AbstractItem>()> items = {};
};

inline AbstractPtr shared(AbstractValue abstract) {
  return std::make_shared<const AbstractValue>(std::move(abstract));
}

/// A value that has no items or fields, and that needs these witnesses whatever it is.
inline AbstractPtr scalar(int id, const Witnesses& needs) {
  return shared({id, needs, needs});
}

inline std::vector<AbstractItem> itemsOf(const AbstractPtr& abstract) {
  return abstract->items ? abstract->items() : std::vector<AbstractItem>();
}

/// A copy of the value that needs the witnesses `more` as well.
AbstractPtr withWitnesses(const AbstractPtr& value, const Witnesses& more);

/// Creates and joins abstract values. They refer back to the domain, so it must outlive them.
class AbstractDomain {
 public:
  /// The position of a value within an object, or within the arguments of the plugin.
  struct Position {
    int id;
    std::string path = {};
    int enclosingLists = 0;
    std::optional<Kind> kind = {};
  };

  /// `module` has the plugin's declarations of custom kinds.
  explicit AbstractDomain(const Module& module) : module_(module) {}

  int freshId() { return ++lastId_; }
  int lastId() const { return lastId_; }
  /// Returns the same id for the same label and operands (value numbering).
  int idOf(const std::string& label, const std::vector<int>& operands) {
    return ids_.try_emplace({label, operands}, freshId()).first->second;
  }

  /// Witnesses that suffice for either of two alternatives. In each collection there are as many
  /// as the larger alternative has.
  Witnesses eitherOf(Witnesses first, const Witnesses& second);
  /// Witnesses that suffice whichever way the value comes out.
  Witnesses anyValue(const AbstractPtr& value) { return eitherOf(value->ifTrue, value->ifFalse); }

  AbstractPtr ofConstant(const Value& value);
  /// An arbitrary value of the type, at this position.
  AbstractPtr ofType(const TypePtr& type, const Position& position);
  /// An arbitrary object of the kind. It gets a fresh id if `id` is 0.
  AbstractPtr object(Kind kind, int id = 0);
  /// The list of the objects in a collection.
  AbstractPtr objects(int id, Kind kind, const Collection& collection);
  AbstractPtr partOf(const AbstractPtr& owner, Symbol name);
  /// A value that is one of the two. For lists it has the items of both.
  AbstractPtr joinValues(int id, const Witnesses& needs, const AbstractPtr& first,
                         const AbstractPtr& second);
  /// The conditional expression with these three operands.
  AbstractPtr conditional(int id, const std::vector<AbstractPtr>& operands);

  /// Calls `body` on the value of the item, as one iteration of a loop over the item's origins.
  template <class Body>
  auto inLoop(const AbstractItem& element, const Body& body) {
    const std::size_t before = loops_.size();
    std::ranges::copy(element.origins, std::back_inserter(loops_));
    auto result = body(element.value);
    loops_.resize(before);
    return result;
  }
  /// Records that the value is used otherwise than as a summand. If it is a quantity, that use can
  /// limit the amount of a single item, so one item can no longer stand for a whole sum.
  void noteTested(const AbstractPtr& value);
  /// The `quantity` of a sum of the values, or of a choice among them.
  std::optional<std::set<Collection>> quantityOf(const std::vector<AbstractPtr>& values);

  /// The keys and objects that are looked up by name. They are needed however the conditions come
  /// out.
  Witnesses lookUps;
  /// The collections whose quantities `noteTested` has been told of.
  std::set<Collection> tested;

 private:
  /// The `items` of a list or a map that is a whole collection. It has one item, which `item`
  /// makes from the id of a new witness.
  std::function<std::vector<AbstractItem>()> anyItemOf(const Collection& collection,
                                                       const std::function<AbstractPtr(int)>& item);

  const Module& module_;
  int lastId_ = 0;
  std::map<std::pair<std::string, std::vector<int>>, int> ids_;
  /// The collections that the enclosing loops iterate over.
  std::vector<Collection> loops_;
};

}  // namespace schedcheck::prover
