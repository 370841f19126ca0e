// Update validation: the fields that an API server treats as immutable, and the rules for resizing
// a pod in place.
#pragma once

#include <optional>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck {

/// Returns why the API server of every release would reject this update, or nullopt if some release
/// accepts it. An update of a pod stands for all the calls that it needs: to the pod, to its status
/// and to its `resize` subresource.
std::optional<std::string> whyImmutable(const Object& before, const Object& after);

/// Returns whether the update changes the resources of a container.
bool isResize(const Object& before, const Object& after);

}  // namespace schedcheck
