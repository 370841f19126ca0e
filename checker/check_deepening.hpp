// The searches of one world under one setup, from no change up to the bound. Those without races
// come first, so that a finding which needs none is shown without one.
#pragma once

#include "checker/check.hpp"
#include "checker/explore/explore.hpp"

namespace schedcheck {

struct IterativeDeepening {
  /// The world's changes must be known.
  IterativeDeepening(const World& world, const SchedulerSetup& setup, const CheckOptions& options,
                     int bound);

  struct Run {
    const Trace* execution = nullptr;
    std::string workload;
    bool isCalm = false;
    /// All that come to a violation of this kind.
    std::set<std::string> workloads;
  };

  /// A run to each kind of violation: in a workload that the user does not know of yet, without a
  /// race, and short, as far as there is such a one.
  std::map<ViolationId, Run> witnesses(const CheckOptions& options) const;
  /// Files the completed bound, and a limitation if it is less than was asked.
  void noteLimit(CheckReport& report) const;

  Testbed testbed;
  Environment environment;
  Exploration calm;
  Exploration whole;
  std::optional<int> completedBound;
  std::optional<int> lagBound;
};

/// Whether the search within this bound has at most so many states.
bool isWithin(std::size_t states, World world, const SchedulerSetup& setup,
              const CheckOptions& options, int bound);

}  // namespace schedcheck
