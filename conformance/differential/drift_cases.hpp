// The cases of `drift`: a walk through a random world, by its own changes and by derived ones.
#pragma once

#include "model/framework/cluster_event.hpp"
#include "model/framework/scheduler_config.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::conformance {

struct DriftCase {
  /// After the change.
  std::vector<Object> objects;
  Object pod;
  /// The change as a hint is shown it, and the events that the pod hears of it.
  Value before;
  Value after;
  std::vector<ClusterEvent> events;
  /// For AddPod and RemovePod: another pod, as if placed, and one of the objects.
  std::optional<Object> nominee = {};
  std::optional<ObjectKey> victim = {};
};

/// Those of one world, which depends on the seed and the index alone.
std::pair<SchedulerConfig, std::vector<DriftCase>> driftCases(const Release& release,
                                                              std::uint64_t seed,
                                                              std::size_t index);

/// All that can reach a pod of the reference, of the built-in kinds.
std::vector<ClusterEvent> deliverableEvents();

}  // namespace schedcheck::conformance
