// A benchmark of the search engine alone. It implements the model of queue.pml (SPIN) and queue.m
// (Rumur) on the engine's ordinary interface: a scheduling queue behind a lagging informer. All
// three have the same state graph, so their state counts must agree and their speeds can be
// compared.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <cstring>

#include "checker/search/breadth_first.hpp"

namespace schedcheck::search {
namespace {

constexpr unsigned pods = 4;
constexpr unsigned nodes = 3;
constexpr unsigned fifoLength = 3;

enum Place : std::uint8_t { Absent, Active, Backoff, Unschedulable, InFlight, Bound };
enum Kind : std::uint8_t { Block, Unblock, Freed };
enum Phase : std::uint8_t { Idle, Popped, Rejected };

/// A bit field of a state.
struct Field {
  unsigned offset;
  unsigned width;

  /// Treats the field as the first element of an array, and returns the element at `index`.
  constexpr Field operator[](unsigned index) const { return {offset + (index * width), width}; }
};

// The layout of a state. For each pod: where it is, whether an event came while it was in flight,
// and its node. For each node: whether it is blocked or used, in the cluster and in the cache. Then
// come the informer's FIFO of events, its length, and the phase of the scheduling cycle.
constexpr Field place{0, 3};
constexpr Field seen{place[pods].offset, 1};
constexpr Field host{seen[pods].offset, 2};
constexpr Field blocked{host[pods].offset, 1};
constexpr Field used{blocked[nodes].offset, 1};
constexpr Field cachedBlocked{used[nodes].offset, 1};
constexpr Field cachedUsed{cachedBlocked[nodes].offset, 1};
constexpr Field kind{cachedUsed[nodes].offset, 2};
constexpr Field eventNode{kind[fifoLength].offset, 2};
constexpr Field pending{eventNode[fifoLength].offset, 2};
constexpr Field phase{pending[1].offset, 2};

struct State {
  std::uint64_t bits = 0;

  unsigned operator[](Field field) const {
    return static_cast<unsigned>(bits >> field.offset) & ((1U << field.width) - 1);
  }
  State with(Field field, std::uint64_t value) const {
    return {bits ^ ((value ^ (*this)[field]) << field.offset)};
  }

  bool fitsCache(unsigned node) const {
    return (*this)[cachedBlocked[node]] == 0 && (*this)[cachedUsed[node]] == 0;
  }
  /// Returns the state with one more event in the informer's FIFO.
  State emitting(Kind what, unsigned node) const {
    const unsigned at = (*this)[pending];
    return with(kind[at], what).with(eventNode[at], node).with(pending, at + 1);
  }
};

class QueueModel final : public Model {
 public:
  /// Without `tracksInFlight`, a pod in flight misses events, and the invariant breaks.
  explicit QueueModel(bool tracksInFlight) : tracksInFlight_(tracksInFlight) {}

  std::string initial() const override { return std::string(sizeof(State), '\0'); }

  void expand(StateId id, std::string_view bytes, unsigned /*thread*/,
              Successors& successors) override {
    State state;
    std::memcpy(&state.bits, bytes.data(), sizeof state);  // NOLINT(*-stringview-data-usage)
    if (hasLostWakeup(state)) noteViolation(id);
    const auto add = [&](State next) {
      successors.add({reinterpret_cast<const char*>(&next), sizeof next});
    };
    bool anyFits = false;
    for (unsigned node = 0; node < nodes; ++node) {
      anyFits |= state.fitsCache(node);
      if (state[pending] == fifoLength) continue;
      const bool was = state[blocked[node]] != 0;
      add(state.with(blocked[node], was ? 0 : 1).emitting(was ? Unblock : Block, node));
    }
    for (unsigned pod = 0; pod < pods; ++pod) movePod(state, pod, add);
    if (state[phase] == Popped && !anyFits) add(state.with(phase, Rejected));
    if (state[pending] > 0) add(delivered(state));
  }

  StateId firstViolation() const { return firstViolation_; }

