// A real scheduler binary as a Target of the cluster level. It runs against a private API server,
// and the case's changes are API calls. A kube-scheduler is known to be quiescent by the Barrier,
// and any other scheduler by the IdleDetector.
#pragma once

#include <memory>

#include "conformance/cases/target.hpp"
#include "conformance/live/control_plane.hpp"
#include "conformance/live/target_file.hpp"

namespace schedcheck::conformance {

/// Starts the servers, and checks that the scheduler binds one pod. Throws InputError if that
/// fails.
std::unique_ptr<Target> liveTarget(TargetSpec spec, const Binaries& binaries);

}  // namespace schedcheck::conformance
