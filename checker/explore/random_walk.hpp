// A random walk: one run of the reference in a world, with the safety properties checked at each
// step. It can go far beyond the bounds of an exhaustive search.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/explore/environment.hpp"
#include "checker/explore/explore.hpp"

namespace schedcheck {

struct Walk {
  std::size_t steps = 0;
  Coverage coverage;
  /// For each violated clause of the wanted properties, the run up to its first violation.
  std::vector<Counterexample> counterexamples;
};

/// The same seed gives the same run. The run ends early once no pod is left to schedule.
Walk walk(const Testbed& testbed, const Environment& environment, PropertySet wanted,
          std::uint64_t seed, std::size_t maxSteps);

}  // namespace schedcheck
