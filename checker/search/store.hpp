// The states that a search has seen, whole and in the order of their discovery, each with the step
// that first led to it. Any number of threads may read while none inserts.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checker/search/graph.hpp"
#include "model/pages.hpp"

namespace schedcheck::search {

/// A state to look for, and its id once it is found.
struct Query {
  std::string_view state;
  std::uint64_t hash = 0;
  StateId id = noState;
};

class Store {
 public:
  static std::uint64_t hash(std::string_view bytes) {
    if (bytes.size() < wordSize) return std::hash<std::string_view>{}(bytes);
    const std::size_t last = bytes.size() - wordSize;
    std::uint64_t hash = last;
    for (std::size_t i = 0; i < last; i += wordSize) hash = stir(hash ^ wordAt(bytes, i));
    return stir(stir(hash ^ wordAt(bytes, last)));
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  /// Faster than one at a time, since the reads of one query overlap with those of the others.
  void find(std::span<Query> queries) const;
  /// A state that is known already keeps its id and its origin. Origins come in the order of their
  /// states.
  StateId insert(std::string_view state, std::uint64_t hash, Edge origin);

  std::size_t size() const { return size_; }
  std::string_view bytes(StateId id) const {
    const Segment& segment = segments_[id / segmentStates];
    const std::size_t index = id % segmentStates;
    if (segment.bounds.empty())
      return {segment.bytes.data() + (index * segment.stride), segment.stride};
    const std::uint32_t* bounds = &segment.bounds[index];
    return {segment.bytes.data() + bounds[0], bounds[1] - bounds[0]};
  }
  /// The transitions that lead from the initial state to this one, a shortest way.
  std::vector<Edge> pathTo(StateId id) const;

  /// How many more bytes the table needs to take this many more states.
  std::size_t growthFor(std::size_t states) const;
  /// Frees the table. States can then be read by their ids, but neither found nor inserted.
  void seal() { slots_ = Pages<std::uint32_t>(1); }

 private:
  static constexpr std::size_t segmentStates = std::size_t{1} << 15U;
  static constexpr std::size_t signpostStates = 32;
  static constexpr std::size_t wordSize = sizeof(std::uint64_t);

  static std::uint64_t wordAt(std::string_view bytes, std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], wordSize);
    return word;
  }
  static std::uint64_t stir(std::uint64_t word) {
    word *= 0x9e3779b97f4a7c15ULL;
    return word ^ (word >> 32U);
  }

  /// Where the origin of a state stands, and that of the state before it.
  struct Signpost {
    std::uint32_t offset;
    StateId from;
  };

  struct Segment {
    std::string bytes;
    /// Where each state starts, and the last ends. Empty while all have the size `stride`.
    std::vector<std::uint32_t> bounds;
    std::size_t stride = 0;
    /// For each state, how far its parent is beyond that of the state before, and the action.
    std::string origins;
    std::vector<Signpost> signposts;
  };

  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  std::uint32_t home(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash >> 32U) & mask();
  }
  StateId idAt(std::uint32_t position) const { return (slots_[position] & mask()) - 1; }
  bool holds(StateId id, std::string_view state) const;
  std::uint32_t nextCandidate(std::uint32_t position, std::uint64_t hash) const;
  std::uint32_t probe(std::string_view state, std::uint64_t hash) const;
  void fill(std::uint32_t position, std::uint64_t hash, StateId id);
  void append(std::string_view state, Edge origin);
  Edge originOf(StateId id) const;
  void grow();

  /// Linear probing. A slot has a state's id plus one, and as much of its hash as then fits.
  Pages<std::uint32_t> slots_{1024};
  std::vector<Segment> segments_;
  std::size_t size_ = 0;
  StateId lastParent_ = 0;
};

}  // namespace schedcheck::search
