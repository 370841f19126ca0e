// The resources that a pod requests of a node, computed as kube-scheduler 1.34 computes them
// (upstream's PodRequests).
#pragma once

#include "model/data/value.hpp"

namespace schedcheck {

/// Returns the pod's total request for each resource, not yet rounded to whole units.
Value podRequests(const Value& pod);
/// Returns the amounts with the pod's requests added to them.
Value plusRequests(Value amounts, const Value& pod);

/// Returns the fields of a pod that podRequests reads.
const std::vector<Path>& requestFields();

/// Returns whether the resource has a domain outside kubernetes.io, as example.com/gpu has.
bool isExtendedResource(Symbol name);
bool isHugePages(Symbol name);
/// Returns whether a pod may request the resource as a whole, in spec.resources.
bool isPodLevelResource(Symbol name);

}  // namespace schedcheck
