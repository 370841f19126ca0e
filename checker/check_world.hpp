// One world explored as it stands, from its changes to its findings.
#pragma once

#include <functional>
#include <set>

#include "checker/check.hpp"
#include "checker/check_deepening.hpp"

namespace schedcheck {

struct WorldResult {
  /// With no findings and no conclusion yet.
  CheckReport report;
  std::vector<Finding> findings;
  Coverage coverage;
};

/// Whether a run to a violation is worth a finding. It is asked from several threads.
using CounterexampleFilter =
    std::function<bool(const Testbed&, const ViolationId&, const IterativeDeepening::Run&)>;

WorldResult checkWorld(World world, const SchedulerSetup& setup, const CheckOptions& options,
                       int bound, const CounterexampleFilter& sieve = {});

}  // namespace schedcheck
