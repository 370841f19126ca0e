#include "reference/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

std::uint16_t narrow(std::size_t position) {
  return static_cast<std::uint16_t>(position);
}

/// Adds a step for the first notification of each FIFO.
void addHeads(const Framework& framework, const State& state, StepKind kind, Steps& steps) {
  const auto& fifos = kind == StepKind::Inform ? state.informers : state.listeners;
  for (std::size_t i = 0; i < fifos.size(); ++i) {
    if (i == 0 || fifoOf(framework, state, fifos[i]) != fifoOf(framework, state, fifos[i - 1]))
      steps.push_back({kind, narrow(i)});
  }
}

/// Adds the step once for each of its `count` nondeterministic choices.
void addChoices(Step step, std::size_t count, Steps& steps) {
  for (std::size_t choice = 0; choice < count; ++choice)
    steps.push_back({step.kind, step.actor, narrow(choice)});
}

/// Lets time pass for backoff, for the waits of binding cycles and for the plugins' timers.
void elapse(State& state, std::uint16_t seconds) {
  for (QueuedPodInfo& entry : state.queue.entries) {
    entry.backoff.secondsLeft -= std::min(entry.backoff.secondsLeft, seconds);
  }
  for (Cycle& cycle : state.cycles) cycle.waitLeft -= std::min(cycle.waitLeft, seconds);
  for (PluginTimer& timer : state.timers) timer.secondsLeft -= std::min(timer.secondsLeft, seconds);
}

/// Removes the cycles that have ended, and sorts the others.
void removeFinished(const RevisionStore& revisions, SmallVector<Cycle>& cycles) {
  const auto ended = std::ranges::remove(cycles, RevisionId::None, &Cycle::pod);
  cycles.erase(ended.begin(), ended.end());
  sortStably(revisions, cycles.begin(), cycles.end());
}

/// Ranks the steps of a sequential run. The step with the lowest rank goes first.
int rankOf(const State& state, Step step) {
  if (step.kind == StepKind::Gate) return -1;
  if (step.kind == StepKind::Inform || step.kind == StepKind::Handle) return 0;
  if (isPreemptionStep(step.kind)) return 2;
  if (step.kind == StepKind::BackoffFlush || step.kind >= StepKind::Timer) return 4;
  if (step.kind == StepKind::Pop) return 5;
  return state.cycles[step.actor].binding ? 3 : 1;
}

/// Returns the seconds until a timer step fires, and zero for any other step.
std::uint16_t delayOf(const State& state, Step step) {
  if (step.kind == StepKind::Timeout) return state.cycles[step.actor].waitLeft;
  if (step.kind == StepKind::Timer) return state.timers[step.actor].secondsLeft;
  if (step.kind != StepKind::BackoffFlush) return 0;
  return state.queue.entries[step.actor].backoff.secondsLeft;
}

/// An actor is named after its pod. If several for pods of one name are at the same step, the later
/// ones get "#2" and so on.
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

/// The timers of hosted plugins are named after their profile.
std::string timerName(const Framework& framework, const PluginTimer& timer) {
  if (const auto host = hostOf(timer)) {
    const SchedulerSetup& setup = framework.setup();
    return std::ranges::find(setup.profiles, setup.hosts[*host], &Profile::host)->name.text();
  }
  return framework.revisions()[timer.pod].name.text() + "@" +
         framework.profileOf(timer.pod).nameOf(timer.plugin);
}

std::string channelName(Channel channel, StepKind step) {
  if (channel == unscheduledPods) return "UnscheduledPod";
  const auto kind = static_cast<Kind>(channel);
  return kind == Kind::Pod && step != StepKind::Inform ? "AssignedPod" : info(kind).name;
}

}  // namespace

