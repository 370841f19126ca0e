// `check`: explores a world within bounds, and reports what it finds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/machine.hpp"
#include "checker/verdict.hpp"
#include "model/world.hpp"

namespace schedcheck {

constexpr int defaultBound = 2;

struct CheckOptions {
  Release release = Release::named(defaultRelease);
  /// The user's plugin files. With any, the release's own faults are only notes.
  std::vector<Document> plugins;
  /// None means all.
  std::optional<PropertySet> properties;
  /// None leaves it to the world.
  std::optional<int> bound;
  int lag = defaultLag;
  Reductions reductions = Reductions::all();
  Shard shard;
  search::Options search;
};

/// Its statistics are those of the search with the largest bound.
struct CheckReport : Findings {
  int bound = 0;
  /// The largest bound that was explored to the end.
  std::optional<int> completedBound;
  /// Set if some run was held back by it (see Bounds::lag).
  std::optional<int> lagBound;
  std::vector<std::string> pendingPods;
  std::vector<std::string> changes;
  bool derived = false;
  Shard shard;
  std::vector<std::string> faults;
  /// When several releases were checked, the verdict on each.
  std::vector<std::pair<std::string, Conclusion>> verdicts;
};

CheckReport check(World world, const CheckOptions& options);

/// Adds the namespaces that the world implies and, unless it lists them, its changes. Returns the
/// kinds of those objects that play no part. At a limit it leaves changes out, but then the search
/// that follows does not complete either.
std::vector<std::string> completeWorld(World& world, const Setup& setup,
                                       const search::Limits& limits = {});

}  // namespace schedcheck
