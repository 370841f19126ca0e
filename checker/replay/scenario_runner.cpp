#include "checker/replay/scenario_runner.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "checker/explore/explore.hpp"
#include "checker/replay/breakpoint.hpp"
#include "checker/search/terminal_sccs.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

std::string keyOf(const Branch& branch) {
  std::string key = packed(branch.state);
  pack(branch.violated, key);
  pack(branch.hurried, key);
  return key;
}

void dropDuplicates(std::vector<Branch>& branches) {
  if (branches.size() < 2) return;
  std::unordered_set<std::string> seen;
  std::erase_if(branches, [&](const Branch& branch) { return !seen.insert(keyOf(branch)).second; });
}

/// `run` leaves an unnamed choice open. `try` takes one outcome, the named one if it is there, so
/// that a long scenario stays on course when objects are taken out of it.
Steps stepsNamed(const Scheduler& scheduler, const State& state, const Run& run) {
  Steps exact;
  Steps any;
  for (const Step step : scheduler.steps(state)) {
    if (run.step.action != actionNames.at(number(step.action))) continue;
    const StepName name = scheduler.nameOf(state, step);
    if (!run.step.of.empty() && run.step.of != name.of) continue;
    any.push_back(step);
    const bool open = run.step.choice.empty() &&
                      (step.action == StepKind::Attempt || step.action == StepKind::Timeout);
    if (open || run.step.choice == name.choice) exact.push_back(step);
  }
  if (!run.optional || any.empty()) return exact;
  return {(exact.empty() ? any : exact).front()};
}

}  // namespace

Outcome outcomeAt(const std::string& obstacle) {
  return obstacle.find(releaseCannot) != std::string::npos ? Outcome::Unsupported
                                                           : Outcome::Inconclusive;
}

// A long history would overflow the stack if each link freed the one before it.
Branch::Link::~Link() {
  while (previous && previous.use_count() == 1)
    previous = std::exchange(previous->previous, nullptr);
}

ScenarioRunner::ScenarioRunner(Testbed& testbed, ObjectSetId objects, RunnerOptions options)
    : testbed_(testbed),
      options_(std::move(options)),
      start_(testbed.scheduler.start(objects, !options_.racing)),
      branches_{{start_, 0, false, nullptr}} {
  settle();
}

Branch ScenarioRunner::follow(Branch branch, const Input& input) {
  ++statistics_.transitions;
  branch.history =
      std::make_shared<Branch::Link>(std::move(branch.history), input, branch.state.timed);
  Observations seen;
  advance(testbed_, branch.state, input, seen);
  testbed_.monitor.checkState(branch.state, branch.hurried, seen);
  partial_ |= seen.partial;
  exercised_ |= seen.exercised;
  for (const Violation& violation : seen.violations) {
    branch.violated |= only(violation.property);
    if (options_.onViolation) options_.onViolation(branch, violation);
  }
  return branch;
}

Trace ScenarioRunner::executionOf(const Branch& branch) const {
  std::vector<const Branch::Link*> links;
  for (const Branch::Link* link = branch.history.get(); link != nullptr;
       link = link->previous.get()) {
    links.push_back(link);
  }
  Trace execution{{}, start_};
  for (const Branch::Link* link : links | std::views::reverse) {
    execution.end.timed = link->timed;
    execution.append(testbed_.scheduler, link->input);
  }
  if (branch.repeating) execution.loop = execution.moves.size() - *branch.repeating;
  return execution;
}

Steps ScenarioRunner::stepsToSettle(const State& state, bool clockRuns) const {
  const Scheduler& scheduler = testbed_.scheduler;
  const auto isHeld = [&](Step step) {
    return std::ranges::any_of(
        holds_, [&](const Breakpoint& one) { return isBlockedBy(one, scheduler, state, step); });
  };
  if (!options_.racing) {
    const Steps steps = scheduler.sequentialSteps(state, isHeld);
    return !clockRuns && !steps.empty() && steps[0].action == StepKind::Tick ? Steps{} : steps;
  }
  Steps steps;
  if (scheduler.isQuiescent(state)) return steps;
  std::ranges::copy_if(scheduler.steps(state), std::back_inserter(steps),
                       [&](Step step) { return !scheduler.faultOf(state, step) && !isHeld(step); });
  return steps;
}

/// A scheduler that never rests, because it retries for ever, ends up anywhere in that loop.
void ScenarioRunner::settle(bool clockRuns) {
  if (manual_) return;
  std::vector<Branch> reached;
  std::unordered_map<std::string, std::size_t> numbers;
  const auto enter = [&](Branch branch) {
    const auto [at, fresh] = numbers.emplace(keyOf(branch), reached.size());
    if (fresh) reached.push_back(std::move(branch));
    if (reached.size() > options_.stateLimit || options_.limits.isExpired()) throw TooManyStates();
    return at->second;
  };
  for (Branch& branch : branches_) enter(std::move(branch));
  search::Adjacency graph;
  while (graph.size() < reached.size()) {
    const std::size_t from = graph.size();
    graph.emplace_back();
    for (const Step step : stepsToSettle(reached[from].state, clockRuns)) {
      graph[from].push_back(enter(follow(reached[from], {step})));
    }
  }
  statistics_.states += reached.size();
  branches_.clear();
  for (const std::vector<std::size_t>& sink : search::sinks(graph)) {
    const std::size_t before = branches_.size();
    for (const std::size_t member : sink) {
      if (stepsToSettle(reached[member].state, false).empty()) branches_.push_back(reached[member]);
    }
    if (branches_.size() == before) branches_.push_back(reached[sink.front()]);
  }
}

