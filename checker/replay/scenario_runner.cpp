#include "checker/replay/scenario_runner.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "checker/explore/explore.hpp"
#include "checker/replay/breakpoint.hpp"
#include "checker/search/strong_components.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

std::string keyOf(const Branch& branch) {
  std::string key = serialized(branch.state);
  serialize(branch.violated, key);
  serialize(branch.permitTimedOutEarly, key);
  return key;
}

void dropDuplicates(std::vector<Branch>& branches) {
  if (branches.size() < 2) return;
  std::unordered_set<std::string> seen;
  std::erase_if(branches, [&](const Branch& branch) { return !seen.insert(keyOf(branch)).second; });
}

/// The enabled steps that a scenario's `run` or `try` step stands for. `run` follows every outcome
/// of a choice that it does not name. `try` takes a single outcome, the named one if it is enabled,
/// so that a long scenario still runs after the shrinker has removed objects from it.
Steps stepsNamed(const Scheduler& scheduler, const State& state, const Run& run) {
  Steps exact;
  Steps any;
  for (const Step step : scheduler.steps(state)) {
    if (run.step.action != stepNames.at(toIndex(step.kind))) continue;
    const StepName name = scheduler.nameOf(state, step);
    if (!run.step.of.empty() && run.step.of != name.of) continue;
    any.push_back(step);
    const bool isUnnamedChoice =
        run.step.choice.empty() &&
        (step.kind == StepKind::Attempt || step.kind == StepKind::Timeout ||
         (step.kind == StepKind::PreBind && !scheduler.faultOf(state, step)));
    if (isUnnamedChoice || run.step.choice == name.choice) exact.push_back(step);
  }
  if (!run.optional || any.empty()) return exact;
  return {(exact.empty() ? any : exact).front()};
}

}  // namespace

Outcome outcomeAt(const std::string& obstacle) {
  return obstacle.find(releaseCannot) != std::string::npos ? Outcome::Unsupported
                                                           : Outcome::Inconclusive;
}

// The links are freed in a loop, because recursion would overflow the stack on a long history.
Branch::Link::~Link() {
  while (previous && previous.use_count() == 1)
    previous = std::exchange(previous->previous, nullptr);
}

ScenarioRunner::ScenarioRunner(Testbed& testbed, ObjectSetId objects, RunnerOptions options)
    : testbed_(testbed),
      options_(std::move(options)),
      start_(testbed.scheduler.start(objects, !options_.racing)),
      branches_{{start_, 0, false, nullptr}} {
  setSteppingMode(options_.startsManual);
}

Branch ScenarioRunner::follow(Branch branch, const Input& input) {
  ++statistics_.transitions;
  branch.history =
      std::make_shared<Branch::Link>(std::move(branch.history), input, branch.state.timed);
  Observations seen;
  advance(testbed_, branch.state, input, seen);
  testbed_.monitor.checkState(branch.state, branch.permitTimedOutEarly, seen);
  note(seen, branch);
  return branch;
}

void ScenarioRunner::note(const Observations& seen, Branch& branch) {
  partial_ |= seen.partial;
  exercised_ |= seen.exercised & ~(checksInvariants_ ? 0 : only(Property::Invariant));
  for (const Violation& violation : seen.violations) {
    if (violation.property == Property::Invariant) {
      if (!checksInvariants_) continue;
      if (branch.brokenInvariant.empty()) branch.brokenInvariant = violation.cause;
    }
    branch.violated |= only(violation.property);
    if (options_.onViolation) options_.onViolation(branch, violation);
  }
}

void ScenarioRunner::startInvariants() {
  if (std::exchange(checksInvariants_, true)) return;
  for (Branch& branch : branches_) {
    Observations seen;
    testbed_.monitor.checkUserInvariants(nullptr, branch.state, true, seen);
    note(seen, branch);
  }
}

Trace ScenarioRunner::traceOf(const Branch& branch) const {
  std::vector<const Branch::Link*> links;
  for (const Branch::Link* link = branch.history.get(); link != nullptr;
       link = link->previous.get()) {
    links.push_back(link);
  }
  Trace trace{{}, start_};
  for (const Branch::Link* link : links | std::views::reverse) {
    trace.end.timed = link->timed;
    trace.append(testbed_.scheduler, link->input);
  }
  if (branch.repeating) trace.loop = trace.steps.size() - *branch.repeating;
  return trace;
}

