// The states that a search has seen, whole and in the order of their discovery, each with the step
// that first led to it. Any number of threads may read while none inserts.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace schedcheck::search {

using StateId = std::uint32_t;

/// One transition: a state, and the position of an action among those that it enables.
struct Edge {
  StateId from = 0;
  std::uint32_t action = 0;

  auto operator<=>(const Edge&) const = default;
};

/// A transition, and where it leads.
struct Arc : Edge {
  StateId to = 0;
};

class Store {
 public:
  static std::uint64_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  std::optional<StateId> find(std::string_view bytes, std::uint64_t hash) const {
    const std::uint64_t slot = slots_[probe(bytes, hash)];
    return slot == 0 ? std::nullopt : std::optional(static_cast<StateId>(slot) - 1);
  }
  /// A state that is known already keeps its id and its origin.
  StateId insert(std::string_view bytes, std::uint64_t hash, Edge origin);

  std::size_t size() const { return records_.size(); }
  std::string_view bytes(StateId id) const;
  /// The actions that lead from the initial state to this one, a shortest way.
  std::vector<std::uint32_t> pathTo(StateId id) const;

  /// How much the table would have to grow to take this many more states.
  std::size_t growthFor(std::size_t states) const;

 private:
  struct Record {
    const char* data;
    std::uint32_t size;
    Edge origin;
  };

  std::size_t home(std::uint64_t hash) const { return (hash >> 32U) & (slots_.size() - 1); }
  std::size_t probe(std::string_view bytes, std::uint64_t hash) const;
  void grow();

  /// Linear probing. A slot has the high half of a hash, and the state's id plus one.
  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(1024);
  std::deque<Record> records_;
  std::deque<std::string> blocks_;
};

}  // namespace schedcheck::search
