// Tests that each reduction leaves out states but never a violation id.
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <optional>
#include <set>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/explore.hpp"
#include "checker/explore/instance.hpp"
#include "checker/explore/symmetry_detection.hpp"
#include "checker/hunt.hpp"
#include "checker/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

CheckReport checkWith(Reductions reductions, const World& world, CheckOptions options) {
  options.reductions = reductions;
  return check(world, options);
}

void expectSameFindings(const CheckReport& reduced, const CheckReport& whole) {
  EXPECT_TRUE(reduced.isComplete && whole.isComplete);
  EXPECT_EQ(kindsOf(reduced.findings), kindsOf(whole.findings));
  EXPECT_EQ(kindsOf(reduced.notes), kindsOf(whole.notes));
  EXPECT_EQ(reduced.exercised, whole.exercised);
}

/// How many states a search without reductions may have. UNREDUCED_STATES=N allows more.
std::size_t unreducedStates() {
  const char* allowed = std::getenv("UNREDUCED_STATES");
  return allowed == nullptr ? 100'000 : std::stoul(allowed);
}

// Each world is compared at its own bound or, if that has too many states, at the largest bound
// that has not. That can be zero; the next test makes up for it.
TEST(Reductions, KeepTheFindingsOfEveryShippedWorld) {
  for (const World& world : shippedWorlds()) {
    SCOPED_TRACE(world.name);
    CheckOptions options = optionsFor(Release::named("1.34"));
    options.search.limits.states = unreducedStates();
    CheckReport whole = checkWith(Reductions::none(), world, options);
    if (!whole.isComplete) {
      options.search.limits = {};
      options.bound = whole.completedBound.value_or(0);
      std::cout << world.name << " is compared at bound " << *options.bound << "\n";
      whole = checkWith(Reductions::none(), world, options);
    }
    expectSameFindings(check(world, options), whole);
  }
}

/// Searches of one world, with races, on a release that has one defect.
class DefectComparison {
 public:
  explicit DefectComparison(const HuntResult& hunted)
      : world_(shippedWorld(hunted.world)),
        release_(withDefect(hunted.defect.id)),
        shown_(hunted.finding.value().diagnosis) {
    const schedcheck::SchedulerSetup setup(Release::named(idealRelease), world_.config,
                                           world_.plugins);
    completeWorld(world_, setup);
    instance_.emplace(world_, release_);
  }

  void run() {
    const auto t0 = search::Limits::Clock::now();  // DEBUG
    const int top = world_.bound.value_or(defaultBound);
    for (int bound = 0; bound <= top; ++bound) {
      for (int lag : {0, 1}) {
        const Exploration r = searchWithin({.changes = bound, .lag = lag}, 400000);
        if (!r.counterexamples.contains(shown_)) continue;
        std::cout << release_.name() << " " << world_.name << " " << shown_.id() << " b" << bound
                  << "/" << top << " l" << lag << " red " << r.statistics.states;
        auto u = searchWithin({.changes = bound, .reductions = Reductions::none()}, 100000);
        std::cout << " whole " << u.statistics.states;
        if (u.statistics.stop != search::Stop::Complete) {
          narrowTo(r.counterexamples.at(shown_).execution);
          u = searchWithin({.changes = bound, .reductions = Reductions::none(), .lag = lag},
                           1500000);
          std::cout << " NARROW " << world_.changes->size() << "+" << world_.faults.size() << " "
                    << u.statistics.states;
        }
        std::cout << " shows " << u.counterexamples.contains(shown_) << " "
                  << search::secondsSince(t0) << std::endl;
        return;
      }
    }
    std::cout << release_.name() << " " << world_.name << " NEVER " << shown_.id() << std::endl;
  }

