// Converts a Z3 model of a SymbolicCluster into a scenario. The scenario creates the objects of the
// model, then the pending pod, and then makes the change.
#pragma once

#include "checker/prover/obligations.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck::prover {

enum class Isolation : std::uint8_t {
  /// The plugin runs together with the other plugins of its profile.
  InProfile,
  /// The other plugins are disabled, except for those of preCheck. A generated plugin that
  /// registers for no event keeps the pod off the nodes that the claim is not about.
  Alone,
};

/// All steps of the scenario are changes. Throws an InputError if the model gives objects that are
/// not valid manifests.
Scenario modelToScenario(Obligations& obligations, const ProofSubject& subject, const Claim& claim,
                         const z3::model& model, Isolation isolation);

/// True if a scenario that was made with Isolation::Alone still has a trace of that after
/// shrinking: the default plugins are disabled, or the generated plugin is present.
bool isStillIsolated(const Scenario& scenario);

}  // namespace schedcheck::prover
