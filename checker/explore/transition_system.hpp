// The reference in its environment, within bounds: the state machine that a check explores.
#pragma once

#include <memory>

#include "checker/explore/environment.hpp"
#include "checker/explore/reductions.hpp"
#include "checker/explore/search_state.hpp"
#include "checker/trace/trace.hpp"
#include "support/shard.hpp"

namespace schedcheck {

class Symmetry;

struct Choice {
  Input input;
  std::uint64_t arrival = 0;
  bool spends = false;
  /// No change and no arrival follows it: a run that has one can as well have it first.
  bool closes = false;
  /// It is a change that costs nothing, since it follows from an earlier one.
  bool followsUp = false;

  bool isChange() const { return (spends || followsUp) && !input.step; }

  /// Whether a run can make it again and again.
  bool mayRepeat() const { return !spends && !followsUp && arrival == 0; }
};

constexpr int defaultLag = 1;

struct Bounds {
  int changes = 2;
  /// Only the runs of plain scenarios: no faults, and a change only when the scheduler rests.
  bool calm = false;
  Reductions reductions = Reductions::all();
  /// A pod can be retried for ever while a listener or a goroutine stalls, and each retry can leave
  /// one more thing outstanding. To keep the states finite, a pod is not popped while more than
  /// this many of its own status patches and goroutines are.
  int lag = defaultLag;
  /// While some pod fits, the pool flush may come at each lull, and is no fault there.
  bool liveness = true;
  /// Only the runs whose first change or fault falls to it, and those with none.
  Shard shard = {};
};

class TransitionSystem {
 public:
  TransitionSystem(const Testbed& testbed, const Environment& environment, Bounds bounds);
  /// From the middle of a run.
  TransitionSystem(const Testbed& testbed, const Environment& environment, Bounds bounds,
                   State start);

  SearchState initial() const { return {start_, 0, 0, false, 0}; }
  bool mayChange(const SearchState& position) const {
    return position.spent < bounds_.changes || environment_.owesFollowUp(position.state.api);
  }
  /// The pods that must not wait for ever from here on; none where liveness is not checked.
  Oracle::Pods owed(const State& state) const;
  /// False if it left out a Pop because of the lag bound.
  bool choices(const SearchState& position, std::vector<Choice>& all) const;
  /// Also takes the local steps that follow. `execution`, if given, receives every input.
  SearchState next(const SearchState& from, const Choice& choice, Observations& seen,
                   Trace* execution = nullptr) const;

  /// Null unless the search may take a position for any other of its orbit.
  const Symmetry* symmetry() const { return symmetry_.get(); }
  /// For the states of its searches.
  const PositionDigester& digester() const { return *digester_; }
  /// The same machine with the runs of every shard.
  TransitionSystem whole() const;

 private:
  bool has(Reduction reduction) const { return bounds_.reductions.has(reduction); }
  bool lags(const State& state) const;
  void putOffEchoes(const SearchState& position, std::vector<Choice>& all) const;
  std::optional<Channel> lazyListenerOf(const Write& write) const;
  std::uint8_t causeAfter(const SearchState& from, const Choice& choice, const State& state) const;
  bool isOver(const SearchState& position) const;
  bool maySpendOn(const SearchState& position, std::size_t item) const;
  std::optional<Step> localStep(const State& state, RemainingBudget prospect) const;
  RemainingBudget prospectOf(const SearchState& position) const;

  const Testbed& testbed_;
  const Environment& environment_;
  Bounds bounds_;
  State start_;
  Independence independence_;
  bool arrivesEarly_ = false;
  std::shared_ptr<const Symmetry> symmetry_;
  std::shared_ptr<const PositionDigester> digester_;
};

}  // namespace schedcheck
