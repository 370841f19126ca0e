#include "properties/node_verdicts.hpp"

#include <algorithm>

namespace schedcheck {

NodeVerdicts::NodeVerdicts(const Profile& profile, const Object& pod, const Snapshot& cluster)
    : profile_(profile), plugins_(profile.at(ExtensionPoint::Filter)) {
  for (const PluginId id : profile.at(ExtensionPoint::PreFilter)) {
    if (!profile.runs(id, ExtensionPoint::Filter)) plugins_.push_back(id);
  }
  for (const PluginId id : plugins_) {
    PluginCycle& cycle = *cycles_.emplace_back(profile.plugins[id]->beginCycle(pod, cluster));
    preFiltered_.push_back(profile.runs(id, ExtensionPoint::PreFilter) ? cycle.preFilter()
                                                                       : PreFilterResult{});
  }
}

Status NodeVerdicts::ask(std::size_t i, const Value& node) const {
  const auto& [status, nodes] = preFiltered_[i];
  if (!status.ok()) return status;
  if (nodes && std::ranges::count(*nodes, nameOf(node)) == 0)
    return {Code::Unresolvable, "outside-node-set"};
  return profile_.runs(plugins_[i], ExtensionPoint::Filter)
             ? cycles_[i]->run(ExtensionPoint::Filter, node)
             : Status{};
}

std::vector<Status> NodeVerdicts::on(const Value& node) const {
  std::vector<Status> verdicts;
  verdicts.reserve(plugins_.size());
  for (std::size_t i = 0; i < plugins_.size(); ++i) verdicts.push_back(ask(i, node));
  return verdicts;
}

bool NodeVerdicts::accepts(const Value& node) const {
  for (std::size_t i = 0; i < plugins_.size(); ++i) {
    if (!passes(ask(i, node))) return false;
  }
  return true;
}

PluginSet rejectorsOutsideFilter(const Profile& profile, const Object& pod, const Snapshot& cluster,
                                 const Value& node) {
  PluginSet refusers = 0;
  for (const ExtensionPoint point :
       {ExtensionPoint::PreEnqueue, ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    for (const PluginId id : profile.at(point)) {
      const auto cycle = profile.plugins[id]->beginCycle(pod, cluster);
      if (!cycle->run(point, point == ExtensionPoint::PreEnqueue ? Value() : node).ok())
        refusers |= only(id);
    }
  }
  return refusers;
}

}  // namespace schedcheck
