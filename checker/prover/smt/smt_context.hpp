// The state that all queries about one symbolic cluster share: the Z3 context, the assertions that
// every query assumes, and the soft constraints that make a counterexample readable.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "checker/prover/smt/formula.hpp"

namespace schedcheck::prover {

/// The purposes of soft constraints, from the highest priority to the lowest. Soft constraints only
/// select among the models of a satisfiable query, so no proof depends on them.
enum class SoftConstraint : std::uint8_t {
  /// A scenario can bring the cluster into this state.
  Reproducible,
  /// A real API server accepts the objects.
  Valid,
  /// A real number is an integer, or a multiple of 0.001. Integrality is expensive for the solver,
  /// so it is requested only after a model has violated it.
  Integral,
  /// The cluster has no more objects than it needs.
  FewObjects,
  /// Fields are absent, small or unchanged wherever their values do not matter.
  Simple,
};

struct SmtContext {
  /// Creates a fresh uninterpreted constant. Z3 appends a number, so the name need not be unique.
  /// The name is sanitized because Z3 does not quote every symbol that SMT-LIB requires to be
  /// quoted.
  z3::expr variable(std::string name, const z3::sort& sort) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0)
      name = std::string("v").append(name);
    return {context, Z3_mk_fresh_const(context, name.c_str(), sort)};
  }
  Formula freshBool(const std::string& name) {
    return Formula(variable(name, context.bool_sort()));
  }

  /// Adds a hard constraint to every later query.
  void assume(const Formula& formula) {
    if (!formula.is(true)) assertions.push_back(formula);
  }
  /// Asserts a valid lemma if the model violates it, and returns whether it did.
  bool assumeIfViolated(const Formula& lemma, const z3::model& model) {
    const bool isViolated = !lemma.holdsIn(model);
    if (isViolated) assume(lemma);
    return isViolated;
  }
  /// Adds a soft constraint, which Solver::simplifyModel tries to satisfy.
  void prefer(SoftConstraint purpose, const Formula& formula) {
    if (formula.term()) softConstraints.emplace_back(purpose, formula);
  }

  /// Marks the formula as a candidate for merging by a SatSweeper, and returns it. The candidates
  /// are the formulas that a plugin's author would call conditions, such as the body of an
  /// `exists`.
  Formula markCondition(const Formula& formula) {
    if (formula.term()) conditions.emplace(formula.term()->id(), formula.term());
    return formula;
  }

  /// Returns `guard & body`, and records that a SatSweeper may assume the guard while it works on
  /// the body.
  Formula guarded(const Formula& guard, const Formula& body) {
    const Formula both = guard & body;
    if (guard.term() && body.term() && both.term() && guard != body)
      guardedTerms.emplace(both.term()->id(), both.term());
    return both;
  }

  z3::context context;
  /// The terms that count objects, by id: the literals of long order encodings, and the sums over
  /// multiplicities. This map and the next two hold their terms so that Z3 does not reuse the ids.
  std::unordered_map<unsigned, Term> counts;
  /// The terms that were passed to `markCondition`, by id.
  std::unordered_map<unsigned, Term> conditions;
  /// The conjunctions that `guarded` returned, by id.
  std::unordered_map<unsigned, Term> guardedTerms;
  std::vector<Formula> assertions;
  /// The callbacks for lazy lemma generation. Each one asserts valid lemmas that the model
  /// violates, and returns whether it found any. The solver then discards the model and tries
  /// again.
  std::vector<std::function<bool(const z3::model&)>> refiners;
  std::vector<std::pair<SoftConstraint, Formula>> softConstraints;
};

}  // namespace schedcheck::prover
