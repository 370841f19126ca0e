// A field that a plugin reads and no change touches is a way to lose a wake-up that was not tried.
#pragma once

#include "checker/changes/effect.hpp"
#include "checker/changes/read_set.hpp"

namespace schedcheck {

/// Such as "Pod status.startTime": the mutable fields that no change alters in any of the clusters.
/// A list counts as one field. A pod's spec is left out, since little of it can change.
std::vector<std::string> unchangedFields(const ReadSet& reads, const std::vector<Objects>& clusters,
                                         const std::vector<Change>& changes,
                                         const Release& release);

}  // namespace schedcheck
