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

void addHeads(const Framework& framework, const SmallVector<Notification>& fifos, StepKind action,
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
  for (QueuedPodInfo& entry : state.queue.entries) {
    entry.backoff.secondsLeft -= std::min(entry.backoff.secondsLeft, seconds);
  }
  for (Cycle& cycle : state.cycles) cycle.waitLeft -= std::min(cycle.waitLeft, seconds);
}

/// Drops the cycles that have ended, and gives the rest one order.
void tidy(const RevisionStore& revisions, SmallVector<Cycle>& cycles) {
  const auto ended = std::ranges::remove(cycles, RevisionId::None, &Cycle::pod);
  cycles.erase(ended.begin(), ended.end());
  sortStably(revisions, cycles.begin(), cycles.end());
}

/// The order in which actors go when nothing races.
int urgency(const Release& release, const State& state, Step step) {
  if (step.action == StepKind::Inform || step.action == StepKind::Handle) return 0;
  // A goroutine with no call to make is past this before the failure handler reaches the queue.
  if (step.action == StepKind::ClearNominations && release.has(Feature::PatientEviction)) return 0;
  if (isEvictionAction(step.action)) return 2;
  if (step.action == StepKind::BackoffFlush) return 4;
  if (step.action == StepKind::Pop) return 5;
  return state.cycles[step.actor].binding ? 3 : 1;
}

/// For a timer, the seconds until it fires.
std::uint16_t delayOf(const State& state, Step step) {
  if (step.action == StepKind::Timeout) return state.cycles[step.actor].waitLeft;
  if (step.action != StepKind::BackoffFlush) return 0;
  return state.queue.entries[step.actor].backoff.secondsLeft;
}

/// Its pod. Of several for pods of one name that are at the same step, the others are "#2" and so
/// on.
template <class Actor>
std::string actorName(const RevisionStore& revisions, const SmallVector<Actor>& actors,
                      std::size_t position, RevisionId Actor::* pod) {
  const Actor& actor = actors[position];
  const ObjectKey& name = revisions[actor.*pod].name;
  const auto earlier = std::count_if(actors.data(), &actor, [&](const Actor& other) {
    return other.next == actor.next && revisions[other.*pod].name == name;
  });
  return name.text() + (earlier == 0 ? "" : " #" + std::to_string(earlier + 1));
}

std::string channelName(Channel channel, StepKind action) {
  if (channel == unscheduledPods) return "UnscheduledPod";
  const auto kind = static_cast<Kind>(channel);
  return kind == Kind::Pod && action == StepKind::Handle ? "AssignedPod" : info(kind).name;
}

}  // namespace

State Scheduler::start(ObjectSetId objects, bool timed) const {
  std::vector<RevisionId> cached;
  std::vector<RevisionId> pods;
  for (const RevisionId id : revisions().contents(objects)) {
    const Revision& object = revisions()[id];
    if (object.finished) continue;
    if (object.is(Kind::Node) || !object.node.empty()) cached.push_back(id);
    if (object.is(Kind::Pod) && revisions()[revisions().firstRevision(object.slot)].node.empty()) {
      pods.push_back(id);
    }
  }
  State state{};
  state.api = objects;
  state.cache = revisions().viewOf(cached);
  state.podLister = revisions().viewOf(pods);
  state.listers = framework_.listersInStepWith(objects);
  state.timed = timed;
  StepLog stepLog;
  const Context context{framework_, revisions(), state, stepLog};
  for (const RevisionId id : pods) {
    if (revisions()[id].isPending() && setup().profileOf(revisions()[id]) != nullptr) {
      Queue(context).add(id);
    }
  }
  return state;
}

void Scheduler::write(State& state, RevisionId before, RevisionId after, StepLog& stepLog) const {
  writeToApi({framework_, revisions(), state, stepLog}, before, after);
}

