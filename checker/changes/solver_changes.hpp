// Asks Z3 for changes that the candidates miss, for a plugin file under test. Flips are only
// guesses, and a hint can be wrong for a value that no rule compares with. The solver considers
// every value of each object that the plugin reads.
#pragma once

#include "checker/changes/candidates.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// Returns single changes, for each pending pod and each object that the plugin reads.
/// - If the plugin rejects the pod, it looks for a change that resolves the rejection while every
///   hint says QueueSkip. Failing that, it takes any change that resolves the rejection.
/// - If the plugin accepts the pod and `mayBlock` is set, it looks for a change that makes the
///   plugin reject the pod, preferably one whose undoing no hint would queue the pod for.
///
/// The objects in `covered` already have a change that reverses the plugin's answer, so for them
/// only the changes that the hints miss are sought.
std::vector<Change> solveForChanges(const ChangeContext& context, const std::string& plugin,
                                    const PluginReads& reads, const std::set<ObjectKey>& covered,
                                    bool mayBlock, Limitations& limitations);

/// Returns the changes of two-step sequences in which the plugin rejects a pod after the first
/// change, and the second resolves that while every hint says QueueSkip. The first change may do
/// nothing but set up the value for which a hint is wrong. `isResolved` says that a single change
/// is known to resolve the rejection. If none is, any pair that resolves it is accepted too.
std::vector<Change> solveForPairs(const ChangeContext& context, const std::string& plugin,
                                  const PluginReads& reads, bool isResolved,
                                  Limitations& limitations);

}  // namespace schedcheck
