// Makes a world ready for a search: with the objects that it implies, and with its changes.
#pragma once

#include "checker/trace/limitation.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Stores the objects as the release would, and adds the namespaces that the world implies.
void addImplied(World& world, const SchedulerSetup& setup);

/// The same and, unless the world lists them, its changes. At a limit it leaves changes out, but
/// then no search after it completes either.
Limitations completeWorld(World& world, const SchedulerSetup& setup,
                          const search::Limits& limits = {});

/// One for each manifest of a kind that the model does not know.
Limitations unknownKindsOf(const World& world);
/// One for each pending pod of another scheduler.
Limitations foreignPods(const World& world, const SchedulerSetup& setup);

}  // namespace schedcheck
