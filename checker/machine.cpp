#include "checker/machine.hpp"

#include <algorithm>

#include "properties/liveness.hpp"
#include "reference/queue.hpp"

namespace schedcheck {
namespace {

/// No handler or goroutine is at work. Pods may be queued, or wait at Permit.
bool isLull(const State& state) {
  return state.informers.empty() && state.listeners.empty() && state.evictions.empty() &&
         std::ranges::all_of(state.cycles,
                             [](const Cycle& cycle) { return cycle.next == Action::Permit; });
}

}  // namespace

Small<RevId> Machine::owed(const State& state) const {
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
  return bounds_.reductions && std::ranges::count(copies, Kind::Node, originalOf) == 0 &&
         testbed_.catalog[write.after == RevId::None ? write.before : write.after].is(Kind::Node);
}

bool Machine::choices(const Position& position, std::vector<Choice>& all) const {
  all.clear();
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = position.state;
  const bool maySpend = position.spent < bounds_.changes;
  bool complete = true;
  for (const Step step : bounds_.calm ? scheduler.calmSteps(state) : scheduler.steps(state)) {
    const bool free =
        bounds_.calm || (step.action == Action::PoolFlush && isLull(state) && !owed(state).empty());
    const auto fault = free ? std::nullopt : scheduler.faultOf(state, step);
    if (step.action == Action::Pop && lags(state)) {
      complete = false;
    } else if (!fault || (maySpend && environment_.allows(*fault))) {
      all.push_back({{step}, 0, fault.has_value()});
    }
  }
  if (bounds_.calm && !all.empty()) return complete;
  if (state.api == ViewId::Empty && isOver(position)) {
    return complete;
  }
  const bool nodesWait =
      !state.listeners.empty() && state.listeners[0].channel == number(Kind::Node);
  for (const Opportunity& one : environment_.opportunities(state.api, maySpend)) {
    if ((position.arrived & one.arrival) == 0 && !(nodesWait && isLazy(one.write))) {
      all.push_back({{std::nullopt, one.write}, one.arrival, one.isChange});
    }
  }
  return complete;
}

/// No pod is or will be pending, and the scheduler has forgotten those that were. All that can
/// still happen is that handlers write the cache, which no property looks at.
bool Machine::isOver(const Position& position) const {
  const State& state = position.state;
  return position.arrived == environment_.allArrivals() && state.queue.entries.empty() &&
         state.cycles.empty() && state.evictions.empty() && state.informers.empty() &&
         state.assumed.empty() && state.queue.nominations.empty() && state.queue.log.empty() &&
         std::ranges::count(state.listeners, unscheduledPods, &Notification::channel) == 0 &&
         testbed_.monitor.oracle().waitingPods(state.api).empty() &&
         packed(state.queue) == packed(QueueState{});
}

Position Machine::next(const Position& from, const Choice& choice, Observations& seen,
                       Execution* execution) const {
  Position position = from;
  position.arrived |= choice.arrival;
  if (choice.spends) {
    ++position.spent;
    position.hurried |= choice.input.step && choice.input.step->action == Action::Timeout;
  }
  for (Input input = choice.input;;) {
    advance(testbed_, position.state, input, seen);
    if (execution != nullptr) execution->append(testbed_.scheduler, input);
    if (!bounds_.reductions) return position;
    const bool handleNow = !input.step && isLazy(input.write);
    input = {handleNow ? Step{Action::Handle}
                       : localStep(testbed_.scheduler.framework(), position.state,
                                   environment_.possible())};
    if (!input.step) break;
  }
  pruneLog(testbed_.scheduler.framework(), position.state, environment_.possible());
  return isOver(position) ? Position{{}, position.arrived, 0, false} : position;
}

}  // namespace schedcheck
