// The states that a search has seen, whole and in the order of their discovery, each with the step
// that first led to it. Any number of threads may find and read states while one inserts, but none
// while room is made.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "checker/search/graph.hpp"
#include "support/paged_array.hpp"

namespace schedcheck::search {

/// A state to look for.
struct Query {
  std::string_view state;
  std::uint64_t hash = 0;
  /// How it was reached. It leads to noState until the state is found.
  Arc arc = {{}, noState};
  /// The arc is wanted for a later search for loops.
  bool keep = false;
};

/// The queries that were not found, and what it takes to insert them.
struct Misses {
  struct Miss {
    std::uint32_t query;
    /// Where the search for it has ended, in a table of `slots`.
    std::uint32_t position;
  };

  /// In order.
  std::vector<Miss> all;
  std::size_t slots = 0;
  std::size_t bytes = 0;
  /// Some differ in size from the first state of the store.
  bool isRagged = false;
  /// Scratch: those that look as if they were there.
  std::vector<Miss> others;
};

class StateStore {
 public:
  static constexpr std::size_t longestState = 512;

  static std::uint64_t hash(std::string_view bytes) {
    if (bytes.size() < wordSize) return std::hash<std::string_view>{}(bytes);
    const std::size_t last = bytes.size() - wordSize;
    std::uint64_t hash = last;
    for (std::size_t i = 0; i < last; i += wordSize) hash = stir(hash ^ wordAt(bytes, i));
    return stir(stir(hash ^ wordAt(bytes, last)));
  }

  /// Faster than one at a time, since the reads of one query overlap with those of the others. It
  /// may miss a state that is being inserted.
  void find(std::span<Query> queries, Misses& misses) const;

  bool hasRoom(const Misses& misses) const;
  /// How many more bytes the table takes at once, when room is made.
  std::size_t growthFor(const Misses& misses) const;
  void makeRoom(const Misses& misses, unsigned threads = 1);
  /// Of those that were not found, once there is room. A state that is known by now keeps its id
  /// and its origin. Origins come in the order of their states.
  void insert(std::span<Query> queries, const Misses& misses);
  /// All of that, for one state.
  StateId insert(std::string_view state, std::uint64_t hash, Edge origin);

  /// Not while another thread inserts.
  std::size_t size() const { return tail_.states; }
  std::string_view bytes(StateId id) const {
    if (!isRagged_) return {&bytes_[id * stride_], stride_};
    const std::size_t base = bases_[id / blockStates];
    return {&bytes_[base + static_cast<std::uint16_t>(bounds_[id] - base)],
            static_cast<std::uint16_t>(bounds_[id + 1] - bounds_[id])};
  }
  /// The transitions that lead from the initial state to this one, a shortest way.
  std::vector<Edge> pathTo(StateId id) const;

  /// Frees the table. States can then be read by their ids, but neither found nor inserted.
  void seal() { slots_ = PagedArray<std::uint32_t>(); }

 private:
  static constexpr std::size_t blockStates = (std::size_t{1} << 16U) / longestState;
  static constexpr std::size_t signpostStates = 64;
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
    std::size_t offset;
    StateId from;
  };

  /// What only the thread that inserts looks at, in a cache line of its own.
  struct alignas(64) Tail {
    std::size_t states = 0;
    std::size_t bytes = 0;
    Signpost origin = {0, 0};
    /// For each state, how far its parent is beyond that of the state before, and the action.
    PagedArray<char> origins;
    PagedArray<Signpost> signposts;
  };

  /// A slot and its position.
  struct Place {
    std::uint32_t position;
    std::uint32_t slot;
  };

  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  std::uint32_t home(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash >> 32U) & mask();
  }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  StateId idIn(Place place) const { return (place.slot & mask()) - 1; }
  std::uint32_t slotFor(std::uint64_t hash, StateId id) const {
    return (static_cast<std::uint32_t>(hash) & ~mask()) | (id + 1);
  }
  bool holds(StateId id, std::string_view state) const;
  Place nextCandidate(std::uint32_t position, std::uint64_t hash) const;
  Place probe(std::uint32_t position, const Query& query) const;
  void noteBounds(std::size_t id, std::size_t begin, std::size_t end);
  void append(std::string_view state, Edge origin);
  Edge originOf(StateId id) const;
  std::size_t slotsFor(const Misses& misses) const;
  void refill(std::size_t begin, std::size_t end);

  /// Linear probing. A slot has a state's id plus one, and as much of its hash as then fits.
  PagedArray<std::uint32_t> slots_{1024};
  PagedArray<char> bytes_;
  /// The size of the first state, which all have unless the store is ragged.
  std::size_t stride_ = 0;
  bool isRagged_ = false;
  /// If it is: the low bits of where each state starts and the last ends, and all the bits of where
  /// each block starts.
  PagedArray<std::uint16_t> bounds_;
  PagedArray<std::size_t> bases_;
  Tail tail_;
};

}  // namespace schedcheck::search
