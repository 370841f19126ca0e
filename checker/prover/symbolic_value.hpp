// The symbolic twin of Value. A list is a row of items that may or may not be there, and so is a
// map, so no query has a quantifier or an array. A struct makes a field when it is first read.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "checker/prover/smt/multiplicity.hpp"
#include "checker/prover/smt/symbolic_ceiling.hpp"
#include "checker/prover/smt/symbolic_string.hpp"
#include "model/data/type.hpp"

namespace schedcheck::prover {

struct Symbolic;
/// Never a null pointer. Two of them are the same value if they are the same pointer.
using Sym = std::shared_ptr<const Symbolic>;

struct Item {
  Formula present;
  Sym value;
  /// In a map. The keys of the items that are present differ.
  Sym key = {};
  Term multiplicity = {};
};

/// What is not present has false, 0, "", and no item or field that is.
struct Symbolic {
  enum class Shape : std::uint8_t { Null, Bool, Number, String, List, Map, Struct };

  Shape shape = Shape::Null;
  Formula present = false;
  Formula truth = false;
  Amount amount = {};
  Text text = {};
  std::vector<Item> items = {};
  /// Of a struct; or of the values of a map whose keys are from the pool for that type. All keys
  /// of a pool differ, whether they are present or not.
  TypePtr type = {};
  std::function<Sym(Symbol)> makeField = {};
  mutable std::map<Symbol, Sym> fields = {};
};

const Sym& null();
Sym ofTruth(const Formula& truth);
Sym ofAmount(const Amount& amount);
Sym ofText(const Text& text);
Sym listOf(std::vector<Item> items);
Sym mapOf(std::vector<Item> items, TypePtr pool = nullptr);
Sym structOf(const Formula& present, TypePtr type, std::function<Sym(Symbol)> makeField);
/// The type is needed unless the value is a scalar or empty.
Sym constant(const Value& value, const TypePtr& type = nullptr);

Sym field(const Sym& owner, Symbol name);
Sym field(const Sym& owner, const Path& path);
/// A struct with something else at the path.
Sym with(const Sym& owner, const Path& path, const Sym& replacement);

Formula anyPresent(const std::vector<Item>& items);

/// By the name of a pool's type.
using LiteralKeys = std::map<std::string, std::set<Symbol>>;

/// The operations that have to compare strings.
class Values {
 public:
  explicit Values(SmtContext& itsTheory)
      : theory(itsTheory),
        strings(itsTheory),
        rounding(itsTheory),
        multiplicities(itsTheory, strings) {}

  Sym choose(const Formula& condition, const Sym& first, const Sym& second);
  Sym lookUp(const Sym& map, const Text& key);
  /// As `alike` for a Value.
  Formula alike(const Sym& left, const Sym& right);

  SmtContext& theory;
  Strings strings;
  Rounding rounding;
  Multiplicities multiplicities;
  /// Those that were looked up so far.
  LiteralKeys literalKeys;

 private:
  Formula listsAlike(const std::vector<Item>& left, const std::vector<Item>& right);
  Formula mapsAlike(const Sym& left, const Sym& right);
  std::vector<Item> chooseItems(const Formula& condition, const Sym& first, const Sym& second);
};

}  // namespace schedcheck::prover