State Scheduler::start(ObjectSetId objects, bool timed) const {
  std::vector<RevisionId> cached;
  std::vector<RevisionId> pods;
  for (const RevisionId id : revisions().contents(objects)) {
    const Revision& object = revisions()[id];
    if (object.finished) continue;
    if (object.is(Kind::Node) || !object.node.empty()) cached.push_back(id);
    if (object.is(Kind::Pod) &&
        revisions()[revisions().firstRevision(object.objectId)].node.empty()) {
      pods.push_back(id);
    }
  }
  State state{};
  state.api = objects;
  state.cache = revisions().setOf(cached);
  state.podLister = revisions().setOf(pods);
  state.listers = framework_.listersInStepWith(objects);
  state.timed = timed;
  state.queue.keepsBooks = true;
  StepLog stepLog;
  const Context context{framework_, revisions(), state, stepLog};
  startHostedPlugins(context);
  for (const RevisionId id : pods) {
    if (revisions()[id].isPending() && setup().profileOf(revisions()[id]) != nullptr) {
      PriorityQueue(context).add(id);
    }
  }
  updateHostTimers(context);
  return state;
}

void Scheduler::write(State& state, RevisionId before, RevisionId after, StepLog& stepLog) const {
  const Context context{framework_, revisions(), state, stepLog};
  writeToApi(context, before, after);
  if (!setup().hosts.empty()) updateHostTimers(context);
}

std::size_t Scheduler::countChoices(const State& state, Step step) const {
  if (step.kind == StepKind::Bind)
    return callOutcomes + countBindWrites(framework_, state, state.cycles[step.actor]);
  if (step.kind == StepKind::Handle)
    return mindsTombstone(framework_, state, state.listeners[step.actor]) ? 2 : 1;
  if (step.kind == StepKind::Evict) return 2;
  if (step.kind == StepKind::PreBind)
    return preBindChoices(framework_, state, state.cycles[step.actor]).size();
  if (step.kind == StepKind::AwaitPreBind) return 2;
  if (step.kind == StepKind::Control)
    return controllerSteps(state.api)[step.actor].failure.before == RevisionId::None ? 1 : 2;
  if (step.kind == StepKind::Requeue)
    return popMayOvertakeDone(framework_, state, state.cycles[step.actor]) ? 2 : 1;
  if (step.kind != StepKind::Attempt) return 1;
  const Cycle& cycle = state.cycles[step.actor];
  const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
  if (!attempt.feasible.empty() &&
      framework_.profileOf(cycle.pod).withEffectsAt(Hook::Reserve) != 0)
    return framework_.reservations(attempt).size();
  const DryRun* dryRun = dryRunFor(framework_, state, attempt);
  const std::size_t choices = dryRun != nullptr ? dryRun->choices.size() : attempt.feasible.size();
  return std::max<std::size_t>(choices, 1) * attempt.rejectors.size();
}

void Scheduler::addCycleSteps(const State& state, std::uint16_t position, Steps& steps) const {
  const Cycle& cycle = state.cycles[position];
  const Step step{cycle.nextStep(), position};
  if (step.kind == StepKind::Permit) {
    if (isPermitDecided(framework_, state, cycle)) steps.push_back(step);
    for (const PluginId id : framework_.profileOf(cycle.pod).at(ExtensionPoint::Permit)) {
      if ((cycle.waitingFor & only(id)) != 0) steps.push_back({StepKind::Timeout, position, id});
    }
  } else if (step.kind == StepKind::AwaitPreBind) {
    if (isPreBindDecided(framework_, state, cycle)) steps.push_back(step);
    steps.push_back({step.kind, position, 1});
  } else if (step.kind != StepKind::AwaitEviction) {
    addChoices(step, countChoices(state, step), steps);
  }
}

