#include "checker/explore/transition_system.hpp"

#include <algorithm>
#include <bit>

#include "checker/explore/symmetry.hpp"
#include "checker/trace/violation_id.hpp"
#include "properties/liveness.hpp"
#include "reference/framework/plugin_analysis.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// No handler or goroutine is at work. Pods may be queued, or wait at Permit.
bool isLull(const State& state) {
  return state.informers.empty() && state.listeners.empty() && state.evictions.empty() &&
         std::ranges::all_of(state.cycles,
                             [](const Cycle& cycle) { return cycle.next == StepKind::Permit; });
}

/// Whether any pod that comes first enters activeQ, whatever has changed by then. It can wait there
/// for all the changes that would have come before it.
bool mayArriveEarly(const Testbed& testbed, const Environment& environment, const State& start) {
  const Framework& framework = testbed.scheduler.framework();
  if (!gatesByPodAlone(framework.setup())) return false;
  return std::ranges::all_of(environment.options(), [&](const Environment::Option& option) {
    const auto admits = [&](PluginId id) {
      return framework.ask(ExtensionPoint::PreEnqueue, id, option.created, {}, {}, start.listers)
          .ok();
    };
    return option.arrival == 0 ||
           (!option.isChange &&
            std::ranges::all_of(framework.profileOf(option.created).at(ExtensionPoint::PreEnqueue),
                                admits));
  });
}

/// A write for one listener alone waits while that is busy, or while a cycle goes first.
bool mustWait(const State& state, std::optional<Channel> listener, bool cycleFirst) {
  if (!listener) return false;
  return cycleFirst || std::ranges::any_of(state.listeners, [&](const Notification& one) {
           return one.channel == listener && (one.progress > 0 || listener != number(Kind::Pod));
         });
}

/// The number of pairs of a pending pod and a node to which it could be bound.
std::size_t placements(const Oracle& oracle, ObjectSetId api) {
  std::size_t count = 0;
  for (const RevisionId pod : oracle.podsThatWouldGetBound(api))
    count += oracle.fit(oracle.onApi(pod, api)).feasible.size();
  return count;
}

bool yieldsToCycle(const Choice& choice) {
  return choice.input.step && choice.input.step->action != StepKind::Inform &&
         !isCycleAction(choice.input.step->action);
}

}  // namespace

TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   Bounds bounds, State start)
    : testbed_(testbed),
      environment_(environment),
      bounds_(bounds),
      start_(std::move(start)),
      independence_(testbed.scheduler.framework(), environment.possible()),
      digester_(std::make_shared<PositionDigester>()) {
  start_.informsOfAll = !has(Reduction::UnreadListers);
}

// A calm run has no pod wait in activeQ, and breaks ties between its actors by their slots.
TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   Bounds bounds)
    : TransitionSystem(testbed, environment, bounds,
                       testbed.scheduler.start(environment.initial(), bounds.calm)) {
  if (bounds.calm) return;
  arrivesEarly_ = has(Reduction::EarlyArrival) && mayArriveEarly(testbed, environment, start_);
  if (!has(Reduction::Symmetry)) return;
  const auto classes =
      findSymmetryClasses(environment, testbed.scheduler.setup(), testbed.revisions);
  if (!classes.empty()) symmetry_ = std::make_shared<Symmetry>(testbed.revisions, classes);
}

TransitionSystem TransitionSystem::whole() const {
  TransitionSystem machine = *this;
  machine.bounds_.shard = {};
  return machine;
}

Oracle::Pods TransitionSystem::owed(const State& state) const {
  if (!bounds_.liveness || bounds_.calm) return {};
  return podsThatFit(testbed_.monitor.oracle(), testbed_.revisions, state);
}

bool TransitionSystem::lags(const State& state) const {
  const RevisionStore& revisions = testbed_.revisions;
  const auto head = Queue::head(state.queue, testbed_.scheduler.setup().release);
  const ObjectId slot = revisions.objectIdOf(state.queue.entries[head.value_or(0)].pod);
  const auto isIt = [&](RevisionId pod) { return revisions.objectIdOf(pod) == slot; };
  const auto isOwnPatch = [&](const Notification& one) {
    return one.before != RevisionId::None && one.after != RevisionId::None && isIt(one.after) &&
           revisions[one.after].isPending() &&
           revisions[one.before].status() != revisions[one.after].status();
  };
  return std::ranges::count_if(state.cycles, isIt, &Cycle::pod) +
             std::ranges::count_if(state.evictions, isIt, &Preemption::preemptor) +
             std::ranges::count_if(state.informers, isOwnPatch) +
             std::ranges::count_if(state.listeners, isOwnPatch) >
         bounds_.lag;
}

