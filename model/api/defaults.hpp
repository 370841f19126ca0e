// What an API server fills in when it stores an object.
#pragma once

#include <span>

#include "model/api/object.hpp"

namespace schedcheck {

/// The defaults of every write. Applying them twice changes nothing.
Object withDefaults(const Object& object);

/// The part of them that is for a pod, which may also be a template.
Value withPodDefaults(Value pod);

/// The defaults, and what happens only at creation: matchLabelKeys are merged into their selectors.
Object asCreated(const Object& object);

/// Undoes that merge, so that an object from a dump can be created again.
Object asSubmitted(const Object& object);

/// Gives a pod the priority and the preemption policy of its class, or of the default class.
/// Fails at `place` if the pod has no priority and names a class that does not exist.
Object withPriority(const Object& pod, std::span<const Object> classes,
                    const SourceLocation& place);
/// The same, or none if the class is missing.
std::optional<Object> withPriority(const Object& pod, std::span<const Object> classes);

}  // namespace schedcheck
