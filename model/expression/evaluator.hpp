// A tree-walking interpreter for type-checked expressions, for one pod and one snapshot.
//
// No operation has an error case, because a missing value reads as empty. The only way for an
// evaluation to fail is to run out of time, when it throws EvaluationTimedOut (see watch.hpp).
#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/api/snapshot.hpp"
#include "model/expression/read_set.hpp"
#include "model/expression/type_checker.hpp"

namespace schedcheck {

class Evaluator {
 public:
  /// If `reads` is given, everything that the evaluation reads is recorded there. Operators and
  /// macros then do not short-circuit, so that the record also covers the branches not taken.
  Evaluator(const Module& module, Value pod, Value arguments, const Snapshot& snapshot,
            DynamicReadSet* reads = nullptr);

  /// `parameters` are those of the signature that the expression was compiled with.
  Value operator()(const Expr& expr, std::span<const Value> parameters = {});

 private:
  /// A memoized call of a function.
  struct MemoizedCall {
    std::size_t function;
    std::vector<Value> arguments;
    Value result;
  };

  /// A hash index over a list. It keeps the list alive, so that no other list can reuse its
  /// identity.
  struct Index {
    Value list;
    std::unordered_map<std::uint32_t, std::vector<const Value*>> items;
  };

  /// Returns a sublist, in order, that contains at least the items for which `keyOf` gives
  /// `wanted`. `field` and `entry` identify the key, and with it the index to use.
  template <class Key>
  Value withKey(const Value& list, const void* field, Symbol entry, Symbol wanted,
                const Key& keyOf);
  Value candidates(const Expr& filter);
  Value evaluate(const Expr& expr);
  const Value& locate(const Expr& expr, Value& holder);
  bool test(const Expr& expr);
  bool compare(const Expr& expr);
  bool contains(const Expr& expr);
  bool quantify(const Expr& expr);
  Value collect(const Expr& expr);
  Value call(const Expr& expr);
  Value named(const Expr& expr);
  Value requests(const Value& pod);
  Value members(const Expr& expr);
  const Value& member(const Value& map, Symbol key);
  bool equal(const Value& left, const Value& right);

  const Module& module_;
  Value pod_;
  Value arguments_;
  const Snapshot& snapshot_;
  DynamicReadSet* reads_;
  std::vector<Value> locals_;
  std::size_t frame_ = 0;
  /// Memoized calls, by a hash of the function and its arguments. Each entry keeps its arguments
  /// alive, so that no other values can reuse their identities.
  std::unordered_multimap<std::uint64_t, MemoizedCall> results_;
  std::unordered_map<const void*, Value> requests_;
  /// The indexes, by the identity of the list, the field of its items, and the map key within that
  /// field.
  std::map<std::tuple<const void*, const void*, std::uint32_t>, Index> indexes_;
};

}  // namespace schedcheck