Steps Scheduler::steps(const State& state) const {
  Steps steps;
  if (hasCrashed(framework_, state)) return steps;
  addHeads(framework_, state, StepKind::Inform, steps);
  addHeads(framework_, state, StepKind::Handle, steps);
  for (std::size_t i = 0, heads = steps.size(); i < heads; ++i) {
    if (steps[i].kind != StepKind::Handle) continue;
    if (mayBeRelisted(framework_, state, steps[i].actor))
      steps.push_back({StepKind::Relist, steps[i].actor});
    if (countChoices(state, steps[i]) > 1) steps.push_back({StepKind::Handle, steps[i].actor, 1});
  }
  const bool loopIsFree = std::ranges::all_of(state.cycles, &Cycle::binding);
  if (loopIsFree && PriorityQueue::head(state.queue, setup().release)) {
    steps.push_back({StepKind::Pop});
  }
  for (std::size_t i = 0; i < state.cycles.size(); ++i) addCycleSteps(state, narrow(i), steps);
  for (std::size_t i = 0; i < state.preemptions.size(); ++i) {
    const Step step{state.preemptions[i].next, narrow(i)};
    addChoices(step, countChoices(state, step), steps);
  }
  const auto& entries = state.queue.entries;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (isBackingOff(entries[i])) steps.push_back({StepKind::BackoffFlush, narrow(i)});
    for (PluginSet gates = entries[i].possibleGates; gates != 0; gates &= gates - 1)
      steps.push_back(
          {StepKind::Gate, narrow(i), static_cast<std::uint16_t>(std::countr_zero(gates))});
  }
  if (std::ranges::count(entries, SubQueue::Unschedulable, &QueuedPodInfo::where) > 0) {
    steps.push_back({StepKind::UnschedulableFlush});
  }
  for (std::size_t i = 0; i < state.timers.size(); ++i)
    steps.push_back({StepKind::Timer, narrow(i)});
  for (std::size_t i = 0; i < controllerSteps(state.api).size(); ++i) {
    const Step step{StepKind::Control, narrow(i)};
    addChoices(step, countChoices(state, step), steps);
  }
  return steps;
}

std::optional<Fault> Scheduler::faultOf(const State& state, Step step) const {
  if (step.kind == StepKind::UnschedulableFlush) return Fault::UnschedulableFlush;
  if (step.kind == StepKind::Relist) return Fault::Relist;
  if (step.kind == StepKind::Bind && step.choice != 0) return Fault::Bind;
  if (step.kind == StepKind::Evict && step.choice != 0) return Fault::Eviction;
  if (step.kind == StepKind::Control && step.choice != 0) return Fault::Bind;
  if (step.kind == StepKind::PreBind && step.choice != 0 &&
      preBindChoices(framework_, state, state.cycles[step.actor])[step.choice].failingWrite != 0)
    return Fault::Bind;
  if (!isTimeout(step)) return std::nullopt;
  // A timeout is normal once nothing else can happen. Before that, it is an injected fault.
  const bool early = std::ranges::any_of(steps(state), [&](Step other) {
    return !isTimeout(other) && other.kind != StepKind::UnschedulableFlush &&
           (other.kind != StepKind::BackoffFlush ||
            !repeatsItsError(state, state.queue.entries[other.actor]));
  });
  return early ? std::optional(Fault::PermitTimeout) : std::nullopt;
}

/// A controller writes once the scheduler has done what it can, but before any wait times out.
void Scheduler::orderControllersLast(const State& state, Steps& steps) const {
  if (std::ranges::count(steps, StepKind::Control, &Step::kind) == 0) return;
  const auto goesFirst = [&](Step step) {
    return step.kind < StepKind::Timer && !isTimeout(step) &&
           (step.kind != StepKind::BackoffFlush ||
            !repeatsItsError(state, state.queue.entries[step.actor]));
  };
  const bool isBusy = std::ranges::any_of(steps, goesFirst);
  const auto later = std::ranges::remove_if(
      steps, [&](Step step) { return isBusy ? !goesFirst(step) : step.kind != StepKind::Control; });
  steps.erase(later.begin(), later.end());
}

