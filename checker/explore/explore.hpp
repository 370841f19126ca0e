// One search of a machine, and the distinct violations that it comes upon.
#pragma once

#include <map>
#include <set>

#include "checker/explore/transition_system.hpp"
#include "checker/search/breadth_first.hpp"
#include "checker/trace/coverage.hpp"
#include "checker/trace/violation_id.hpp"

namespace schedcheck {

struct Counterexample {
  Trace execution;
  Violation violation;
};

struct Exploration {
  search::Statistics statistics;
  Coverage coverage;
  /// A shortest run to each kind of violation, and one for each workload that comes to it.
  std::map<ViolationId, Counterexample> witnesses;
  std::map<ViolationId, std::map<std::string, Counterexample>> byWorkload;
  bool lagBoundReached = false;
};

Exploration explore(const Testbed& testbed, const TransitionSystem& machine, PropertySet wanted,
                    const search::Options& options);

}  // namespace schedcheck
