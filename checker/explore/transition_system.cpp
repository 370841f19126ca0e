#include "checker/explore/transition_system.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <set>

#include "checker/explore/delays.hpp"
#include "checker/explore/symmetry.hpp"
#include "checker/reduction/dead_fields.hpp"
#include "checker/reduction/footprint_check.hpp"
#include "checker/trace/violation_id.hpp"
#include "properties/liveness.hpp"
#include "reference/actors.hpp"
#include "reference/framework/plugin_analysis.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

#ifdef SCHEDCHECK_CHECK_FOOTPRINTS
constexpr bool checksFootprints = true;
#else
constexpr bool checksFootprints = false;
#endif

/// Whether every pending pod enters activeQ on arrival, whatever has changed by then.
bool admitsArrivals(const Testbed& testbed, const Environment& environment, const State& start) {
  const Framework& framework = testbed.scheduler.framework();
  if (!std::ranges::all_of(environment.facts().plugins,
                           [](const Plugin* one) { return gatesByPodAlone(*one); }))
    return false;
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

/// The most notifications that some handler has yet to get about one object that plugins or
/// controllers write. Each retry of a pod can add two: a plugin's write, and a controller's answer.
std::ptrdiff_t longestBacklog(const RevisionStore& revisions, const WorldFacts& facts,
                              const State& state) {
  if (facts.actedOn == 0) return 0;
  std::ptrdiff_t longest = 0;
  for (const auto* fifos : {&state.informers, &state.listeners}) {
    for (const Notification& one : *fifos) {
      const Revision& object = revisions[one.latest()];
      if (object.name.kind <= Kind::Pod || (facts.of(object.objectId) & facts.actedOn) == 0)
        continue;
      const auto isOfIt = [&](const Notification& other) {
        return revisions.objectIdOf(other.latest()) == object.objectId;
      };
      const auto isAhead = [&](const Notification& other) {
        return other.channel == one.channel && isOfIt(other);
      };
      longest = std::max(longest, std::ranges::count_if(state.informers, isOfIt) +
                                      std::ranges::count_if(state.listeners, isAhead));
    }
  }
  return longest;
}

/// The choice's write, if it can be the cause of a lost wake-up. That includes some which are no
/// change: the deletion of a victim, and a controller's write.
std::optional<Write> possibleCause(const Scheduler& scheduler, const State& state,
                                   const Choice& choice) {
  const std::optional<Step>& step = choice.input.step;
  if (step && step->kind == StepKind::Control && step->choice == 0)
    return scheduler.controllerSteps(state.api)[step->actor].write;
  if (choice.isChange() || (!step && choice.arrival == 0)) return choice.input.write;
  return std::nullopt;
}

bool hasOpenGate(const State& state) {
  return std::ranges::any_of(state.queue.entries, &QueuedPodInfo::possibleGates);
}

bool isNoGate(const Choice& choice) {
  return choice.input.step.value().kind != StepKind::Gate;
}

}  // namespace

TransitionSystem::Reducer::Reducer(const Scheduler& scheduler, const WorldFacts& facts,
                                   const SearchBounds& bounds, bool gatesArrivals)
    : forecast(scheduler.framework(), facts, bounds.reductions.has(Reduction::SilentMoves)),
      footprints(scheduler, facts, {bounds.liveness, bounds.leaks || bounds.repeatedPreemptions}),
      stubbornSets(scheduler, facts, footprints, bounds.reductions, gatesArrivals) {}

TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   SearchBounds bounds, State start)
    : testbed_(testbed),
      environment_(environment),
      bounds_(bounds),
      start_(std::move(start)),
      admitsArrivals_(admitsArrivals(testbed, environment, start_)),
      reducer_(std::make_shared<Reducer>(testbed.scheduler, environment.facts(), bounds,
                                         !admitsArrivals_)),
      compressor_(std::make_shared<SearchStateCompressor>()) {
  start_.informsOfAll = !has(Reduction::UnreadListers);
}