Steps Scheduler::sequentialSteps(const State& state,
                                 const std::function<bool(Step)>& isBlocked) const {
  if (isQuiescent(state)) {
    std::uint16_t longest = 0;
    for (const QueuedPodInfo& entry : state.queue.entries) {
      longest = std::max(longest, entry.backoff.secondsLeft);
    }
    return longest == 0 ? Steps{} : Steps{{StepKind::Tick, 0, longest}};
  }
  Steps all = steps(state);
  const auto faults = std::ranges::remove_if(all, [&](Step step) {
    if (isBlocked && isBlocked(step)) return true;
    // The wait at PreBind is so long that it ends only if a scenario lets its time pass.
    if (step.kind == StepKind::AwaitPreBind && step.choice != 0)
      return state.cycles[step.actor].waitLeft > 0;
    return step.kind == StepKind::Requeue || step.kind == StepKind::Handle
               ? step.choice != 0
               : step.kind != StepKind::Timeout && faultOf(state, step).has_value();
  });
  all.erase(faults.begin(), faults.end());
  orderControllersLast(state, all);
  if (all.empty()) return all;
  const Step first = *std::ranges::min_element(all, {}, [&](Step step) {
    return std::tuple(delayOf(state, step), step.kind == StepKind::Timeout, rankOf(state, step));
  });
  if (const std::uint16_t delay = delayOf(state, first); delay > 0) {
    return {{StepKind::Tick, 0, delay}};
  }
  const auto rest = std::ranges::remove_if(
      all, [&](Step step) { return step.kind != first.kind || step.actor != first.actor; });
  all.erase(rest.begin(), rest.end());
  return all;
}

void Scheduler::apply(State& state, Step step, StepLog& stepLog) const {
  takeStep(state, step, stepLog);
  if (!setup().hosts.empty()) updateHostTimers({framework_, revisions(), state, stepLog});
}

void Scheduler::takeStep(State& state, Step step, StepLog& stepLog) const {
  const Context context{framework_, revisions(), state, stepLog};
  assert(!isCycleStep(step.kind) || step.kind == StepKind::Timeout ||
         step.kind == state.cycles[step.actor].nextStep());
  // Any other step settles the open choices of a gate for the plugins that are recorded.
  if (step.kind != StepKind::Gate) {
    for (QueuedPodInfo& entry : state.queue.entries) {
      entry.possibleGates = 0;
      entry.gateWasRejector = false;
    }
  }
  switch (step.kind) {
    case StepKind::Inform: return inform(context, step.actor);
    case StepKind::Handle: return handle(context, step.actor, step.choice != 0);
    case StepKind::Relist: return handleRelisted(context, step.actor);
    case StepKind::Gate:
      return PriorityQueue(context).settleGate(step.actor, static_cast<PluginId>(step.choice));
    case StepKind::BackoffFlush: return PriorityQueue(context).flushBackoffQCompleted(step.actor);
    case StepKind::UnschedulableFlush:
      return PriorityQueue(context).flushUnschedulablePodsLeftover();
    case StepKind::Control: {
      const ControllerStep& due = controllerSteps(state.api)[step.actor];
      const auto [before, after] = step.choice == 0 ? due.write : due.failure;
      return writeToApi(context, before, after);
    }
    case StepKind::Timer: fireTimer(context, step.actor); break;
    case StepKind::Tick: return elapse(state, step.choice);
    case StepKind::Age:
      for (QueuedPodInfo& entry : state.queue.entries) {
        if (entry.age <= podMaxInUnschedulablePodsSeconds(setup().release)) ++entry.age;
      }
      return elapse(state, 1);
    case StepKind::Pop: scheduleOne(context); break;
    case StepKind::Snapshot: updateSnapshot(context, state.cycles[step.actor]); break;
    case StepKind::Attempt: schedulingCycle(context, state.cycles[step.actor], step.choice); break;
    default:
      if (isPreemptionStep(step.kind)) return continuePreemption(context, step);
      if (step.kind >= StepKind::Lookup) {
        handleSchedulingFailure(context, state.cycles[step.actor], step);
      } else {
        bindingCycle(context, state.cycles[step.actor], step);
      }
  }
  removeFinished(revisions(), state.cycles);
}

