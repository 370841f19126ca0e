// Kubernetes objects whose contents the solver chooses. A field gets its variables when it is first
// read (lazy initialization), so a query has variables only for the fields that the plugin reads.
//
// All maps with the same type of value share one key universe: a list of distinct keys, of which
// some are literals and the others variables. A map has one Boolean variable for the presence of
// each key. Labels and annotations share a universe, and so do all resource lists.
#pragma once

#include <deque>

#include "checker/prover/api_invariants.hpp"
#include "checker/prover/bounds.hpp"
#include "checker/prover/smt/string_concretizer.hpp"
#include "checker/prover/translator.hpp"

namespace schedcheck::prover {

/// The fields whose values the caller supplies, by dotted path.
using Presets = std::map<std::string, SymbolicPtr>;

/// A field, or a group of fields that change together, that an update can change.
struct MutableField {
  /// When this is false, the field has the same value before and after the update.
  Formula changes;
  SymbolicPtr before = null();
  SymbolicPtr after = null();
  /// The relations from the AllowedUpdate. `constraint` is reset once it has been asserted.
  const Expr* constraint = nullptr;
  const Expr* preference = nullptr;
};

class SymbolicObjects {
 public:
  /// Each key universe has the `literalKeys` for its type, and `bounds.keys` variables.
  /// `capacities` names the lists and universes that are larger than the bounds say.
  SymbolicObjects(ValueContext& values, const Bounds& bounds, LiteralKeys literalKeys,
                  const search::Limits& limits, Capacities capacities = {});

  /// Creates a struct. Its invariants and soft constraints apply only when `live` holds. An object
  /// of a built-in kind always has a spec and a status.
  SymbolicPtr make(const TypePtr& type, const std::string& name, const Formula& live,
                   Presets presets = {});
  /// Creates the state of `object` after any combination of the updates. It may be called only
  /// once.
  SymbolicPtr revise(const SymbolicPtr& object, const std::vector<AllowedUpdate>& updates,
                     Presets presets);
  /// The mutable fields of the updated object that have been read so far. The key is the first path
  /// of the AllowedUpdate.
  const std::map<std::string, MutableField>& mutableFields() const { return mutableFields_; }
  /// Returns `formula` in conjunction with "no mutable field changes, except for `paths`".
  Formula withOthersUnchanged(Formula formula, const std::set<std::string>& paths) const;
  /// The paths of the mutable fields that the model allows to change.
  std::set<std::string> changedIn(const z3::model& model) const;
  /// The field is a map, and it changes only under a key that no other map has and no other string
  /// equals.
  Formula changesOnlyAnUnusedKey(const MutableField& mutableField);

  /// Asserts the API invariants for all fields that have been read. From then on, a field that is
  /// read for the first time is absent, or unchanged in the updated object.
  void freeze();
  bool isFrozen() const { return frozen_; }

 private:
  /// The data that all fields of one object share.
  struct Root {
    std::string name;
    Presets presets;
    /// For the updated object, the update that covers each path that can change.
    std::map<std::string, AllowedUpdate> updates;
    bool builtIn = false;
  };
  /// The position of a value within its object.
  struct FieldPosition {
    const Root* root = nullptr;
    std::string path;
    /// The object and all the values that enclose this one are present.
    Formula live = true;
    /// The struct that has this value as a field is present.
    Formula parentPresent = true;
    int enclosingLists = 0;
    /// True if the value cannot be absent: an item of a list or a map, the object itself, or a
    /// top-level struct such as `metadata`.
    bool isRequired = false;
    /// In the updated object, the value before the update. It is a null pointer in other objects.
    SymbolicPtr previous = {};
    /// Within a mutable field, the condition under which the value must equal `previous`.
    std::optional<Formula> unchangedIf = {};
  };
  /// A struct that has been created, with the invariants that have been applied to it.
  struct CreatedStruct {
    SymbolicPtr value;
    Formula live;
    bool inBuiltInKind;
    std::set<const ApiRule*> applied = {};
  };

  /// Returns the value of a field: a preset, the previous value if the field is immutable, or new
  /// variables.
  SymbolicPtr makeField(const TypePtr& type, FieldPosition where);
  SymbolicPtr makeValue(const TypePtr& type, const FieldPosition& where);
  SymbolicPtr makeNumber(const Type& type, const FieldPosition& where);
  SymbolicPtr makeString(const Type& type, const FieldPosition& where);
  SymbolicPtr makeItem(const Type& owner, FieldPosition where, const Formula& present,
                       const Item& previous);
  SymbolicPtr makeList(const Type& type, const FieldPosition& where);
  SymbolicPtr makeMap(const Type& type, const FieldPosition& where);
  SymbolicPtr makeStruct(const TypePtr& type, const FieldPosition& where);
  /// Creates the formula that a value is present. It implies `needs`, and `previous` is the same
  /// formula before the update.
  Formula presence(const FieldPosition& where, const Formula& needs, const Formula& previous);
  void constrain(const FieldPosition& where, const Formula& same, const Formula& plain);
  Term multiplicity(const FieldPosition& where, const Item& previous);
  /// The keys for maps with this type of value. Each key has a multiplicity that all the maps
  /// share.
  const std::vector<Item>& keyUniverse(const Type& element);
  bool applyRules();

  SmtContext& smt_;
  ValueContext& values_;
  Bounds bounds_;
  Capacities capacities_;
  LiteralKeys literalKeys_;
  Translator translate_;
  std::deque<Root> roots_;
  std::deque<CreatedStruct> structs_;
  std::vector<SymbolicPtr> maps_;
  std::map<std::string, std::vector<Item>> keyUniverses_;
  std::map<std::string, MutableField> mutableFields_;
  /// The updated object before and after the update, as the parameters `old` and `new`.
  std::vector<SymbolicPtr> oldAndNew_;
  bool frozen_ = false;
};

/// The concrete value in a model. The objects that the value comes from must be frozen.
Value concretize(const SymbolicPtr& value, const z3::model& model, StringConcretizer& concretizer,
                 const TypePtr& type = nullptr);

}  // namespace schedcheck::prover
