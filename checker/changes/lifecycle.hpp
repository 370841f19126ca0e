// The changes that happen in any cluster, whatever its plugins read: objects are deleted, pods
// terminate, replicas are placed, and nodes join.
#pragma once

#include "checker/changes/proposal.hpp"

namespace schedcheck {

std::vector<Change> deriveRemovals(const Stage& stage, const ReadSet& reads);

/// A replica of each pending pod, on each node.
std::vector<Change> deriveReplicas(const Stage& stage);

/// If there is another pending pod to mind it: each of these pods gets the nomination that it has
/// in the input, and loses it.
std::vector<Change> deriveNominations(const Stage& stage, const Objects& nominated);

/// For each pending pod the least node that suits it, and for each node one like it.
Objects deriveNodes(const Stage& stage, const ReadSet& reads);

/// The node joins ready, or tainted as not ready. It then loses that taint.
std::vector<Change> arrivalsOf(const Object& node);

}  // namespace schedcheck
