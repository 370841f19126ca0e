// What a plugin owes for one kind of change, as formulas that a breach would make true.
#pragma once

#include <memory>

#include "checker/prover/symbolic_scheduler.hpp"

namespace schedcheck::prover {

/// A situation, on nodes that symmetry has chosen, in which a property is at stake.
struct Claim {
  Property property{};
  Formula premise;
  /// With the premise, it breaks the property.
  Formula breach = {};
  /// Where the pod should get.
  std::size_t node = 0;
  /// Where and when the plugin rejected it.
  std::size_t rejectedOn = 0;
  Moment rejectedAt = Moment::Before;
  /// It would get there by preemption.
  bool evicting = false;
  /// It takes the plugin's verdict on that one node to get better.
  bool isImprovement = false;
  /// For a promise, what a report calls it.
  std::string name = {};
};

/// All formulas about the plugin are built before the scene is frozen, and none after.
class Obligations {
 public:
  /// It adds to the script's literal keys until they cover what is looked up.
  static std::unique_ptr<Obligations> build(Script script, const Subject& subject,
                                            const search::Limits& limits);

  Obligations(Script script, const Subject& subject, const search::Limits& limits);

  SymbolicCluster scene;
  SymbolicScheduler scheduler;

  /// For a change, the ways in which it can lift a rejection. With no change, the promises of
  /// PreFilter and of UnschedulableAndUnresolvable.
  std::vector<Claim> claims;
  /// No registration wakes the pod.
  Formula silence;
  /// By registration: the pod would not be woken without it, and might be with it.
  std::vector<Formula> helps;
  /// A hint function says Queue for what the verdict may not have read.
  std::vector<Claim> waste;
  /// The change turns an error into a fit. An earlier one may have turned a rejection into that.
  std::vector<Claim> recoveries;

  struct Goal {
    Formula fits;
    /// It does not, but would after evictions.
    Formula curable;
  };
  struct Prospect {
    /// At Moment::Either.
    Goal goal;
    /// What has to hold after the change for either goal, as far as it is cheap to know.
    Formula needs;
  };
  /// By node.
  std::map<std::size_t, Prospect> prospects;

 private:
  Goal goal(const std::vector<SymbolicPlugin*>& plugins, Moment moment, std::size_t node);
  void addLifts(std::size_t node, std::size_t rejectedOn, Moment rejectedAt, const Formula& given);
  void addChange();
  /// Whether Filter passes with the nominees added to the snapshot, and with them in it all along.
  std::pair<Formula, Formula> withNominees(std::size_t node);
  void addPromises();
  void addWaste(const std::set<Kind>& kindsListed);
  void thawObstacles();

  const EventRules& delivery_;
  SymbolicPlugin& plugin_;
};

Script scriptFor(const Subject& subject, const Bounds& bounds);

}  // namespace schedcheck::prover
