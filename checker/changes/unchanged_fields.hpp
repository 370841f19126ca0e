// Finds the gaps in the derived changes. If a plugin reads a field that no change touches, a
// wake-up could be lost in a way that the search never tries, so the run must not report that it
// holds.
#pragma once

#include "checker/changes/effect.hpp"
#include "checker/changes/plugin_reads.hpp"

namespace schedcheck {

/// Returns the mutable fields that the plugin reads and that no change alters in any of the
/// clusters, each in the form "Pod status.startTime". A list counts as one field. A pod's spec is
/// left out, since little of it can change.
std::vector<std::string> unchangedFields(const PluginReads& reads,
                                         const std::vector<Objects>& clusters,
                                         const std::vector<Change>& changes,
                                         const Release& release);

}  // namespace schedcheck
