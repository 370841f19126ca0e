// The test oracle: it answers whether a pod fits by asking the plugins directly. The properties
// compare the reference's results with these answers. The oracle therefore shares no code with the
// reference's own filtering, so that a defect there cannot affect both sides.
//
// Most answers are memoized by the ids of their arguments.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "reference/framework/framework.hpp"

namespace schedcheck {

/// The result of PreFilter and Filter for one pod on one node.
struct NodeResult {
  Symbol node;
  Code code{};
  /// The first plugin that does not accept the node, and the rule by which it does not.
  PluginId plugin = noPlugin;
  Symbol rule;

  bool ok() const { return code == Code::Success; }
};

/// The result of PreFilter and Filter for one pod on every node.
struct Fit {
  std::vector<NodeResult> nodes;
  /// The nodes that accept the pod. The list is empty if a plugin returns an error on any node.
  std::vector<Symbol> feasible;
  bool error = false;
};

/// A node that rejects the pod now, and accepts it without the pods of lower priority.
struct PreemptionOption {
  Symbol node;
  /// False if the pod fits as soon as the pods that are already terminating are gone.
  bool needsEviction = false;
};

class Oracle {
 public:
  using Pods = SmallVector<RevisionId, 2>;

  explicit Oracle(const Framework& framework)
      : framework_(framework), revisions_(framework.revisions()) {}

  /// The input of an attempt by a scheduler that is fully up to date with these API objects. The
  /// nominated pods are those with status.nominatedNodeName and at least this pod's priority.
  const AttemptKey& keyFromApi(RevisionId pod, ObjectSetId api) const;

  const Fit& fit(const AttemptKey& key) const;
  const std::vector<PreemptionOption>& preemptionOptions(const AttemptKey& key) const;
  /// Runs PreFilter and Filter of the given plugins on one node, as if the pods in `removed` were
  /// gone. This is not memoized.
  NodeResult evaluate(const AttemptKey& key, Symbol node, std::span<const RevisionId> removed = {},
                      PluginSet plugins = ~PluginSet{0}) const;
  /// Runs one plugin on one node. With `preempting`, the node's pods of lower priority are removed
  /// first.
  const NodeResult& resultOf(const AttemptKey& key, Symbol node, PluginId plugin,
                             bool preempting) const;
  /// Whether the plugin's Filter passes on the snapshot, whatever its PreFilter says.
  bool passesFilter(const AttemptKey& key, Symbol node, PluginId plugin) const;
  /// Whether the plugin that rejected the node would accept it without some of the pods of lower
  /// priority there. It tries removing each such pod alone and all of them together, but no other
  /// subset.
  bool evictionsResolve(const AttemptKey& key, const NodeResult& rejection) const;
  /// The pods on the node that the key's pod may preempt.
  std::vector<RevisionId> lowerPriorityPods(const AttemptKey& key, Symbol node) const;

  /// Whether the pod would get through PreEnqueue, filtering, Reserve and Permit if it were
  /// attempted now, whichever feasible node were chosen. A pod that would wait at Permit counts if
  /// other pending pods could join it and so release it.
  bool wouldPassPermit(RevisionId pod, ObjectSetId api) const;
  /// Whether wouldPassPermit() holds, and PreBind and Bind would succeed on every feasible node.
  bool wouldGetBound(RevisionId pod, ObjectSetId api) const;
  /// If the pod fits nowhere and would start a preemption, a node on which evictions would get it
  /// through Permit. Otherwise the result is empty.
  Symbol wouldPreemptOn(RevisionId pod, ObjectSetId api) const;

  /// Some feasible node on which Reserve and Permit would admit the pod. The result is empty if
  /// there is none, or if PreEnqueue rejects the pod.
  Symbol admittingNode(RevisionId pod, ObjectSetId api) const;
  bool passesPreEnqueue(RevisionId pod, ObjectSetId api) const;
  /// The plugin's rules that reject the pod on a node that all other plugins accept.
  std::set<Symbol> solelyRejectingRules(PluginId plugin, ObjectId pod, ObjectSetId api) const;
  /// The plugin's rules that a change from `before` to `after` resolves, provided that the change
  /// makes the pod schedulable. They are the rules that had rejected the pod on a node that it fits
  /// afterwards or, if that node is new, on any node.
  std::set<Symbol> rulesResolved(PluginId plugin, ObjectId pod, ObjectSetId before,
                                 ObjectSetId after) const;
  /// The pods of this scheduler that have no node and are not terminating.
  const Pods& pendingPodsIn(ObjectSetId api) const;
  /// The pending pods for which wouldGetBound() holds.
  const Pods& podsThatWouldGetBound(ObjectSetId api) const;
  /// The pending pods for which wouldGetBound() holds if all other pods in `assumed` are on their
  /// nodes.
  const Pods& podsThatWouldGetBound(ObjectSetId api, ObjectSetId assumed) const;

 private:
  using Pair = std::array<std::uint32_t, 2>;

  /// The plugin's first rejection of the pod on the node from PreEnqueue to Permit, or Success.
  Status firstRejection(PluginId plugin, RevisionId pod, Symbol node, ObjectSetId api) const;
  /// Runs Reserve and Permit. The result is Success, Wait, or the first other code.
  Code admission(RevisionId pod, Symbol node, ObjectSetId api) const;
  /// Whether some Permit plugin may read other pods. If none does, no other pod can end a wait, and
  /// isAdmitted() need not try them.
  bool permitReadsPods(RevisionId pod, ObjectSetId api) const;
  bool isAdmitted(RevisionId pod, Symbol node, ObjectSetId api) const;

  const Framework& framework_;
  const RevisionStore& revisions_;
  Memo<Pair, AttemptKey> keys_;
  Memo<AttemptKey, Fit> fits_;
  Memo<AttemptKey, std::vector<PreemptionOption>> preemptionOptions_;
  Memo<Pair, bool> passesPermit_;
  Memo<Pair, bool> getsBound_;
  Memo<Pair, bool> permitReadsPods_;
  Memo<std::array<std::uint32_t, 7>, NodeResult> results_;
  Memo<Pair, Pods> bindableBesideAssumed_;
  DenseMemo<Pods> pending_;
  DenseMemo<Pods> bindable_;
};

}  // namespace schedcheck
