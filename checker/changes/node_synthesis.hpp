// Node synthesis: edits a node until it suits a pod. It is hill climbing on the number of plugins
// that accept the pod, and its moves are the flips (see flip.hpp) of the rules that reject the pod.
#pragma once

#include <span>

#include "checker/search/limits.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

struct NodeSynthesis {
  const SchedulerSetup& setup;
  const Object& pod;
  /// The cluster that the node would join.
  std::span<const Object> objects;
  const search::Limits& limits;

  /// Returns how many plugins would accept the pod on the node, if the node joined the cluster.
  std::ptrdiff_t acceptingPlugins(const Object& node) const;
  /// Returns the node after all the edits that were found to help. Some plugins may still reject
  /// it.
  Object fitted(Object node) const;
  /// Returns the node names that the pod's plugins look up, or compare a node's name with.
  std::set<Symbol> wantedNames() const;
};

}  // namespace schedcheck
