#include "checker/explore/transition_system.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "checker/explore/symmetry.hpp"
#include "checker/trace/violation_id.hpp"
#include "properties/liveness.hpp"
#include "reference/framework/plugin_analysis.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// Whether the early-arrival reduction applies: every pending pod enters activeQ on arrival,
/// whatever has changed by then. The first pod can then arrive before any change, and wait in
/// activeQ until the changes that would have preceded it are handled.
bool mayArriveEarly(const Testbed& testbed, const Environment& environment, const State& start) {
  const Framework& framework = testbed.scheduler.framework();
  if (!gatesByPodAlone(framework.setup())) return false;
  return std::ranges::all_of(environment.options(), [&](const Environment::Option& option) {
    const auto admits = [&](PluginId id) {
      return framework
          .runPlugin(ExtensionPoint::PreEnqueue, id, option.created, {}, {}, start.listers)
          .ok();
    };
    return option.arrival == 0 ||
           (!option.isChange &&
            std::ranges::all_of(framework.profileOf(option.created).at(ExtensionPoint::PreEnqueue),
                                admits));
  });
}

/// Whether a lazy write has to wait, because its listener is busy or because a cycle goes first.
bool mustWait(const State& state, std::optional<Channel> listener, bool cycleFirst) {
  if (!listener) return false;
  return cycleFirst || std::ranges::any_of(state.listeners, [&](const Notification& one) {
           return one.channel == listener && (one.progress > 0 || listener != toIndex(Kind::Pod));
         });
}

/// The number of pairs of a pending pod and a node to which it could be bound.
std::size_t placements(const Oracle& oracle, ObjectSetId api) {
  std::size_t count = 0;
  for (const RevisionId pod : oracle.podsThatWouldGetBound(api))
    count += oracle.fit(oracle.keyFromApi(pod, api)).feasible.size();
  return count;
}

bool hasOpenGate(const State& state) {
  return std::ranges::any_of(state.queue.entries, &QueuedPodInfo::possibleGates);
}

/// Whether the cycle-first reduction postpones this transition.
bool yieldsToCycle(const Choice& choice) {
  return choice.input.step && choice.input.step->kind != StepKind::Inform &&
         !isCycleStep(choice.input.step->kind);
}

bool isNoGate(const Choice& choice) {
  return choice.input.step.value().kind != StepKind::Gate;
}

}  // namespace

TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   SearchBounds bounds, State start)
    : testbed_(testbed),
      environment_(environment),
      bounds_(bounds),
      start_(std::move(start)),
      independence_(testbed.scheduler.framework(), environment.facts()),
      compressor_(std::make_shared<SearchStateCompressor>()) {
  start_.informsOfAll = !has(Reduction::UnreadListers);
}

// Early arrival and symmetry do not apply to sequential runs, in which no pod waits in activeQ and
// ties between actors are broken by object id.
TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   SearchBounds bounds)
    : TransitionSystem(testbed, environment, bounds,
                       testbed.scheduler.start(environment.initial(), bounds.sequential)) {
  start_.queue.keepsBooks = bounds.leaks;
  if (bounds.sequential) return;
  arrivesEarly_ = has(Reduction::EarlyArrival) && mayArriveEarly(testbed, environment, start_);
  if (!has(Reduction::Symmetry)) return;
  const auto classes =
      findSymmetryClasses(environment, testbed.scheduler.setup(), testbed.revisions);
  if (!classes.empty()) symmetry_ = std::make_shared<Symmetry>(testbed.revisions, classes);
}

TransitionSystem TransitionSystem::unsharded() const {
  TransitionSystem system = *this;
  system.bounds_.shard = {};
  return system;
}

Oracle::Pods TransitionSystem::schedulablePods(const State& state) const {
  if (!bounds_.liveness || bounds_.sequential) return {};
  return podsThatFit(testbed_.monitor.oracle(), testbed_.revisions, state);
}

