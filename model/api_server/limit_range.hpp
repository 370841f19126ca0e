// LimitRanges: what makes one valid, and what the LimitRanger admission plugin does with them.
#pragma once

#include <span>

#include "model/api_server/change.hpp"
#include "model/api_server/resources.hpp"

namespace schedcheck {

/// Of one item of spec.limits, as it is written.
Flaws flawsOfLimitRangeItem(const Value& written);

/// The pod with the default requests and limits of the ranges, which are those of its namespace.
/// Where two have a default for one resource, the first wins.
Object withDefaultResources(const Object& pod, std::span<const Value> ranges);

/// Why one of the ranges refuses the pod or the claim. Empty if none does.
std::string whyOutOfRange(const Value& manifest, std::span<const Value> ranges);

}  // namespace schedcheck
