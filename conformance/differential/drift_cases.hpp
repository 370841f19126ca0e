// Generates the cases of `drift` by a random walk through a random world. Each step applies one of
// the world's own changes, or one that is derived from what the plugins read.
#pragma once

#include "model/framework/cluster_event.hpp"
#include "model/framework/scheduler_config.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::conformance {

struct DriftCase {
  /// The cluster after the change.
  std::vector<Object> objects;
  /// The pending pod that the plugins run on.
  Object pod;
  /// The old and the new object that a hint receives, and the events that the change emits for
  /// `pod`.
  Value before;
  Value after;
  std::vector<ClusterEvent> events;
  /// These exercise AddPod and RemovePod. `nominatedPod` is another pending pod with a node name
  /// set, and `victim` names one of `objects`.
  std::optional<Object> nominatedPod = {};
  std::optional<ObjectKey> victim = {};
};

/// Returns the configuration and the cases of one world, which depend only on the arguments.
std::pair<SchedulerConfig, std::vector<DriftCase>> driftCases(const Release& release,
                                                              std::uint64_t seed,
                                                              std::size_t index);

/// Returns every event of a built-in kind that the reference can deliver to a pod in the queue.
std::vector<ClusterEvent> deliverableEvents();

template <class Predicate>
std::vector<const Object*> objectsWhere(const std::vector<Object>& objects,
                                        const Predicate& isWanted) {
  std::vector<const Object*> found;
  for (const Object& object : objects) {
    if (isWanted(object)) found.push_back(&object);
  }
  return found;
}

}  // namespace schedcheck::conformance
