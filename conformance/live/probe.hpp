// Designs a probe pod for the IdleDetector: a pod that resembles the pending pods of a case, but
// that the scheduler can bind.
//
// The case's nodes may be full, so the probe gets a node of its own, which the pending pods must
// not fit. A taint keeps them off it. If a taint is not enough, the node is made too small for
// them. If neither works, the probe is sent to the case's nodes.
#pragma once

#include <optional>
#include <vector>

#include "conformance/cases/capability.hpp"
#include "model/api/object.hpp"

namespace schedcheck::conformance {

/// The start of the names of probes and their nodes, and the key of such a node's taint and label.
constexpr const char* probeName = "schedcheck-probe";

struct Probe {
  Object pod;
  /// The node to create for the probe. It is absent if the probe uses the case's nodes.
  std::optional<Object> node;
};

/// Reads a quantity that is either parsed already or still text.
Number amountOf(const Value& quantity);

/// Returns a map from each resource to the sum of all requests for it that the pod states.
Value sumOfRequests(const Object& pod);

/// `pods` and `nodes` are the case's objects as the API server stores them. `claimed` has the
/// capabilities that the target declares.
Probe designProbe(const std::vector<Object>& pods, const std::vector<Object>& nodes,
                  const Capabilities& claimed);

}  // namespace schedcheck::conformance
