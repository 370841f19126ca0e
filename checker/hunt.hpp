// `hunt`: measures the checker by rediscovering known defects, much as mutation testing does. Each
// defect is turned on over its baseline release, and the same few worlds are searched until a
// violation appears that the baseline does not have.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/check.hpp"
#include "checker/reduction/reductions.hpp"

namespace schedcheck {

struct HuntOptions {
  std::vector<World> worlds;
  PropertySet properties = defaultProperties | optionalProperties;
  /// If this is unset, each world has its own bound.
  std::optional<int> bound;
  unsigned threads = 1;
  search::Limits limits;
  Reductions reductions = Reductions::all();
};

struct HuntResult {
  Defect defect;
  /// The finding is empty if the defect was missed.
  std::optional<Finding> finding;
  /// The name of the world in which the defect was found.
  std::string world;
  /// The sum over all searches with the defect turned on.
  search::Statistics statistics;
};

struct HuntReport {
  std::vector<HuntResult> results;
  double seconds = 0;

  /// Holds if every defect was found, Violated if a complete search missed one, and otherwise
  /// Inconclusive.
  Verdict verdict() const;
};

/// The worlds in corpus/worlds/, which are compiled into the program.
std::vector<World> shippedWorlds();

HuntReport hunt(const std::vector<Defect>& defects, HuntOptions options);

}  // namespace schedcheck
