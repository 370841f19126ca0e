// The filtering half of a scheduling cycle: PreFilter, then Filter on each node. It is a pure
// function of an AttemptKey.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/api_server/revision_store.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

/// One call that a plugin saw, whether or not its answer was remembered.
struct Call {
  ExtensionPoint point{};
  PluginId plugin{};
  Code code{};
  /// PreFilter returned a node set.
  bool narrows = false;
  ObjectId pod{};
  Symbol node;
  Symbol rule;
};

struct AttemptKey {
  RevisionId pod{};
  ObjectSetId snapshot{};
  ObjectSetId listers{};
  /// The other nominated pods of equal or higher priority, as if placed.
  ObjectSetId nominees{};

  bool operator==(const AttemptKey&) const = default;
};

struct Attempt {
  enum class Outcome : std::uint8_t { Feasible, Unschedulable, NoNodes, Error };

  AttemptKey key;
  Outcome outcome{};
  std::vector<Call> calls;
  std::vector<Symbol> feasible;
  /// When none is feasible, the nodes on which an eviction might help.
  std::vector<Symbol> resolvable;
  /// Each set of plugins that may be recorded as the rejectors. Only where all Filters run is there
  /// more than one.
  std::vector<PluginSet> rejectors{0};
  PluginSet pending = 0;
  PluginSet skipped = 0;
};

Attempt runAttempt(const Profile& profile, const Release& release, const RevisionStore& revisions,
                   const AttemptKey& key);

/// Runs the Filter plugins on nodes, for an attempt or for a preemption dry run.
class NodeFilter {
 public:
  NodeFilter(const Profile& profile, const Release& release, const RevisionStore& revisions,
             const AttemptKey& key, std::vector<Call>& calls);

  /// The call that ended the node, or one with Success. Nominees must not be in the pod's way, but
  /// may yet go elsewhere, so the node has to pass both with and without them.
  Call run(const Value& node, PluginSet skipped, std::span<const Object* const> removed = {});

  /// The plugins that gave the same code as that call.
  PluginSet tied() const { return tied_; }

  const Snapshot& cluster() const { return cluster_; }
  const std::vector<const Object*>& nominees() const { return nominees_; }
  PluginCycle& judge(PluginId plugin);

 private:
  Call pass(const Value& node, PluginSet skipped, const Snapshot* altered);

  const Profile& profile_;
  const Revision& pod_;
  Snapshot cluster_;
  std::vector<const Object*> nominees_;
  std::vector<std::unique_ptr<PluginCycle>> judges_;
  std::vector<Call>& calls_;
  bool runsAll_;
  PluginSet tied_ = 0;
};

}  // namespace schedcheck
