// Shows by a Sweep that a change cannot improve the plugin's verdict on a node.
#pragma once

#include "checker/prover/obligations.hpp"
#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class Shortcuts {
 public:
  Shortcuts(Obligations& obligations, const search::Limits& limits);

  /// A query that the solver has found impossible, and that rules out the claim wherever `given`
  /// holds. None says nothing about the claim.
  std::optional<Formula> ruleOut(const Claim& claim, const Formula& given);

 private:
  struct Known {
    std::size_t node;
    Formula given;
    std::optional<Formula> query;
  };

  std::optional<Formula> sweep(const Obligations::Goal& goal, const Formula& given, bool insist);

  Obligations& obligations_;
  SymbolicCluster& scene_;
  const search::Limits& limits_;
  /// It sees only small queries, and so stays quick at them.
  Solver ofConditions_;
  Solver ofVerdicts_;
  std::vector<Known> known_;
};

}  // namespace schedcheck::prover
