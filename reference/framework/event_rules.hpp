// How one release tells parked pods of a change: which events it makes of it, and who hears of
// them. The handlers follow this description, and the prover translates it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/expression/type_checker.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

/// The parked pods that an event is offered to.
enum class EventFilter : std::uint8_t {
  All,
  PassingPreCheck,
  /// Those for which EventRules::affine holds.
  Affine,
  /// Those, and the pods of the same namespace that `spreadPlugin` has rejected.
  AffineOrSpread,
};
constexpr const char* spreadPlugin = "PodTopologySpread";

/// The expressions are those of delivery.yaml, over `old` and `new`.
class EventRules {
 public:
  struct Test {
    ActionType action;
    const Expr* when;
  };

  explicit EventRules(const Release& release);

  static const Module& module();
  static const Expr& podUpdated();
  static const Expr& affine();
  /// Evaluates one of them.
  static bool holds(const Expr& expr, const Value& before, const Value& after,
                    const Value& pod = {}, const Snapshot& listers = Snapshot());

  /// What is asked about an update of an object of this kind.
  std::span<const Test> tests(Kind kind) const;
  /// The actions of an update, given as bits the tests that hold. A node's may amount to none.
  std::vector<ActionType> split(Kind kind, unsigned held) const;
  std::vector<ActionType> split(const Object& before, const Object& after) const;

  /// Whether a handler passes the event on to the queue.
  bool announces(ClusterEvent event) const;
  EventFilter audienceOf(ClusterEvent event) const;
  /// The plugins whose Filter a node has to pass, for a pod of this profile.
  std::vector<PluginPtr> preCheck(const Profile& profile) const;

  /// Without it, every matching registration queues the pod.
  bool asksHints;
  /// Without it, a parked pod's own update queues it if podUpdated holds.
  bool asksAboutOwnUpdates;
  bool reachesGatedPods;
  /// A nomination that the API server has stated ends, or its pod is deleted.
  bool announcesEndOfNomination;
  bool announcesUpdatesOfNominees;
  /// PreFilter's Skip does not count if it would not be the answer with the nominees in place.
  bool skipMindsNominees;
  /// Otherwise it looks at NoSchedule taints alone.
  bool preCheckSeesEveryTaint;
  /// Otherwise it runs the plugins with no arguments, whatever the profile says.
  bool preCheckFollowsProfile;
  /// It takes the pods that the parked one could preempt for obstacles.
  bool preCheckSeesVictims;
  /// Otherwise any later event wakes a pod that it has kept an event from.
  bool preCheckLosesEvents;

 private:
  Release release_;
  std::vector<Test> ofNodes_;
  std::vector<Test> ofPods_;
  /// With no arguments.
  std::vector<PluginPtr> preCheck_;
};

}  // namespace schedcheck
