// An input, and above all a slice of one, can leave out the pod that owns or holds a claim, or the
// claim of a volume. The controllers would take that object for deleted, and clean up after it.
#pragma once

#include "checker/changes/objects.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Rewrites the references to objects that are left out, so that no controller acts on them. Claims
/// that were generated for a pending pod and are still unused are removed, since that pod arrives
/// during the run, and its claims after it.
void detachDanglingReferences(Objects& objects, const SchedulerSetup& setup);

}  // namespace schedcheck
