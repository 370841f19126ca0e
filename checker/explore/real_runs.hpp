// A search in which each object has FIFOs of its own finds every violation of the real scheduler,
// and perhaps more. So each of its counterexamples has to be made into a real run before it counts.
#pragma once

#include <optional>

#include "checker/explore/explore.hpp"

namespace schedcheck {

/// Returns a run with real FIFOs that has a violation with this id, if the steps of the given
/// counterexample can be put into such an order.
std::optional<Counterexample> realRunOf(const Testbed& testbed, const TransitionSystem& system,
                                        const Counterexample& relaxed, const ViolationId& id);

}  // namespace schedcheck
