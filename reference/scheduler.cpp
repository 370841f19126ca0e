#include "reference/scheduler.hpp"

#include <algorithm>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

std::uint16_t narrow(std::size_t position) {
  return static_cast<std::uint16_t>(position);
}

void addHeads(const Framework& framework, const Small<Notification>& fifos, Action action,
              Steps& steps) {
  for (std::size_t i = 0; i < fifos.size(); ++i) {
    if (i == 0 || fifoOf(framework, fifos[i]) != fifoOf(framework, fifos[i - 1]))
      steps.push_back({action, narrow(i)});
  }
}

void addChoices(Step step, std::size_t count, Steps& steps) {
  for (std::size_t choice = 0; choice < count; ++choice)
    steps.push_back({step.action, step.actor, narrow(choice)});
}

void elapse(State& state, std::uint16_t seconds) {
  for (Entry& entry : state.queue.entries) {
    entry.backoff.secondsLeft -= std::min(entry.backoff.secondsLeft, seconds);
  }
  for (Cycle& cycle : state.cycles) cycle.waitLeft -= std::min(cycle.waitLeft, seconds);
}

/// Drops the cycles that have ended, and gives the rest one order.
void tidy(const Catalog& catalog, Small<Cycle>& cycles) {
  const auto ended = std::ranges::remove(cycles, RevId::None, &Cycle::pod);
  cycles.erase(ended.begin(), ended.end());
  sortStably(catalog, cycles.begin(), cycles.end());
}

/// The order in which actors go when nothing races.
int urgency(const Release& release, const State& state, Step step) {
  if (step.action == Action::Inform || step.action == Action::Handle) return 0;
  // A goroutine with no call to make is past this before the failure handler reaches the queue.
  if (step.action == Action::ClearNominations && release.has(Feature::PatientEviction)) return 0;
  if (isEvictionAction(step.action)) return 2;
  if (step.action == Action::BackoffFlush) return 4;
  if (step.action == Action::Pop) return 5;
  return state.cycles[step.actor].binding ? 3 : 1;
}

/// For a timer, the seconds until it fires.
std::uint16_t delayOf(const State& state, Step step) {
  if (step.action == Action::Timeout) return state.cycles[step.actor].waitLeft;
  if (step.action != Action::BackoffFlush) return 0;
  return state.queue.entries[step.actor].backoff.secondsLeft;
}

/// Its pod. Of several for pods of one name that are at the same step, the others are "#2" and so
/// on.
template <class Actor>
std::string actorName(const Catalog& catalog, const Small<Actor>& actors, std::size_t position,
                      RevId Actor::* pod) {
  const Actor& actor = actors[position];
  const Name& name = catalog[actor.*pod].name;
  const auto earlier = std::count_if(actors.data(), &actor, [&](const Actor& other) {
    return other.next == actor.next && catalog[other.*pod].name == name;
  });
  return name.text() + (earlier == 0 ? "" : " #" + std::to_string(earlier + 1));
}

std::string channelName(Channel channel, Action action) {
  if (channel == unscheduledPods) return "UnscheduledPod";
  const auto kind = static_cast<Kind>(channel);
  return kind == Kind::Pod && action == Action::Handle ? "AssignedPod" : info(kind).name;
}

}  // namespace

State Scheduler::start(ViewId objects, bool timed) const {
  std::vector<RevId> cached;
  std::vector<RevId> pods;
  for (const RevId id : catalog().contents(objects)) {
    const Revision& object = catalog()[id];
    if (object.finished) continue;
    if (object.is(Kind::Node) || !object.node.empty()) cached.push_back(id);
    if (object.is(Kind::Pod) && catalog()[catalog().firstRevision(object.slot)].node.empty()) {
      pods.push_back(id);
    }
  }
  State state{};
  state.api = objects;
  state.cache = catalog().viewOf(cached);
  state.podLister = catalog().viewOf(pods);
  state.listers = framework_.listersInStepWith(objects);
  state.timed = timed;
  Journal journal;
  const Context context{framework_, catalog(), state, journal};
  for (const RevId id : pods) {
    if (catalog()[id].isPending() && setup().profileOf(catalog()[id]) != nullptr) {
      Queue(context).add(id);
    }
  }
  return state;
}

