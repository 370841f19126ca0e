// Rounding up. Integers among the reals can keep a solver busy without end, so a ceiling is only a
// number at most one above its argument, which grows when that does. A proof stands all the same.
#pragma once

#include "checker/prover/smt/smt_context.hpp"
#include "checker/prover/smt/symbolic_number.hpp"

namespace schedcheck::prover {

class Rounding {
 public:
  explicit Rounding(SmtContext& theory);

  Amount ceiling(const Amount& amount);

 private:
  bool refine(const z3::model& model);

  SmtContext& theory_;
  /// Each argument, and its ceiling.
  std::vector<std::pair<Term, Term>> uses_;
};

}  // namespace schedcheck::prover
