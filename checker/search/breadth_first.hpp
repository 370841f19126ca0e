// An exact, parallel, breadth-first search over any finite state machine. It knows no scheduler.
//
// A model is an initial state and a function from a state to its successors, both as bytes, of
// which there are at most StateStore::longestState. Two
// states are the same exactly when their bytes are. States are numbered as one thread would number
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

/// Takes the successors of a state, one per action and always in the same order.
class Successors {
 public:
  /// With `keep`, the transition is kept as an arc, for a later search for loops.
  [[gnu::always_inline]] void add(std::string_view state, bool keep = false) {
    if (used_ + state.size() > bytes_.size()) enlarge(state.size());
    char* const copy = bytes_.data() + used_;
    state.copy(copy, state.size());
    used_ += state.size();
    Query& query = queries_.emplace_back();
    query.state = {copy, state.size()};
    query.arc = {{from_, action_++}, noState};
    query.keep = keep;
  }

 private:
  friend class Search;

  void enlarge(std::size_t more);

  StateId from_ = 0;
  std::uint32_t action_ = 0;
  std::vector<Query> queries_;
  /// What they point into.
  std::vector<char> bytes_;
  std::size_t used_ = 0;
};

class Model {
 public:
  virtual ~Model() = default;
  virtual std::string initial() const = 0;
  /// Called once for each state, from several threads at a time. `thread` counts from 0, so that a
  /// model can keep notes without locks.
  virtual void expand(StateId id, std::string_view state, unsigned thread,
                      Successors& successors) = 0;
};

struct Statistics {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  /// The most transitions that any state is away from the initial one.
  std::uint64_t depth = 0;
  Stop stop = Stop::Complete;

  /// Counts another search in, apart from why it stopped.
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
  /// Called now and then, by one thread at a time.
  std::function<void(const Statistics&)> progress;
};

/// Fills an empty store with every reachable state, unless a limit stops it, and seals it.
Statistics explore(Model& model, StateStore& store, const Options& options, Graph* arcs = nullptr);

}  // namespace schedcheck::search
