// Runs every plugin on a node and keeps each plugin's own status, whereas a scheduling attempt
// stops at the first rejection. Slicing, change derivation and the reports use this to learn all
// the reasons why a pod does not fit.
#pragma once

#include <memory>
#include <vector>

#include "reference/framework/profile.hpp"

namespace schedcheck {

class NodeVerdicts {
 public:
  /// Runs each plugin's PreFilter. All three arguments must outlive this object.
  NodeVerdicts(const Profile& profile, const Object& pod, const Snapshot& cluster);

  /// The plugins that run at Filter, in that order, followed by those that run only at PreFilter.
  const std::vector<PluginId>& plugins() const { return plugins_; }
  /// One status for each of plugins(). A plugin whose PreFilter answered Skip has the status Skip.
  std::vector<Status> on(const Value& node) const;
  /// The status of the plugin at this position in plugins().
  Status ask(std::size_t i, const Value& node) const;
  bool accepts(const Value& node) const;

 private:
  const Profile& profile_;
  std::vector<PluginId> plugins_;
  std::vector<std::unique_ptr<PluginCycle>> cycles_;
  std::vector<PreFilterResult> preFiltered_;
};

/// The plugins that reject the pod at PreEnqueue, or reject it on this node at Reserve or Permit.
PluginSet rejectorsOutsideFilter(const Profile& profile, const Object& pod, const Snapshot& cluster,
                                 const Value& node);

inline bool passes(const Status& status) {
  return status.ok() || status.code == Code::Skip;
}

}  // namespace schedcheck