/// Whether the pod is backing off after an error, and its next attempt would end in an error too.
bool Scheduler::repeatsItsError(const State& state, const QueuedPodInfo& entry) const {
  if (entry.where != SubQueue::Error || revisions()[entry.pod].terminating) return false;
  const Attempt::Outcome outcome = attemptFor(framework_, state, entry.pod, state.cache).outcome;
  return outcome == Attempt::Outcome::NoNodes || outcome == Attempt::Outcome::Error;
}

bool Scheduler::isQuiescent(const State& state) const {
  return state.informers.empty() && state.listeners.empty() && state.cycles.empty() &&
         state.preemptions.empty() && state.timers.empty() && controllerSteps(state.api).empty() &&
         std::ranges::all_of(state.queue.entries, [&](const QueuedPodInfo& entry) {
           return entry.where == SubQueue::Unschedulable ? entry.possibleGates == 0
                                                         : repeatsItsError(state, entry);
         });
}

std::string Scheduler::choiceName(const State& state, Step step) const {
  if (step.kind == StepKind::Bind || step.kind == StepKind::Evict) {
    if (step.choice < callOutcomes) return std::array{"", "fails", "reply-lost"}.at(step.choice);
    return "write " + std::to_string(step.choice + 1 - callOutcomes) + " fails";
  }
  for (const auto& [kind, name] : {std::pair{StepKind::Handle, "tombstone"},
                                   {StepKind::Requeue, "popped-before-done"},
                                   {StepKind::AwaitPreBind, "times-out"},
                                   {StepKind::Control, "fails"}}) {
    if (step.kind == kind) return step.choice == 0 ? "" : name;
  }
  if (step.kind == StepKind::Timeout || step.kind == StepKind::Gate) {
    return framework_
        .profileOf(step.kind == StepKind::Gate ? state.queue.entries[step.actor].pod
                                               : state.cycles[step.actor].pod)
        .nameOf(static_cast<PluginId>(step.choice));
  }
  if (step.kind == StepKind::PreBind) {
    const Cycle& cycle = state.cycles[step.actor];
    const auto [plugin, write] = preBindChoices(framework_, state, cycle)[step.choice];
    return framework_.profileOf(cycle.pod).nameOf(plugin) +
           (write == 0 ? "" : ": write " + std::to_string(write) + " fails");
  }
  if (step.kind != StepKind::Attempt) return "";
  const Cycle& cycle = state.cycles[step.actor];
  const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
  if (!attempt.feasible.empty()) {
    if (framework_.profileOf(cycle.pod).withEffectsAt(Hook::Reserve) == 0)
      return attempt.feasible[step.choice].text();
    const Reservation& chosen = framework_.reservations(attempt)[step.choice];
    return chosen.node.text() +
           (chosen.variant == 0 ? "" : " #" + std::to_string(chosen.variant + 1));
  }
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
  if (step.kind <= StepKind::Relist) {
    const auto& fifos = step.kind == StepKind::Inform ? state.informers : state.listeners;
    of = channelName(fifos[step.actor].channel, step.kind);
  } else if (isCycleStep(step.kind)) {
    of = actorName(revisions(), state.cycles, step.actor, &Cycle::pod);
  } else if (isPreemptionStep(step.kind)) {
    of = actorName(revisions(), state.preemptions, step.actor, &Preemption::preemptor);
  } else if (step.kind == StepKind::BackoffFlush || step.kind == StepKind::Gate) {
    of = revisions()[state.queue.entries[step.actor].pod].name.text();
  } else if (step.kind == StepKind::Timer) {
    of = timerName(framework_, state.timers[step.actor]);
  } else if (step.kind == StepKind::Control) {
    const Write& write = controllerSteps(state.api)[step.actor].write;
    of = revisions()[latestOf(write.before, write.after)].name.text();
  }
  return {stepNames.at(static_cast<std::size_t>(step.kind)), of, choiceName(state, step)};
}

}  // namespace schedcheck
