// The reference in its environment, within bounds: the state machine that a check explores.
#pragma once

#include "checker/environment.hpp"
#include "checker/execution.hpp"

namespace schedcheck {

// clang-format off
struct Position {
  BOOST_HANA_DEFINE_STRUCT(Position,
    (State, state),
    (std::uint64_t, arrived),
    // Changes and faults so far.
    (std::uint8_t, spent),
    // A Permit timer has fired early.
    (bool, hurried));
};
// clang-format on

struct Choice {
  Input input;
  std::uint64_t arrival = 0;
  bool spends = false;
};

constexpr int defaultLag = 1;

struct Bounds {
  int changes = 2;
  /// Only the runs of plain scenarios: no faults, and a change only when the scheduler rests.
  bool calm = false;
  bool reductions = true;
  /// A pod can be retried for ever while a listener or a goroutine stalls, and each retry can leave
  /// one more thing outstanding. To keep the states finite, a pod is not popped while more than
  /// this many of its own status patches and goroutines are.
  int lag = defaultLag;
  /// While some pod fits, the pool flush may come at each lull, and is no fault there.
  bool liveness = true;
};

class Machine {
 public:
  Machine(const Testbed& testbed, const Environment& environment, Bounds bounds)
      : Machine(testbed, environment, bounds,
                testbed.scheduler.start(environment.initial(), bounds.calm)) {}
  Machine(const Testbed& testbed, const Environment& environment, Bounds bounds, State start)
      : testbed_(testbed), environment_(environment), bounds_(bounds), start_(std::move(start)) {}

  Position initial() const { return {start_, 0, 0, false}; }
  /// The pods that must not wait for ever from here on; none where liveness is not checked.
  Small<RevId> owed(const State& state) const;
  /// False if it left out a Pop because of the lag bound.
  bool choices(const Position& position, std::vector<Choice>& all) const;
  /// Also takes the local steps that follow. `execution`, if given, receives every input.
  Position next(const Position& from, const Choice& choice, Observations& seen,
                Execution* execution = nullptr) const;

 private:
  bool lags(const State& state) const;
  bool isLazy(const Write& write) const;
  bool isOver(const Position& position) const;

  const Testbed& testbed_;
  const Environment& environment_;
  Bounds bounds_;
  State start_;
};

}  // namespace schedcheck
