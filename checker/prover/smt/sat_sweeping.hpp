// Most of a proof is that the change leaves the plugin's counts as they were. A solver is slow to
// see that of two copies of one adder, so this borrows SAT sweeping from the equivalence checking
// of circuits. The verdict is translated once, with a variable for "after the change". From the
// inputs up, each condition is split into its two moments, and if a small query shows that they
// agree, one stands for both. What is built on it is then one term too, and often so is the
// verdict.
#pragma once

#include <memory>
#include <unordered_map>

#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class Sweep {
 public:
  struct Moments {
    Formula before;
    Formula after;
  };

  /// What it gives is right wherever `given` holds.
  Sweep(SmtContext& theory, Solver& solver, const Formula& isAfter, const Formula& given,
        const search::Limits& limits);

  Moments split(const Formula& formula);

  /// The formula, with a free variable for each part that counts and is the same at both
  /// moments. If that cannot hold, neither can the formula.
  Formula outline(const Formula& formula);
  /// Some two conditions that were taken for one differ. The solver has found that impossible.
  const Formula& mistake() const { return shared_->mistake; }

 private:
  struct Split {
    std::array<Term, 2> at;
    bool counts = false;

    bool isMerged() const { return at[0] == at[1]; }
  };
  /// Among a sweep and those of its scopes.
  struct Shared {
    Formula mistake;
    std::map<unsigned, Term> commonParts;
    int hardConditions = 0;
  };

  Split visitScope(const z3::expr& expr);
  Split visitOperands(const z3::expr& expr);
  const Split& visit(const z3::expr& expr);
  z3::expr rebuild(const z3::expr& expr, const z3::expr_vector& operands) const;
  bool agree(const Formula& before, const Formula& after);

  SmtContext& theory_;
  Solver& solver_;
  Formula isAfter_;
  Formula given_;
  const search::Limits& limits_;
  /// By the id of a term that the theory or a caller keeps alive.
  std::unordered_map<unsigned, Split> split_;
  std::vector<z3::model> counterexamples_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  bool isIdle_ = false;
  const Sweep* outer_ = nullptr;
  /// By the id of their guard.
  std::map<unsigned, std::unique_ptr<Sweep>> inner_;
};

}  // namespace schedcheck::prover
