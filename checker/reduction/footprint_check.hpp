// Checks a declared footprint against what a step has really changed. The build of `./dev sanitize`
// does that for every step of every search. What a step reads cannot be seen from outside, so that
// is left to the test that steps commute.
#pragma once

#include "checker/reduction/world_facts.hpp"

namespace schedcheck {

/// Whether every difference between the two states is in a part that the footprint writes.
bool staysWithin(const Footprint& footprint, const WorldFacts& facts,
                 const RevisionStore& revisions, const State& before, const State& after);

}  // namespace schedcheck
