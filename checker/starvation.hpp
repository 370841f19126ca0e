// Searches an explored graph for runs that break `eventually-scheduled`: a prefix, and then a fair
// loop throughout which some pod fits and stays pending.
#pragma once

#include <vector>

#include "checker/machine.hpp"
#include "checker/search/limits.hpp"
#include "checker/search/store.hpp"

namespace schedcheck {

struct Lasso {
  Violation violation;
  search::StateId start = 0;
  /// The actions from there back to there.
  std::vector<std::uint32_t> loop;
};

/// One lasso for each way of starving. `arcs` are the transitions that spend nothing, out of the
/// states where a pod is owed. Past the deadline the result is incomplete.
std::vector<Lasso> findLassos(const Testbed& testbed, const Machine& machine,
                              const search::Store& store, std::vector<search::Arc> arcs,
                              const search::Limits& limits);

}  // namespace schedcheck
