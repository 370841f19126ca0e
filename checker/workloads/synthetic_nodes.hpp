// A small cluster for manifests that come with no Node: the fewest nodes on which the pods can be
// placed, and two for any that has a sibling.
#pragma once

#include <span>
#include <string>

#include "checker/search/limits.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// `daemons` has a pod for each DaemonSet, tied to no node. Returns the names of the new nodes.
std::vector<std::string> makeUpNodes(World& world, std::span<const Object> daemons,
                                     const SchedulerSetup& setup, const search::Limits& limits);

}  // namespace schedcheck