// Most reductions do not apply if the order of actors matters, as it does to the bound on delays
// and to sequential runs, where ties are broken by object id.
TransitionSystem::TransitionSystem(const Testbed& testbed, const Environment& environment,
                                   SearchBounds bounds)
    : TransitionSystem(testbed, environment, bounds,
                       testbed.scheduler.start(environment.initial(), bounds.sequential)) {
  start_.queue.keepsBooks = bounds.leaks;
  if (bounds.sequential || bounds.delays) return;
  // The first pod can arrive before any change, and wait in activeQ until the changes that would
  // have preceded it are handled.
  arrivesEarly_ = has(Reduction::EarlyArrival) && admitsArrivals_;
  start_.ordersPerObject = has(Reduction::PerObjectOrder) && !environment.facts().hasOpaqueEffects;
  // In a real FIFO, the lister can be late for a victim because other pods are ahead of it.
  start_.informsOfAll |= start_.ordersPerObject && environment.facts().victims != 0;
  if (!has(Reduction::Symmetry)) return;
  const auto classes =
      findSymmetryClasses(environment, testbed.scheduler.setup(), testbed.revisions);
  if (!classes.empty()) symmetry_ = std::make_shared<Symmetry>(testbed.revisions, classes);
}

TransitionSystem TransitionSystem::assuming(PluginSet rejectors) const {
  TransitionSystem system = *this;
  if (!ordersPerObject() || !has(Reduction::SilentMoves)) return system;
  system.reducer_ = std::make_shared<Reducer>(testbed_.scheduler, environment_.facts(), bounds_,
                                              !admitsArrivals_);
  system.reducer_->forecast.rejectors = rejectors;
  system.reducer_->footprints.tamper = reducer_->footprints.tamper;
  return system;
}

/// Returns the plugins that are the rejectors of some pod, if they are among the assumed ones.
PluginSet TransitionSystem::checkRejectors(const State& state) const {
  PluginSet plugins = 0;
  for (const QueuedPodInfo& entry : state.queue.entries) plugins |= entry.rejectors;
  for (const Cycle& cycle : state.cycles) plugins |= cycle.rejectors;
  if ((plugins & ~reducer_->forecast.rejectors) != 0) throw UnexpectedRejectors{plugins};
  return plugins;
}

Oracle::Pods TransitionSystem::schedulablePods(const State& state) const {
  if (!bounds_.liveness || bounds_.sequential) return {};
  return podsThatFit(testbed_.monitor.oracle(), testbed_.revisions, state);
}

UnmetInvariants TransitionSystem::unmetInvariants(const State& state) const {
  if (!bounds_.invariantLoops || bounds_.sequential) return {};
  return testbed_.monitor.unmetInvariants(state);
}

/// Whether the pod at the head of the queue has more outstanding than SearchBounds::lag allows.
bool TransitionSystem::exceedsLagBound(const State& state) const {
  const RevisionStore& revisions = testbed_.revisions;
  const auto head = PriorityQueue::head(state.queue, testbed_.scheduler.setup().release);
  const ObjectId objectId = revisions.objectIdOf(state.queue.entries[head.value_or(0)].pod);
  const auto isIt = [&](RevisionId pod) { return revisions.objectIdOf(pod) == objectId; };
  const PluginHost* host =
      testbed_.scheduler.framework().profileOf(revisions.firstRevision(objectId)).host;
  const bool isWrittenByHost = host != nullptr && host->traits().writes.contains(Kind::Pod);
  const auto isOwnPatch = [&](const Notification& one) {
    return one.before != RevisionId::None && one.after != RevisionId::None && isIt(one.after) &&
           revisions[one.after].isPending() &&
           (isWrittenByHost || revisions[one.before].status() != revisions[one.after].status());
  };
  return longestBacklog(revisions, environment_.facts(), state) +
             std::ranges::count_if(state.cycles, isIt, &Cycle::pod) +
             std::ranges::count_if(state.preemptions, isIt, &Preemption::preemptor) +
             std::ranges::count_if(state.informers, isOwnPatch) +
             std::ranges::count_if(state.listeners, isOwnPatch) >
         bounds_.lag;
}

bool TransitionSystem::holdsBackControllers(const State& state) const {
  return longestBacklog(testbed_.revisions, environment_.facts(), state) > bounds_.lag &&
         !testbed_.scheduler.controllerSteps(state.api).empty();
}