void Scheduler::addCycleSteps(const State& state, std::uint16_t position, Steps& steps) const {
  const Cycle& cycle = state.cycles[position];
  const Step step{cycle.next, position};
  if (cycle.next == StepKind::Attempt) {
    const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
    const DryRun* dryRun = dryRunFor(framework_, state, attempt);
    const std::size_t choices =
        dryRun != nullptr ? dryRun->choices.size() : attempt.feasible.size();
    addChoices(step, std::max<std::size_t>(choices, 1) * attempt.rejectors.size(), steps);
  } else if (cycle.next == StepKind::Permit) {
    if (isPermitDecided(framework_, state, cycle)) steps.push_back(step);
    for (const PluginId id : framework_.profileOf(cycle.pod).at(ExtensionPoint::Permit)) {
      if ((cycle.waitingFor & only(id)) != 0) steps.push_back({StepKind::Timeout, position, id});
    }
  } else if (cycle.next == StepKind::Requeue) {
    addChoices(step, popMayOvertakeDone(framework_, state, cycle) ? 2 : 1, steps);
  } else if (cycle.next != StepKind::AwaitEviction) {
    addChoices(step, cycle.next == StepKind::Bind ? 3 : 1, steps);
  }
}

Steps Scheduler::steps(const State& state) const {
  Steps steps;
  addHeads(framework_, state.informers, StepKind::Inform, steps);
  addHeads(framework_, state.listeners, StepKind::Handle, steps);
  const bool loopIsFree = std::ranges::all_of(state.cycles, &Cycle::binding);
  if (loopIsFree && Queue::head(state.queue, setup().release)) {
    steps.push_back({StepKind::Pop});
  }
  for (std::size_t i = 0; i < state.cycles.size(); ++i) addCycleSteps(state, narrow(i), steps);
  for (std::size_t i = 0; i < state.evictions.size(); ++i) {
    const StepKind next = state.evictions[i].next;
    addChoices({next, narrow(i)}, next == StepKind::Evict ? 2 : 1, steps);
  }
  const auto& entries = state.queue.entries;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (isBackingOff(entries[i])) steps.push_back({StepKind::BackoffFlush, narrow(i)});
  }
  if (std::ranges::count(entries, SubQueue::Unschedulable, &QueuedPodInfo::where) > 0) {
    steps.push_back({StepKind::PoolFlush});
  }
  return steps;
}

std::optional<Fault> Scheduler::faultOf(const State& state, Step step) const {
  if (step.action == StepKind::PoolFlush) return Fault::PoolFlush;
  if (step.action == StepKind::Bind && step.choice != 0) return Fault::Bind;
  if (step.action == StepKind::Evict && step.choice != 0) return Fault::Eviction;
  if (step.action != StepKind::Timeout) return std::nullopt;
  // A timeout is in the course of things once nothing else can move.
  const bool early = std::ranges::any_of(steps(state), [&](Step other) {
    return other.action != StepKind::Timeout && other.action != StepKind::PoolFlush &&
           (other.action != StepKind::BackoffFlush ||
            !repeatsItsError(state, state.queue.entries[other.actor]));
  });
  return early ? std::optional(Fault::PermitTimeout) : std::nullopt;
}

Steps Scheduler::sequentialSteps(const State& state,
                                 const std::function<bool(Step)>& isHeld) const {
  if (isQuiescent(state)) {
    std::uint16_t longest = 0;
    for (const QueuedPodInfo& entry : state.queue.entries) {
      longest = std::max(longest, entry.backoff.secondsLeft);
    }
    return longest == 0 ? Steps{} : Steps{{StepKind::Tick, 0, longest}};
  }
  Steps all = steps(state);
  const auto faults = std::ranges::remove_if(all, [&](Step step) {
    if (isHeld && isHeld(step)) return true;
    return step.action == StepKind::Requeue
               ? step.choice != 0
               : step.action != StepKind::Timeout && faultOf(state, step).has_value();
  });
  all.erase(faults.begin(), faults.end());
  if (all.empty()) return all;
  const Step first = *std::ranges::min_element(all, {}, [&](Step step) {
    return std::tuple(delayOf(state, step), step.action == StepKind::Timeout,
                      urgency(setup().release, state, step));
  });
  if (const std::uint16_t delay = delayOf(state, first); delay > 0) {
    return {{StepKind::Tick, 0, delay}};
  }
  const auto rest = std::ranges::remove_if(
      all, [&](Step step) { return step.action != first.action || step.actor != first.actor; });
  all.erase(rest.begin(), rest.end());
  return all;
}

