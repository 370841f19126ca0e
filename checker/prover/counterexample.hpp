// From a breach that the solver deems possible to a finding. A proof looks at one plugin and one
// node. A scenario needs more: the pod has to be parked by the whole profile, bind on a retry, and
// be woken by no other plugin. The reference then has to fail that scenario.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/prover/model_to_scenario.hpp"
#include "checker/prover/smt/solver.hpp"

namespace schedcheck::prover {

class WitnessFinder {
 public:
  WitnessFinder(Obligations& obligations, const Subject& subject, const search::Limits& limits);

  /// The claims are ways to one kind of finding, the best first. None if no scenario shows it
  /// in the whole profile or, with `orAlone`, without the other plugins.
  std::optional<Finding> find(const std::vector<Claim>& claims, bool orAlone);

 private:
  Formula standsAlone(const Claim& claim);
  Formula standsInProfile(const Claim& claim);
  Formula isParked(const Claim& claim);
  /// By plugin, when it is a rejector too and its hint wakes the pod.
  std::map<std::string, Formula> rescues(const Claim& claim);
  bool findModel(const Formula& goal);
  std::optional<Finding> attempt(const Claim& claim, const Formula& goal, Company company);
  std::string describeChange() const;
  void explainGap(Finding& finding);
  void explainHiding(const Claim& claim, Finding& finding);

  Obligations& obligations_;
  SymbolicCluster& scene_;
  SymbolicScheduler& scheduler_;
  const Subject& subject_;
  search::Limits limits_;
  Solver solver_;
};

}  // namespace schedcheck::prover
