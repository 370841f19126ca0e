// Turns a satisfiable claim into a finding. A claim is about one plugin and one node, but a
// scenario needs more: the whole profile must reject the pod on every node, a retry must bind it,
// and no other plugin may requeue it. CounterexampleFinder solves the claim with these further
// constraints, converts the model to a scenario, and reports it only if the reference fails that
// scenario.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/prover/model_to_scenario.hpp"
#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class CounterexampleFinder {
 public:
  CounterexampleFinder(Obligations& obligations, const ProofSubject& subject,
                       const search::Limits& limits);

  /// Tries the claims in order, and returns the first finding. It first looks for a scenario with
  /// the whole profile. If there is none and `mayIsolate` is set, it looks for one with the other
  /// plugins disabled.
  std::optional<Finding> find(const std::vector<Claim>& claims, bool mayIsolate);

 private:
  /// The claim is violated, in a way that a scenario without the other plugins can show.
  Formula violatedInIsolation(const Claim& claim);
  /// The claim is violated, and the profile's other plugins accept the pod on the claim's node
  /// after the change.
  Formula violatedInProfile(const Claim& claim);
  Formula isUnschedulable(const Claim& claim);
  /// For each other plugin, by name, the formula that it has rejected the pod too and that the
  /// change requeues the pod on its behalf.
  std::map<std::string, Formula> wakeupsByOthers(const Claim& claim);
  bool findModel(const Formula& goal);
  std::optional<Finding> tryClaim(const Claim& claim, const Formula& goal, Isolation isolation);
  std::string describeChange() const;
  /// Adds a suggestion to the finding: which hint must return Queue, or which registration is
  /// missing.
  void suggestFix(Finding& finding);
  /// Records in the finding why it needs the other plugins disabled.
  void explainHiding(const Claim& claim, Finding& finding);

  Obligations& obligations_;
  SymbolicCluster& cluster_;
  SymbolicScheduler& scheduler_;
  const ProofSubject& subject_;
  search::Limits limits_;
  Solver solver_;
};

}  // namespace schedcheck::prover
