// The host ports that a pod holds on its node.
#pragma once

#include <optional>

#include "model/api/object.hpp"

namespace schedcheck {

/// Returns `pod` with a negative number for each host port that `other` has with the same address
/// and protocol, or nothing if they share none. No Filter takes such a port to be in use.
std::optional<Object> withFreedHostPorts(const Object& other, const Object& pod);

}  // namespace schedcheck
