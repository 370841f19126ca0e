// A real scheduler, driven through an API server of its own: the cluster level.
#pragma once

#include <memory>

#include "conformance/cases/target.hpp"
#include "conformance/live/control_plane.hpp"
#include "conformance/live/target_file.hpp"

namespace schedcheck::conformance {

/// Starts the servers, and tries the scheduler once. An InputError if any of that fails.
std::unique_ptr<Target> liveTarget(TargetSpec spec, const Binaries& binaries);

}  // namespace schedcheck::conformance
