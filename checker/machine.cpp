#include "checker/machine.hpp"

#include <algorithm>
#include <bit>

#include "checker/symmetry.hpp"
#include "properties/liveness.hpp"
#include "reference/queue.hpp"
#include "reference/traits.hpp"

namespace schedcheck {
namespace {

/// No handler or goroutine is at work. Pods may be queued, or wait at Permit.
bool isLull(const State& state) {
  return state.informers.empty() && state.listeners.empty() && state.evictions.empty() &&
         std::ranges::all_of(state.cycles,
                             [](const Cycle& cycle) { return cycle.next == Action::Permit; });
}

/// Whether any pod that comes first enters activeQ, whatever has changed by then. It can wait there
/// for all the changes that would have come before it.
bool mayArriveEarly(const Testbed& testbed, const Environment& environment, const State& start) {
  const Framework& framework = testbed.scheduler.framework();
  if (!gatesByPodAlone(framework.setup())) return false;
  return std::ranges::all_of(environment.options(), [&](const Environment::Option& option) {
    const auto admits = [&](PluginId id) {
      return framework.ask(Point::PreEnqueue, id, option.created, {}, {}, start.listers).ok();
    };
    return option.arrival == 0 ||
           (!option.isChange &&
            std::ranges::all_of(framework.profileOf(option.created).at(Point::PreEnqueue), admits));
  });
}

}  // namespace

Machine::Machine(const Testbed& testbed, const Environment& environment, Bounds bounds, State start)
    : testbed_(testbed),
      environment_(environment),
      bounds_(bounds),
      start_(std::move(start)),
      independence_(testbed.scheduler.framework(), environment.possible()) {
  start_.informsOfAll = !has(Reduction::UnreadListers);
}

// A calm run has no pod wait in activeQ, and breaks ties between its actors by their slots.
Machine::Machine(const Testbed& testbed, const Environment& environment, Bounds bounds)
    : Machine(testbed, environment, bounds,
              testbed.scheduler.start(environment.initial(), bounds.calm)) {
  if (bounds.calm) return;
  arrivesEarly_ = has(Reduction::EarlyArrival) && mayArriveEarly(testbed, environment, start_);
  if (!has(Reduction::Symmetry)) return;
  const auto classes = findAlike(environment, testbed.scheduler.setup(), testbed.catalog);
  if (!classes.empty()) symmetry_ = std::make_shared<Symmetry>(testbed.catalog, classes);
}

Machine Machine::whole() const {
  Machine machine = *this;
  machine.bounds_.shard = {};
  return machine;
}

Oracle::Pods Machine::owed(const State& state) const {
  if (!bounds_.liveness || bounds_.calm) return {};
  return podsThatFit(testbed_.monitor.oracle(), testbed_.catalog, state);
}

bool Machine::lags(const State& state) const {
  const Catalog& catalog = testbed_.catalog;
  const auto head = Queue::head(state.queue, testbed_.scheduler.setup().release);
  const SlotId slot = catalog.slotOf(state.queue.entries[head.value_or(0)].pod);
  const auto isIt = [&](RevId pod) { return catalog.slotOf(pod) == slot; };
  const auto isOwnPatch = [&](const Notification& one) {
    return one.before != RevId::None && one.after != RevId::None && isIt(one.after) &&
           catalog[one.after].isPending() &&
           catalog[one.before].status() != catalog[one.after].status();
  };
  return std::ranges::count_if(state.cycles, isIt, &Cycle::pod) +
             std::ranges::count_if(state.evictions, isIt, &Eviction::preemptor) +
             std::ranges::count_if(state.informers, isOwnPatch) +
             std::ranges::count_if(state.listeners, isOwnPatch) >
         bounds_.lag;
}

/// Unless a plugin keeps a copy of the nodes, only their listener sees a write to one. So the write
/// may as well wait until the listener is free, and be handled at once.
bool Machine::isLazy(const Write& write) const {
  const auto& copies = testbed_.scheduler.setup().copies;
  return has(Reduction::LazyWrites) && std::ranges::count(copies, Kind::Node, originalOf) == 0 &&
         testbed_.catalog[write.after == RevId::None ? write.before : write.after].is(Kind::Node);
}

/// An item is an option of the environment or, after those, a kind of fault. The shards take turns
/// with them, for each pod that can be the first of those that have come.
bool Machine::maySpendOn(const Position& position, std::size_t item) const {
  if (position.spent > 0 || bounds_.shard.isWhole()) return position.spent < bounds_.changes;
  const auto pod = static_cast<std::size_t>(std::countr_zero(position.arrived)) % maxPendingPods;
  return bounds_.changes > 0 &&
         bounds_.shard.owns((pod * (environment_.options().size() + faultNames().size())) + item);
}

bool Machine::choices(const Position& position, std::vector<Choice>& all) const {
  all.clear();
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = position.state;
  const auto& options = environment_.options();
  bool complete = true;
  for (const Step step : bounds_.calm ? scheduler.calmSteps(state) : scheduler.steps(state)) {
    const bool free =
        bounds_.calm || (step.action == Action::PoolFlush && isLull(state) && !owed(state).empty());
    if (step.action == Action::Pop && lags(state)) {
      complete = false;
    } else if (const auto fault = scheduler.faultOf(state, step); free || !fault) {
      all.push_back({{step}, 0, false});
    } else if (maySpendOn(position, options.size() + number(*fault)) &&
               environment_.allows(*fault)) {
      all.push_back({{step}, 0, true});
    }
  }
  if ((bounds_.calm && !all.empty()) || (state.api == ViewId::Empty && isOver(position)))
    return complete;
  const bool nodesWait =
      !state.listeners.empty() && state.listeners[0].channel == number(Kind::Node);
  const bool mayChange =
      position.spent < bounds_.changes && (!arrivesEarly_ || position.arrived != 0);
  for (const auto& [write, index] : environment_.opportunities(state.api, mayChange)) {
    if (index == noOption) {
      all.push_back({{std::nullopt, write}});
    } else if ((position.arrived & options[index].arrival) == 0 && !(nodesWait && isLazy(write)) &&
               (!options[index].isChange || maySpendOn(position, index))) {
      all.push_back({{std::nullopt, write}, options[index].arrival, options[index].isChange});
    }
  }
  return complete;
}

/// No pod is or will be pending, and the scheduler has forgotten those that were. All that can
/// still happen is that handlers write the cache, which no property looks at.
bool Machine::isOver(const Position& position) const {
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

Prospect Machine::prospectOf(const Position& position) const {
  return {position.spent < bounds_.changes, position.arrived != environment_.allArrivals()};
}

std::optional<Step> Machine::localStep(const State& state, Prospect prospect) const {
  std::optional<Step> step;
  if (has(Reduction::LocalSteps)) step = independence_.localStep(state, prospect);
  if (!step && has(Reduction::SilentMoves)) step = independence_.silentMove(state, prospect);
  return step;
}

Position Machine::next(const Position& from, const Choice& choice, Observations& seen,
                       Execution* execution) const {
  Position position = from;
  position.arrived |= choice.arrival;
  if (choice.spends) {
    ++position.spent;
    position.hurried |= choice.input.step && choice.input.step->action == Action::Timeout;
  }
  State& state = position.state;
  advance(testbed_, from.state, state, choice.input, seen);
  if (execution != nullptr) execution->append(testbed_.scheduler, choice.input);
  const auto take = [&](Step step) {
    advance(testbed_, state, {step}, seen);
    if (execution != nullptr) execution->append(testbed_.scheduler, {step});
  };
  // Such a write is at the head of the FIFOs that come first.
  const bool isFirstPod = arrivesEarly_ && from.arrived == 0 && choice.arrival != 0;
  if (isFirstPod || (!choice.input.step && isLazy(choice.input.write))) {
    if (isFirstPod || state.informsOfAll) take({Action::Inform});
    take({Action::Handle});
  }
  const Prospect prospect = prospectOf(position);
  while (const std::optional<Step> step = localStep(state, prospect)) take(*step);
  if (has(Reduction::UnansweredEvents)) independence_.pruneLog(state, prospect);
  if (isOver(position)) position = {{}, position.arrived, 0, false};
  return position;
}

}  // namespace schedcheck
