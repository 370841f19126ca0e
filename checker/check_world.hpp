// One world explored as it stands, from its changes to its findings.
#pragma once

#include <functional>
#include <set>

#include "checker/check_deepening.hpp"
#include "checker/check.hpp"

namespace schedcheck {

struct Examination {
  /// With no findings and no conclusion yet.
  CheckReport report;
  std::vector<Finding> findings;
  Coverage coverage;
};

/// Whether a run to a violation is worth a finding. It is asked from several threads.
using Sieve = std::function<bool(const Testbed&, const Diagnosis&, const Campaign::Run&)>;

Examination examine(World world, const Setup& setup, const CheckOptions& options, int bound,
                    const Sieve& sieve = {});

}  // namespace schedcheck