Steps ScenarioRunner::stepsTowardQuiescence(const State& state, bool clockRuns) const {
  const Scheduler& scheduler = testbed_.scheduler;
  const auto isHeld = [&](Step step) {
    if (step.kind == StepKind::Control) return setupPhase_.isUnderway();
    return std::ranges::any_of(breakpoints_, [&](const Breakpoint& one) {
      return isBlockedBy(one, scheduler, state, step);
    });
  };
  if (!options_.racing) {
    const Steps steps = scheduler.sequentialSteps(state, isHeld);
    return !clockRuns && !steps.empty() && steps[0].kind == StepKind::Tick ? Steps{} : steps;
  }
  Steps steps;
  if (scheduler.isQuiescent(state)) return steps;
  std::ranges::copy_if(scheduler.steps(state), std::back_inserter(steps), [&](Step step) {
    return !scheduler.faultOf(state, step) && !isHeld(step) &&
           (step.kind == StepKind::Timeout || !isTimeout(step));
  });
  return steps;
}

// A run ends in a terminal strongly connected component of the graph of steps. That is usually a
// single quiescent state. If the scheduler retries some pod for ever, it is a loop, and the
// branches are the states of the loop in which only time can pass, or else its first state.
void ScenarioRunner::runToQuiescence(bool clockRuns) {
  if (manual_) return;
  std::vector<Branch> reached;
  std::unordered_map<std::string, search::StateId> numbers;
  const auto enter = [&](Branch branch) {
    const auto [at, fresh] =
        numbers.emplace(keyOf(branch), static_cast<search::StateId>(reached.size()));
    if (fresh) reached.push_back(std::move(branch));
    if (reached.size() > options_.stateLimit || options_.limits.isExpired()) throw TooManyStates();
    return at->second;
  };
  for (Branch& branch : branches_) enter(std::move(branch));
  search::Graph graph;
  for (search::StateId from = 0; from < reached.size(); ++from) {
    std::uint32_t action = 0;
    for (const Step step : stepsTowardQuiescence(reached[from].state, clockRuns))
      graph.add({{from, action++}, enter(follow(reached[from], {step}))});
  }
  statistics_.states += reached.size();
  branches_.clear();
  for (const auto& component : search::terminalComponents(graph, reached.size())) {
    const std::size_t before = branches_.size();
    for (const search::StateId member : component) {
      if (stepsTowardQuiescence(reached[member].state, false).empty())
        branches_.push_back(reached[member]);
    }
    if (branches_.size() == before) branches_.push_back(reached[component.front()]);
  }
}

std::string ScenarioRunner::write(const Change& change) {
  RevisionStore& revisions = testbed_.revisions;
  // All branches share the id of a created object.
  RevisionId created = RevisionId::None;
  for (Branch& branch : branches_) {
    const RevisionId before = revisions.lookUp(branch.state.api, change.target);
    // The pod may be gone already: an eviction or a `terminate` removes it at once if it has no
    // node.
    if (before == RevisionId::None && change.verb == Change::Verb::Delete) continue;
    const ChangeResult result =
        applyChange(testbed_.scheduler.setup().release, change, revisions.find(before));
    if (!result.refusal.empty()) return change.text() + ": " + result.refusal;
    RevisionId after = RevisionId::None;
    if (result.after && before != RevisionId::None) {
      after = revisions.revise(before, *result.after);
    } else if (result.after) {
      after = created = created == RevisionId::None ? revisions.introduce(*result.after) : created;
      if (testbed_.scheduler.setup().copiesTopologyLabels)
        after = withTopologyLabels(revisions, after, branch.state.api);
    }
    if (before != after) branch = follow(std::move(branch), {std::nullopt, {before, after}});
  }
  runToQuiescence();
  return "";
}

std::string ScenarioRunner::run(const Run& run) {
  const Scheduler& scheduler = testbed_.scheduler;
  std::vector<Branch> next;
  for (const Branch& branch : branches_) {
    const Steps steps = stepsNamed(scheduler, branch.state, run);
    if (steps.empty() && !run.optional)
      return "the scheduler cannot take the step " + run.step.text();
    if (steps.empty()) next.push_back(branch);
    for (const Step step : steps) {
      Branch from = branch;
      from.permitTimedOutEarly |= step.kind == StepKind::Timeout &&
                                  scheduler.faultOf(branch.state, step) == Fault::PermitTimeout;
      next.push_back(follow(std::move(from), {step}));
    }
  }
  branches_ = std::move(next);
  dropDuplicates(branches_);
  if (branches_.size() > options_.stateLimit) throw TooManyStates();
  runToQuiescence();
  return "";
}

/// Sets the breakpoint, or removes it and lets the blocked step continue or fail.
std::string ScenarioRunner::setBreakpoint(const Breakpoint& breakpoint) {
  if (breakpoint.verb == Breakpoint::Verb::Begin) {
    breakpoints_.push_back(breakpoint);
    return "";
  }
  std::erase_if(breakpoints_, [&](const Breakpoint& one) { return one.isSameAs(breakpoint); });
  for (Branch& branch : branches_) {
    const Steps steps = testbed_.scheduler.steps(branch.state);
    const auto held = std::ranges::find_if(steps, [&](Step step) {
      return isBlockedBy(breakpoint, testbed_.scheduler, branch.state, step);
    });
    if (held == steps.end()) return breakpoint.notReachedMessage();
    if (breakpoint.verb == Breakpoint::Verb::Resume) continue;
    Step failing{held->kind, held->actor, static_cast<std::uint16_t>(CallOutcome::Fails)};
    while (failing.kind == StepKind::PreBind && !testbed_.scheduler.faultOf(branch.state, failing))
      ++failing.choice;
    branch = follow(std::move(branch), {failing});
  }
  runToQuiescence();
  return "";
}