void Scheduler::write(State& state, RevId before, RevId after, Journal& journal) const {
  writeToApi({framework_, catalog(), state, journal}, before, after);
}

void Scheduler::addCycleSteps(const State& state, std::uint16_t position, Steps& steps) const {
  const Cycle& cycle = state.cycles[position];
  const Step step{cycle.next, position};
  if (cycle.next == Action::Attempt) {
    const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
    const DryRun* dryRun = dryRunFor(framework_, state, attempt);
    const std::size_t choices =
        dryRun != nullptr ? dryRun->choices.size() : attempt.feasible.size();
    addChoices(step, std::max<std::size_t>(choices, 1) * attempt.rejectors.size(), steps);
  } else if (cycle.next == Action::Permit) {
    if (isPermitDecided(framework_, state, cycle)) steps.push_back(step);
    for (const PluginId id : framework_.profileOf(cycle.pod).at(Point::Permit)) {
      if ((cycle.waitingFor & only(id)) != 0) steps.push_back({Action::Timeout, position, id});
    }
  } else if (cycle.next == Action::Requeue) {
    addChoices(step, popMayOvertakeDone(framework_, state, cycle) ? 2 : 1, steps);
  } else if (cycle.next != Action::AwaitEviction) {
    addChoices(step, cycle.next == Action::Bind ? 3 : 1, steps);
  }
}

Steps Scheduler::steps(const State& state) const {
  Steps steps;
  addHeads(framework_, state.informers, Action::Inform, steps);
  addHeads(framework_, state.listeners, Action::Handle, steps);
  const bool loopIsFree = std::ranges::all_of(state.cycles, &Cycle::binding);
  if (loopIsFree && Queue::head(state.queue, setup().release)) {
    steps.push_back({Action::Pop});
  }
  for (std::size_t i = 0; i < state.cycles.size(); ++i) addCycleSteps(state, narrow(i), steps);
  for (std::size_t i = 0; i < state.evictions.size(); ++i) {
    const Action next = state.evictions[i].next;
    addChoices({next, narrow(i)}, next == Action::Evict ? 2 : 1, steps);
  }
  const auto& entries = state.queue.entries;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (isBackingOff(entries[i])) steps.push_back({Action::BackoffFlush, narrow(i)});
  }
  if (std::ranges::count(entries, SubQueue::Pool, &Entry::where) > 0) {
    steps.push_back({Action::PoolFlush});
  }
  return steps;
}

std::optional<Fault> Scheduler::faultOf(const State& state, Step step) const {
  if (step.action == Action::PoolFlush) return Fault::PoolFlush;
  if (step.action == Action::Bind && step.choice != 0) return Fault::Bind;
  if (step.action == Action::Evict && step.choice != 0) return Fault::Eviction;
  if (step.action != Action::Timeout) return std::nullopt;
  // A timeout is in the course of things once nothing else can move.
  const bool early = std::ranges::any_of(steps(state), [&](Step other) {
    return other.action != Action::Timeout && other.action != Action::PoolFlush &&
           (other.action != Action::BackoffFlush ||
            !repeatsItsError(state, state.queue.entries[other.actor]));
  });
  return early ? std::optional(Fault::PermitTimeout) : std::nullopt;
}

Steps Scheduler::calmSteps(const State& state, const std::function<bool(Step)>& isHeld) const {
  if (atRest(state)) {
    std::uint16_t longest = 0;
    for (const Entry& entry : state.queue.entries) {
      longest = std::max(longest, entry.backoff.secondsLeft);
    }
    return longest == 0 ? Steps{} : Steps{{Action::Tick, 0, longest}};
  }
  Steps all = steps(state);
  const auto faults = std::ranges::remove_if(all, [&](Step step) {
    if (isHeld && isHeld(step)) return true;
    return step.action == Action::Requeue
               ? step.choice != 0
               : step.action != Action::Timeout && faultOf(state, step).has_value();
  });
  all.erase(faults.begin(), faults.end());
  if (all.empty()) return all;
  const Step first = *std::ranges::min_element(all, {}, [&](Step step) {
    return std::tuple(delayOf(state, step), step.action == Action::Timeout,
                      urgency(setup().release, state, step));
  });
  if (const std::uint16_t delay = delayOf(state, first); delay > 0) {
    return {{Action::Tick, 0, delay}};
  }
  const auto rest = std::ranges::remove_if(
      all, [&](Step step) { return step.action != first.action || step.actor != first.actor; });
  all.erase(rest.begin(), rest.end());
  return all;
}

