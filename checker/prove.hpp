// `prove`: for each plugin, that no one change within the bounds lifts its rejection in silence.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "checker/findings/verdict.hpp"
#include "checker/prover/bounds.hpp"
#include "checker/prover/proof_result.hpp"

namespace schedcheck {

/// Those that a finding of `prove` can have.
constexpr PropertySet provableProperties =
    only(Property::NoLostWakeup) | only(Property::NoLostPreemption) | only(Property::VerdictSound) |
    only(Property::SkipSound) | only(Property::UnresolvableSound) | only(Property::NoWastedWakeup);

struct ProveOptions {
  Release release = Release::named(defaultRelease);
  /// In-tree plugins, and the user's files. With neither, all that the profiles enable.
  std::vector<std::string> names;
  std::vector<Document> plugins;
  /// It fixes the plugins' arguments, and says which others run beside them.
  std::optional<SchedulerConfig> config;
  PropertySet properties = provableProperties;
  prover::Bounds bounds;
  /// Leaves a plugin alone after the first round that refutes it.
  bool failFast = false;
  unsigned threads = 1;
  search::Limits limits;
  /// Is given each query in SMT-LIB, under a name that suits a file, from any of the threads.
  std::function<void(const std::string& name, const std::string& script)> onQuery;
};

struct ProveReport : Findings {
  PropertySet obligations = 0;
  std::vector<Proof> proofs;
  prover::Bounds bounds;
  std::size_t queries = 0;
};

ProveReport prove(const ProveOptions& options);

}  // namespace schedcheck
