// How a node joins a cluster that has the default admission plugins: the API server gives it the
// not-ready taint, and the node lifecycle controller removes the taint once the kubelet reports.
#pragma once

#include <vector>

#include "model/scenario/scenario.hpp"

namespace schedcheck {

const Value& notReadyTaint();
bool isNotReady(const Object& node);
/// Returns the node with the not-ready taint, as an API server creates it.
Object asNotReady(const Object& node);
Change removalOfNotReady(const ObjectKey& node);

/// Returns the changes with each new node tainted, and with the removal of that taint added as a
/// follow-up change. `objects` are the objects that exist from the start.
std::vector<Change> withNewNodesNotReady(const std::vector<Change>& changes,
                                         std::span<const Object> objects);

/// Counts the nodes that the scenario creates without the taint after scheduling has begun. If
/// there are none, the scenario can happen in a cluster with default admission.
int countReadyArrivals(const Scenario& scenario);

}  // namespace schedcheck
