// Screens every single change to a large input. A search cannot take them all, but only a change
// that makes an unschedulable pod feasible can lose a wake-up. So each derived change is applied,
// and the plugins are run to see whether the pod now fits. The changes that pass are grouped by the
// rules that had rejected the pod, the kind of change and the answers of the hints. The search then
// gets one change from each group.
#pragma once

#include "checker/search/breadth_first.hpp"
#include "checker/slicing/slice.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// Whether the input is small enough to be screened whole. In a larger input, only one node of each
/// class is screened (see node_classes.hpp).
bool isMedium(std::span<const Object> objects);

/// Changes that passed the screening, and the slice in which to search them.
struct Screening {
  Slice slice;
  std::vector<Change> changes;
  /// The slice is the whole input, so a violation in it cannot be spurious.
  bool isWhole = false;
};

/// Returns the changes to search, slice by slice. Returns nothing if the pod already fits some node
/// or would preempt on one, since it then does not wait for a wake-up.
std::vector<Screening> screenSingleChanges(const PodContext& context,
                                           const std::vector<NodeProfile>& nodeProfiles,
                                           const SchedulerSetup& setup,
                                           const search::Options& options,
                                           Limitations& limitations);

}  // namespace schedcheck
