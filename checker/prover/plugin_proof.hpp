// Combines the results of all proof tasks of one plugin into its outcome, its limitations and its
// findings.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/prover/proof_result.hpp"
#include "checker/prover/proof_task.hpp"

namespace schedcheck::prover {

/// The proof of one plugin in one profile, while it is in progress.
struct PluginProof {
  std::string name;
  ProofSubject subject;
  /// The first task has no change, and checks the contracts. Each other task has one kind of
  /// change.
  std::vector<ProofTask> tasks = {};
  /// True if the plugin file is not a copy of an in-tree one. Only then are the bounds raised to
  /// its small-model bound.
  bool isNewPlugin = false;
  /// The small-model bound, if it has been computed.
  Capacities required = {};
};

/// The collections whose small-model bound exceeds `bounds` or needs multiplicities. The result is
/// empty if the small-model bound is too large to use, or if one of `bounds` is too small for the
/// plugin. `conclude` reports both cases as limitations.
Capacities raisedCapacities(const PluginProof& plugin, const Bounds& bounds);

/// Appends the best finding for each violation id. A lost preemption counts as the same finding as
/// a lost wake-up with the same rule and change.
void addFindings(const PluginProof& plugin, std::vector<Finding>& all);

ProofResult conclude(const PluginProof& plugin, const Bounds& bounds);

}  // namespace schedcheck::prover
