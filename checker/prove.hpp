// The command `prove`. For each plugin it shows with Z3 that every single change which resolves the
// plugin's rejection of a pod also requeues that pod, in all clusters within the bounds.
// docs/proofs.md describes the method.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "checker/findings/verdict.hpp"
#include "checker/prover/bounds.hpp"
#include "checker/repair/repair_result.hpp"

namespace schedcheck {

/// The properties that `prove` can check, because they concern one plugin and at most one change.
constexpr PropertySet provableProperties =
    only(Property::NoLostWakeup) | only(Property::NoLostPreemption) | only(Property::VerdictSound) |
    only(Property::SkipSound) | only(Property::UnresolvableSound) | only(Property::NoWastedWakeup);

struct ProveOptions {
  Release release = Release::named(defaultRelease());
  /// The names of in-tree plugins to prove, and the user's plugin files. If both are empty, all
  /// in-tree plugins that the profiles enable are proved.
  std::vector<std::string> names;
  std::vector<Document> plugins;
  /// Fixes the plugins' arguments and the profiles that they run in. Without it, a proof covers all
  /// arguments.
  std::optional<SchedulerConfig> config;
  PropertySet properties = provableProperties;
  prover::Bounds bounds;
  /// If set, a plugin gets no further rounds after the one that refutes it.
  bool failFast = false;
  /// Normally a plugin that is refuted is spared the raised bounds and the checks that only a proof
  /// needs. If this is set, a plugin of the user's gets them all, because its findings may be
  /// accepted as known, and the verdict then rests on there being no others.
  bool isExhaustive = false;
  Question question = Question::Proof;
  /// Set by a repair, which wants no advice either.
  std::optional<ProofScope> scope;
  /// Treats the user's plugins as in-tree ones, whose bounds are not raised.
  bool hasInTreeRules = false;
  unsigned threads = 1;
  search::Limits limits;
  /// If set, it receives each query as an SMT-LIB script, with a name that is usable as a file
  /// name. It is called from several threads.
  std::function<void(const std::string& name, const std::string& query)> onQuery;
};

struct ProveReport : Report {
  /// The properties that were to be proved.
  PropertySet obligations = 0;
  std::vector<ProofResult> proofs;
  prover::Bounds bounds;
  std::size_t queries = 0;
  /// With --fix. The rest of the report is then about the repaired file.
  std::optional<Repair> repair;
};

ProveReport prove(const ProveOptions& options);

/// Repairs the registrations and hints of the one plugin that the options name, and proves the
/// result. `fileName` is what the report calls the repaired text.
ProveReport repairHints(ProveOptions options, const std::string& fileName);

}  // namespace schedcheck
