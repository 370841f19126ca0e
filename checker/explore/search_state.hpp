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
    // These two keep runs apart whose lost wake-ups would get different ids. While a pending pod
    // fits, the first is the kind of the last change that made a node feasible for it, with the
    // rules that this change resolved. The second is the rule of the last rejection outside
    // filtering, while some pod has a rejector. Each is the number of a Symbol, or zero.
    (std::uint32_t, cause),
    (std::uint32_t, refusal),
    // In a search that bounds delays: how many the run has had, and the stalled actors (delays.hpp).
    (std::uint8_t, delays),
    (std::uint8_t, stalled));
};
// clang-format on

/// Stores each distinct list of a state once, and the state as the numbers of its lists.
using SearchStateCompressor =
    StateCompressor<SearchState, SmallVector<ObjectId>, SmallVector<Notification>, QueueState,
                    SmallVector<Cycle>, SmallVector<Preemption>, PluginTimers>;

}  // namespace schedcheck
