// `fuzz`: checks the safety properties on long random walks, in random worlds or in a given one.
#pragma once

#include <cstdint>
#include <optional>

#include "checker/check.hpp"

namespace schedcheck {

struct FuzzOptions {
  Release release = Release::named(defaultRelease());
  /// If this is set, only scenarios that the baseline passes are findings, and advice counts as a
  /// finding too.
  std::optional<Release> baseline;
  /// If this is unset, a random world is drawn for every four runs.
  std::optional<World> world;
  std::vector<Document> plugins;
  std::optional<PropertySet> properties;
  std::uint64_t seed = 1;
  std::size_t runs = 0;
  /// The limit on the steps of one run.
  std::size_t steps = 0;
  /// Continues after the first finding, to collect one for each violation id.
  bool keepGoing = false;
  search::Options search;
};

/// In the statistics, both states and transitions count steps, and the depth is the length of the
/// longest run.
struct FuzzReport : Report {
  std::uint64_t seed = 0;
  std::size_t runs = 0;
  /// The largest numbers of nodes and of pods in any one world, counting those that its changes
  /// create.
  std::size_t mostNodes = 0;
  std::size_t mostPods = 0;
};

/// Unless a limit is reached, the report is the same at every thread count.
FuzzReport fuzz(FuzzOptions options);

}  // namespace schedcheck
