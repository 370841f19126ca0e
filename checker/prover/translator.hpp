// Symbolic evaluation of the expressions in plugin files. Where Evaluator computes the value of an
// expression in one cluster, Translator computes a symbolic value that covers every cluster within
// the bounds. Loops are unrolled, and function calls are inlined and memoized.
#pragma once

#include <set>
#include <span>

#include "checker/prover/symbolic_value.hpp"
#include "checker/search/limits.hpp"
#include "model/expression/type_checker.hpp"

namespace schedcheck::prover {

/// What an expression can read: the symbolic counterpart of a Snapshot, and the pod that is being
/// scheduled.
struct View {
  SymbolicPtr pod = null();
  /// Returns the list of the objects of a kind. It must return the same pointer on every call for
  /// that kind, because calls are memoized by pointer.
  std::function<SymbolicPtr(Kind)> all = [](Kind /*kind*/) { return null(); };
  /// The values of `pendingPods`, `addedPods` and `removedPods`.
  SymbolicPtr pending = null();
  SymbolicPtr added = null();
  SymbolicPtr removed = null();
};

/// Thrown when building a formula reaches the time limit or the memory limit.
struct LimitReached : std::exception {
  explicit LimitReached(search::Stop which) : stop(which) {}
  search::Stop stop;
};

/// For each comparison of a count with a constant, whether the count can get large enough within
/// the bounds to change the result. A count over items with multiplicities always can, and is not
/// listed.
using Thresholds = std::map<std::pair<const Expr*, Number>, bool>;

class Translator {
 public:
  Translator(ValueContext& values, const Module& module, SymbolicPtr arguments,
             const search::Limits& limits)
      : values_(values), module_(module), arguments_(std::move(arguments)), limits_(limits) {}

  /// Translates the expression. `isInLoop` says that the caller does so once for each item of a
  /// list, which affects how replicas are counted (see Multiplicities::replicasInLoop).
  SymbolicPtr operator()(const Expr& expr, const View& view,
                         std::span<const SymbolicPtr> parameters = {}, bool isInLoop = false);

  /// The kinds whose objects were iterated over, as opposed to only looked up by name.
  const std::set<Kind>& listed() const { return listed_; }
  /// Records that a result depends on the order of this list. Symmetry reduction assumes that the
  /// order of objects and of map keys does not matter, so the proof is incomplete if the list takes
  /// its order from those.
  void relyOnOrderOf(const SymbolicPtr& list) {
    dependsOnOrder_ |= list->items.size() > 1 && unordered_.contains(list);
  }
  bool dependsOnOrder() const { return dependsOnOrder_; }
  const Thresholds& thresholds() const { return thresholds_; }
  /// For each kind that is looked up by name, the formula that the first such lookup names the
  /// first object, which is the one that a change affects.
  const std::map<Kind, Formula>& lookUps() const { return lookUps_; }

 private:
  /// Identifies a part of the view, by the operator and the index of the expression that reads it.
  using Global = std::pair<Op, std::size_t>;
  /// The key of a memoized call: the function, whether replicas are counted as inside a loop, and
  /// the arguments.
  using Call = std::tuple<std::size_t, bool, std::vector<SymbolicPtr>>;
  /// The result of a call, which is valid in every view that agrees on the parts that the call
  /// read.
  struct MemoizedCall {
    std::map<Global, SymbolicPtr> read;
    SymbolicPtr result;
  };

  SymbolicPtr translate(const Expr& expr);
  /// Translates an operator with a Boolean result.
  Formula predicate(const Expr& expr);
  SymbolicPtr global(Global which) const;
  /// Returns a part of the view, and records that the current call depends on it.
  SymbolicPtr read(Global which);
  /// Returns `list`, after marking it as unordered if `source` is a map or an unordered list.
  SymbolicPtr inheritOrder(const SymbolicPtr& source, SymbolicPtr list);
  /// Translates `all`, `exists`, `filter` or `map`.
  SymbolicPtr macro(const Expr& expr);
  SymbolicPtr call(const Expr& expr);
  SymbolicPtr named(const Expr& expr);
  SymbolicPtr first(const SymbolicPtr& list);
  SymbolicPtr deviceSelector(const Expr& expr);
  SymbolicPtr plus(const SymbolicPtr& left, const SymbolicPtr& right);
  /// Translates `sum`, `min`, `max`, `distinct` or `flatten`.
  SymbolicPtr reduce(const Expr& expr, const SymbolicPtr& list);
  SymbolicNumber distinctCountOf(const Expr& distinct, const Item& item);
  void noteThreshold(const Expr& comparison, const SymbolicNumber& count,
                     const SymbolicNumber& bound, bool countIsLeft);
  Formula contains(const SymbolicPtr& wanted, const SymbolicPtr& within);

  ValueContext& values_;
  const Module& module_;
  SymbolicPtr arguments_;
  const search::Limits& limits_;
  const View* view_ = nullptr;
  std::vector<SymbolicPtr> locals_;
  /// The parts of the view that the current call has read.
  std::map<Global, SymbolicPtr> read_;
  bool isInLoop_ = false;
  std::multimap<Call, MemoizedCall> results_;
  std::map<const Expr*, SymbolicPtr> literals_;
  std::map<SymbolicPtr, SymbolicPtr> requests_;
  std::map<std::vector<SymbolicPtr>, SymbolicPtr> selections_;
  std::set<Kind> listed_;
  Thresholds thresholds_;
  /// The lists that take their order from the objects of a kind or from the keys of a map.
  std::set<SymbolicPtr> unordered_;
  bool dependsOnOrder_ = false;
  std::map<Kind, Formula> lookUps_;
  std::size_t steps_ = 0;
};

}  // namespace schedcheck::prover
