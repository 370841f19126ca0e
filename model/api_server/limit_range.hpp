// LimitRanges: what makes one valid, and what the LimitRanger admission plugin does with them.
#pragma once

#include <span>

#include "model/api_server/change.hpp"
#include "model/api_server/resources.hpp"

namespace schedcheck {

/// Validates one item of spec.limits, given without its defaults.
FieldErrors validateLimitRangeItem(const Value& written);

/// Returns the pod with the default requests and limits of `ranges`, the LimitRanges of its
/// namespace. Where two have a default for the same resource, the first wins.
Object withDefaultResources(const Object& pod, std::span<const Value> ranges);

/// Returns why one of the LimitRanges rejects the pod or the claim, or "" if none does.
std::string whyOutOfRange(const Value& manifest, std::span<const Value> ranges);

}  // namespace schedcheck
