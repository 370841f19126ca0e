// The host ports that a pod holds on its node.
#pragma once

#include <optional>

#include "model/api/object.hpp"

namespace schedcheck {

/// Returns `pod` without the host ports that `other` has with the same address and protocol, or
/// nothing if they share none.
std::optional<Object> withoutHostPortsOf(const Object& other, const Object& pod);

}  // namespace schedcheck
