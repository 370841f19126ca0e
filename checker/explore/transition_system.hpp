// The transition system that a check explores: the reference scheduler composed with its
// environment, within bounds. Its interface is initial(), enabled() and next(). The reductions
// other than symmetry are applied here, by leaving out transitions in enabled() and by fusing steps
// in next().
#pragma once

#include <memory>

#include "checker/explore/environment.hpp"
#include "checker/explore/reductions.hpp"
#include "checker/explore/search_state.hpp"
#include "checker/trace/trace.hpp"
#include "support/shard.hpp"

namespace schedcheck {

class Symmetry;

/// An enabled transition: a step of the scheduler, or a write of the environment.
struct Choice {
  Input input;
  /// If the input creates a pending pod, its bit in SearchState::arrived.
  std::uint64_t arrival = 0;
  /// Whether the input is a change or a fault, and so counts against the bound.
  bool spends = false;
  /// Whether no change or arrival may follow. This is set for a postponed status update: a run with
  /// a later change could as well have made that change first.
  bool endsChanges = false;
  /// Whether the input is a controller's reaction to an earlier change, which costs nothing.
  bool followsUp = false;

  bool isChange() const { return (spends || followsUp) && !input.step; }

  /// Whether the transition can be part of a cycle.
  bool mayRepeat() const { return !spends && !followsUp && arrival == 0; }
};

constexpr int defaultLag = 1;

struct SearchBounds {
  /// The bound: how many changes and faults a run may have.
  int changes = 2;
  /// Restricts the search to sequential runs, which have no races and no faults, and make a change
  /// only when the scheduler is quiescent. A scenario without `run` steps can express these.
  bool sequential = false;
  Reductions reductions = Reductions::all();
  /// A pod can be retried for ever while a listener or a goroutine stalls, and each retry can leave
  /// one more status update or goroutine outstanding. To keep the state space finite, a pod is not
  /// popped while it has more than this many outstanding.
  int lag = defaultLag;
  /// Whether eventually-scheduled is checked. If so, the flush of unschedulablePods does not count
  /// as a fault while some pod fits and the actors are idle.
  bool liveness = true;
  /// Restricts the search to the runs whose first change or fault belongs to this shard, and the
  /// runs that have none.
  Shard shard = {};
  /// Whether no-leaks is checked, for which the states have to hold more.
  bool leaks = false;

  /// Returns these bounds for a search that checks these properties.
  SearchBounds checking(PropertySet wanted) const {
    SearchBounds bounds = *this;
    bounds.liveness = (wanted & only(Property::EventuallyScheduled)) != 0;
    bounds.leaks = (wanted & only(Property::NoLeaks)) != 0;
    return bounds;
  }
};

class TransitionSystem {
 public:
  TransitionSystem(const Testbed& testbed, const Environment& environment, SearchBounds bounds);
  /// Starts from a state in the middle of a run. Symmetry and early arrival are not used.
  TransitionSystem(const Testbed& testbed, const Environment& environment, SearchBounds bounds,
                   State start);

  SearchState initial() const { return {start_, 0, 0, false, 0}; }
  /// Whether a change or a fault can still come.
  bool mayChange(const SearchState& searchState) const {
    return searchState.spent < bounds_.changes ||
           environment_.hasPendingFollowUp(searchState.state.api);
  }
  /// The pending pods that fit in this state, and so must not wait for ever. The list is empty if
  /// liveness is not checked.
  Oracle::Pods schedulablePods(const State& state) const;
  /// Sets `all` to the enabled transitions. Returns false if the lag bound has left out a Pop.
  bool enabled(const SearchState& searchState, std::vector<Choice>& all) const;
  /// Takes the transition, and then the steps that the reductions fuse with it. The monitor's
  /// results go to `seen`. If `trace` is given, every input is appended to it.
  SearchState next(const SearchState& from, const Choice& choice, Observations& seen,
                   Trace* trace = nullptr) const;

  /// The symmetry by which a search may canonicalize states, or null if there is none.
  const Symmetry* symmetry() const { return symmetry_.get(); }
  /// The compressor for the states of this system.
  const SearchStateCompressor& compressor() const { return *compressor_; }
  /// The same system with the runs of all shards.
  TransitionSystem unsharded() const;

 private:
  void addWrites(const SearchState& searchState, bool cycleFirst, std::vector<Choice>& all) const;
  bool has(Reduction reduction) const { return bounds_.reductions.has(reduction); }
  bool exceedsLagBound(const State& state) const;
  void postponeStatusUpdates(const SearchState& searchState, std::vector<Choice>& all) const;
  std::optional<Channel> lazyListenerOf(const Write& write) const;
  std::uint8_t causeAfter(const SearchState& from, const Choice& choice, const State& state) const;
  bool isOver(const SearchState& searchState) const;
  bool maySpendOn(const SearchState& searchState, std::size_t item) const;
  std::optional<Step> localStep(const State& state, RemainingBudget budget) const;
  RemainingBudget remainingBudget(const SearchState& searchState) const;

  const Testbed& testbed_;
  const Environment& environment_;
  SearchBounds bounds_;
  State start_;
  Independence independence_;
  bool arrivesEarly_ = false;
  std::shared_ptr<const Symmetry> symmetry_;
  std::shared_ptr<const SearchStateCompressor> compressor_;
};

}  // namespace schedcheck
