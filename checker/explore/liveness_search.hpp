// Liveness checking. This searches an explored graph for a lasso: a path to a weakly fair cycle,
// throughout which some pod fits and stays pending, or a `whenIdle` invariant is false.
#pragma once

#include <vector>

#include "checker/explore/trace_reconstruction.hpp"
#include "checker/search/breadth_first.hpp"

namespace schedcheck {

/// Finds the first few lassos for each invariant, and for each pod and each way of starving.
/// `edges` are the transitions that can repeat, out of the states in which some pod is schedulable
/// or some such invariant is false. If a limit is reached the result is incomplete, and `stop` is
/// set.
std::vector<ViolationSite> findLassos(const Testbed& testbed, const TransitionSystem& system,
                                      const search::StateStore& store, const search::Graph& edges,
                                      const search::Options& options, search::Stop& stop);

}  // namespace schedcheck
