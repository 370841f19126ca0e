// One of several parts of a piece of work, which can run on different machines.
#pragma once

#include <cstddef>
#include <string>

namespace schedcheck {

struct Shard {
  /// From 0, as the index of a Kubernetes Job is.
  std::size_t index = 0;
  std::size_t count = 1;

  bool isWhole() const { return count == 1; }
  /// Items are dealt to the parts in turn.
  bool owns(std::size_t item) const { return item % count == index; }
  std::size_t shareOf(std::size_t items) const { return (items + count - 1 - index) / count; }
  /// The item at this position among its own.
  std::size_t item(std::size_t position) const { return index + (position * count); }
  std::string text() const { return std::to_string(index) + "/" + std::to_string(count); }
};

}  // namespace schedcheck
