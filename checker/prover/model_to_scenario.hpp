// A model of a scene, written down as a scenario that brings it about.
#pragma once

#include "checker/prover/obligations.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck::prover {

enum class Company : std::uint8_t {
  /// The plugin runs in its profile.
  Profile,
  /// Without the other plugins. One that hears of nothing keeps the pod off the other nodes.
  Alone,
};

/// It has changes only. Fails with an InputError if the objects are no valid manifests.
Scenario stage(Obligations& obligations, const Subject& subject, const Claim& claim,
               const z3::model& model, Company company);

/// Whether a scenario that was staged alone, and then shrunk, still needs other plugins off.
bool isStillAlone(const Scenario& scenario);

}  // namespace schedcheck::prover
