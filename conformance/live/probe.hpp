// Designs a probe pod: one that resembles the pending pods of a case, but that has room.
//
// The case's nodes may have no room for any pod, so the probe gets a node of its own, which the
// pending pods must not fit. A taint keeps them off it. Where a taint is not enough, the node is
// too small for them. Where neither is, the probe goes to the case's nodes.
#pragma once

#include <optional>
#include <vector>

#include "conformance/cases/capability.hpp"
#include "model/api/object.hpp"

namespace schedcheck::conformance {

/// The name of the probe's node, and the key of that node's taint and label.
constexpr const char* probeName = "schedcheck-probe";

struct Probe {
  Object pod;
  std::optional<Object> node;
};

/// The pods and nodes are those of the case, as the API server stores them.
Probe designProbe(const std::vector<Object>& pods, const std::vector<Object>& nodes,
                  const Capabilities& claimed);

}  // namespace schedcheck::conformance
