// An exact, parallel, breadth-first search of any finite state machine.
//
// The engine's whole view of a model is the class Model below, which fits on one screen: an initial
// state, and a function from a state to its successors. It knows nothing of schedulers or
// properties; a model checks what it wants to while it expands a state.
//
// A state is a string of at most StateStore::longestState bytes, and two states are the same
// exactly if their bytes are. States are numbered in the order in which a single thread would find
// them, so counts and paths are the same at every thread count.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "checker/search/limits.hpp"
#include "checker/search/state_store.hpp"

namespace schedcheck::search {

class Successors;

/// The state machine to search.
class Model {
 public:
  virtual ~Model() = default;
  virtual std::string initial() const = 0;
  /// Adds each successor of the state to `successors`, always in the same order. It is called once
  /// for each state, from several threads at a time. `thread` counts from 0, so that a model can
  /// keep data for each thread without locks.
  virtual void expand(StateId id, std::string_view state, unsigned thread,
                      Successors& successors) = 0;
};

/// Receives the successors of a state. The position of a successor among them is its action number.
class Successors {
 public:
  /// With `keep`, the transition is also recorded in the Graph, for a later search for cycles.
  [[gnu::always_inline]] void add(std::string_view state, bool keep = false) {
    if (used_ + state.size() > bytes_.size()) enlarge(state.size());
    char* const copy = bytes_.data() + used_;
    state.copy(copy, state.size());
    used_ += state.size();
    Query& query = queries_.emplace_back();
    query.state = {copy, state.size()};
    query.edge = {{from_, action_++}, noState};
    query.keep = keep;
  }

 private:
  friend class Search;

  void enlarge(std::size_t more);

  StateId from_ = 0;
  std::uint32_t action_ = 0;
  std::vector<Query> queries_;
  /// The buffer that the states of the queries point into.
  std::vector<char> bytes_;
  std::size_t used_ = 0;
};

struct Statistics {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  /// The length of the shortest path to the state that is farthest from the initial one.
  std::uint64_t depth = 0;
  Stop stop = Stop::Complete;

  /// Adds the counts of another search. `stop` is left as it is.
  void add(const Statistics& other) {
    states += other.states;
    transitions += other.transitions;
    depth = std::max(depth, other.depth);
  }
  bool operator==(const Statistics&) const = default;
};

struct Options {
  unsigned threads = 1;
  Limits limits;
  /// If set, this is called every few thousand states, by one thread at a time.
  std::function<void(const Statistics&)> progress;
};

/// Fills an empty store with every reachable state, unless a limit stops the search, and then seals
/// the store. `edges` receives the transitions that the model asks to keep.
Statistics explore(Model& model, StateStore& store, const Options& options, Graph* edges = nullptr);

}  // namespace schedcheck::search
