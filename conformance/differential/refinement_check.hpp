// Checks that a target refines the reference: that what it did with a scenario's actions is one of
// the behaviours that the reference allows. This is trace validation. The reference runs the same
// actions under every nondeterministic choice, and after each step the branches that disagree with
// the target's observation are dropped. If none is left, the two differ.
#pragma once

#include <optional>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

struct Difference {
  /// The actions up to the difference, followed by an assertion of what the reference does.
  Scenario scenario;
  std::string reason;
  /// How many actions of the original scenario it takes to reach the difference.
  std::size_t actions = 0;
  /// Is false if no single assertion can express the difference. The scenario then has none.
  bool hasAssertion = true;
  /// Is false for what no probe pod could excuse, such as a binding to a node without room.
  bool mayComeFromProbes = true;
};

struct Comparison {
  std::optional<Difference> difference;
  /// Whether some step made a pod in unschedulablePods feasible or, at the queue level, requeued
  /// it. This measures how many random scenarios exercise a wake-up.
  bool makesPodFeasible = false;
  /// Whether the reference can match the target only in a run with a race.
  bool needsRace = false;
  /// Whether the target has done something that is allowed, but after which nothing is judged.
  bool endsEarly = false;
};

/// `observed` has an observation for each step, or for a prefix of the steps. Throws TargetError if
/// the reference cannot run the steps.
Comparison compare(const Release& release, const TargetInfo& targetInfo, const Scenario& scenario,
                   const std::vector<Observation>& observed);

/// Returns true if a pod that is in unschedulablePods and not gated in `before` is bound in
/// `after`, or would be bound after a restart.
bool makesPodFeasible(Testbed& testbed, const State& before, const State& after);

}  // namespace schedcheck::conformance
