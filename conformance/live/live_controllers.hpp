// Runs the reference's controllers of volumes and devices against a real API server. The harness
// has no kube-controller-manager, whose timing it could not control.
#pragma once

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

/// Returns the first write that a controller has due, if there is one.
std::optional<Change> nextControllerWrite(ApiClient& api);

}  // namespace schedcheck::conformance