/// A write that only one listener sees may as well wait until that is free, and be handled at once.
std::optional<Channel> TransitionSystem::lazyListenerOf(const Write& write) const {
  if (!has(Reduction::LazyWrites) || !independence_.isForListenerAlone(write)) return std::nullopt;
  const Kind kind = testbed_.revisions[latestOf(write.before, write.after)].name.kind;
  if (kind == Kind::Pod && start_.informsOfAll) return std::nullopt;
  return static_cast<Channel>(kind);
}

/// Idle echoes are taken only where they would keep the scheduler from resting, or make a loop
/// unfair. A loop requeues some pod, or has timers alone.
void TransitionSystem::putOffEchoes(const SearchState& position, std::vector<Choice>& all) const {
  const State& state = position.state;
  if (!has(Reduction::LateEchoes) || !independence_.mayEchoesWait(state, prospectOf(position)))
    return;
  const auto echo = std::ranges::find_if(all, [&](const Choice& choice) {
    const std::optional<Step>& step = choice.input.step;
    return step->action == StepKind::Handle &&
           state.listeners[step->actor].channel == unscheduledPods;
  });
  const auto waitsForTimer = [](const QueuedPodInfo& entry) {
    return entry.where == SubQueue::Unschedulable || entry.where == SubQueue::Error ||
           entry.gate != 0;
  };
  const bool rests =
      state.cycles.empty() && std::ranges::all_of(state.queue.entries, waitsForTimer);
  const bool isQuiet = state.informers.empty() && echo->input.step->actor == 0;
  echo->closes = true;
  const bool isDue =
      isQuiet && (rests || (std::ranges::count(state.cycles, StepKind::Requeue, &Cycle::next) > 0 &&
                            !owed(state).empty()));
  if (!isDue) all.erase(echo);
}

/// An item is an option of the environment or, after those, a kind of fault. The shards take turns
/// with them, for each pod that can be the first of those that have come.
bool TransitionSystem::maySpendOn(const SearchState& position, std::size_t item) const {
  if (position.spent > 0 || bounds_.shard.isWhole()) return position.spent < bounds_.changes;
  const auto pod = static_cast<std::size_t>(std::countr_zero(position.arrived)) % maxPendingPods;
  return bounds_.changes > 0 &&
         bounds_.shard.owns((pod * (environment_.options().size() + faultNames().size())) + item);
}

bool TransitionSystem::choices(const SearchState& position, std::vector<Choice>& all) const {
  all.clear();
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = position.state;
  const auto& options = environment_.options();
  bool complete = true;
  for (const Step step : bounds_.calm ? scheduler.sequentialSteps(state) : scheduler.steps(state)) {
    const bool free = bounds_.calm ||
                      (step.action == StepKind::PoolFlush && isLull(state) && !owed(state).empty());
    if (step.action == StepKind::Pop && lags(state)) {
      complete = false;
    } else if (const auto fault = scheduler.faultOf(state, step); free || !fault) {
      all.push_back({{step}, 0, false});
    } else if (maySpendOn(position, options.size() + number(*fault)) &&
               environment_.allows(*fault)) {
      all.push_back({{step}, 0, true});
    }
  }
  if ((bounds_.calm && !all.empty()) || (state.api == ObjectSetId::Empty && isOver(position)))
    return complete;
  const bool cycleFirst = has(Reduction::CycleFirst) && !bounds_.calm &&
                          independence_.mayCycleGoFirst(state, prospectOf(position));
  if (cycleFirst) {
    std::erase_if(all, yieldsToCycle);
  } else if (complete) {
    putOffEchoes(position, all);
  }
  const bool mayChange =
      position.spent < bounds_.changes && (!arrivesEarly_ || position.arrived != 0);
  const bool mayWait = cycleFirst || !state.listeners.empty();
  const auto waits = [&](const Write& write) {
    return mayWait && mustWait(state, lazyListenerOf(write), cycleFirst);
  };
  for (const auto& [write, index, isChange, arrival, isFollowUp] :
       environment_.opportunities(state.api, mayChange)) {
    if ((position.arrived & arrival) != 0 || ((isChange || isFollowUp) && waits(write)) ||
        (isChange && !maySpendOn(position, index)))
      continue;
    all.push_back({{std::nullopt, write}, arrival, isChange, false, isFollowUp});
  }
  return complete;
}

