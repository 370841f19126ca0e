// The proof obligations of one plugin for one kind of change. Each is stated negatively, as a
// formula whose models are counterexamples, so it is met if the formula is unsatisfiable.
//
// The main obligation is that the plugin requeues a pod whenever a change resolves its rejection.
// The "change" Verb::None has the other obligations: the contracts that the framework relies on,
// such as that PreFilter returns Skip only if Filter would pass.
#pragma once

#include <memory>

#include "checker/prover/symbolic_scheduler.hpp"

namespace schedcheck::prover {

/// A verification condition of the form "premise implies goal", for particular nodes. The nodes are
/// symmetric, so the indices 0 and 1 cover all cases.
struct Claim {
  Property property{};
  Formula premise;
  /// A model of the premise and this formula is a counterexample.
  Formula negatedGoal = {};
  /// The index of the node on which the pod becomes feasible.
  std::size_t node = 0;
  /// The node on which the plugin rejected the pod, and the phase in which it did.
  std::size_t rejectedOn = 0;
  Phase rejectedAt = Phase::Before;
  /// True if the pod needs a preemption to fit on the node.
  bool preempting = false;
  /// True if the premise implies that the plugin's status on `node` improves. EquivalenceChecker
  /// can refute such a premise.
  bool isImprovement = false;
  /// For a contract, its name in a report.
  std::string name = {};
};

/// The constructor translates everything that the plugin under proof reads, and then freezes the
/// cluster.
class Obligations {
 public:
  /// Constructs the obligations repeatedly, adding the literal map keys that were looked up to the
  /// spec, until no new key appears.
  static std::unique_ptr<Obligations> build(ClusterSpec spec, const ProofSubject& subject,
                                            const search::Limits& limits);

  Obligations(ClusterSpec spec, const ProofSubject& subject, const search::Limits& limits);

  SymbolicCluster cluster;
  SymbolicScheduler scheduler;

  /// For a change, one claim for each way in which it can resolve a rejection. With no change, one
  /// for each contract.
  std::vector<Claim> claims;
  /// The change does not requeue the pod.
  Formula noWakeup;
  /// For Question::NeedlessWakeup: the plugin rejects the pod on every node, before and after.
  Formula helpsNowhere;
  /// For each registration, the formula that the pod would not be requeued without it, and might be
  /// with it.
  std::vector<Formula> registrationMatters;
  /// Candidates for wasted wake-ups: a hint returns Queue for a change that the plugin may not
  /// depend on.
  std::vector<Claim> wastedWakeups;
  /// The ways in which the change turns an Error into a feasible node. An earlier change may have
  /// turned a rejection into that Error, so the pod can still be in unschedulablePods.
  std::vector<Claim> errorRecoveries;

  struct Feasibility {
    /// The pod fits on the node.
    Formula fits;
    /// The pod does not fit, but would after a preemption.
    Formula fitsByPreemption;
  };
  /// What EquivalenceChecker needs to know about one node.
  struct SweepInput {
    /// The feasibility in Phase::Either.
    Feasibility feasibility;
    /// A cheap necessary condition for the pod to be feasible after the change, with or without
    /// preemption.
    Formula necessary;
  };
  /// The key is the index of the node.
  std::map<std::size_t, SweepInput> sweepInputs;

 private:
  Feasibility feasibility(const std::vector<SymbolicPlugin*>& plugins, Phase phase,
                          std::size_t node);
  /// Adds the claims for a pod that was rejected on node `rejectedOn` and is feasible on `node`
  /// after the change, with `given` as a further premise.
  void addResolutionClaims(std::size_t node, std::size_t rejectedOn, Phase rejectedAt,
                           const Formula& given);
  void addChange(const ProofSubject& subject);
  void addHelpsNowhere();
  /// Returns whether Filter passes if the nominated pods are added through AddPod, and whether it
  /// passes if they were assigned pods from the start.
  std::pair<Formula, Formula> filterWithNominatedPods(std::size_t node);
  void addContracts();
  void addWastedWakeups(const std::set<Kind>& kindsListed);
  void readNodeFields();

  const EventRules& eventRules_;
  SymbolicPlugin& plugin_;
};

/// The spec of a cluster for this plugin, with no change.
ClusterSpec specFor(const ProofSubject& subject, const Bounds& bounds);

}  // namespace schedcheck::prover
