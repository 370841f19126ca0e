// How large a cluster the text of a plugin can ask for. This is the count of Skolem constants that
// gives a small-model bound: an `exists` that holds, or an `all` that fails, takes one item of its
// collection as a witness; a conjunction takes the witnesses of both sides, and a disjunction those
// of the side that takes more. A lookup takes the key or the object that it names. A `size` or a
// `sum` takes one witness, whose multiplicity then supplies any number. A sum of
// quantities needs none, as one item can carry it all, unless the text tests what an item carries.
#pragma once

#include "checker/prover/bounds.hpp"
#include "checker/search/limits.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::prover {

/// The room that it takes for the rules to reject before a change and to accept after it, while no
/// hint queues the pod. A collection that the text does not look into is left out. Throws
/// LimitReached.
Rooms demandOf(const CompiledPlugin& program, bool hasFixedArguments, const search::Limits& limits);

}  // namespace schedcheck::prover