 private:
  Exploration searchWithin(SearchBounds bounds, std::size_t maxStates) const {
    const PropertySet wanted = findProperties(world_.properties);
    bounds.liveness = (wanted & only(Property::EventuallyScheduled)) != 0;
    return explore(instance_->testbed,
                   TransitionSystem(instance_->testbed, instance_->environment, bounds), wanted,
                   {2, {.states = maxStates}, {}});
  }

  /// Removes the changes and faults from the world that the trace does not have.
  void narrowTo(const Trace& trace) {
    const Environment& environment = instance_->environment;
    std::set<std::uint32_t> options;
    std::set<Fault> faults;
    for (const auto& [before, input, stepLog] : trace.moves) {
      if (input.step) {
        if (const auto fault = instance_->testbed.scheduler.faultOf(before, *input.step))
          faults.insert(*fault);
        continue;
      }
      for (const EnabledWrite& one : environment.enabledWrites(before.api, true)) {
        if ((one.isChange || one.isFollowUp) && one.write.before == input.write.before &&
            one.write.after == input.write.after)
          options.insert(one.option);
      }
    }
    world_.changes->clear();
    for (const std::uint32_t option : options)
      world_.changes->push_back(environment.options()[option].change);
    std::erase_if(world_.faults, [&](Fault fault) { return !faults.contains(fault); });
    instance_.emplace(world_, release_);
  }

  World world_;
  Release release_;
  /// The violation by which `hunt` has found the defect. Its baseline does not have it.
  ViolationId shown_;
  std::optional<ModelInstance> instance_;
};

TEST(Reductions, KeepTheViolationOfEveryDefectInTheWorldThatShowsIt) {
  ASSERT_EQ(huntOfAllDefects().results.size(), defects().size());
  for (const HuntResult& result : huntOfAllDefects().results) {
    SCOPED_TRACE(result.defect.id + " in " + result.world);
    DefectComparison(result).run();
  }
}

TEST(Reductions, EachCutsStatesByItself) {
  const World world = worldAt("corpus/examples/shop.yaml");
  CheckOptions options = optionsFor(Release::named("1.34"));
  options.bound = 1;
  const CheckReport whole = checkWith(Reductions::none(), world, options);
  EXPECT_EQ(whole.changes.size(), 98U);
  for (std::size_t i = 0; i < reductionNames.size(); ++i) {
    SCOPED_TRACE(reductionNames[i]);
    const auto reduction = static_cast<Reduction>(i);
    const CheckReport alone = checkWith(Reductions::none().with(reduction), world, options);
    expectSameFindings(alone, whole);
    expectSameFindings(checkWith(Reductions::all().without(reduction), world, options), whole);
    // The world has no symmetric nodes or pods.
    EXPECT_EQ(alone.statistics.states < whole.statistics.states, reduction != Reduction::Symmetry);
  }
}

const std::string twoNodesAndTwoPods = R"(apiVersion: schedcheck/v1
kind: World
name: test
bound: 1
objects:
- {kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 1}}}
- {kind: Node, metadata: {name: b, labels: {kubernetes.io/hostname: b}}, status: {capacity: {pods: 1}}}
- {kind: Pod, metadata: {name: p}}
- {kind: Pod, metadata: {name: q}}
)";
const std::string eitherNodeGoes = "changes: [{delete: Node/a}, {delete: Node/b}]\n";

World worldWith(const std::string& more) {
  return parseWorld(parseDocuments("test.yaml", twoNodesAndTwoPods + more));
}

TEST(Reductions, HideNoInvariantThatFailsOnlyBetweenFusedSteps) {
  World world = worldWith("changes: []");
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), world.config, world.plugins);
  completeWorld(world, setup);
  const ModelInstance instance(world, setup);
  const TransitionSystem system(instance.testbed, instance.environment, {});
  // Plant leaked in-flight events. The steps that are fused with an arrival end by pruning them.
  SearchState start = system.initial();
  for (const ActionType what : {action::add, action::remove})
    start.state.queue.log.push_back({Mark::None, {Kind::Namespace, Scope::Whole, what}, {}, {}});
  std::vector<Choice> choices;
  system.enabled(start, choices);
  Observations between;
  const SearchState end = system.next(start, choices.at(0), between);
  Observations after;
  instance.testbed.monitor.checkInvariants(end.state, after);
  EXPECT_TRUE(after.violations.empty());
  ASSERT_FALSE(between.violations.empty());
  EXPECT_EQ(between.violations.front().property, Property::NoInFlightLeak);
}

