// findNodesThatFitPod, of pkg/scheduler/schedule_one.go: PreFilter, and then Filter on each node.
// The result, an Attempt, is a pure function of an AttemptKey, which is what lets the framework
// memoize it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/api_server/revision_store.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

/// One call to a plugin that upstream would make, even if we took the answer from a memo.
struct Call {
  ExtensionPoint point{};
  PluginId plugin{};
  Code code{};
  /// True if PreFilter returned a set of nodes.
  bool narrows = false;
  ObjectId pod{};
  Symbol node;
  Symbol rule;
};

struct AttemptKey {
  RevisionId pod{};
  ObjectSetId snapshot{};
  ObjectSetId listers{};
  /// The other nominated pods of equal or higher priority, each as if assigned to its node.
  ObjectSetId nominatedPods{};

  bool operator==(const AttemptKey&) const = default;
};

struct Attempt {
  enum class Outcome : std::uint8_t { Feasible, Unschedulable, NoNodes, Error };

  AttemptKey key;
  Outcome outcome{};
  /// The plugin whose PreFilter has kept the later ones from running, if any.
  PluginId lastPreFilter = noPlugin;
  std::vector<Call> calls;
  std::vector<Symbol> feasible;
  /// If no node is feasible, these are the nodes on which preemption might help.
  std::vector<Symbol> resolvable;
  /// The sets of plugins that upstream might record as the rejectors. There is more than one only
  /// in the releases that run all Filters, where a map's order decides.
  std::vector<PluginSet> rejectors{0};
  /// The rejectors that returned Pending.
  PluginSet pending = 0;
  /// The plugins whose PreFilter returned Skip, so that their Filter does not run.
  PluginSet skipped = 0;
};

Attempt findNodesThatFitPod(const Profile& profile, const Release& release,
                            const RevisionStore& revisions, const AttemptKey& key);

/// Runs the Filter plugins on nodes, for an attempt or for a preemption dry run.
class NodeFilter {
 public:
  NodeFilter(const Profile& profile, const Release& release, const RevisionStore& revisions,
             const AttemptKey& key, std::vector<Call>& calls);

  /// Returns the call that rejected the node, or one with Success. Nominated pods must not be in
  /// the pod's way, but they may yet go elsewhere, so the node has to pass both with and without
  /// them. `removed` are the victims that a dry run has taken off the node. This is in
  /// framework/runtime/framework.go.
  Call runFilterPluginsWithNominatedPods(const Value& node, PluginSet skipped,
                                         std::span<const Object* const> removed = {});

  /// The plugins that returned the same code as that call.
  PluginSet tied() const { return tied_; }

  const Snapshot& cluster() const { return cluster_; }
  const std::vector<const Object*>& nominatedPods() const { return nominatedPods_; }
  PluginCycle& cycleOf(PluginId plugin);

 private:
  Call runFilterPlugins(const Value& node, PluginSet skipped, const Snapshot* altered);

  const Profile& profile_;
  const Revision& pod_;
  Snapshot cluster_;
  std::vector<const Object*> nominatedPods_;
  std::vector<std::unique_ptr<PluginCycle>> cycles_;
  std::vector<Call>& calls_;
  bool runsAll_;
  PluginSet tied_ = 0;
};

}  // namespace schedcheck