std::string ScenarioRunner::write(const Change& change) {
  RevisionStore& revisions = testbed_.revisions;
  RevisionId created = RevisionId::None;
  for (Branch& branch : branches_) {
    const RevisionId before = revisions.lookUp(branch.state.api, change.target);
    // An eviction, or an earlier `terminate`, removes a pod at once if it has no node.
    if (before == RevisionId::None && change.verb == Change::Verb::Delete) continue;
    const ChangeResult result =
        applyChange(testbed_.scheduler.setup().release, change, revisions.find(before));
    if (!result.refusal.empty()) return change.text() + ": " + result.refusal;
    RevisionId after = RevisionId::None;
    if (result.after && before != RevisionId::None) {
      after = revisions.revise(before, *result.after);
    } else if (result.after) {
      after = created = created == RevisionId::None ? revisions.introduce(*result.after) : created;
    }
    if (before != after) branch = follow(std::move(branch), {std::nullopt, {before, after}});
  }
  settle();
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
      from.hurried |= scheduler.faultOf(branch.state, step) == Fault::PermitTimeout;
      next.push_back(follow(std::move(from), {step}));
    }
  }
  branches_ = std::move(next);
  dropDuplicates(branches_);
  if (branches_.size() > options_.stateLimit) throw TooManyStates();
  settle();
  return "";
}

std::string ScenarioRunner::hold(const Breakpoint& hold) {
  if (hold.verb == Breakpoint::Verb::Begin) {
    holds_.push_back(hold);
    return "";
  }
  std::erase_if(holds_, [&](const Breakpoint& one) { return one.isSameAs(hold); });
  for (Branch& branch : branches_) {
    const Steps steps = testbed_.scheduler.steps(branch.state);
    const auto held = std::ranges::find_if(steps, [&](Step step) {
      return isBlockedBy(hold, testbed_.scheduler, branch.state, step);
    });
    if (held == steps.end()) return hold.missed();
    if (hold.verb == Breakpoint::Verb::Resume) continue;
    const Step failing{held->action, held->actor, static_cast<std::uint16_t>(CallOutcome::Fails)};
    branch = follow(std::move(branch), {failing});
  }
  settle();
  return "";
}

void ScenarioRunner::wait(int seconds) {
  for (int second = 1; second <= seconds; ++second) {
    for (Branch& branch : branches_) {
      branch = follow(std::move(branch), {Step{StepKind::Age}});
      if (second % poolFlushPeriod == 0)
        branch = follow(std::move(branch), {Step{StepKind::PoolFlush}});
    }
    settle(false);
  }
  settle();
}

/// Tries every fair future with no further change. A branch in which a pod starves is taken there.
void ScenarioRunner::lookForStarvation() {
  constexpr Property property = Property::EventuallyScheduled;
  search::Options options;
  options.limits.states = options_.stateLimit;
  for (Branch& branch : branches_) {
    Branch future = branch;
    future.state.timed = false;
    const Environment environment(future.state, testbed_.scheduler.setup(), testbed_.revisions);
    const Exploration found =
        explore(testbed_, TransitionSystem(testbed_, environment, {0}, future.state),
                only(property), options);
    statistics_.states += found.statistics.states;
    partial_ |= found.coverage.limitations.contains({Limitation::Kind::TooManyVictimOrders});
    exercised_ |= found.coverage.exercised;
    if (found.witnesses.empty() && found.statistics.stop != search::Stop::Complete)
      throw TooManyStates();
    for (const auto& [diagnosis, witness] : found.witnesses) {
      branch = future;
      for (const TraceStep& move : witness.execution.moves)
        branch = follow(std::move(branch), move.input);
      branch.repeating = witness.execution.moves.size() - witness.execution.loop.value();
      branch.violated |= only(property);
      if (options_.onViolation) options_.onViolation(branch, witness.violation);
    }
  }
}

void ScenarioRunner::setPace(bool manual) {
  manual_ = manual;
  for (Branch& branch : branches_) branch.state.timed = !manual && !options_.racing;
  settle();
}

std::string ScenarioRunner::take(const ScenarioStep& step) {
  if (const auto* change = std::get_if<Change>(&step)) return write(*change);
  if (const auto* named = std::get_if<Run>(&step)) return run(*named);
  if (const auto* held = std::get_if<Breakpoint>(&step)) return hold(*held);
  if (const auto* pace = std::get_if<SteppingMode>(&step)) setPace(pace->manual);
  if (const auto* pause = std::get_if<Wait>(&step)) wait(pause->seconds);
  const auto* holds = std::get_if<PropertyAssertion>(&step);
  if (holds != nullptr && findProperty(holds->property) == Property::EventuallyScheduled)
    lookForStarvation();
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
  return revisions.viewOf(namespaces);
}

}  // namespace schedcheck