/// The first changes and faults of runs are dealt to the shards in turn, separately for each pod
/// that can be the lowest-numbered one to have arrived.
bool TransitionSystem::isInShard(const SearchState& searchState, const Choice& choice) const {
  const auto pod = static_cast<std::size_t>(std::countr_zero(searchState.arrived)) % maxPendingPods;
  const std::size_t items = environment_.options().size() + faultNames().size();
  return !choice.spends || searchState.spent > 0 ||
         bounds_.shard.owns((pod * items) + choice.option);
}

bool TransitionSystem::enabled(const SearchState& searchState, std::vector<Choice>& all) const {
  all.clear();
  const State& state = searchState.state;
  const bool complete = addSteps(searchState, all);
  // The choice of a gate belongs to the step that has gated the pod, so nothing comes between.
  if (hasOpenGate(state)) {
    std::erase_if(all, isNoGate);
    for (Choice& choice : all) choice.stalled = searchState.stalled;
    return true;
  }
  if ((bounds_.sequential && !all.empty()) ||
      (state.api == ObjectSetId::Empty && isOver(searchState)))
    return complete;
  addWrites(searchState, all);
  // A stubborn set does not know which deliveries let a controller go on.
  if (ordersPerObject() && !holdsBackControllers(state) &&
      (has(Reduction::CycleFirst) || has(Reduction::LazyWrites) || has(Reduction::LateEchoes)))
    reducer_->stubbornSets.reduce(
        outlookOf(searchState),
        [&] {
          return !complete || !testbed_.monitor.oracle().podsThatWouldGetBound(state.api).empty();
        },
        all);
  if (bounds_.delays) boundDelays(searchState, *bounds_.delays, all);
  if (!bounds_.shard.isWhole())
    std::erase_if(all, [&](const Choice& choice) { return !isInShard(searchState, choice); });
  return complete;
}

bool TransitionSystem::mayFindVictimGone(const State& state, Step step) const {
  if (step.kind != StepKind::Evict || !ordersPerObject()) return false;
  const RevisionId victim = state.preemptions[step.actor].victims.front();
  return reducer_->footprints.isLeaving(state, victim) &&
         testbed_.revisions.lookUp(state.api, testbed_.revisions.objectIdOf(victim)) !=
             RevisionId::None;
}

/// Adds what the scheduler can do. Returns false if the lag bound has left out a step.
bool TransitionSystem::addSteps(const SearchState& searchState, std::vector<Choice>& all) const {
  const Scheduler& scheduler = testbed_.scheduler;
  const State& state = searchState.state;
  const auto isFreeFlush = [&](Step step) {
    return step.kind == StepKind::UnschedulableFlush && areActorsIdle(state) &&
           !schedulablePods(state).empty();
  };
  bool complete = true;
  for (const Step step :
       bounds_.sequential ? scheduler.sequentialSteps(state) : scheduler.steps(state)) {
    const bool free = bounds_.sequential || isFreeFlush(step);
    if ((step.kind == StepKind::Pop && exceedsLagBound(state)) ||
        (step.kind == StepKind::Control && holdsBackControllers(state))) {
      complete = false;
    } else if (const auto fault = scheduler.faultOf(state, step); free || !fault) {
      all.push_back({{step}});
      if (mayFindVictimGone(state, step)) all.push_back({{step, {}, true}});
    } else if (searchState.spent < bounds_.changes && environment_.allows(*fault)) {
      const auto option =
          static_cast<std::uint32_t>(environment_.options().size() + toIndex(*fault));
      all.push_back({.input = {step}, .spends = true, .option = option});
    }
  }
  return complete;
}

/// A free undo would fight a plugin's own writes for ever, and few plugins write labels.
bool TransitionSystem::isFreeUndo(const Change& change) const {
  return change.isUndo &&
         (change.body["metadata"].has("labels") ||
          std::ranges::none_of(testbed_.scheduler.setup().hosts, [&](const PluginHost* host) {
            return host->traits().writes.contains(change.target.kind);
          }));
}

