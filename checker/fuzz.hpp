// `fuzz`: long random runs under the safety properties, in random worlds or in a given one.
#pragma once

#include <cstdint>
#include <optional>

#include "checker/check.hpp"

namespace schedcheck {

struct FuzzOptions {
  Release release = Release::named(defaultRelease);
  /// With one, only what it does not fail counts, and advice counts too.
  std::optional<Release> baseline;
  /// None draws a world for every four runs.
  std::optional<World> world;
  std::vector<Document> plugins;
  std::optional<PropertySet> properties;
  std::uint64_t seed = 1;
  std::size_t runs = 0;
  std::size_t steps = 0;
  /// Go on after the first finding, for one of each kind.
  bool keepGoing = false;
  search::Options search;
};

/// In its statistics, states and transitions are steps, and the depth is the longest run.
struct FuzzReport : Findings {
  std::uint64_t seed = 0;
  std::size_t runs = 0;
  /// The most that any one world had or could come to have.
  std::size_t mostNodes = 0;
  std::size_t mostPods = 0;
};

/// Short of a limit, the report is the same at every thread count.
FuzzReport fuzz(FuzzOptions options);

}  // namespace schedcheck
