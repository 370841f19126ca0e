// A fast way to discharge an obligation for a plugin that counts objects. It uses SAT sweeping to
// show that the change cannot improve the plugin's status on a node, in which case no wake-up is
// needed.
#pragma once

#include "checker/prover/obligations.hpp"
#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class EquivalenceChecker {
 public:
  EquivalenceChecker(Obligations& obligations, const search::Limits& limits);

  /// Tries to show that the claim's premise cannot hold together with `given`. On success it
  /// returns an unsatisfiable formula that justifies this, for export. An empty result says nothing
  /// about the claim.
  std::optional<Formula> ruleOut(const Claim& claim, const Formula& given);

 private:
  /// A memoized result of `ruleOut`.
  struct Memoized {
    std::size_t node;
    Formula given;
    std::optional<Formula> query;
  };

  /// Runs one sweep under the assumption `given`. If the abstraction of the counts is too coarse
  /// and `tryExact` is set, it also tries the swept formula without that abstraction.
  std::optional<Formula> sweep(const Obligations::Feasibility& feasibility, const Formula& given,
                               bool tryExact);

  Obligations& obligations_;
  SymbolicCluster& cluster_;
  const search::Limits& limits_;
  /// The sweeps have a solver of their own, which sees only small queries and so stays fast.
  Solver conditionSolver_;
  Solver verdictSolver_;
  std::vector<Memoized> memoized_;
};

}  // namespace schedcheck::prover
