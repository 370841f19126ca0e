#include "checker/reduction/step_follower.hpp"

#include <algorithm>
#include <functional>

#include "reference/actors.hpp"
#include "support/state_compressor.hpp"

namespace schedcheck {
namespace {

template <class Item>
std::optional<std::uint16_t> positionOf(const Item& item, const SmallVector<Item>& list) {
  const auto* at = std::ranges::find_if(list, std::bind_front(compression::Same(), item));
  return at == list.end() ? std::nullopt
                          : std::optional(static_cast<std::uint16_t>(at - list.data()));
}

}  // namespace

std::optional<std::uint16_t> StepFollower::bringToHead(const Notification& notification,
                                                       StepKind kind) {
  for (;;) {
    const State& state = run_.end;
    const auto& fifos = kind == StepKind::Inform ? state.informers : state.listeners;
    const auto position = positionOf(notification, fifos);
    if (!position) return position;
    std::uint16_t head = *position;
    while (head > 0 &&
           fifoOf(framework_, state, fifos[head - 1]) == fifoOf(framework_, state, notification))
      --head;
    if (head == *position) return head;
    run_.append(scheduler_, {Step{kind, head}});
  }
}

bool StepFollower::take(const TraceStep& traceStep) {
  const auto& [before, input, stepLog] = traceStep;
  const State& state = run_.end;
  if (!input.step) {
    const RevisionStore& revisions = framework_.revisions();
    const ObjectKey& name = revisions[latestOf(input.write.before, input.write.after)].name;
    if (revisions.lookUp(state.api, name) != input.write.before) return false;
    run_.append(scheduler_, input);
    return true;
  }
  Step step = *input.step;
  std::optional<std::uint16_t> position = step.actor;
  if (step.kind == StepKind::Inform) {
    // The real run has no step for a notification that no lister shows.
    if (!state.informsOfAll && !needsInforming(framework_, before.informers[step.actor]))
      return true;
    position = bringToHead(before.informers[step.actor], step.kind);
  } else if (step.kind <= StepKind::Relist) {
    // The notification can still be behind some that the informer never got to in the given run.
    const Notification& notification = before.listeners[step.actor];
    while (!positionOf(notification, state.listeners)) {
      const auto channel =
          static_cast<Channel>(framework_.revisions()[notification.latest()].name.kind);
      const auto* head = std::ranges::find(state.informers, channel, &Notification::channel);
      if (head == state.informers.end()) return false;
      run_.append(scheduler_, {Step{StepKind::Inform,
                                    static_cast<std::uint16_t>(head - state.informers.data())}});
    }
    position = bringToHead(notification, StepKind::Handle);
  } else if (isCycleStep(step.kind)) {
    position = positionOf(before.cycles[step.actor], state.cycles);
  } else if (isPreemptionStep(step.kind)) {
    position = positionOf(before.preemptions[step.actor], state.preemptions);
  } else if (step.kind == StepKind::BackoffFlush || step.kind == StepKind::Gate) {
    position = positionOf(before.queue.entries[step.actor], state.queue.entries);
  } else if (step.kind == StepKind::Control) {
    const auto& due = scheduler_.controllerSteps(state.api);
    const Write& wanted = scheduler_.controllerSteps(before.api)[step.actor].write;
    const auto same = std::ranges::find(due, wanted, &ControllerStep::write);
    if (same == due.end()) return false;
    position = static_cast<std::uint16_t>(same - due.begin());
  }
  if (!position) return false;
  step.actor = *position;
  const auto isIt = [&](Step other) {
    return other.kind == step.kind && other.actor == step.actor && other.choice == step.choice;
  };
  if (std::ranges::none_of(scheduler_.steps(state), isIt)) return false;
  run_.append(scheduler_, {step});
  return true;
}

}  // namespace schedcheck
