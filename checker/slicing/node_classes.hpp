// Chooses the nodes that stand for a large cluster, by equivalence partitioning at two levels:
// - A *group* has the nodes that reject the pod for the same reasons (NodeProfile::group). Groups
//   are few, so a search with several changes can take one node from each of the most promising.
// - A *class* subdivides a group into nodes that the pod's plugins cannot tell apart at all. A
//   change to one node of a class, or to its pods, stands for the same change to the others.
//   Classes can be many, so only single changes are tried on them.
#pragma once

#include "checker/slicing/node_profiles.hpp"

namespace schedcheck {

/// Estimates how many changes it takes to make the pod feasible on the node. That is one for each
/// plugin that rejects it, unless a single label satisfies them all.
std::size_t changesToFeasible(const NodeProfile& nodeProfile);

/// Returns one node of each group, ordered by changesToFeasible. At equal distance, a group that
/// only repeats the verdicts and resolving labels of an earlier group comes last. If the pod would
/// preempt, the node that it would choose comes first, and the nodes that could become a second
/// candidate for preemption are left out.
std::vector<const NodeProfile*> oneNodePerGroup(const std::vector<NodeProfile>& nodeProfiles,
                                                const Object& pod);

/// The node that stands for a class.
struct Representative {
  const NodeProfile* nodeProfile = nullptr;
  /// The pods to change: the node's blocking pods, and one for each set of its pods that the
  /// plugins cannot tell apart.
  std::vector<const Object*> pods;
};

/// Returns the first node of each class. Two nodes are in one class if they are in one group, and
/// the rules and hints of the plugins that reject them read the same values from the node and from
/// its blocking pods. A plugin under test may depend on any pod, so the nodes must also agree in
/// what such a plugin reads of all their pods.
std::vector<Representative> representativesOf(const PodContext& context,
                                              const std::vector<NodeProfile>& nodeProfiles,
                                              const SchedulerSetup& setup);

}  // namespace schedcheck
