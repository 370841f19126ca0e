// Judges the evictions that no expectation mentions. A scheduler may evict a pod for one that
// outranks it, or together with its gang. It may also move pods, as KAI does: then a pending pod
// must fit once they have left, and each of them must fit another node.
#pragma once

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// Describes an eviction that nothing justifies, or returns an empty text. `observed` is from after
/// the scenario's first `steps` steps, and `before` from before the last action among them.
std::string needlessEviction(const Scenario& scenario, std::size_t steps, const Observation& before,
                             const Observation& observed);

}  // namespace schedcheck::conformance
