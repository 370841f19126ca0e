// Checks one world as it is, without slicing: derives its changes, searches it, turns the
// counterexamples into findings, and names the responsible defects.
#pragma once

#include <functional>
#include <set>

#include "checker/check.hpp"
#include "checker/check_deepening.hpp"

namespace schedcheck {

struct WorldResult {
  /// The report has no findings and no verdict yet.
  CheckReport report;
  std::vector<Finding> findings;
  Coverage coverage;
};

/// Decides whether a counterexample should be made into a finding. It is called from several
/// threads at a time.
using CounterexampleFilter =
    std::function<bool(const Testbed&, const ViolationId&, const IterativeDeepening::Run&)>;

WorldResult checkWorld(World world, const SchedulerSetup& setup, const CheckOptions& options,
                       int bound, const CounterexampleFilter& filter = {});

}  // namespace schedcheck
