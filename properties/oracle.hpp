// Whether a pod fits, asked of the plugins directly. The properties judge the framework by this, so
// it shares no code with the framework's own filtering, and no defect of the framework reaches it.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "reference/framework/framework.hpp"

namespace schedcheck {

struct Verdict {
  Symbol node;
  Code code{};
  /// The first plugin that does not accept the node, and its rule.
  PluginId plugin = noPlugin;
  Symbol rule;

  bool ok() const { return code == Code::Success; }
};

struct Fit {
  std::vector<Verdict> nodes;
  /// Empty if some plugin fails.
  std::vector<Symbol> feasible;
  bool error = false;
};

/// A node that rejects the pod now, and accepts it without the pods of lower priority.
struct PreemptionOption {
  Symbol node;
  /// It takes more than the going of those that are terminating already.
  bool needsEviction = false;
};

class Oracle {
 public:
  using Pods = SmallVector<RevisionId, 2>;

  explicit Oracle(const Framework& framework)
      : framework_(framework), revisions_(framework.revisions()) {}

  /// The pod among the API server's objects, with the nominations that they state.
  const AttemptKey& onApi(RevisionId pod, ObjectSetId api) const;

  const Fit& fit(const AttemptKey& key) const;
  const std::vector<PreemptionOption>& cures(const AttemptKey& key) const;
  /// One node, without some of its pods, for some of the plugins.
  Verdict judge(const AttemptKey& key, Symbol node, std::span<const RevisionId> removed = {},
                PluginSet plugins = ~PluginSet{0}) const;
  /// What one plugin says of one node, as it is or without the pods of lower priority.
  const Verdict& verdictOf(const AttemptKey& key, Symbol node, PluginId plugin,
                           bool preempting) const;
  /// Whether the plugin's Filter passes on the snapshot, whatever its PreFilter says.
  bool passesFilter(const AttemptKey& key, Symbol node, PluginId plugin) const;
  /// Whether the plugin that gave the verdict would accept the node without some of the pods of
  /// lower priority there. Of many such pods, only each alone and all together are tried.
  bool evictionsCure(const AttemptKey& key, const Verdict& verdict) const;
  /// The pods on the node that this one may preempt.
  std::vector<RevisionId> lowerPods(const AttemptKey& key, Symbol node) const;

  /// Whether the pod would get through PreEnqueue, filtering, Reserve and Permit if it were tried
  /// now: on whichever feasible node, and if need be together with other pending pods.
  bool wouldBind(RevisionId pod, ObjectSetId api) const;
  /// The same, and PreBind and Bind would let it through as well.
  bool wouldGetBound(RevisionId pod, ObjectSetId api) const;
  /// If it would fit nowhere and start to evict, a node where that would get it through Permit.
  Symbol wouldPreemptOn(RevisionId pod, ObjectSetId api) const;

  /// A feasible node on which Reserve and Permit would admit it, if it passes PreEnqueue.
  Symbol admittingNode(RevisionId pod, ObjectSetId api) const;
  bool passesPreEnqueue(RevisionId pod, ObjectSetId api) const;
  /// The plugin's rules that reject the pod on a node that all other plugins accept.
  std::set<Symbol> soleObstacles(PluginId plugin, ObjectId pod, ObjectSetId api) const;
  /// If the pod would be bound afterwards and not before: the plugin's rules that were in its way
  /// on a node that it now fits or, if that node is new, on any node.
  std::set<Symbol> rulesResolved(PluginId plugin, ObjectId pod, ObjectSetId before,
                                 ObjectSetId after) const;
  /// The pods of this scheduler that have no node and are not terminating.
  const Pods& waitingPods(ObjectSetId api) const;
  /// Those of them for which wouldGetBound holds.
  const Pods& podsThatWouldGetBound(ObjectSetId api) const;
  /// The same, where each finds the other assumed pods on their nodes.
  const Pods& podsThatWouldGetBound(ObjectSetId api, ObjectSetId assumed) const;

 private:
  using Pair = std::array<std::uint32_t, 2>;

  /// The plugin's first refusal of the pod on the node, from PreEnqueue to Permit.
  Status refusal(PluginId plugin, RevisionId pod, Symbol node, ObjectSetId api) const;
  Code admission(RevisionId pod, Symbol node, ObjectSetId api) const;
  /// If not, trying the other pods in every order would be a waste.
  bool permitReadsPods(RevisionId pod, ObjectSetId api) const;
  bool isAdmitted(RevisionId pod, Symbol node, ObjectSetId api) const;

  const Framework& framework_;
  const RevisionStore& revisions_;
  Memo<Pair, AttemptKey> keys_;
  Memo<AttemptKey, Fit> fits_;
  Memo<AttemptKey, std::vector<PreemptionOption>> cures_;
  Memo<Pair, bool> bindings_;
  Memo<Pair, bool> completions_;
  Memo<Pair, bool> gregarious_;
  Memo<std::array<std::uint32_t, 7>, Verdict> verdicts_;
  Memo<Pair, Pods> fittingBeside_;
  DenseMemo<Pods> waiting_;
  DenseMemo<Pods> fitting_;
};

}  // namespace schedcheck
