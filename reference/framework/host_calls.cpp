// The part of Framework that calls hosted plugins (plugins/plugin_host.hpp).
#include <algorithm>

#include "reference/framework/framework.hpp"

namespace schedcheck {

std::uint64_t Framework::RequestHash::operator()(const HostRequest& request) const {
  std::uint64_t hash = mixHash(request.failingWrite, toIndex(request.binding));
  for (const HostCall& call : request.calls) hash = mixHash(hash, WordHash{}(call));
  return hash;
}

/// An outcome holds for every cluster that agrees on the parts which the plugins have read. So the
/// first key has no part of the cluster, and each further one adds those that the last outcome
/// needs.
const HostOutcome& Framework::callHost(const PluginHost& host, const HostRequest& request,
                                       const HostView& view) const {
  const std::array parts{view.snapshot, revisions_.withHostState(view.listers, host.number(), {}),
                         view.api};
  Key<6> key{0,
             0,
             0,
             host.number(),
             revisions_.hostState(view.listers, host.number()),
             hostRequests_.intern(request)};
  for (;;) {
    const HostOutcome& outcome = hostOutcomes_.get(
        key, [&] { return host.call(request, view, revisions_, setup_.release); });
    const Key<6> tried = key;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (outcome.reads.at(i)) key.at(i) = toIndex(parts.at(i)) + 1;
    }
    if (key == tried) return outcome;
  }
}

SmallVector<HostCall> nodeStatusesOf(const Profile& profile, const Attempt& attempt) {
  SmallVector<HostCall> statuses;
  const auto add = [&](const Call& call, Symbol node) {
    const bool isResolvable = std::ranges::count(attempt.resolvable, node) > 0;
    statuses.push_back(
        {.at = HostPoint::NodeStatus,
         .plugin = profile.nameOf(call.plugin),
         .node = node,
         .detail = toIndex(isResolvable ? Code::Unschedulable : Code::Unresolvable)});
  };
  for (const Call& call : attempt.calls) {
    if (!isRejection(call.code)) continue;
    if (call.point != ExtensionPoint::PreFilter) {
      add(call, call.node);
    } else {
      for (const Symbol node : attempt.resolvable) add(call, node);
    }
  }
  return statuses;
}

Value nodeStatusesIn(std::span<const HostCall> calls) {
  Value statuses = Value::map({});
  for (const HostCall& call : calls) {
    if (call.at == HostPoint::NodeStatus)
      statuses = statuses.with(
          {call.node}, Value::map({{"code", codeNames.at(call.detail)}, {"plugin", call.plugin}}));
  }
  return statuses;
}

}  // namespace schedcheck
