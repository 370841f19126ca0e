// Derives the cluster changes that a search tries. They come from what the plugins read and from
// what an API server lets change. A change is never left out because no plugin registers for its
// event: a missing registration is the very bug that a check looks for.
//
// Derivation generates many candidates and keeps few:
// - plugin_reads.hpp finds the fields that a plugin file reads, and the values it compares them
//   with.
// - candidates.hpp turns those into updates and creations, and keeps one for each effect on the
//   plugin's answers (effect.hpp).
// - probing.hpp finds candidates for an out-of-process plugin, whose reads are unknown.
// - solver_changes.hpp asks Z3 for what the candidates miss in a plugin file under test.
// - lifecycle.hpp adds the changes that happen in every cluster.
//
// A plugin is "under test" if it comes from the user's files or from an adapter (see isTested). It
// gets more changes than an in-tree plugin does.
#pragma once

#include "checker/changes/candidates.hpp"
#include "checker/trace/limitation.hpp"
#include "model/api_server/admission.hpp"

namespace schedcheck {

struct Derivation {
  std::vector<Change> changes;
  Limitations limitations;
};

/// Derives the changes for the context's cluster, and leaves out those that a LimitRange forbids.
/// If `rejectors` names some plugins, the caller wants only single changes that may resolve a
/// rejection by one of them. The changes that only prepare a second change are then left out.
Derivation deriveChanges(const ChangeContext& context, const LimitRanges& limitRanges,
                         const std::set<std::string>* rejectors = nullptr);

}  // namespace schedcheck
