// Finds the smallest changes that would let a pending pod in, and whether the release would wake
// the pod after each. The candidates are the changes that `check` derives, in a slice around the
// few nodes that are nearest to accepting the pod. Each remedy is verified on the whole input.
#pragma once

#include "checker/search/limits.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

struct Remedy {
  /// The changes, in order.
  std::vector<Change> changes;
  /// A node that then accepts the pod, if need be once it has preempted.
  Symbol node;
  bool preempts = false;
  /// Whether the pod is retried without the periodic flush. It is empty if that is not known.
  std::optional<bool> wakes = {};
  /// If it is not, the defects that are responsible.
  std::vector<std::string> defects = {};
  /// The same changes as a scenario has them, with merge patches in place of list edits.
  std::vector<Change> steps = {};
};

/// Returns a few remedies of different kinds, the shortest first.
std::vector<Remedy> remediesFor(const Object& pod, const World& world, const SchedulerSetup& setup,
                                const search::Limits& limits);

}  // namespace schedcheck
