// Tries every single change on a large input. A search cannot take them all, but only those that
// let a parked pod in can lose a wake-up. So each is applied and the plugins are asked, and the
// search gets one change for each way in which that happens: each rule, kind of change and set of
// hints.
#pragma once

#include "checker/search/breadth_first.hpp"
#include "checker/slicing/slice.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// An input up to this size is screened as it is. Of a larger one, only one node of each class.
bool isMedium(std::span<const Object> objects);

struct Screening {
  Slice cut;
  std::vector<Change> changes;
  /// The cut is the whole input.
  bool isWhole = false;
};

/// None if the pod fits some node, or would preempt on one.
std::vector<Screening> screenSingleChanges(const PodContext& setting,
                                           const std::vector<Site>& sites,
                                           const SchedulerSetup& setup,
                                           const search::Options& options,
                                           Limitations& limitations);

}  // namespace schedcheck
