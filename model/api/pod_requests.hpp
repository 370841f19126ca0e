// What a pod asks of a node, summed as kube-scheduler 1.34 sums it.
#pragma once

#include "model/data/value.hpp"

namespace schedcheck {

/// The total request per resource, not yet rounded to whole units.
Value podRequests(const Value& pod);
/// The amounts, with those added.
Value plusRequests(Value amounts, const Value& pod);

/// The fields of a pod that podRequests reads.
const std::vector<Path>& requestFields();

/// A resource with a domain of its own, such as example.com/gpu.
bool isExtendedResource(Symbol name);

}  // namespace schedcheck
