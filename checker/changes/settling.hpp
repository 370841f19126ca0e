// Lets the controllers of volumes and devices finish what is due in a list of objects. A pod whose
// claims a controller has yet to create tells nothing about what it will need.
#pragma once

#include "checker/changes/objects.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Returns the objects once no controller has anything left to write. Nothing is collected as
/// garbage, since an input may leave out an owner.
Objects settled(Objects objects, const SchedulerSetup& setup);

/// Returns the settled objects if a pending pod has claims that a controller creates, and otherwise
/// the objects as they are.
Objects withGeneratedClaims(Objects objects, const SchedulerSetup& setup);

}  // namespace schedcheck
