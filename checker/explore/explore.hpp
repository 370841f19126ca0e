// Model checking proper: one breadth-first search of a TransitionSystem, which checks the safety
// properties on the way and then looks for liveness violations in the explored graph.
#pragma once

#include <map>
#include <set>

#include "checker/explore/transition_system.hpp"
#include "checker/search/breadth_first.hpp"
#include "checker/trace/coverage.hpp"
#include "checker/trace/violation_id.hpp"

namespace schedcheck {

struct Counterexample {
  Trace trace;
  Violation violation;
};

struct Exploration {
  search::Statistics statistics;
  Coverage coverage;
  /// A shortest counterexample for each violation id.
  std::map<ViolationId, Counterexample> counterexamples;
  /// For each violation id, a shortest counterexample for each workload whose pod it affects.
  std::map<ViolationId, std::map<std::string, Counterexample>> byWorkload;
  /// Whether SearchBounds::lag kept some pod from being popped.
  bool lagBoundReached = false;

  /// Keeps the counterexample, unless there is one for this id and workload already.
  void add(const ViolationId& violationId, const std::string& workload,
           const Counterexample& counterexample);
  /// Adds all that another search has found, but not its statistics.
  void merge(Exploration other);
};

/// Only violations of the `wanted` properties are collected.
Exploration explore(const Testbed& testbed, const TransitionSystem& system, PropertySet wanted,
                    const search::Options& options);

}  // namespace schedcheck
