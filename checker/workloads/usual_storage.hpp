// Supplies what manifests expect of their cluster: a StorageClass, a driver's devices, and the
// claims that they name and do not define. A dump of a cluster gets nothing, since there an object
// that is missing is a fact.
#pragma once

#include "checker/trace/limitation.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Adds the claims and the classes.
Limitations supplyClaimsAndClasses(World& world, const SchedulerSetup& setup);

/// Adds slices on the nodes if the input has none, and lets the controllers do what does not depend
/// on a pod's arrival, such as binding the claims of a class that binds immediately.
Limitations supplyDevicesAndSettle(World& world, const SchedulerSetup& setup);

}  // namespace schedcheck
