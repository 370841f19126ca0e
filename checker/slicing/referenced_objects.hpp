// Completes a slice with the objects other than nodes and pods that its plugins read, such as
// namespaces, PodDisruptionBudgets and custom resources.
#pragma once

#include "checker/slicing/slice.hpp"

namespace schedcheck {

/// Adds those of `others` that can affect the slice's pods. The first few of each kind are mutable,
/// with those in the pod's namespace first, and the rest are frozen. The pod that is being checked
/// must be the slice's last object.
void addReferencedObjects(Slice& slice, const std::vector<const Object*>& others,
                          const SchedulerSetup& setup, const search::Limits& limits);

}  // namespace schedcheck
