// A state of the search: the state of the scheduler, and what the environment has used up so far.
#pragma once

#include "reference/state.hpp"
#include "support/state_compressor.hpp"

namespace schedcheck {

// clang-format off
struct SearchState {
  BOOST_HANA_DEFINE_STRUCT(SearchState,
    (State, state),
    // The pending pods that have arrived, as one bit each.
    (std::uint64_t, arrived),
    // The number of changes and faults so far.
    (std::uint8_t, spent),
    // Whether a Permit timer has fired while another actor could still move.
    (bool, permitTimedOutEarly),
    // While a pending pod fits, a hash of the kind of the last change that made a node feasible
    // for it; otherwise 0. It keeps runs apart whose lost wake-ups would get different ids.
    (std::uint8_t, cause));
};
// clang-format on

/// Stores each distinct list of a state once, and the state as the numbers of its lists.
using SearchStateCompressor =
    StateCompressor<SearchState, SmallVector<ObjectId>, SmallVector<Notification>, QueueState,
                    SmallVector<Cycle>, SmallVector<Preemption>>;

}  // namespace schedcheck
