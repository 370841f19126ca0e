// The set of visited states. It stores each state in full, so there are no hash collisions to miss
// a state by. States are numbered in the order of their discovery, and each has its origin: the
// transition that first led to it.
//
// Any number of threads may find and read states while one thread inserts. No other thread may use
// the store during makeRoom().
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "checker/search/graph.hpp"
#include "support/paged_array.hpp"

namespace schedcheck::search {

/// A state to look up, and to insert if it is missing.
struct Query {
  std::string_view state;
  std::uint64_t hash = 0;
  /// The edge by which the state was reached. Its target is noState until the state has an id.
  Edge edge = {{}, noState};
  /// Whether the edge goes into the Graph, for a later search for cycles.
  bool keep = false;
};

/// The queries that find() did not find, with what insert() needs to know about them.
struct Misses {
  struct Miss {
    std::uint32_t query;
    /// The empty slot at which probing ended. It is valid while the table has `slots` slots.
    std::uint32_t position;
  };

  /// The misses, in the order of their queries.
  std::vector<Miss> all;
  std::size_t slots = 0;
  /// The total size of their states.
  std::size_t bytes = 0;
  /// Whether some of their states differ in size from the first state of the store.
  bool hasVariableSize = false;
  /// Scratch space for find(): the queries whose hash bits match those of a stored state.
  std::vector<Miss> candidates;
};

class StateStore {
 public:
  static constexpr std::size_t longestState = 512;

  static std::uint64_t hash(std::string_view bytes) {
    if (bytes.size() < wordSize) return std::hash<std::string_view>{}(bytes);
    const std::size_t last = bytes.size() - wordSize;
    std::uint64_t hash = last;
    for (std::size_t i = 0; i < last; i += wordSize) hash = mix(hash ^ wordAt(bytes, i));
    return mix(mix(hash ^ wordAt(bytes, last)));
  }

  /// Sets the target of each query whose state is stored, and lists the other queries in `misses`.
  /// A batch is faster than single lookups, because its memory reads overlap. A state that another
  /// thread is inserting may be missed; insert() notices that.
  void find(std::span<Query> queries, Misses& misses) const;

  bool hasRoom(const Misses& misses) const;
  /// How many more bytes makeRoom() would allocate at once.
  std::size_t growthFor(const Misses& misses) const;
  void makeRoom(const Misses& misses, unsigned threads = 1);
  /// Inserts the missing states, for which there must be room. A state that has been inserted since
  /// find() keeps its id and its origin. Origins must come in the order of their source states.
  void insert(std::span<Query> queries, const Misses& misses);
  /// Looks up a single state, inserts it if it is missing, and returns its id.
  StateId insert(std::string_view state, std::uint64_t hash, Transition origin);

  /// The number of states. This must not be called while another thread inserts.
  std::size_t size() const { return tail_.states; }
  std::string_view bytes(StateId id) const {
    if (!hasVariableSize_) return {&bytes_[id * stride_], stride_};
    const std::size_t base = bases_[id / blockStates];
    return {&bytes_[base + static_cast<std::uint16_t>(bounds_[id] - base)],
            static_cast<std::uint16_t>(bounds_[id + 1] - bounds_[id])};
  }
  /// The transitions of a shortest path from the initial state to this one.
  std::vector<Transition> pathTo(StateId id) const;

  /// Frees the hash table. States can still be read by their ids, but neither found nor inserted.
  void seal() { slots_ = PagedArray<std::uint32_t>(); }

 private:
  static constexpr std::size_t blockStates = (std::size_t{1} << 16U) / longestState;
  static constexpr std::size_t checkpointStates = 64;
  static constexpr std::size_t wordSize = sizeof(std::uint64_t);

  static std::uint64_t wordAt(std::string_view bytes, std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], wordSize);
    return word;
  }
  static std::uint64_t mix(std::uint64_t word) {
    word *= 0x9e3779b97f4a7c15ULL;
    return word ^ (word >> 32U);
  }

  /// A point from which the delta-encoded origins can be decoded: the offset of one state's origin,
  /// and the parent of the state before it.
  struct Checkpoint {
    std::size_t offset;
    StateId from;
  };

  /// The data that only the inserting thread touches. It has a cache line of its own, to avoid
  /// false sharing.
  struct alignas(64) Tail {
    std::size_t states = 0;
    std::size_t bytes = 0;
    Checkpoint origin = {0, 0};
    /// Two varints for each state: its parent minus the previous state's parent, and its action.
    PagedArray<char> origins;
    PagedArray<Checkpoint> checkpoints;
  };

  /// A position in the hash table, and the slot that was read there.
  struct Probe {
    std::uint32_t position;
    std::uint32_t slot;
  };

  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  std::uint32_t home(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash >> 32U) & mask();
  }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  StateId idIn(Probe found) const { return (found.slot & mask()) - 1; }
  std::uint32_t slotFor(std::uint64_t hash, StateId id) const {
    return (static_cast<std::uint32_t>(hash) & ~mask()) | (id + 1);
  }
  bool equals(StateId id, std::string_view state) const;
  Probe nextCandidate(std::uint32_t position, std::uint64_t hash) const;
  Probe probe(std::uint32_t position, const Query& query) const;
  void noteBounds(std::size_t id, std::size_t begin, std::size_t end);
  void append(std::string_view state, Transition origin);
  Transition originOf(StateId id) const;
  std::size_t slotsFor(const Misses& misses) const;
  void rehash(std::size_t begin, std::size_t end);

  /// The hash table, with linear probing. A slot holds a state's id plus one in its low bits, and
  /// bits of the state's hash in the others. Zero is an empty slot.
  PagedArray<std::uint32_t> slots_{1024};
  PagedArray<char> bytes_;
  /// The size of the first state. All states have this size unless hasVariableSize_ is set.
  std::size_t stride_ = 0;
  bool hasVariableSize_ = false;
  /// With variable sizes, bounds_ has the low 16 bits of the offset at which each state starts and
  /// the last one ends. bases_ has the full offset of every blockStates-th state.
  PagedArray<std::uint16_t> bounds_;
  PagedArray<std::size_t> bases_;
  Tail tail_;
};

}  // namespace schedcheck::search
