// One random run of the reference in a world, far past the bounds of a search.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/explore/environment.hpp"
#include "checker/explore/explore.hpp"

namespace schedcheck {

struct Walk {
  std::size_t steps = 0;
  Coverage coverage;
  /// The run up to the first violation of each clause of the wanted properties.
  std::vector<Counterexample> witnesses;
};

/// The same seed gives the same run. It ends early once no pod is left to place.
Walk walk(const Testbed& testbed, const Environment& environment, PropertySet wanted,
          std::uint64_t seed, std::size_t mostSteps);

}  // namespace schedcheck
