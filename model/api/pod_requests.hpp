// The resources that a pod requests of a node, computed as kube-scheduler computes them
// (upstream's PodRequests).
#pragma once

#include <cstdint>

#include "model/data/value.hpp"

namespace schedcheck {

/// During an in-place resize a container has three requests: the one in its spec, the allocated one
/// and the one that is in effect.
enum class RequestSum : std::uint8_t {
  /// The pod holds the largest of the three sums over its containers.
  Largest,
  /// The pod holds the sum of each container's largest request. Releases before 1.37 do this.
  OfLargest,
};

/// Returns the pod's total request for each resource, not yet rounded to whole units.
Value podRequests(const Value& pod, RequestSum sum = RequestSum::Largest);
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
