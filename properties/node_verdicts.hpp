// Each plugin's own verdict on each node, where an attempt stops at the first that rejects.
#pragma once

#include <memory>
#include <vector>

#include "reference/framework/profile.hpp"

namespace schedcheck {

class NodeVerdicts {
 public:
  /// All three must outlive it.
  NodeVerdicts(const Profile& profile, const Object& pod, const Snapshot& cluster);

  /// Those that run at PreFilter or Filter, in the order of Filter.
  const std::vector<PluginId>& plugins() const { return plugins_; }
  /// One for each of those. A plugin that has nothing to check says Skip.
  std::vector<Status> on(const Value& node) const;
  bool accepts(const Value& node) const;

 private:
  Status ask(std::size_t i, const Value& node) const;

  const Profile& profile_;
  std::vector<PluginId> plugins_;
  std::vector<std::unique_ptr<PluginCycle>> judges_;
  std::vector<PreFilterResult> preFiltered_;
};

/// The plugins that refuse the pod the node at PreEnqueue, Reserve or Permit.
PluginSet refusersOf(const Profile& profile, const Object& pod, const Snapshot& cluster,
                     const Value& node);

inline bool passes(const Status& status) {
  return status.ok() || status.code == Code::Skip;
}

}  // namespace schedcheck
