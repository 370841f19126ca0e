// Evaluates checked expressions for one pod in one cluster. Evaluation is total: it cannot fail.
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
  /// With `reads`, no operator or macro stops early, and all that is looked at is noted there.
  Evaluator(const Module& module, Value pod, Value arguments, const Snapshot& cluster,
            Reads* reads = nullptr);

  /// `parameters` are those of the signature that the expression was compiled with.
  Value operator()(const Expr& expr, std::span<const Value> parameters = {});

 private:
  struct Remembered {
    std::size_t function;
    std::vector<Value> arguments;
    Value result;
  };

  /// It holds the list, so that its identity stays unique.
  struct Index {
    Value list;
    std::unordered_map<std::uint32_t, std::vector<const Value*>> items;
  };

  /// A part of the list, in order, that has all the items with the wanted key.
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
  const Snapshot& cluster_;
  Reads* reads_;
  std::vector<Value> locals_;
  std::size_t frame_ = 0;
  /// By a hash of the function and its arguments. It holds them, so their identities stay unique.
  std::unordered_multimap<std::uint64_t, Remembered> results_;
  std::unordered_map<const void*, Value> requests_;
  /// By the list, the field of its items, and the key within that field.
  std::map<std::tuple<const void*, const void*, std::uint32_t>, Index> indexes_;
};

}  // namespace schedcheck
