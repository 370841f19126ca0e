// Defaulting: the fields that an API server fills in when it stores an object.
#pragma once

#include <span>

#include "model/api/object.hpp"

namespace schedcheck {

/// Applies the defaults of every create and update. This is idempotent.
Object withDefaults(const Object& object);

/// Applies the defaults of a pod's spec to a pod or a pod template.
Value withPodDefaults(Value pod);

/// Applies the defaults and what happens only on creation: a pod's matchLabelKeys and
/// mismatchLabelKeys are merged into their label selectors.
Object asCreated(const Object& object);

/// Undoes the merge of label keys, so that an object from a dump can be created again.
Object asSubmitted(const Object& object);

/// Gives a pod the priority and the preemption policy of its class, or of the default class.
/// Fails at `place` if the pod has no priority and names a class that does not exist.
Object withPriority(const Object& pod, std::span<const Object> classes,
                    const SourceLocation& place);
/// Like the overload above, but returns nullopt if the class is missing.
std::optional<Object> withPriority(const Object& pod, std::span<const Object> classes);

}  // namespace schedcheck
