// The symbolic twin of Evaluator: it turns a checked expression into what it is worth for every
// cluster within the bounds at once.
#pragma once

#include <set>
#include <span>

#include "checker/prover/symbolic.hpp"
#include "checker/search/limits.hpp"
#include "model/expression/module.hpp"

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

class Translator {
 public:
  Translator(Values& values, const Module& module, Sym arguments, const search::Limits& limits)
      : values_(values), module_(module), arguments_(std::move(arguments)), limits_(limits) {}

  Sym operator()(const Expr& expr, const View& view, std::span<const Sym> parameters = {});

  /// The kinds that were gone through, rather than only looked up by name.
  const std::set<Kind>& listed() const { return listed_; }
  /// By kind, whether the first lookup by name asks for the first object.
  const std::map<Kind, Formula>& lookUps() const { return lookUps_; }

 private:
  /// A part of the view, as the expression that names it.
  using Global = std::pair<Op, std::size_t>;
  /// A call has the same result in every view that agrees on what the call read.
  struct Remembered {
    std::map<Global, Sym> read;
    Sym result;
  };

  Sym translate(const Expr& expr);
  Formula test(const Expr& expr);
  Sym global(Global which) const;
  Sym read(Global which);
  std::vector<Item> members(const Expr& expr);
  Sym macro(const Expr& expr);
  Sym call(const Expr& expr);
  Sym named(const Expr& expr);
  Sym plus(const Sym& left, const Sym& right);
  Sym reduce(Op op, const Sym& list);
  Formula contains(const Sym& wanted, const Sym& within);

  Values& values_;
  const Module& module_;
  Sym arguments_;
  const search::Limits& limits_;
  const View* view_ = nullptr;
  std::vector<Sym> locals_;
  std::map<Global, Sym> read_;
  std::multimap<std::pair<std::size_t, std::vector<Sym>>, Remembered> results_;
  std::map<const Expr*, Sym> literals_;
  std::map<Sym, Sym> requests_;
  std::set<Kind> listed_;
  std::map<Kind, Formula> lookUps_;
  std::size_t steps_ = 0;
};

}  // namespace schedcheck::prover
