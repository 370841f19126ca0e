// Which events a release emits for a change, and which unschedulable pods they reach. Upstream
// spreads this over eventhandlers.go and framework/events.go. Here it is one description, which the
// event handlers follow and the prover translates, so that both mean the same by an event.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/expression/type_checker.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

/// Which unschedulable pods an event is offered to. In the newest release it is always all of them.
enum class EventFilter : std::uint8_t {
  All,
  PassingPreCheck,
  /// The pods for which EventRules::affine holds.
  Affine,
  /// The same pods, and those of the same namespace that `spreadPlugin` has rejected.
  AffineOrSpread,
};
constexpr const char* spreadPlugin = "PodTopologySpread";

/// The expressions are those of event_rules.yaml, over the objects `old` and `new`.
class EventRules {
 public:
  /// An update has this action if the expression is true.
  struct Test {
    ActionType action;
    const Expr* when;
  };

  explicit EventRules(const Release& release);

  static const Module& module();
  static const Expr& podUpdated();
  static const Expr& affine();
  /// Evaluates one of these expressions.
  static bool holds(const Expr& expr, const Value& before, const Value& after,
                    const Value& pod = {}, const Snapshot& listers = Snapshot());

  /// Returns the tests that decide which actions an update of this kind amounts to.
  std::span<const Test> tests(Kind kind) const;
  /// Returns the actions of an update, as upstream's NodeSchedulingPropertiesChange and
  /// PodSchedulingPropertiesChange do. Bit i of `held` says that test i is true. A node's update
  /// may have no action.
  std::vector<ActionType> split(Kind kind, unsigned held) const;
  std::vector<ActionType> split(const Object& before, const Object& after) const;

  /// Whether some event handler sends the event to the queue.
  bool emits(ClusterEvent event) const;
  EventFilter filterFor(ClusterEvent event) const;
  /// Returns the plugins whose Filter preCheck runs, for a pod of this profile.
  std::vector<PluginPtr> preCheck(const Profile& profile) const;

  /// If false, every matching registration requeues the pod, and no hint function is called.
  bool asksHints;
  /// If false, an unschedulable pod's own update requeues it whenever podUpdated holds.
  bool asksAboutOwnUpdates;
  bool reachesGatedPods;
  /// True if an event is emitted when a pod loses its nominatedNodeName, or is deleted while it has
  /// one.
  bool emitsEndOfNomination;
  bool emitsUpdatesOfNominatedPods;
  /// True if PreFilter's Skip counts only when it would also be the answer with the nominated pods
  /// added.
  bool skipConsidersNominatedPods;
  /// If false, preCheck looks only at NoSchedule taints.
  bool preCheckSeesEveryTaint;
  /// If false, preCheck runs its plugins without arguments, whatever the profile says.
  bool preCheckFollowsProfile;
  /// If true, preCheck counts the pods that the unschedulable pod could preempt as obstacles.
  bool preCheckSeesVictims;
  /// If false, any later event requeues a pod from which preCheck has withheld one.
  bool preCheckLosesEvents;

 private:
  Release release_;
  std::vector<Test> ofNodes_;
  std::vector<Test> ofPods_;
  /// The plugins of preCheck, loaded without arguments.
  std::vector<PluginPtr> preCheck_;
};

}  // namespace schedcheck
