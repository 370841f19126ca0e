// Searches an explored graph for runs that break `eventually-scheduled`: a prefix, and then a fair
// loop throughout which some pod fits and stays pending.
#pragma once

#include <vector>

#include "checker/explore/transition_system.hpp"
#include "checker/search/breadth_first.hpp"

namespace schedcheck {

struct Lasso {
  Violation violation;
  search::StateId start = 0;
  /// The actions from there to where the loop begins, and those of the loop.
  std::vector<std::uint32_t> lead;
  std::vector<std::uint32_t> loop;
};

/// One lasso for each way of starving. `arcs` are the transitions that may repeat, out of the
/// states where a pod is owed. At a limit the result is incomplete, and `stop` says so.
std::vector<Lasso> findLassos(const Testbed& testbed, const TransitionSystem& machine,
                              const search::StateStore& store, const search::Graph& arcs,
                              const search::Options& options, search::Stop& stop);

}  // namespace schedcheck
