// Describes each node of a large input as one pod sees it: which plugins reject the pod there, and
// which assigned pods and labels cause that. Nodes with the same description form a group. For
// example, if 400 nodes lack CPU, 99 have a taint and one runs a conflicting pod, there are three
// groups.
#pragma once

#include <string>
#include <vector>

#include "checker/slicing/pod_selection.hpp"

namespace schedcheck {

struct NodeProfile {
  const Object* node = nullptr;
  /// The unfinished pods that are assigned to the node.
  std::vector<const Object*> pods;
  /// The PreFilter and Filter verdicts in the form of rejectionsText, which is empty if all accept.
  std::string verdicts;
  /// How many plugins reject the pod at PreFilter or Filter.
  std::size_t rejectionCount = 0;
  /// All plugins that keep the pod off the node, including at PreEnqueue, Reserve and Permit.
  PluginSet rejectors = 0;
  /// The plugin that a scheduling attempt would record for this node, or noPlugin.
  PluginId firstRejector = noPlugin;
  /// The pods whose deletion or update may reverse a verdict on this node. They run on the node or
  /// elsewhere in one of its topology domains.
  std::vector<const Object*> blockingPods;
  /// Some rejection is not resolved by removing a few pods: more than maxBlockingPods pods in a
  /// domain are related to the pod, or no single pod frees enough resources.
  bool hasTooManyBlockers = false;
  /// Each set of related pods in one of the node's domains that is larger than maxBlockingPods. The
  /// nodes of a domain share the list.
  std::vector<std::shared_ptr<const std::vector<const Object*>>> largePodSets;
  /// The pods that the pod would preempt here. Only the one node that preemption would choose has
  /// victims, because a second candidate node multiplies the states of a search by about fifty.
  std::vector<const Object*> victims;
  /// The keys of the labels and annotations of which changing any one makes the pod feasible here,
  /// joined into one text.
  std::string resolvingLabels;
  /// How many pods the pod's spread constraints count in the domains of this node.
  std::size_t spreadCount = 0;
  /// This text is equal for the nodes of one group. It combines the verdicts, the resolving labels,
  /// the resources that are lacking, and roughly how many related pods are in the node's domains.
  std::string group;
};

/// A set of related pods counts as blocking pods only up to this size. A search with the default
/// bound cannot remove more.
constexpr std::size_t maxBlockingPods = 2;

/// Returns a profile for each node, in the order of the input, or nothing if the deadline passes.
/// The profiles point into the context.
std::vector<NodeProfile> profileNodes(const PodContext& context, const SchedulerSetup& setup,
                                      const search::Limits& limits);

/// Returns a text that names the position and the rule of each verdict that rejects.
std::string rejectionsText(const std::vector<Status>& verdicts);

}  // namespace schedcheck
