// Bounding a search by delays, as the model checkers CHESS and P do. In the race-free order,
// informers and listeners go first, then the scheduling cycle, preemptions, binding cycles and the
// next Pop, and timers and the environment wait until nothing else can happen. A delay is one
// departure from that order. The actors that it passes over are stalled: they go last until they
// have moved again.
#pragma once

#include <vector>

#include "checker/explore/search_state.hpp"
#include "checker/reduction/choice.hpp"

namespace schedcheck {

/// Marks the choices that are delays, and removes them if the run has had `limit` already.
void boundDelays(const SearchState& searchState, int limit, std::vector<Choice>& choices);

}  // namespace schedcheck