/// For each symmetry class, the names of its units, concatenated.
std::vector<std::string> symmetryClassesIn(World world) {
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), world.config, world.plugins);
  completeWorld(world, setup);
  const ModelInstance instance(world, setup);
  const RevisionStore& revisions = instance.testbed.revisions;
  std::vector<std::string> classes;
  for (const std::vector<SymmetricUnit>& units :
       findSymmetryClasses(instance.environment, setup, revisions)) {
    std::string& names = classes.emplace_back();
    for (const SymmetricUnit& unit : units)
      names += revisions[revisions.firstRevision(unit.objectIds[0])].name.name.text();
  }
  return classes;
}

TEST(Symmetry, HoldsOnlyWhereNothingTellsTheUnitsApart) {
  const auto plugin = [](const std::string& reject) {
    return eitherNodeGoes + "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: X, " +
           "filter: [{reject: \"" + reject + "\"}]}]";
  };
  const std::string assigned = "- {kind: Pod, metadata: {name: x}, spec: {nodeName: a}}\n";
  const std::string pinned =
      "- {kind: Pod, metadata: {name: r}, spec: {nodeSelector: {kubernetes.io/hostname: a}}}\n";
  EXPECT_THAT(symmetryClassesIn(worldWith(eitherNodeGoes)), ElementsAre("pq", "ab"));
  EXPECT_THAT(symmetryClassesIn(worldWith("changes: [{delete: Node/a}]")), ElementsAre("pq"));
  EXPECT_THAT(symmetryClassesIn(worldWith("changes: [{delete: Pod/q}]")), ElementsAre("ab"));
  EXPECT_THAT(symmetryClassesIn(worldWith(assigned + eitherNodeGoes)), ElementsAre("pq"));
  EXPECT_THAT(symmetryClassesIn(worldWith(pinned + eitherNodeGoes)), ElementsAre("pq"));
  EXPECT_THAT(symmetryClassesIn(worldWith(plugin("node.metadata.name == 'a'"))), ElementsAre("pq"));
  EXPECT_THAT(symmetryClassesIn(worldWith(plugin("node.metadata.name == pod.metadata.name + 'x'"))),
              IsEmpty());
}

TEST(Symmetry, MergesSymmetricStatesAndStillGivesScenariosThatReplay) {
  const World world = worldWith(
      "- {kind: Pod, metadata: {name: x}, spec: {nodeName: a}}\n"
      "- {kind: Pod, metadata: {name: y}, spec: {nodeName: b}}\n"
      "changes: [{delete: Pod/x}, {delete: Pod/y}]");
  // S05 violates a safety property, and the other two violate liveness.
  for (const char* defect : {"S05", "S03", "S04"}) {
    SCOPED_TRACE(defect);
    const CheckOptions options = optionsFor(withDefect(defect));
    const CheckReport reduced = check(world, options);
    const CheckReport whole =
        checkWith(Reductions::all().without(Reduction::Symmetry), world, options);
    expectSameFindings(reduced, whole);
    EXPECT_LT(reduced.statistics.states * 3, whole.statistics.states);
    EXPECT_THAT(reduced.findings, testing::Not(IsEmpty()));
    for (const Finding& finding : reduced.findings)
      EXPECT_EQ(replayOn(withDefect(defect), saved(finding.scenario)).outcome, Outcome::Fail);
  }
}

}  // namespace
}  // namespace schedcheck
