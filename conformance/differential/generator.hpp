// Generates random scenarios for `conform --random`. They have only actions and no assertions,
// because the reference is the oracle for what may happen (see refinement_check.hpp).
#pragma once

#include <cstdint>
#include <random>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// A random number generator that gives the same sequence with every standard library. It avoids
/// the standard distributions, whose algorithms are unspecified.
class Rng {
 public:
  Rng(std::uint64_t seed, std::size_t index)
      : seeds_{seed, seed >> 32U, std::uint64_t{index}}, engine_(seeds_) {}

  std::uint64_t next() { return engine_(); }
  std::size_t below(std::size_t bound) { return next() % bound; }
  template <class Items>
  auto anyOf(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::seed_seq seeds_;
  std::mt19937_64 engine_;
};

/// Returns a scenario of the cluster or framework level that uses only the target's capabilities.
Scenario randomClusterScenario(const Release& release, const TargetInfo& targetInfo, Level level,
                               Rng& rng);

/// Returns a scenario of the queue level that uses only capabilities which the target and the
/// release both have.
Scenario randomQueueScenario(const Release& release, const TargetInfo& targetInfo, Rng& rng);

}  // namespace schedcheck::conformance