/// Whether the pod at the head of the queue has more outstanding than SearchBounds::lag allows.
bool TransitionSystem::exceedsLagBound(const State& state) const {
  const RevisionStore& revisions = testbed_.revisions;
  const auto head = PriorityQueue::head(state.queue, testbed_.scheduler.setup().release);
  const ObjectId objectId = revisions.objectIdOf(state.queue.entries[head.value_or(0)].pod);
  const auto isIt = [&](RevisionId pod) { return revisions.objectIdOf(pod) == objectId; };
  const auto isOwnPatch = [&](const Notification& one) {
    return one.before != RevisionId::None && one.after != RevisionId::None && isIt(one.after) &&
           revisions[one.after].isPending() &&
           revisions[one.before].status() != revisions[one.after].status();
  };
  return std::ranges::count_if(state.cycles, isIt, &Cycle::pod) +
             std::ranges::count_if(state.preemptions, isIt, &Preemption::preemptor) +
             std::ranges::count_if(state.informers, isOwnPatch) +
             std::ranges::count_if(state.listeners, isOwnPatch) >
         bounds_.lag;
}

/// The lazy-writes reduction: a write that only one listener can observe may as well wait until
/// that listener is free, and then be handled at once. Returns that listener, if the write is of
/// this kind.
std::optional<Channel> TransitionSystem::lazyListenerOf(const Write& write) const {
  if (!has(Reduction::LazyWrites) || !independence_.isForListenerAlone(write)) return std::nullopt;
  const Kind kind = testbed_.revisions[latestOf(write.before, write.after)].name.kind;
  if (kind == Kind::Pod && start_.informsOfAll) return std::nullopt;
  return static_cast<Channel>(kind);
}

/// The late-echoes reduction. The scheduler's own status updates are handled as late as possible
/// while they have no effect. One is offered only where it would keep the scheduler from being
/// quiescent, or where leaving it out would make a cycle of the graph unfair. Every such cycle
/// either requeues a pod or consists of timers alone.
void TransitionSystem::postponeStatusUpdates(const SearchState& searchState,
                                             std::vector<Choice>& all) const {
  const State& state = searchState.state;
  if (!has(Reduction::LateStatusUpdates) ||
      !independence_.mayOwnStatusUpdatesWait(state, remainingBudget(searchState)))
    return;
  const auto update = std::ranges::find_if(all, [&](const Choice& choice) {
    const std::optional<Step>& step = choice.input.step;
    return step->kind == StepKind::Handle &&
           state.listeners[step->actor].channel == unscheduledPods;
  });
  assert(update != all.end());
  const auto waitsForTimer = [](const QueuedPodInfo& entry) {
    return entry.where == SubQueue::Unschedulable || entry.where == SubQueue::Error ||
           entry.gatingPlugin != 0;
  };
  const bool isQuiescent =
      state.cycles.empty() && std::ranges::all_of(state.queue.entries, waitsForTimer);
  const bool isQuiet = state.informers.empty() && update->input.step->actor == 0;
  update->endsChanges = true;
  const bool isDue =
      isQuiet &&
      (isQuiescent || (std::ranges::count(state.cycles, StepKind::Requeue, &Cycle::next) > 0 &&
                       !schedulablePods(state).empty()));
  if (!isDue) all.erase(update);
}

/// Whether the bound and the shard allow this item, which is the position of an option of the
/// environment or, after those, a kind of fault. The first items of runs are dealt to the shards in
/// turn, separately for each pod that can be the lowest-numbered one to have arrived.
bool TransitionSystem::maySpendOn(const SearchState& searchState, std::size_t item) const {
  if (searchState.spent > 0 || bounds_.shard.isWhole()) return searchState.spent < bounds_.changes;
  const auto pod = static_cast<std::size_t>(std::countr_zero(searchState.arrived)) % maxPendingPods;
  return bounds_.changes > 0 &&
         bounds_.shard.owns((pod * (environment_.options().size() + faultNames().size())) + item);
}

