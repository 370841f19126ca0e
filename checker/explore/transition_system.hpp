// The transition system that a check explores: the reference scheduler composed with its
// environment, within bounds. Its interface is initial(), enabled() and next(). The reductions
// other than symmetry are applied here, by leaving out transitions in enabled() and by fusing steps
// in next().
#pragma once

#include <memory>

#include "checker/explore/environment.hpp"
#include "checker/explore/search_state.hpp"
#include "checker/reduction/stubborn_sets.hpp"
#include "support/shard.hpp"

namespace schedcheck {

class Symmetry;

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
  /// Whether no-leaks is checked, for which the states have to hold more, and whether preempts-once
  /// is.
  bool leaks = false;
  bool repeatedPreemptions = false;
  /// If set, restricts the search to the runs with at most this many delays (delays.hpp).
  std::optional<int> delays = {};
  /// Restricts the search to the runs in which only one pending pod arrives.
  bool onePod = false;
  /// Lets a change that is marked as an undo cost nothing.
  bool undoesFreely = false;
  /// Whether to look for loops throughout which a `whenIdle` invariant is false.
  bool invariantLoops = false;

  /// Returns these bounds for a search that checks these properties.
  SearchBounds checking(PropertySet wanted) const {
    SearchBounds bounds = *this;
    bounds.liveness = (wanted & only(Property::EventuallyScheduled)) != 0;
    bounds.leaks = (wanted & only(Property::NoLeaks)) != 0;
    bounds.repeatedPreemptions = (wanted & only(Property::PreemptsOnce)) != 0;
    bounds.invariantLoops = (wanted & only(Property::Invariant)) != 0;
    if (bounds.invariantLoops) bounds.reductions = reductions.merging();
    return bounds;
  }
};

/// Thrown by a transition in which a plugin rejects a pod that was assumed never to.
struct UnexpectedRejectors {
  PluginSet plugins;
};

class TransitionSystem {
 public:
  TransitionSystem(const Testbed& testbed, const Environment& environment, SearchBounds bounds);
  /// Starts from a state in the middle of a run. Only the reductions that merge states are used.
  TransitionSystem(const Testbed& testbed, const Environment& environment, SearchBounds bounds,
                   State start);

  SearchState initial() const { return {start_, 0, 0, false, 0, 0, 0, 0}; }
  /// Whether a change or a fault can still come.
  bool mayChange(const SearchState& searchState) const {
    return searchState.spent < bounds_.changes ||
           environment_.hasPendingFollowUp(searchState.state.api);
  }
  /// The pending pods that fit in this state, and so must not wait for ever. The list is empty if
  /// liveness is not checked.
  Oracle::Pods schedulablePods(const State& state) const;
  /// In the same way, the invariants that are unmet in this state and must not stay so.
  UnmetInvariants unmetInvariants(const State& state) const;
  /// Sets `all` to the enabled transitions. Returns false if the lag bound has left out a step.
  bool enabled(const SearchState& searchState, std::vector<Choice>& all) const;
  /// Takes the transition, and then the steps that the reductions fuse with it. The monitor's
  /// results go to `seen`. If `trace` is given, every input is appended to it.
  SearchState next(const SearchState& from, const Choice& choice, Observations& seen,
                   Trace* trace = nullptr) const;

  /// The symmetry by which a search may canonicalize states, or null if there is none.
  const Symmetry* symmetry() const { return symmetry_.get(); }
  /// The compressor for the states of this system.
  const SearchStateCompressor& compressor() const { return *compressor_; }
  /// The same system on the assumption that only these plugins ever reject or gate a pod, so that
  /// the hints of the others do not matter. next() throws UnexpectedRejectors once that fails.
  TransitionSystem assuming(PluginSet rejectors) const;
  const SearchBounds& bounds() const { return bounds_; }
  const Environment& environment() const { return environment_; }
  /// Whether each object has FIFOs of its own, so that a run need not be one of a real scheduler.
  bool ordersPerObject() const { return start_.ordersPerObject; }
  /// The footprint of each step of a run of this system.
  std::vector<Footprint> footprintsOf(const Trace& trace) const;
  /// Tests plant a wrong footprint through this.
  StepFootprints& footprints() { return reducer_->footprints; }
  Outlook outlookOf(const SearchState& searchState) const;
  /// Removes from the state what nothing can observe any more.
  void normalize(SearchState& searchState) const;

 private:
  struct Reducer {
    Reducer(const Scheduler& scheduler, const WorldFacts& facts, const SearchBounds& bounds,
            bool gatesArrivals);

    HintForecast forecast;
    StepFootprints footprints;
    StubbornSets stubbornSets;
  };

  bool addSteps(const SearchState& searchState, std::vector<Choice>& all) const;
  void addWrites(const SearchState& searchState, std::vector<Choice>& all) const;
  bool has(Reduction reduction) const { return bounds_.reductions.has(reduction); }
  bool exceedsLagBound(const State& state) const;
  bool holdsBackControllers(const State& state) const;
  bool isFreeUndo(const Change& change) const;
  Symbol causeOf(const Write& write, ObjectSetId before, ObjectSetId after) const;
  PluginSet checkRejectors(const State& state) const;
  bool mayFindVictimGone(const State& state, Step step) const;
  bool mayLoseWakeup(const State& state) const;
  bool isOver(const SearchState& searchState) const;
  bool isInShard(const SearchState& searchState, const Choice& choice) const;
  std::optional<Step> localStep(const SearchState& searchState) const;

  const Testbed& testbed_;
  const Environment& environment_;
  SearchBounds bounds_;
  State start_;
  /// Whether every pending pod enters activeQ on arrival, whatever has changed by then.
  bool admitsArrivals_;
  bool arrivesEarly_ = false;
  std::shared_ptr<Reducer> reducer_;
  using Causes = Memo<std::array<std::uint32_t, 2>, Symbol>;
  std::shared_ptr<Causes> causes_ = std::make_shared<Causes>();
  std::shared_ptr<const Symmetry> symmetry_;
  std::shared_ptr<const SearchStateCompressor> compressor_;
};

}  // namespace schedcheck
