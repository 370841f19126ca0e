// The symbolic twin of Evaluator: it turns a checked expression into what it is worth for every
// cluster within the bounds at once.
#pragma once

#include <set>
#include <span>

#include "checker/prover/symbolic_value.hpp"
#include "checker/search/limits.hpp"
#include "model/expression/type_checker.hpp"

namespace schedcheck::prover {

/// The symbolic twin of a Cluster, with the pod that is being judged.
struct View {
  Sym pod = null();
  /// The same list for the same kind, each time.
  std::function<Sym(Kind)> all = [](Kind /*kind*/) { return null(); };
  Sym pending = null();
  Sym added = null();
  Sym removed = null();
};

/// Building a formula ran into the time limit or the memory limit.
struct LimitReached : std::exception {
  explicit LimitReached(search::Stop which) : stop(which) {}
  search::Stop stop;
};

/// By a comparison of a count with a number: whether the count can get far enough to decide it. A
/// count over items that have multiplicities always can, and is not listed.
using Thresholds = std::map<std::pair<const Expr*, Number>, bool>;

class Translator {
 public:
  Translator(Values& values, const Module& module, Sym arguments, const search::Limits& limits)
      : values_(values), module_(module), arguments_(std::move(arguments)), limits_(limits) {}

  /// `isInLoop` says that the caller asks once for each item of a list.
  Sym operator()(const Expr& expr, const View& view, std::span<const Sym> parameters = {},
                 bool isInLoop = false);

  /// The kinds that were gone through, rather than only looked up by name.
  const std::set<Kind>& listed() const { return listed_; }
  /// The order of this list matters. Symmetry takes that of a collection to be of no consequence.
  void relyOnOrderOf(const Sym& list) {
    dependsOnOrder_ |= list->items.size() > 1 && unordered_.contains(list);
  }
  bool dependsOnOrder() const { return dependsOnOrder_; }
  const Thresholds& thresholds() const { return thresholds_; }
  /// By kind, whether the first lookup by name asks for the first object.
  const std::map<Kind, Formula>& lookUps() const { return lookUps_; }

 private:
  /// A part of the view, as the expression that names it.
  using Global = std::pair<Op, std::size_t>;
  /// A function, whether it counts shares of multiplicities, and its arguments.
  using Call = std::tuple<std::size_t, bool, std::vector<Sym>>;
  /// A call has the same result in every view that agrees on what the call read.
  struct Remembered {
    std::map<Global, Sym> read;
    Sym result;
  };

  Sym translate(const Expr& expr);
  Formula test(const Expr& expr);
  Sym global(Global which) const;
  Sym read(Global which);
  Sym madeFrom(const Sym& source, Sym list);
  Sym macro(const Expr& expr);
  Sym call(const Expr& expr);
  Sym named(const Expr& expr);
  Sym plus(const Sym& left, const Sym& right);
  Sym reduce(const Expr& expr, const Sym& list);
  Amount varietyOf(const Expr& distinct, const Item& item);
  void noteThreshold(const Expr& comparison, const Amount& count, const Amount& bound,
                     bool countIsLeft);
  Formula contains(const Sym& wanted, const Sym& within);

  Values& values_;
  const Module& module_;
  Sym arguments_;
  const search::Limits& limits_;
  const View* view_ = nullptr;
  std::vector<Sym> locals_;
  std::map<Global, Sym> read_;
  bool isInLoop_ = false;
  std::multimap<Call, Remembered> results_;
  std::map<const Expr*, Sym> literals_;
  std::map<Sym, Sym> requests_;
  std::set<Kind> listed_;
  Thresholds thresholds_;
  /// The lists that take their order from a collection or from a map.
  std::set<Sym> unordered_;
  bool dependsOnOrder_ = false;
  std::map<Kind, Formula> lookUps_;
  std::size_t steps_ = 0;
};

}  // namespace schedcheck::prover
