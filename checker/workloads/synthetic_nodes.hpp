// Synthesizes a small cluster for manifests that come without any Node. Nodes are added greedily
// until the pods fit. A pod with several replicas, and a DaemonSet, gets at least two
// nodes that suit it, so that the scheduler has a choice.
#pragma once

#include <span>
#include <string>

#include "checker/search/limits.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Adds the nodes to the world and returns their names. `daemons` has one pod for each DaemonSet,
/// not yet pinned to a node.
std::vector<std::string> addSyntheticNodes(World& world, std::span<const Object> daemons,
                                           const SchedulerSetup& setup,
                                           const search::Limits& limits);

}  // namespace schedcheck
