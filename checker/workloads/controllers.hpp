// Models the controllers: turns the workloads of a world into the pods that they would create.
#pragma once

#include "checker/search/limits.hpp"
#include "checker/trace/limitation.hpp"
#include "checker/workloads/rollout.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Pods that the input has already are not created again. Manifests with no Node get a cluster.
/// Returns what was made up, assumed or left out.
Limitations runControllers(World& world, const SchedulerSetup& setup, const search::Limits& limits);

}  // namespace schedcheck
