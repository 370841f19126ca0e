// The updates that an API server refuses because of what they change.
#pragma once

#include <optional>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck {

/// Why the API server of every release would refuse this update, if it would. An update of a pod
/// stands for the calls that it takes: to the pod, to its status and to its `resize` subresource.
std::optional<std::string> whyImmutable(const Object& before, const Object& after);

/// Whether the update changes the resources of a container.
bool isResize(const Object& before, const Object& after);

}  // namespace schedcheck