 private:
  /// Whether a pod is in unschedulablePods although a node has room and no event is pending.
  static bool hasLostWakeup(State state) {
    if (state[pending] != 0) return false;
    bool anyUnschedulable = false;
    bool room = false;
    for (unsigned pod = 0; pod < pods; ++pod)
      anyUnschedulable |= state[place[pod]] == Unschedulable;
    for (unsigned node = 0; node < nodes; ++node)
      room |= state[blocked[node]] == 0 && state[used[node]] == 0;
    return anyUnschedulable && room;
  }

  void noteViolation(StateId id) {
    for (StateId first = firstViolation_; id < first;) {
      if (firstViolation_.compare_exchange_weak(first, id)) break;
    }
  }

  template <class Add>
  static void movePod(State state, unsigned pod, const Add& add) {
    const unsigned where = state[place[pod]];
    if (where == Absent || where == Backoff) add(state.with(place[pod], Active));
    if (where >= Active && where <= Unschedulable) add(state.with(place[pod], Absent));
    if (where == Active && state[phase] == Idle)
      add(state.with(place[pod], InFlight).with(phase, Popped));
    if (where == Bound && state[pending] < fifoLength) {
      const unsigned node = state[host[pod]];
      add(state.with(used[node], 0).emitting(Freed, node).with(host[pod], 0).with(place[pod], 0));
    }
    if (where != InFlight) return;
    const State cycleEnded = state.with(seen[pod], 0).with(phase, Idle);
    if (state[phase] == Rejected)
      return add(cycleEnded.with(place[pod], state[seen[pod]] != 0 ? Backoff : Unschedulable));
    for (unsigned node = 0; node < nodes; ++node) {
      if (!state.fitsCache(node)) continue;
      const State bound = cycleEnded.with(place[pod], Bound).with(host[pod], node);
      add(bound.with(used[node], 1).with(cachedUsed[node], 1));
    }
  }

  /// Returns the state after the scheduler has handled the oldest event.
  State delivered(State state) const {
    const unsigned what = state[kind];
    const unsigned node = state[eventNode];
    state = what == Freed ? state.with(cachedUsed[node], 0)
                          : state.with(cachedBlocked[node], what == Block ? 1 : 0);
    for (unsigned pod = 0; pod < pods && what != Block; ++pod) {
      if (state[place[pod]] == Unschedulable) state = state.with(place[pod], Backoff);
      if (state[place[pod]] == InFlight) state = state.with(seen[pod], tracksInFlight_ ? 1 : 0);
    }
    for (unsigned i = 0; i < fifoLength; ++i) {
      const bool last = i + 1 == fifoLength;
      state = state.with(kind[i], last ? 0 : state[kind[i + 1]])
                  .with(eventNode[i], last ? 0 : state[eventNode[i + 1]]);
    }
    return state.with(pending, state[pending] - 1);
  }

  bool tracksInFlight_;
  std::atomic<StateId> firstViolation_ = noState;
};

}  // namespace
}  // namespace schedcheck::search

int main(int argc, char** argv) {
  using namespace schedcheck::search;
  CLI::App app("Explores the benchmark model, and prints its counts.");
  Options options;
  bool forgetsInFlight = false;
  app.add_option("--threads", options.threads)->check(CLI::Range(1, 1024));
  app.add_flag("--forget-in-flight", forgetsInFlight, "Plants a lost wake-up.");
  CLI11_PARSE(app, argc, argv);

  QueueModel model(!forgetsInFlight);
  StateStore store;
  const Statistics counts = explore(model, store, options);
  const bool holds = model.firstViolation() == noState;
  fmt::print(R"({{"states": {}, "transitions": {}, "depth": {}, "counterexample": {}}})"
             "\n",
             counts.states, counts.transitions, counts.depth,
             holds ? "null" : std::to_string(store.pathTo(model.firstViolation()).size()));
  if (!holds) return 1;
  return counts.stop == Stop::Complete ? 0 : 3;
}
