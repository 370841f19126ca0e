// Models the controllers: turns the workloads of a world into the pods that they would create.
#pragma once

#include "checker/limitation.hpp"
#include "checker/scope/rollout.hpp"
#include "checker/search/limits.hpp"
#include "model/world.hpp"
#include "reference/setup.hpp"

namespace schedcheck {

/// Pods that the input has already are not created again. Manifests with no Node get a cluster.
/// Returns what was made up, assumed or left out.
Limitations runControllers(World& world, const Setup& setup, const search::Limits& limits);

}  // namespace schedcheck
