// The symbolic counterpart of Value. A list or a map is a fixed sequence of items, each with a
// formula that says whether it is present, so no query needs quantifiers or arrays. A struct
// creates each field when it is first read.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "checker/prover/smt/multiplicity.hpp"
#include "checker/prover/smt/symbolic_ceiling.hpp"
#include "checker/prover/smt/symbolic_string.hpp"
#include "model/api/pod_requests.hpp"
#include "model/data/type.hpp"

namespace schedcheck::prover {

struct SymbolicValue;
/// The pointer is never null; an absent value is `null()`. Equal pointers mean equal values, which
/// lets callers skip comparisons and memoize results.
using SymbolicPtr = std::shared_ptr<const SymbolicValue>;

/// A list item, a map entry or an object that may be present.
struct Item {
  Formula present;
  SymbolicPtr value;
  /// The key of a map entry. The entries that are present have distinct keys.
  SymbolicPtr key = {};
  /// The number of replicas that the item stands for, or empty for exactly one.
  Term multiplicity = {};
};

enum class Shape : std::uint8_t { Null, Bool, Number, String, List, Map, Struct };

/// A value that is not present reads as the zero value of every shape: false, 0, the empty string,
/// and no item or field that is present.
struct SymbolicValue {
  Shape shape = Shape::Null;
  Formula present = false;
  Formula truth = false;
  SymbolicNumber number = {};
  SymbolicString text = {};
  std::vector<Item> items = {};
  /// For a struct, its type. For a map, the type of its values, but only if all its keys come from
  /// the key universe of that type (see SymbolicObjects). The keys of a universe are distinct
  /// whether they are present or not, which makes lookups cheap.
  TypePtr type = {};
  std::function<SymbolicPtr(Symbol)> makeField = {};
  /// The fields that have been read.
  mutable std::map<Symbol, SymbolicPtr> fields = {};
};

const SymbolicPtr& null();
SymbolicPtr ofTruth(const Formula& truth);
SymbolicPtr ofNumber(const SymbolicNumber& number);
SymbolicPtr ofString(const SymbolicString& text);
SymbolicPtr listOf(std::vector<Item> items);
SymbolicPtr mapOf(std::vector<Item> items, TypePtr universe = nullptr);
SymbolicPtr structOf(const Formula& present, TypePtr type,
                     std::function<SymbolicPtr(Symbol)> makeField);
/// Converts a concrete value. The type is required unless the value is a scalar or empty.
SymbolicPtr constant(const Value& value, const TypePtr& type = nullptr);

SymbolicPtr field(const SymbolicPtr& owner, Symbol name);
SymbolicPtr field(const SymbolicPtr& owner, const Path& path);
/// A copy of the struct with `replacement` at the path.
SymbolicPtr with(const SymbolicPtr& owner, const Path& path, const SymbolicPtr& replacement);

/// The `metadata.name` and `metadata.namespace` of an object.
SymbolicString nameOf(const SymbolicPtr& object);
SymbolicString namespaceOf(const SymbolicPtr& object);

Formula anyPresent(const std::vector<Item>& items);
/// The entry whose key is syntactically `key`, or null. When that entry is present, no other entry
/// that is present can have an equal key.
const Item* findEntry(const SymbolicPtr& map, const SymbolicString& key);

/// The literal map keys that a plugin looks up, by the name of the type of the map's values.
using LiteralKeys = std::map<std::string, std::set<Symbol>>;

/// The theories of strings, ceilings and multiplicities over one SmtContext, and the operations on
/// values that need them.
class ValueContext {
 public:
  explicit ValueContext(SmtContext& context, RequestSum sum = RequestSum::Largest)
      : smt(context),
        strings(context),
        ceilings(context),
        multiplicities(context, strings),
        requestSum(sum) {}

  /// If-then-else.
  SymbolicPtr choose(const Formula& condition, const SymbolicPtr& first, const SymbolicPtr& second);
  SymbolicPtr lookUp(const SymbolicPtr& map, const SymbolicString& key);
  /// Structural equality as the evaluator defines it, in which null equals an empty or zero value.
  Formula equivalent(const SymbolicPtr& left, const SymbolicPtr& right);

  SmtContext& smt;
  StringTheory strings;
  CeilingTheory ceilings;
  Multiplicities multiplicities;
  RequestSum requestSum;
  /// The literal keys that have been looked up so far.
  LiteralKeys literalKeys;

 private:
  Formula listsEquivalent(const std::vector<Item>& left, const std::vector<Item>& right);
  Formula mapsEquivalent(const SymbolicPtr& left, const SymbolicPtr& right);
  std::vector<Item> chooseItems(const Formula& condition, const SymbolicPtr& first,
                                const SymbolicPtr& second);
};

}  // namespace schedcheck::prover
