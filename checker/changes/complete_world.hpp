// Prepares a world for a search: adds the objects that its input implies, derives its changes, and
// reports the parts of the input that the search will ignore.
#pragma once

#include "checker/trace/limitation.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Drops the fields that the release's API server would not store, and adds each namespace that an
/// object, a pod affinity term or a change mentions but that the world does not create.
void addImpliedObjects(World& world, const SchedulerSetup& setup);

/// Calls addImpliedObjects, and derives the world's changes unless it lists them. Past the deadline
/// some changes are left out. That cannot make a run hold wrongly, because no search that starts
/// after the deadline completes.
Limitations completeWorld(World& world, const SchedulerSetup& setup,
                          const search::Limits& limits = {});

/// Returns a limitation for each manifest whose kind the model does not know, and for each object
/// with fields that the model does not understand.
Limitations unmodelledInputOf(const World& world);
/// Returns a limitation for each pending pod that belongs to another scheduler.
Limitations foreignPods(const World& world, const SchedulerSetup& setup);

/// Returns a limitation for each pending pod that needs what is not modelled, among the world's
/// objects and those that its changes create or update.
Limitations unmodelledIn(const World& world, const SchedulerSetup& setup);

}  // namespace schedcheck