void Scheduler::apply(State& state, Step step, Journal& journal) const {
  const Context context{framework_, catalog(), state, journal};
  switch (step.action) {
    case Action::Inform: return inform(context, step.actor);
    case Action::Handle: return handle(context, step.actor);
    case Action::BackoffFlush: return Queue(context).flushBackoff(step.actor);
    case Action::PoolFlush: return Queue(context).flushPool();
    case Action::Tick: return elapse(state, step.choice);
    case Action::Age:
      for (Entry& entry : state.queue.entries) {
        if (entry.age <= poolSeconds(setup().release)) ++entry.age;
      }
      return elapse(state, 1);
    case Action::Pop: pop(context); break;
    case Action::Snapshot: takeSnapshot(context, state.cycles[step.actor]); break;
    case Action::Attempt: finishAttempt(context, state.cycles[step.actor], step.choice); break;
    default:
      if (isEvictionAction(step.action)) return continueEviction(context, step);
      if (step.action >= Action::Lookup) {
        continueFailure(context, state.cycles[step.actor], step);
      } else {
        continueBinding(context, state.cycles[step.actor], step);
      }
  }
  tidy(catalog(), state.cycles);
}

bool Scheduler::repeatsItsError(const State& state, const Entry& entry) const {
  if (entry.where != SubQueue::Error || catalog()[entry.pod].terminating) return false;
  const Attempt::Outcome outcome = attemptFor(framework_, state, entry.pod, state.cache).outcome;
  return outcome == Attempt::Outcome::NoNodes || outcome == Attempt::Outcome::Error;
}

bool Scheduler::atRest(const State& state) const {
  return state.informers.empty() && state.listeners.empty() && state.cycles.empty() &&
         state.evictions.empty() &&
         std::ranges::all_of(state.queue.entries, [&](const Entry& entry) {
           return entry.where == SubQueue::Pool || repeatsItsError(state, entry);
         });
}

std::string Scheduler::choiceName(const State& state, Step step) const {
  if (step.action == Action::Bind || step.action == Action::Evict) {
    return std::array{"", "fails", "reply-lost"}.at(step.choice);
  }
  if (step.action == Action::Timeout) {
    return framework_.profileOf(state.cycles[step.actor].pod)
        .nameOf(static_cast<PluginId>(step.choice));
  }
  if (step.action == Action::Requeue) return step.choice == 0 ? "" : "popped-before-done";
  if (step.action != Action::Attempt) return "";
  const Cycle& cycle = state.cycles[step.actor];
  const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
  if (!attempt.feasible.empty()) return attempt.feasible[step.choice].text();
  const DryRun* dryRun = dryRunFor(framework_, state, attempt);
  const std::size_t sets = attempt.rejectors.size();
  std::vector<std::string> parts;
  if (dryRun != nullptr && !dryRun->choices.empty()) {
    std::vector<std::string> victims;
    for (const RevId victim : dryRun->choices[step.choice / sets].victims)
      victims.push_back(catalog()[victim].name.text());
    parts.push_back("preempt " + join(victims));
  }
  if (sets > 1) {
    parts.push_back("blame " + join(framework_.profileOf(cycle.pod).namesOf(
                                   attempt.rejectors[step.choice % sets])));
  }
  return join(parts, "; ");
}

StepName Scheduler::nameOf(const State& state, Step step) const {
  std::string of;
  if (step.action == Action::Inform || step.action == Action::Handle) {
    const auto& fifos = step.action == Action::Inform ? state.informers : state.listeners;
    of = channelName(fifos[step.actor].channel, step.action);
  } else if (isCycleAction(step.action)) {
    of = actorName(catalog(), state.cycles, step.actor, &Cycle::pod);
  } else if (isEvictionAction(step.action)) {
    of = actorName(catalog(), state.evictions, step.actor, &Eviction::preemptor);
  } else if (step.action == Action::BackoffFlush) {
    of = catalog()[state.queue.entries[step.actor].pod].name.text();
  }
  return {actionNames.at(static_cast<std::size_t>(step.action)), of, choiceName(state, step)};
}

}  // namespace schedcheck
