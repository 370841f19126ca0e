// The changes that Z3 finds for a plugin file of the user's. Flips are guesses, and a hint can be
// wrong for values that no rule compares with, so the solver has the last word on each object.
#pragma once

#include "checker/changes/proposal.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// Where the plugin rejects a pod: the changes that resolve that while its hints say QueueSkip and,
/// for the objects that are not `resolving` yet, any that resolve it. With `mayBlock`, where it
/// does not: the changes that make it reject.
std::vector<Change> solveForChanges(const Stage& stage, const std::string& plugin,
                                    const ReadSet& reads, const std::set<ObjectKey>& resolving,
                                    bool mayBlock, Limitations& limitations);

/// The changes of pairs in which the plugin rejects a pod after the first, and the second resolves
/// that while its hints say QueueSkip. The first may do nothing but make a hint say so.
/// Unless the rejection `isResolved` by one change, any pair that resolves it will do.
std::vector<Change> solveForPairs(const Stage& stage, const std::string& plugin,
                                  const ReadSet& reads, bool isResolved, Limitations& limitations);

}  // namespace schedcheck