/// Adds what the environment can do.
void TransitionSystem::addWrites(const SearchState& searchState, std::vector<Choice>& all) const {
  const bool mayChange =
      searchState.spent < bounds_.changes && (!arrivesEarly_ || searchState.arrived != 0);
  for (const auto& [write, option, isChange, arrival, isFollowUp] :
       environment_.enabledWrites(searchState.state.api, mayChange)) {
    if ((searchState.arrived & arrival) == 0 &&
        (!bounds_.onePod || arrival == 0 || searchState.arrived == 0))
      all.push_back({{std::nullopt, write}, arrival, isChange, isFollowUp, 0, option});
  }
  if (mayChange || searchState.spent == 0 || !bounds_.undoesFreely) return;
  for (const EnabledWrite& one : environment_.enabledWrites(searchState.state.api, true)) {
    if (one.isChange && isFreeUndo(environment_.options()[one.option].change))
      all.push_back({{std::nullopt, one.write}, 0, false, true, 0, one.option});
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

Outlook TransitionSystem::outlookOf(const SearchState& searchState) const {
  return {reducer_->forecast, searchState.state,
          environment_.budget(searchState.state.api, searchState.arrived,
                              bounds_.changes - searchState.spent)};
}

/// A step that commutes with all that the other actors can do, and so can be taken at once.
std::optional<Step> TransitionSystem::localStep(const SearchState& searchState) const {
  const State& state = searchState.state;
  if (!ordersPerObject() || !has(Reduction::LocalSteps) || hasOpenGate(state)) return std::nullopt;
  const Scheduler& scheduler = testbed_.scheduler;
  const auto isOnlyChoice = [&](Step step) {
    if (step.kind == StepKind::Pop) return !exceedsLagBound(state);
    if (step.kind == StepKind::Handle)
      return !mayBeRelisted(scheduler.framework(), state, step.actor);
    if (mayFindVictimGone(state, step) || step.kind == StepKind::Control) return false;
    if (scheduler.countChoices(state, step) == 1) return true;
    const std::optional<Fault> fault = scheduler.faultOf(state, {step.kind, step.actor, 1});
    return fault && (searchState.spent == bounds_.changes || !environment_.allows(*fault));
  };
  return reducer_->stubbornSets.localStep(outlookOf(searchState), std::cref(isOnlyChoice));
}

/// No wake-up can be lost if no pod fits, or if every pending pod has been assumed.
bool TransitionSystem::mayLoseWakeup(const State& state) const {
  const Oracle& oracle = testbed_.monitor.oracle();
  return !oracle.podsThatWouldGetBound(state.api).empty() &&
         (!state.queue.entries.empty() ||
          state.assumed.size() < oracle.pendingPodsIn(state.api).size());
}

/// The new value of SearchState::cause after a change, or nothing if it makes no node feasible.
Symbol TransitionSystem::causeOf(const Write& write, ObjectSetId before, ObjectSetId after) const {
  const Oracle& oracle = testbed_.monitor.oracle();
  const RevisionStore& revisions = testbed_.revisions;
  if (oracle.podsThatWouldGetBound(after).empty()) return {};
  return causes_->get({toIndex(before), toIndex(after)}, [&] {
    std::set<std::string> rules;
    for (const RevisionId pod : oracle.podsThatWouldGetBound(after)) {
      const RevisionId earlier = revisions.lookUp(before, revisions.objectIdOf(pod));
      if (!revisions[earlier].isPending()) continue;
      const bool fitted = std::ranges::count(oracle.podsThatWouldGetBound(before), earlier) > 0;
      const auto& results = oracle.fit(oracle.keyFromApi(earlier, before)).nodes;
      for (const Symbol node : oracle.fit(oracle.keyFromApi(pod, after)).feasible) {
        const auto result = std::ranges::find(results, node, &NodeResult::node);
        if (result == results.end() || !result->ok() || !fitted)
          rules.insert(result == results.end() ? "" : result->rule.text());
      }
    }
    if (rules.empty()) return Symbol();
    return Symbol(changeKind(revisions.find(write.before), revisions.find(write.after), false) +
                  ": " + join({rules.begin(), rules.end()}));
  });
}

void TransitionSystem::normalize(SearchState& searchState) const {
  const Framework& framework = testbed_.scheduler.framework();
  State& state = searchState.state;
  if (has(Reduction::DeadFields)) clearDeadFields(framework, state);
  if (has(Reduction::UnansweredEvents) && state.queue.inFlightEvents.size() > 1)
    dropUnansweredEvents(framework, environment_.facts(), outlookOf(searchState), state);
}

SearchState TransitionSystem::next(const SearchState& from, const Choice& choice,
                                   Observations& seen, Trace* trace) const {
  SearchState searchState = from;
  State& state = searchState.state;
  const Input& input = choice.input;
  searchState.arrived |= choice.arrival;
  searchState.delays = static_cast<std::uint8_t>(from.delays + (choice.delays ? 1 : 0));
  searchState.stalled = choice.stalled;
  if (choice.spends) {
    ++searchState.spent;
    searchState.permitTimedOutEarly |= input.step && input.step->kind == StepKind::Timeout;
  }
  if (choice.endsChanges) searchState.spent = static_cast<std::uint8_t>(bounds_.changes);
  if (has(Reduction::DeadFields)) resetGauges(state.queue);
  const auto apply = [&](const State& before, const Input& one) {
    [[maybe_unused]] const Footprint declared =
        checksFootprints && ordersPerObject() ? reducer_->footprints.of(outlookOf(searchState), one)
                                              : Footprint();
    advance(testbed_, before, state, one, seen);
    assert(!checksFootprints || !ordersPerObject() || reducer_->footprints.tamper ||
           staysWithin(declared, environment_.facts(), testbed_.revisions, before, state));
    if (trace != nullptr) trace->append(testbed_.scheduler, one);
    checkRejectors(state);
  };
  const auto take = [&](Step step) {
    // The search never sees the states between fused steps, so their invariants are checked here.
    testbed_.monitor.checkInvariants(state, seen);
    if ((seen.exercised & only(Property::EventuallyScheduled)) == 0 &&
        !schedulablePods(state).empty())
      seen.exercise(Property::EventuallyScheduled);
    apply(State(state), {step});
  };
  apply(from.state, input);
  const ObjectSetId written = state.api;
  for (int i = 0; i < choice.deliveries; ++i)
    take(reducer_->stubbornSets.deliveries().nextStep(from.state, input, state));
  while (const std::optional<Step> step = localStep(searchState)) take(*step);
  if (!seen.refusal.empty()) searchState.refusal = std::exchange(seen.refusal, {}).number();
  if (isOver(searchState)) return {{}, searchState.arrived, 0, false, 0, 0, 0, 0};
  normalize(searchState);
  if (searchState.refusal != 0 && checkRejectors(state) == 0) searchState.refusal = 0;
  const std::optional<Write> write = possibleCause(testbed_.scheduler, from.state, choice);
  if ((write || from.cause != 0) && !mayLoseWakeup(state)) {
    searchState.cause = 0;
  } else if (write) {
    const Symbol cause = causeOf(*write, from.state.api, written);
    if (!cause.empty()) searchState.cause = cause.number();
  }
  return searchState;
}

std::vector<Footprint> TransitionSystem::footprintsOf(const Trace& trace) const {
  // What is left of the budget is taken to be what the trace goes on to use.
  std::vector<Footprint> footprints(trace.steps.size());
  Budget budget;
  for (std::size_t i = trace.steps.size(); i-- > 0;) {
    const auto& [before, input, stepLog] = trace.steps[i];
    const auto& pods = environment_.pendingPods();
    const auto arrival = std::ranges::find(pods, input.write.after);
    if (arrival != pods.end() && input.write.before == RevisionId::None) {
      budget.arrivals |= std::uint64_t{1} << (arrival - pods.begin());
    } else if (!input.step && !testbed_.revisions[input.write.before].preempted) {
      ++budget.changes;
    }
    footprints[i] = reducer_->footprints.of({reducer_->forecast, before, budget}, input);
    // In a trace, an eviction keeps its place before or after the victim's deletion.
    if (input.step && input.step->kind == StepKind::Evict)
      footprints[i].write(Part::Api, environment_.facts().of(
                                         before.preemptions[input.step->actor].victims.front()));
  }
  return footprints;
}

}  // namespace schedcheck