/// No pod is or will be pending, and the scheduler has forgotten those that were. All that can
/// still happen is that handlers write the cache, which no property looks at.
bool TransitionSystem::isOver(const SearchState& position) const {
  const State& state = position.state;
  const auto& [active, backoff, unschedulable, gated] = state.queue.gauges;
  return has(Reduction::EarlyEnd) && position.arrived == environment_.allArrivals() &&
         state.queue.entries.empty() && state.cycles.empty() && state.evictions.empty() &&
         state.informers.empty() && state.assumed.empty() && state.queue.nominations.empty() &&
         state.queue.log.empty() &&
         std::ranges::count(state.listeners, unscheduledPods, &Notification::channel) == 0 &&
         (active | backoff | unschedulable | gated) == 0 &&
         testbed_.monitor.oracle().waitingPods(state.api).empty();
}

RemainingBudget TransitionSystem::prospectOf(const SearchState& position) const {
  return {mayChange(position), position.arrived != environment_.allArrivals()};
}

std::optional<Step> TransitionSystem::localStep(const State& state,
                                                RemainingBudget prospect) const {
  std::optional<Step> step;
  if (has(Reduction::LateEchoes)) step = independence_.informingOfEcho(state);
  if (!step && has(Reduction::LocalSteps)) step = independence_.localStep(state, prospect);
  if (!step && has(Reduction::SilentMoves)) step = independence_.silentMove(state, prospect);
  return step;
}

std::uint8_t TransitionSystem::causeAfter(const SearchState& from, const Choice& choice,
                                          const State& state) const {
  const bool isChange = choice.isChange();
  if (!isChange && from.cause == 0) return 0;
  const Oracle& oracle = testbed_.monitor.oracle();
  // A pod that has been assumed has had its wake-up.
  if (oracle.podsThatWouldGetBound(state.api).empty() ||
      (state.queue.entries.empty() && state.assumed.size() >= oracle.waitingPods(state.api).size()))
    return 0;
  if (!isChange || placements(oracle, state.api) <= placements(oracle, from.state.api))
    return from.cause;
  const Write& write = choice.input.write;
  const std::string kind = changeKind(testbed_.revisions.find(write.before),
                                      testbed_.revisions.find(write.after), false);
  return static_cast<std::uint8_t>(1 + (std::hash<std::string>()(kind) % 255));
}

SearchState TransitionSystem::next(const SearchState& from, const Choice& choice,
                                   Observations& seen, Trace* execution) const {
  SearchState position = from;
  position.arrived |= choice.arrival;
  if (choice.spends) {
    ++position.spent;
    position.hurried |= choice.input.step && choice.input.step->action == StepKind::Timeout;
  }
  if (choice.closes) {
    position.arrived = environment_.allArrivals();
    position.spent = static_cast<std::uint8_t>(bounds_.changes);
  }
  State& state = position.state;
  const auto take = [&](Step step) {
    // The search never sees the states between fused steps.
    testbed_.monitor.checkAccounts(state, seen);
    advance(testbed_, state, {step}, seen);
    if (execution != nullptr) execution->append(testbed_.scheduler, {step});
  };
  const auto takeHead = [&](StepKind action, const SmallVector<Notification>& fifos,
                            Channel channel) {
    const auto head = std::ranges::find(fifos, channel, &Notification::channel);
    take({action, static_cast<std::uint16_t>(head - fifos.begin())});
  };
  const Input& input = choice.input;
  const auto listener = choice.isChange() ? lazyListenerOf(input.write) : std::nullopt;
  if (listener == number(Kind::Pod)) {
    // It was made before the writes to other pods that the listener has yet to come to.
    SmallVector<Notification> later = std::exchange(state.informers, {});
    advance(testbed_, from.state, state, input, seen);
    state.informers = std::move(later);
    const auto fifo =
        std::ranges::equal_range(state.listeners, *listener, {}, &Notification::channel);
    std::ranges::rotate(fifo, fifo.end() - 1);
    if (execution != nullptr) execution->backdate(testbed_.scheduler, input.write);
  } else {
    advance(testbed_, from.state, state, input, seen);
    if (execution != nullptr) execution->append(testbed_.scheduler, input);
  }
  if (listener) {
    if (state.informsOfAll) takeHead(StepKind::Inform, state.informers, *listener);
    takeHead(StepKind::Handle, state.listeners, *listener);
  } else if (arrivesEarly_ && from.arrived == 0 && choice.arrival != 0) {
    take({StepKind::Inform});
    take({StepKind::Handle});
  }
  const RemainingBudget prospect = prospectOf(position);
  while (const std::optional<Step> step = localStep(state, prospect)) take(*step);
  if (has(Reduction::UnansweredEvents)) independence_.pruneLog(state, prospect);
  position.cause = causeAfter(from, choice, state);
  if (isOver(position)) position = {{}, position.arrived, 0, false, 0};
  return position;
}

}  // namespace schedcheck
