// SAT sweeping, a technique from the equivalence checking of circuits.
//
// Most of a proof consists of showing that a change leaves the plugin's counts as they were, and a
// solver is slow to see that two copies of one adder agree. So the plugin's verdict is translated
// once, with a Boolean variable that means "after the change". From the inputs upwards, each term
// is split into its two cofactors, the term before the change and the term after it. If a small
// query shows that the cofactors of a condition are equivalent, one replaces the other. Everything
// that is built on merged terms is then a single term too, and often so is the verdict.
#pragma once

#include <memory>
#include <unordered_map>

#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class SatSweeper {
 public:
  struct Cofactors {
    Formula before;
    Formula after;
  };

  /// The results are valid under the assumption `given`.
  SatSweeper(SmtContext& smt, Solver& solver, const Formula& isAfter, const Formula& given,
             const search::Limits& limits);

  /// Returns the cofactors of the formula with respect to `isAfter`, with equivalent conditions
  /// merged.
  Cofactors split(const Formula& formula);

  /// Replaces each subformula that depends on a count, and that the change does not affect, by a
  /// free variable. The result is an over-approximation: if it is unsatisfiable, so is the formula.
  Formula abstractCounts(const Formula& formula);
  /// A formula that says that some two merged conditions differ. The solver has found it
  /// unsatisfiable. An exported query includes it, so that another solver checks the merges too.
  const Formula& unsoundMerge() const { return shared_->unsoundMerge; }

 private:
  struct Split {
    /// The term before the change and after it.
    std::array<Term, 2> at;
    /// True if the term depends on a count of objects.
    bool hasCount = false;

    bool isMerged() const { return at[0] == at[1]; }
  };
  /// The state that a sweeper shares with the sweepers of its guarded subformulas.
  struct Shared {
    Formula unsoundMerge;
    std::map<unsigned, Term> sharedCounts;
    int hardConditions = 0;
  };

  /// Splits a term from SmtContext::guarded. A nested sweeper, which assumes the guard, splits the
  /// body.
  Split visitGuarded(const z3::expr& expr);
  Split visitOperands(const z3::expr& expr);
  const Split& visit(const z3::expr& expr);
  /// Applies the operator of `expr` to new operands, and folds constants.
  z3::expr rebuild(const z3::expr& expr, const z3::expr_vector& operands) const;
  /// True if the solver proves the two formulas equivalent under `given_`.
  bool areEquivalent(const Formula& before, const Formula& after);

  SmtContext& smt_;
  Solver& solver_;
  Formula isAfter_;
  Formula given_;
  const search::Limits& limits_;
  /// The terms that have been split, by id. The context or the caller keeps each of them alive, so
  /// the ids are not reused.
  std::unordered_map<unsigned, Split> split_;
  /// Models of failed equivalence queries. They refute many later candidates without a query.
  std::vector<z3::model> counterexamples_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  /// If set, the sweeper splits terms but makes no queries.
  bool skipsQueries_ = false;
  const SatSweeper* outer_ = nullptr;
  /// The nested sweepers, by the id of their guard.
  std::map<unsigned, std::unique_ptr<SatSweeper>> inner_;
};

}  // namespace schedcheck::prover