bool TransitionSystem::enabled(const SearchState& searchState, std::vector<Choice>& all) const {
  all.clear();
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = searchState.state;
  const auto& options = environment_.options();
  const auto isFreeFlush = [&](Step step) {
    return step.kind == StepKind::UnschedulableFlush && areActorsIdle(state) &&
           !schedulablePods(state).empty();
  };
  bool complete = true;
  for (const Step step :
       bounds_.sequential ? scheduler.sequentialSteps(state) : scheduler.steps(state)) {
    const bool free = bounds_.sequential || isFreeFlush(step);
    if (step.kind == StepKind::Pop && exceedsLagBound(state)) {
      complete = false;
    } else if (const auto fault = scheduler.faultOf(state, step); free || !fault) {
      all.push_back({{step}, 0, false});
    } else if (maySpendOn(searchState, options.size() + toIndex(*fault)) &&
               environment_.allows(*fault)) {
      all.push_back({{step}, 0, true});
    }
  }
  // The choice of a gate belongs to the step that has gated the pod, so nothing comes between.
  if (hasOpenGate(state)) {
    std::erase_if(all, isNoGate);
    return true;
  }
  if ((bounds_.sequential && !all.empty()) ||
      (state.api == ObjectSetId::Empty && isOver(searchState)))
    return complete;
  const bool cycleFirst = has(Reduction::CycleFirst) && !bounds_.sequential &&
                          independence_.mayCycleGoFirst(state, remainingBudget(searchState));
  if (cycleFirst) {
    std::erase_if(all, yieldsToCycle);
  } else if (complete) {
    postponeStatusUpdates(searchState, all);
  }
  addWrites(searchState, cycleFirst, all);
  return complete;
}

/// Adds what the environment can do.
void TransitionSystem::addWrites(const SearchState& searchState, bool cycleFirst,
                                 std::vector<Choice>& all) const {
  const State& state = searchState.state;
  const bool mayChange =
      searchState.spent < bounds_.changes && (!arrivesEarly_ || searchState.arrived != 0);
  const bool mayWait = cycleFirst || !state.listeners.empty();
  const auto waits = [&](const Write& write) {
    return mayWait && mustWait(state, lazyListenerOf(write), cycleFirst);
  };
  for (const auto& [write, index, isChange, arrival, isFollowUp] :
       environment_.enabledWrites(state.api, mayChange)) {
    if ((searchState.arrived & arrival) != 0 || ((isChange || isFollowUp) && waits(write)) ||
        (isChange && !maySpendOn(searchState, index)))
      continue;
    all.push_back({{std::nullopt, write}, arrival, isChange, false, isFollowUp});
  }
}

/// The early-end reduction: whether no pod is or will be pending, and the scheduler has forgotten
/// those that were. Handlers may still write the cache, but no property looks at it then, so next()
/// maps all such states to one.
bool TransitionSystem::isOver(const SearchState& searchState) const {
  const State& state = searchState.state;
  const auto& [active, backoff, unschedulable, gated, reasons] = state.queue.gauges;
  return has(Reduction::EarlyEnd) && searchState.arrived == environment_.allArrivals() &&
         state.queue.entries.empty() && state.cycles.empty() && state.preemptions.empty() &&
         state.informers.empty() && state.assumed.empty() && state.queue.nominations.empty() &&
         state.queue.inFlightEvents.empty() &&
         std::ranges::count(state.listeners, unscheduledPods, &Notification::channel) == 0 &&
         (active | backoff | unschedulable | gated | reasons) == 0 &&
         testbed_.monitor.oracle().pendingPodsIn(state.api).empty();
}

RemainingBudget TransitionSystem::remainingBudget(const SearchState& searchState) const {
  return {mayChange(searchState), searchState.arrived != environment_.allArrivals()};
}

/// A step that commutes with all others, and so can be taken at once.
std::optional<Step> TransitionSystem::localStep(const State& state, RemainingBudget budget) const {
  std::optional<Step> step;
  if (hasOpenGate(state)) return step;
  if (has(Reduction::LateStatusUpdates)) step = independence_.informingOfOwnStatusUpdate(state);
  if (!step && has(Reduction::LocalSteps)) step = independence_.localStep(state, budget);
  if (!step && has(Reduction::SilentMoves)) step = independence_.skippedMove(state, budget);
  return step;
}

