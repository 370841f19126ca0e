// The changes that happen in any cluster, whatever its plugins read: objects are deleted, pods
// start terminating, replicas are assigned to nodes, and nodes join.
#pragma once

#include "checker/changes/candidates.hpp"

namespace schedcheck {

/// Returns the deletion of each node, live pod and PodDisruptionBudget, and of each other object
/// that a plugin reads, apart from namespaces. Assigned pods can also start terminating.
std::vector<Change> deriveRemovals(const ChangeContext& context, const PluginReads& reads);

/// Returns the creation of a replica of each pending pod, already assigned, on each mutable node.
std::vector<Change> deriveReplicas(const ChangeContext& context);

/// Returns two patches for each of the `nominated` pods: one restores the nomination that it has in
/// the input, and one clears it. A nomination matters only to other pending pods, so there are no
/// patches if there is just one pending pod.
std::vector<Change> deriveNominations(const ChangeContext& context, const Objects& nominated);

/// Returns the nodes that may join: a minimal node that suits each pending pod, one for each
/// missing node name that a plugin mentions, and a copy of each mutable node.
Objects deriveNodes(const ChangeContext& context, const PluginReads& reads);

/// Returns what can happen to the volumes and the devices that the pending pods need. It is defined
/// in storage_lifecycle.cpp.
std::vector<Change> deriveStorageChanges(const ChangeContext& context, const PluginReads& reads);

/// Whether the change would edit or make up what only the controllers and drivers of volumes and
/// devices write. Such a change is not derived from an in-tree plugin's rules.
bool isLeftToControllers(const Change& change, const SchedulerSetup& setup);

}  // namespace schedcheck
