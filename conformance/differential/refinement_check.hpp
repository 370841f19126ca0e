// Whether what a target did with a scenario's actions is something that the reference can do.
#pragma once

#include <optional>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

struct Difference {
  /// The actions up to it, and then what the reference does.
  Scenario scenario;
  std::string reason;
  std::size_t actions = 0;
  /// False if no one expectation can say it, so the scenario has none.
  bool isStated = true;
};

struct Comparison {
  std::optional<Difference> difference;
  /// A pod was parked, and a later step changed its verdict or, in a queue, woke it.
  bool freesParkedPod = false;
  /// The reference does the same only if its actors race.
  bool needsRace = false;
};

/// There is an observation for each step, or for the first few. A Setback if the reference cannot
/// follow.
Comparison compare(const Release& release, const TargetInfo& offer, const Scenario& scenario,
                   const std::vector<Observation>& seen);

/// Whether a pod that was rejected and parked is bound afterwards, or would be after a restart.
bool freesParkedPod(Testbed& testbed, const State& before, const State& after);

}  // namespace schedcheck::conformance
