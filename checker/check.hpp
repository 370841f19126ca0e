// `check`: explores a world within bounds, and reports what it finds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/explore/transition_system.hpp"
#include "checker/findings/verdict.hpp"
#include "model/scenario/world.hpp"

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
  /// The only pods to check, each as if it were created anew: name, or namespace/name.
  std::vector<std::string> pods;
  /// Explore the input as it stands, however large.
  bool whole = false;
  /// Whether the user knows of this kind of finding in this workload. Another one is shown if there
  /// is any.
  std::function<bool(const ViolationId&, const std::string& workload)> isKnown =
      [](const ViolationId& /*diagnosis*/, const std::string& /*workload*/) { return false; };
  search::Options search;
};

/// One of the worlds that an input was explored as.
struct Part {
  std::string pod;
  /// The pod is a placed one, taken as if it were created anew.
  bool isAnew = false;
  /// Pods that no plugin can tell from it, and that were not explored themselves.
  std::vector<std::string> alike;
  /// How many pending pods were given a node beforehand.
  std::size_t placedBefore = 0;
  /// The nodes and the placed pods to which changes were made.
  std::vector<std::string> nodes;
  std::vector<std::string> placedPods;
  /// How many more were there, unchanging, and how many nodes were not there.
  std::size_t fixedNodes = 0;
  std::size_t absentNodes = 0;
  std::size_t changes = 0;
  std::size_t states = 0;
  std::optional<int> completedBound;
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
  /// None if the input was explored as one world.
  std::vector<Part> parts;
  /// When several releases were checked, the verdict on each.
  std::vector<std::pair<std::string, Conclusion>> verdicts;
};

CheckReport check(World world, const CheckOptions& options);

}  // namespace schedcheck
