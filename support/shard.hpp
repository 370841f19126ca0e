// Sharding: one of several disjoint shares of a list of work items, so that the shares can run on
// different machines.
#pragma once

#include <cstddef>
#include <string>

namespace schedcheck {

struct Shard {
  /// The index counts from 0, like the completion index of a Kubernetes Job.
  std::size_t index = 0;
  std::size_t count = 1;

  bool isWhole() const { return count == 1; }
  /// Items are assigned to the shards round-robin.
  bool owns(std::size_t item) const { return item % count == index; }
  /// Returns how many of this many items the shard owns.
  std::size_t shareOf(std::size_t items) const { return (items + count - 1 - index) / count; }
  /// Returns the overall index of the shard's own item at this position.
  std::size_t item(std::size_t position) const { return index + (position * count); }
  std::string text() const { return std::to_string(index) + "/" + std::to_string(count); }
};

}  // namespace schedcheck
