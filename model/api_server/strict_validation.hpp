// A conservative test of whether a real API server accepts an object or a change. The model allows
// partial objects that a real server would reject, so this decides whether a scenario can also be
// run on a real cluster.
#pragma once

#include "model/api_server/change.hpp"
#include "model/api_server/formats.hpp"

namespace schedcheck {

/// Returns whether a real API server is certain to create exactly this pod, node or namespace. It
/// errs towards false: a field that it does not check, such as volumes, rules the object out.
bool passesRealValidation(const Object& object);

/// Returns whether a real API server is certain to accept the change, provided that its target
/// passes. A resize never passes.
bool passesRealValidation(const Change& change);

}  // namespace schedcheck
