// What a cut needs besides nodes and pods: the objects that its plugins look at.
#pragma once

#include "checker/slicing/slice.hpp"

namespace schedcheck {

/// Adds those of `others` that bear on the cut's pods. Where they are many, most are fixed.
void addLookups(Slice& cut, const std::vector<const Object*>& others, const SchedulerSetup& setup,
                const search::Limits& limits);

}  // namespace schedcheck