void Scheduler::apply(State& state, Step step, StepLog& stepLog) const {
  const Context context{framework_, revisions(), state, stepLog};
  switch (step.action) {
    case StepKind::Inform: return inform(context, step.actor);
    case StepKind::Handle: return handle(context, step.actor);
    case StepKind::BackoffFlush: return Queue(context).flushBackoff(step.actor);
    case StepKind::PoolFlush: return Queue(context).flushPool();
    case StepKind::Tick: return elapse(state, step.choice);
    case StepKind::Age:
      for (QueuedPodInfo& entry : state.queue.entries) {
        if (entry.age <= poolSeconds(setup().release)) ++entry.age;
      }
      return elapse(state, 1);
    case StepKind::Pop: pop(context); break;
    case StepKind::Snapshot: takeSnapshot(context, state.cycles[step.actor]); break;
    case StepKind::Attempt: finishAttempt(context, state.cycles[step.actor], step.choice); break;
    default:
      if (isEvictionAction(step.action)) return continueEviction(context, step);
      if (step.action >= StepKind::Lookup) {
        continueFailure(context, state.cycles[step.actor], step);
      } else {
        continueBinding(context, state.cycles[step.actor], step);
      }
  }
  tidy(revisions(), state.cycles);
}

bool Scheduler::repeatsItsError(const State& state, const QueuedPodInfo& entry) const {
  if (entry.where != SubQueue::Error || revisions()[entry.pod].terminating) return false;
  const Attempt::Outcome outcome = attemptFor(framework_, state, entry.pod, state.cache).outcome;
  return outcome == Attempt::Outcome::NoNodes || outcome == Attempt::Outcome::Error;
}

bool Scheduler::isQuiescent(const State& state) const {
  return state.informers.empty() && state.listeners.empty() && state.cycles.empty() &&
         state.evictions.empty() &&
         std::ranges::all_of(state.queue.entries, [&](const QueuedPodInfo& entry) {
           return entry.where == SubQueue::Unschedulable || repeatsItsError(state, entry);
         });
}

std::string Scheduler::choiceName(const State& state, Step step) const {
  if (step.action == StepKind::Bind || step.action == StepKind::Evict) {
    return std::array{"", "fails", "reply-lost"}.at(step.choice);
  }
  if (step.action == StepKind::Timeout) {
    return framework_.profileOf(state.cycles[step.actor].pod)
        .nameOf(static_cast<PluginId>(step.choice));
  }
  if (step.action == StepKind::Requeue) return step.choice == 0 ? "" : "popped-before-done";
  if (step.action != StepKind::Attempt) return "";
  const Cycle& cycle = state.cycles[step.actor];
  const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
  if (!attempt.feasible.empty()) return attempt.feasible[step.choice].text();
  const DryRun* dryRun = dryRunFor(framework_, state, attempt);
  const std::size_t sets = attempt.rejectors.size();
  std::vector<std::string> parts;
  if (dryRun != nullptr && !dryRun->choices.empty()) {
    std::vector<std::string> victims;
    for (const RevisionId victim : dryRun->choices[step.choice / sets].victims)
      victims.push_back(revisions()[victim].name.text());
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
  if (step.action == StepKind::Inform || step.action == StepKind::Handle) {
    const auto& fifos = step.action == StepKind::Inform ? state.informers : state.listeners;
    of = channelName(fifos[step.actor].channel, step.action);
  } else if (isCycleAction(step.action)) {
    of = actorName(revisions(), state.cycles, step.actor, &Cycle::pod);
  } else if (isEvictionAction(step.action)) {
    of = actorName(revisions(), state.evictions, step.actor, &Preemption::preemptor);
  } else if (step.action == StepKind::BackoffFlush) {
    of = revisions()[state.queue.entries[step.actor].pod].name.text();
  }
  return {actionNames.at(static_cast<std::size_t>(step.action)), of, choiceName(state, step)};
}

}  // namespace schedcheck
