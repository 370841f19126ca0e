// Computes from the text of a plugin how large a cluster has to be to contain a violation, if there
// is one. This small-model bound is a count of Skolem constants, found by abstract interpretation:
//
// - An `exists` that holds, or an `all` that fails, needs one item of its collection as a witness.
// - A conjunction needs the witnesses of both sides, and a disjunction those of the larger side.
// - A lookup needs the key or the object that it names.
// - A `size` or a `sum` needs one witness, whose multiplicity can then supply any number. A sum of
//   quantities needs no multiplicity, because one item can hold the whole amount, unless the plugin
//   also tests the amounts of single items.
#pragma once

#include "checker/prover/bounds.hpp"
#include "checker/search/limits.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::prover {

/// The capacities that suffice for the rules to reject the pod before a change and to accept it
/// afterwards, while no hint returns Queue. Collections that the plugin does not read are left out.
/// Throws LimitReached.
Capacities smallModelBound(const CompiledPlugin& program, bool hasFixedArguments,
                           const search::Limits& limits);

}  // namespace schedcheck::prover
