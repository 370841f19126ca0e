// A state of the search: the scheduler's, and what its environment has used up.
#pragma once

#include "reference/state.hpp"
#include "support/state_compressor.hpp"

namespace schedcheck {

// clang-format off
struct SearchState {
  BOOST_HANA_DEFINE_STRUCT(SearchState,
    (State, state),
    // One bit for each of the environment's pending pods.
    (std::uint64_t, arrived),
    // Changes and faults so far.
    (std::uint8_t, spent),
    // A Permit timer has fired early.
    (bool, hurried),
    // While a pending pod fits: a hash of the kind of the last change that opened a node to it.
    // It keeps runs apart that would be reported as different kinds of lost wake-up.
    (std::uint8_t, cause));
};
// clang-format on

using PositionDigester =
    StateCompressor<SearchState, SmallVector<ObjectId>, SmallVector<Notification>, QueueState,
                    SmallVector<Cycle>, SmallVector<Preemption>>;

}  // namespace schedcheck
