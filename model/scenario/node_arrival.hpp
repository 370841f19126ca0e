// How a node joins a cluster with default admission: the API server gives it the not-ready taint,
// and the node lifecycle controller removes that once the kubelet reports.
#pragma once

#include <vector>

#include "model/scenario/scenario.hpp"

namespace schedcheck {

const Value& notReadyTaint();
bool isNotReady(const Object& node);
/// The node as an API server creates it.
Object asNotReady(const Object& node);
Change removalOfNotReady(const ObjectKey& node);

/// The changes, with each new node tainted, and with the removal of its taint as a follow-up.
/// `objects` are there from the start.
std::vector<Change> withNewNodesNotReady(const std::vector<Change>& changes,
                                         std::span<const Object> objects);

/// How many nodes the scenario creates without the taint once the scheduler is at work. With none,
/// it can happen in a cluster with default admission.
int countReadyArrivals(const Scenario& scenario);

}  // namespace schedcheck