/// The new value of SearchState::cause, once `choice` has led from `from` to `state`.
std::uint8_t TransitionSystem::causeAfter(const SearchState& from, const Choice& choice,
                                          const State& state) const {
  const bool isChange = choice.isChange();
  if (!isChange && from.cause == 0) return 0;
  const Oracle& oracle = testbed_.monitor.oracle();
  // No wake-up can be lost if no pod fits, or if every pending pod has been assumed.
  if (oracle.podsThatWouldGetBound(state.api).empty() ||
      (state.queue.entries.empty() &&
       state.assumed.size() >= oracle.pendingPodsIn(state.api).size()))
    return 0;
  if (!isChange || placements(oracle, state.api) <= placements(oracle, from.state.api))
    return from.cause;
  const Write& write = choice.input.write;
  const std::string kind = changeKind(testbed_.revisions.find(write.before),
                                      testbed_.revisions.find(write.after), false);
  return static_cast<std::uint8_t>(1 + (std::hash<std::string>()(kind) % 255));
}

SearchState TransitionSystem::next(const SearchState& from, const Choice& choice,
                                   Observations& seen, Trace* trace) const {
  SearchState searchState = from;
  searchState.arrived |= choice.arrival;
  if (choice.spends) {
    ++searchState.spent;
    searchState.permitTimedOutEarly |=
        choice.input.step && choice.input.step->kind == StepKind::Timeout;
  }
  if (choice.endsChanges) {
    searchState.arrived = environment_.allArrivals();
    searchState.spent = static_cast<std::uint8_t>(bounds_.changes);
  }
  State& state = searchState.state;
  const auto take = [&](Step step) {
    // The search never sees the states between fused steps, so their invariants are checked here.
    testbed_.monitor.checkInvariants(state, seen);
    advance(testbed_, state, {step}, seen);
    if (trace != nullptr) trace->append(testbed_.scheduler, {step});
  };
  const auto takeHead = [&](StepKind action, const SmallVector<Notification>& fifos,
                            Channel channel) {
    const auto head = std::ranges::find(fifos, channel, &Notification::channel);
    take({action, static_cast<std::uint16_t>(head - fifos.begin())});
  };
  const Input& input = choice.input;
  const auto listener = choice.isChange() ? lazyListenerOf(input.write) : std::nullopt;
  if (listener == toIndex(Kind::Pod)) {
    // A lazy write to an assigned pod counts as having been made before the writes to other pods
    // that its listener has not handled yet. It therefore goes to the front of that listener's
    // FIFO.
    SmallVector<Notification> later = std::exchange(state.informers, {});
    advance(testbed_, from.state, state, input, seen);
    state.informers = std::move(later);
    const auto fifo =
        std::ranges::equal_range(state.listeners, *listener, {}, &Notification::channel);
    std::ranges::rotate(fifo, fifo.end() - 1);
    if (trace != nullptr) trace->backdate(testbed_.scheduler, input.write);
  } else {
    advance(testbed_, from.state, state, input, seen);
    if (trace != nullptr) trace->append(testbed_.scheduler, input);
  }
  if (listener) {
    if (state.informsOfAll) takeHead(StepKind::Inform, state.informers, *listener);
    takeHead(StepKind::Handle, state.listeners, *listener);
  } else if (arrivesEarly_ && from.arrived == 0 && choice.arrival != 0) {
    take({StepKind::Inform});
    take({StepKind::Handle});
  }
  const RemainingBudget budget = remainingBudget(searchState);
  while (const std::optional<Step> step = localStep(state, budget)) take(*step);
  if (has(Reduction::UnansweredEvents)) independence_.pruneInFlightEvents(state, budget);
  searchState.cause = causeAfter(from, choice, state);
  if (isOver(searchState)) searchState = {{}, searchState.arrived, 0, false, 0};
  return searchState;
}

}  // namespace schedcheck
