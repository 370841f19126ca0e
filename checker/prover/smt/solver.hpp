// Asks Z3 whether a formula can hold together with the facts of a theory.
#pragma once

#include <map>

#include "checker/prover/smt/smt_context.hpp"
#include "checker/search/limits.hpp"

namespace schedcheck::prover {

enum class Answer : std::uint8_t { Possible, Impossible, Unknown };

/// In Z3's own units, which do not depend on the clock. A million take about a third of a second.
using Effort = unsigned;

/// What it learns from one query, it keeps for the next.
class Solver {
 public:
  explicit Solver(SmtContext& theory);

  /// Whether all of them can hold. It gives up after this much effort, unless that is 0.
  Answer attempt(const std::vector<Formula>& goals, const search::Limits& limits, Effort effort);
  /// After Possible for this goal: looks for a model that meets as many of the wishes as it readily
  /// can, and prefers the earlier ones.
  void grant(const Formula& goal, const std::vector<Formula>& wishes, const search::Limits& limits,
             Effort effort);
  /// The same for the wishes of the theory.
  void tidy(const Formula& goal, const search::Limits& limits, Effort effort);
  /// After Possible.
  const z3::model& model() const { return model_.value(); }

  /// The query as a script of its own.
  std::string toSmtLib(const Formula& goal, Answer answer) const;

 private:
  z3::expr handleFor(const Formula& formula);

  SmtContext& theory_;
  z3::solver solver_;
  std::size_t factsTaken_ = 0;
  /// By the id of a formula, the formula and a variable that implies it.
  std::map<unsigned, std::pair<Term, Term>> handles_;
  std::optional<z3::model> model_;
};

}  // namespace schedcheck::prover
