// Random scenarios for a target. They have actions alone: the reference says what may come of them.
#pragma once

#include <cstdint>
#include <random>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// A generator whose numbers are the same with every standard library.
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

/// For the cluster or the framework level, with no feature that the target lacks.
Scenario randomHistory(const Release& release, const TargetInfo& offer, Level level, Rng& dice);

Scenario randomQueueRun(const Release& release, const TargetInfo& offer, Rng& dice);

}  // namespace schedcheck::conformance
