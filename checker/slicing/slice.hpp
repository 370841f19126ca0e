// Cuts a large input down to small worlds for one pod. Each has a few *watched* nodes, of different
// kinds, to which changes are made. Other nodes and pods stay, *fixed*, only as far as it takes for
// every plugin to judge the watched nodes as it does in the whole input. The rest of a node's pods
// become one pod of *ballast* with the sum of their requests.
#pragma once

#include "checker/slicing/node_classes.hpp"
#include "checker/slicing/pod_selection.hpp"

namespace schedcheck {

/// An input up to this size is not cut.
constexpr std::size_t mostUncutNodes = 6;
constexpr std::size_t mostUncutPods = 20;

bool hasAtMost(std::span<const Object> objects, std::size_t mostNodes, std::size_t mostPods);
bool isSmall(std::span<const Object> objects);

struct Slice {
  /// With the pod itself.
  std::vector<Object> objects;
  std::set<ObjectKey> fixed;
  /// The pods that each pod of ballast stands for.
  std::map<ObjectKey, std::vector<ObjectKey>> ballast;
};

/// The whole input.
Slice uncut(const PodContext& setting);

/// The cuts in which several changes and races are explored. None past the deadline.
std::vector<Slice> cutsFor(const PodContext& setting, const std::vector<Site>& sites,
                           const SchedulerSetup& setup, const search::Limits& limits);

/// A cut that watches these nodes and pods, and has no ballast.
Slice cutAround(const PodContext& setting, const std::vector<Site>& sites,
                std::span<const Representative> watched, const SchedulerSetup& setup,
                const search::Limits& limits);

}  // namespace schedcheck
