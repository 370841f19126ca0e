// Makes a node suit a pod, by applying the flips of the rules that reject the pod there.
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

  /// How many plugins accept the pod on the node, were it added.
  std::ptrdiff_t approval(const Object& node) const;
  /// The node with the edits that make more plugins accept it.
  Object repaired(Object node) const;
  /// The names that a plugin compares a node's name with.
  std::set<Symbol> wantedNames() const;
};

}  // namespace schedcheck
