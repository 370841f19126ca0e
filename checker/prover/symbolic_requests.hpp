// The symbolic counterpart of `podRequests` in model/api/pod_requests.hpp, which sums a pod's
// resource requests as kube-scheduler does. The test of the translator checks that the two agree.
#pragma once

#include "checker/prover/symbolic_value.hpp"

namespace schedcheck::prover {

/// Returns a map from each resource name to the total request of the pod.
SymbolicPtr podRequests(ValueContext& values, const SymbolicPtr& pod);

}  // namespace schedcheck::prover
