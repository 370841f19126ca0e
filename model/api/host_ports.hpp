// The host ports that a pod holds on its node. kube-scheduler can come to treat a port as free
// while a pod still has it. The model keeps such a port with a negative number, which no Filter
// counts.
#pragma once

#include <optional>

#include "model/api/object.hpp"

namespace schedcheck {

bool hasHostPorts(const Object& pod);

/// Frees those host ports of `pod` that `other` has with the same address and protocol. Returns
/// nothing if that changes nothing.
std::optional<Object> withFreedHostPorts(const Object& other, const Object& pod);

/// Undoes withFreedHostPorts, and likewise returns nothing if that changes nothing.
std::optional<Object> withTakenHostPorts(const Object& pod);

}  // namespace schedcheck
