// An over-approximation of `ceil`. Mixed integer and real arithmetic can keep the solver busy
// forever, so the ceiling of a real is an uninterpreted function. The solver knows that it is
// monotonic, and that x <= ceiling(x) < x + 1. The real function has these properties, so proofs
// are sound.
#pragma once

#include "checker/prover/smt/smt_context.hpp"
#include "checker/prover/smt/symbolic_number.hpp"

namespace schedcheck::prover {

class CeilingTheory {
 public:
  explicit CeilingTheory(SmtContext& smt);

  SymbolicNumber ceiling(const SymbolicNumber& amount);

 private:
  /// Asserts the instances of monotonicity that the model violates.
  bool refine(const z3::model& model);

  SmtContext& smt_;
  /// Each argument of the function, paired with its result.
  std::vector<std::pair<Term, Term>> uses_;
};

}  // namespace schedcheck::prover
