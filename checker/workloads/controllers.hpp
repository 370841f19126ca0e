// Models the workload controllers: turns the Deployments, StatefulSets, Jobs and other workloads of
// a world into the pods that their controllers would create next. rollout.hpp decides what each
// controller does, and this file applies that to the world.
#pragma once

#include "checker/search/limits.hpp"
#include "checker/trace/limitation.hpp"
#include "checker/workloads/rollout.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Replaces the world's workloads with pods. A pod that the input already has is not created again.
/// If the input consists of manifests without any Node, synthetic nodes are added. Returns
/// limitations that say what was created, assumed or left out.
Limitations runControllers(World& world, const SchedulerSetup& setup, const search::Limits& limits);

}  // namespace schedcheck
