// Turns a pod of a case into what its owner would submit to the scheduler under test: the pod with
// the Target's template, its PriorityClass, and the objects and labels that put it in its gang.
#pragma once

#include <optional>

#include "conformance/live/target_file.hpp"

namespace schedcheck::conformance {

/// Returns the pod as it is sent to the API server. `gang` is null if the pod is in none.
Object submitted(const Object& pod, const TargetSpec& spec, const Gang* gang);

/// Returns the objects that describe the gang to the scheduler. `first` is its first member.
std::vector<Value> objectsOf(const Gang& gang, const Object& first, const TargetSpec& spec);

/// Returns a PriorityClass with the pod's priority and preemption policy, unless it has the
/// defaults.
std::optional<Object> priorityClassOf(const Object& pod);

}  // namespace schedcheck::conformance
