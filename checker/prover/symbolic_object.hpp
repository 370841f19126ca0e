// Objects whose contents are for the solver to choose. A field gets its variables when it is first
// read, so a query has only those that the plugin can tell apart.
#pragma once

#include <deque>

#include "checker/prover/api_invariants.hpp"
#include "checker/prover/bounds.hpp"
#include "checker/prover/smt/string_concretizer.hpp"
#include "checker/prover/translator.hpp"

namespace schedcheck::prover {

/// By path, the fields that are given.
using Presets = std::map<std::string, Sym>;

/// One part of an object that an update can change.
struct Aspect {
  /// If false, it is the same in both revisions.
  Formula changes;
  Sym before = null();
  Sym after = null();
  /// What has yet to be assumed of the two revisions.
  const Expr* only = nullptr;
  const Expr* wish = nullptr;
};

class Unknowns {
 public:
  /// Each pool of keys has these literals, and `bounds.keys` unknown ones. `rooms` has the
  /// lists and the pools that get more than the bounds give them.
  Unknowns(SmtContext& theory, Values& values, const Bounds& bounds, LiteralKeys literalKeys,
           const search::Limits& limits, Rooms rooms = {});

  /// A struct that matters only if `live` holds. In a built-in kind, spec and status are there.
  Sym make(const TypePtr& type, const std::string& name, const Formula& live, Presets presets = {});
  /// The object after any of these updates, or several at once. There is at most one such object.
  Sym revise(const Sym& object, const std::vector<Update>& updates, Presets presets);
  /// Those that have been read so far, by their first path.
  const std::map<std::string, Aspect>& aspects() const { return aspects_; }
  /// The aspect is a map, and changes only under a key that nothing else has or names.
  Formula changesOnlyAStrangeKey(const Aspect& aspect);

  /// Assumes what the API says of all that has been read. What has not is absent from now on.
  void freeze();
  bool isFrozen() const { return frozen_; }

 private:
  struct Root {
    std::string name;
    Presets presets;
    /// In a revision, by each path that can change.
    std::map<std::string, Update> parts;
    bool builtIn = false;
  };
  /// Where a value stands in its object.
  struct Site {
    const Root* root = nullptr;
    std::string path;
    Formula live = true;
    /// Whether the struct that it is a field of is there.
    Formula owned = true;
    int enclosingLists = 0;
    /// An item of a list or a map, which cannot be absent.
    bool isItem = false;
    /// In a revision, the value before and, within an aspect, when it has to stay.
    Sym twin = {};
    std::optional<Formula> stays = {};
  };
  struct Made {
    Sym value;
    Formula live;
    bool inBuiltInKind;
    std::set<const ApiRule*> applied = {};
  };

  Sym child(const TypePtr& type, Site site);
  Sym fresh(const TypePtr& type, const Site& site);
  Sym makeNumber(const Type& type, const Site& site);
  Sym makeString(const Type& type, const Site& site);
  Sym makeItem(const Type& owner, Site site, const Formula& present, const Item& twin);
  Sym makeList(const Type& type, const Site& site);
  Sym makeMap(const Type& type, const Site& site);
  Sym makeStruct(const TypePtr& type, const Site& site);
  Formula presence(const Site& site, const Formula& needs, const Formula& twin);
  void tie(const Site& site, const Formula& same, const Formula& plain);
  Term multiplicity(const Site& site, const Item& twin);
  /// Each key with its multiplicity, which all the maps share.
  const std::vector<Item>& poolFor(const Type& element);
  bool applyRules();

  SmtContext& theory_;
  Values& values_;
  Bounds bounds_;
  Rooms rooms_;
  LiteralKeys literalKeys_;
  Translator translate_;
  std::deque<Root> roots_;
  std::deque<Made> structs_;
  std::vector<Sym> maps_;
  std::map<std::string, std::vector<Item>> pools_;
  std::map<std::string, Aspect> aspects_;
  /// The object that is updated, and its revision.
  std::vector<Sym> update_;
  bool frozen_ = false;
};

/// The value in a model. Its struct must be frozen.
Value concrete(const Sym& value, const z3::model& model, Spelling& spelling,
               const TypePtr& type = nullptr);

}  // namespace schedcheck::prover