void ScenarioRunner::wait(int seconds) {
  for (int second = 1; second <= seconds; ++second) {
    for (Branch& branch : branches_) {
      branch = follow(std::move(branch), {Step{StepKind::Age}});
      if (second % unschedulableFlushPeriod == 0)
        branch = follow(std::move(branch), {Step{StepKind::UnschedulableFlush}});
    }
    runToQuiescence(false);
  }
  runToQuiescence();
}

/// Searches all fair continuations of each branch that have no further change. If a pod starves in
/// one, or a `whenIdle` invariant ends up false, the branch is extended by that counterexample.
void ScenarioRunner::lookAhead(Property property) {
  const bool isInvariant = property == Property::Invariant;
  search::Options options;
  options.limits.states = options_.stateLimit;
  for (Branch& branch : branches_) {
    if (isInvariant && !branch.brokenInvariant.empty()) continue;
    Branch future = branch;
    future.state.timed = false;
    const Environment environment(future.state, testbed_.scheduler.setup(), testbed_.revisions);
    const auto search = [&](std::optional<int> delays) {
      const SearchBounds bounds =
          SearchBounds{.changes = 0, .delays = delays}.checking(only(property));
      Exploration some =
          explore(testbed_, {testbed_, environment, bounds, future.state}, only(property), options);
      statistics_.states += some.statistics.states;
      std::erase_if(some.counterexamples, [&](const auto& entry) {
        const Trace& trace = entry.second.trace;
        return !trace.loop && !testbed_.scheduler.isQuiescent(trace.end);
      });
      return some;
    };
    // Invariants allow few reductions, and most loops need no race.
    Exploration found = isInvariant ? search(0) : Exploration();
    if (found.counterexamples.empty()) found = search(std::nullopt);
    partial_ |= found.coverage.limitations.contains({Limitation::Kind::TooManyVictimOrders});
    exercised_ |= found.coverage.exercised;
    if (found.counterexamples.empty() && found.statistics.stop != search::Stop::Complete)
      throw TooManyStates();
    for (const auto& [violationId, counterexample] : found.counterexamples) {
      const Trace& trace = counterexample.trace;
      branch = future;
      for (const TraceStep& traceStep : trace.steps)
        branch = follow(std::move(branch), traceStep.input);
      if (!trace.loop) continue;
      branch.repeating = trace.steps.size() - *trace.loop;
      Observations seen;
      seen.violate(counterexample.violation);
      note(seen, branch);
    }
  }
}

void ScenarioRunner::setSteppingMode(bool manual) {
  manual_ = manual;
  for (Branch& branch : branches_) branch.state.timed = !manual && !options_.racing;
  runToQuiescence();
}

std::string ScenarioRunner::take(const ScenarioStep& step) {
  if (setupPhase_.endsWith(step)) {
    startInvariants();
    if (!std::holds_alternative<SteppingMode>(step) && testbed_.scheduler.controllers().areAny())
      runToQuiescence();
  }
  if (const auto* change = std::get_if<Change>(&step)) return write(*change);
  if (const auto* named = std::get_if<Run>(&step)) return run(*named);
  if (const auto* breakpoint = std::get_if<Breakpoint>(&step)) return setBreakpoint(*breakpoint);
  if (const auto* mode = std::get_if<SteppingMode>(&step)) setSteppingMode(mode->manual);
  if (const auto* pause = std::get_if<Wait>(&step)) wait(pause->seconds);
  const auto* holds = std::get_if<PropertyAssertion>(&step);
  if (holds == nullptr) return "";
  const Property property = findProperty(holds->property);
  if (property == Property::EventuallyScheduled ||
      (property == Property::Invariant &&
       std::ranges::any_of(testbed_.scheduler.setup().invariants, &Invariant::isWhenIdle)))
    lookAhead(property);
  return "";
}

ObjectSetId impliedObjects(const Scenario& scenario, RevisionStore& revisions) {
  std::vector<ObjectKey> mentioned;
  std::vector<ObjectKey> created;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) continue;
    mentioned.push_back(change->target);
    if (change->verb == Change::Verb::Create) created.push_back(change->target);
  }
  std::vector<RevisionId> namespaces;
  for (const Object& object : impliedNamespaces(mentioned, created)) {
    namespaces.push_back(revisions.introduce(object));
  }
  return revisions.setOf(namespaces);
}

}  // namespace schedcheck
