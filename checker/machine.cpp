#include "checker/machine.hpp"

#include <algorithm>

namespace schedcheck {

Position Machine::initial() const {
  return {testbed_.scheduler.start(environment_.initial(), bounds_.calm), 0, 0, false};
}

std::size_t Machine::lagBound() const {
  // Room for each pod's creation, failure and binding, and for every change.
  return (3 * environment_.pendingPods().size()) + static_cast<std::size_t>(bounds_.changes);
}

bool Machine::lags(const State& state) const {
  const auto outstanding =
      std::ranges::count(state.informers, Channel{number(Kind::Pod)}, &Notification::channel) +
      std::ranges::count(state.listeners, unscheduledPods, &Notification::channel);
  return static_cast<std::size_t>(outstanding) + state.cycles.size() + state.evictions.size() >
         lagBound();
}

bool Machine::choices(const Position& position, std::vector<Choice>& all) const {
  all.clear();
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = position.state;
  const bool maySpend = position.spent < bounds_.changes;
  bool complete = true;
  for (const Step step : bounds_.calm ? scheduler.calmSteps(state) : scheduler.steps(state)) {
    const auto fault = bounds_.calm ? std::nullopt : scheduler.faultOf(state, step);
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
  for (const Opportunity& one : environment_.opportunities(state.api)) {
    if ((position.arrived & one.arrival) == 0 && (maySpend || !one.isChange)) {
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
    input = {testbed_.scheduler.localStep(position.state, environment_.possible())};
    if (!input.step) break;
  }
  return isOver(position) ? Position{{}, position.arrived, 0, false} : position;
}

}  // namespace schedcheck
