// Groups the nodes of a large input that a pod's plugins cannot tell apart, so that a change to one
// node of a class, or to its pods, stands for the same change to the others.
#pragma once

#include "checker/slicing/node_profiles.hpp"

namespace schedcheck {

struct Representative {
  const Site* site = nullptr;
  /// Its pods that stand for the others there.
  std::vector<const Object*> pods;
};

/// Two nodes are in one class if they are of one kind in the census, and agree in all that the
/// rules and the hints of the plugins that reject them read of the node and of the pods in the way.
/// A plugin of the user's may mind any pod, so they have to agree in what it reads of all their
/// pods.
std::vector<Representative> representativesOf(const PodContext& setting,
                                              const std::vector<Site>& sites,
                                              const SchedulerSetup& setup);

}  // namespace schedcheck
