// Slices a large input into small worlds for one pod, much as program slicing keeps only what
// affects one variable. A slice has three sorts of node and pod:
// - A few *mutable* nodes, from different groups (see node_classes.hpp), and the pods that block
//   them. Changes are derived only for these.
// - *Frozen* nodes and pods, which no change touches. They are kept only as far as needed for every
//   plugin to give the same verdicts as in the whole input.
// - *Aggregate* pods, each of which replaces the remaining pods of a node and has the sum of their
//   requests.
//
// A slice can have behaviour that the whole input lacks, so spurious_check.hpp tests each
// violation.
#pragma once

#include "checker/slicing/node_classes.hpp"
#include "checker/slicing/pod_selection.hpp"

namespace schedcheck {

/// An input up to this size is not sliced.
constexpr std::size_t maxUnslicedNodes = 6;
constexpr std::size_t maxUnslicedPods = 20;

/// Whether there are at most so many nodes and assigned pods. Namespaces, PodDisruptionBudgets and
/// custom resources are limited too: together to `maxPods`, or to 40 if that is more.
bool hasAtMost(std::span<const Object> objects, std::size_t maxNodes, std::size_t maxPods);
/// Whether the input is small enough to be explored without slicing.
bool isSmall(std::span<const Object> objects);

struct Slice {
  /// All objects of the slice, including the pod that is being checked.
  std::vector<Object> objects;
  std::set<ObjectKey> frozen;
  /// For each aggregate pod, the pods that it replaces.
  std::map<ObjectKey, std::vector<ObjectKey>> aggregates;
};

/// Returns the whole input as one slice, with nothing frozen.
Slice wholeInput(const PodContext& context);

/// Returns the slices in which to explore several changes and races. It makes no further slice once
/// the deadline has passed.
std::vector<Slice> slicesFor(const PodContext& context,
                             const std::vector<NodeProfile>& nodeProfiles,
                             const SchedulerSetup& setup, const search::Limits& limits);

/// Returns a slice for screening single changes. The representatives' nodes and pods are mutable in
/// it, and it has no aggregate pods.
Slice sliceAround(const PodContext& context, const std::vector<NodeProfile>& nodeProfiles,
                  std::span<const Representative> representatives, const SchedulerSetup& setup,
                  const search::Limits& limits);

}  // namespace schedcheck
