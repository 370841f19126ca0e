// `hunt`: rediscovers defects. Each is turned on over its baseline, and the same few worlds are
// searched until something goes wrong that does not go wrong on the baseline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/check.hpp"
#include "checker/explore/reductions.hpp"

namespace schedcheck {

struct HuntOptions {
  std::vector<World> worlds;
  PropertySet properties = defaultProperties;
  /// None leaves it to each world.
  std::optional<int> bound;
  unsigned threads = 1;
  search::Limits limits;
  Reductions reductions = Reductions::all();
};

struct HuntResult {
  Defect defect;
  /// None if it was missed.
  std::optional<Finding> finding;
  std::string world;
  /// Of all searches with the defect on.
  search::Statistics statistics;
};

struct HuntReport {
  std::vector<HuntResult> results;
  double seconds = 0;

  Conclusion conclusion() const;
};

/// The worlds that come with the program.
std::vector<World> shippedWorlds();

HuntReport hunt(const std::vector<Defect>& defects, HuntOptions options);

}  // namespace schedcheck
