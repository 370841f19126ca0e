// An incremental Z3 solver over the assertions of an SmtContext. Strings, ceilings and products are
// uninterpreted functions, so each check is a refinement loop: while a model gets one of them
// wrong, the solver adds a lemma that rules the model out, and checks again.
#pragma once

#include <map>

#include "checker/prover/smt/smt_context.hpp"
#include "checker/search/limits.hpp"

namespace schedcheck::prover {

enum class SatResult : std::uint8_t { Sat, Unsat, Unknown };

/// A limit on the work for one query, in the units of Z3's `rlimit`. Unlike a timeout, it gives the
/// same result on every machine. A million units take about a third of a second, and 0 means no
/// limit.
using ResourceLimit = unsigned;

/// Goals are passed to Z3 as assumptions, so the clauses that it learns in one query help with the
/// next.
class Solver {
 public:
  explicit Solver(SmtContext& smt);

  /// Checks whether the conjunction of the goals is satisfiable. The result is Unknown if a limit
  /// is reached first.
  SatResult check(const std::vector<Formula>& goals, const search::Limits& limits,
                  ResourceLimit resourceLimit);
  /// Replaces the model by one that satisfies the goal and as many of the soft constraints as a
  /// greedy search can, preferring the earlier ones. The goal must have been found satisfiable.
  void maximizeSoft(const Formula& goal, const std::vector<Formula>& soft,
                    const search::Limits& limits, ResourceLimit resourceLimit);
  /// Calls `maximizeSoft` with the soft constraints of the context, in order of priority.
  void simplifyModel(const Formula& goal, const search::Limits& limits,
                     ResourceLimit resourceLimit);
  /// The model of the latest satisfiable query.
  const z3::model& model() const { return model_.value(); }

  /// Returns the assertions and the goal as a standalone SMT-LIB script, labelled with the expected
  /// result.
  std::string toSmtLib(const Formula& goal, SatResult result) const;

 private:
  /// Returns a Boolean variable that implies the formula, for use as an assumption.
  z3::expr activationLiteral(const Formula& formula);

  SmtContext& smt_;
  z3::solver solver_;
  /// How many of the context's assertions have been added to `solver_`.
  std::size_t numAsserted_ = 0;
  /// Maps the id of a formula to the formula, which is held so that Z3 does not reuse the id, and
  /// to its activation literal.
  std::map<unsigned, std::pair<Term, Term>> activationLiterals_;
  std::optional<z3::model> model_;
};

}  // namespace schedcheck::prover
