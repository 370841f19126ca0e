// A reduction leaves out states, and never a kind of finding.
#include <gmock/gmock.h>

#include <cstdlib>

#include "checker/changes/complete_world.hpp"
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

/// At the world's bound or, if that has too many states, at the largest that has not.
/// UNREDUCED_STATES=N allows more.
void compareOnAndOff(const World& world, const Release& release) {
  SCOPED_TRACE(world.name + " on " + release.name());
  const char* allowed = std::getenv("UNREDUCED_STATES");
  CheckOptions options = optionsFor(release);
  options.search.limits.states = allowed == nullptr ? 100'000 : std::stoul(allowed);
  CheckReport whole = checkWith(Reductions::none(), world, options);
  if (!whole.isComplete) {
    options.search.limits = {};
    options.bound = whole.completedBound.value_or(0);
    std::cout << world.name << " on " << release.name() << " at " << *options.bound << "\n";
    whole = checkWith(Reductions::none(), world, options);
  }
  expectSameFindings(check(world, options), whole);
}

TEST(Reductions, KeepTheFindingsOfEveryShippedWorld) {
  for (const World& world : shippedWorlds()) compareOnAndOff(world, Release::named("1.34"));
}

TEST(Reductions, KeepTheFindingsOfEveryDefectInTheWorldThatShowsIt) {
  for (const HuntResult& result : huntOfAllDefects().results)
    compareOnAndOff(shippedWorld(result.world), withDefect(result.defect.id));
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
    // No two of its nodes are alike.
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
  Testbed testbed(setup);
  const Environment environment(world, setup, testbed.revisions);
  const TransitionSystem machine(testbed, environment, {});
  // The planted fault is a leak of events. The fused steps of an arrival end by pruning them.
  SearchState start = machine.initial();
  for (const ActionType what : {action::add, action::remove})
    start.state.queue.log.push_back({Mark::None, {Kind::Namespace, Scope::Whole, what}, {}, {}});
  std::vector<Choice> choices;
  machine.choices(start, choices);
  Observations between;
  const SearchState end = machine.next(start, choices.at(0), between);
  Observations after;
  testbed.monitor.checkAccounts(end.state, after);
  EXPECT_TRUE(after.violations.empty());
  ASSERT_FALSE(between.violations.empty());
  EXPECT_EQ(between.violations.front().property, Property::NoInFlightLeak);
}

/// The names in each class.
std::vector<std::string> alikeIn(World world) {
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), world.config, world.plugins);
  completeWorld(world, setup);
  Testbed testbed(setup);
  const Environment environment(world, setup, testbed.revisions);
  std::vector<std::string> classes;
  for (const std::vector<Unit>& units :
       findSymmetryClasses(environment, setup, testbed.revisions)) {
    std::string& names = classes.emplace_back();
    for (const Unit& unit : units)
      names += testbed.revisions[testbed.revisions.firstRevision(unit.slots[0])].name.name.text();
  }
  return classes;
}

TEST(Symmetry, HoldsOnlyWhereNothingTellsTheUnitsApart) {
  const auto plugin = [](const std::string& reject) {
    return eitherNodeGoes + "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: X, " +
           "filter: [{reject: \"" + reject + "\"}]}]";
  };
  const std::string placed = "- {kind: Pod, metadata: {name: x}, spec: {nodeName: a}}\n";
  const std::string pinned =
      "- {kind: Pod, metadata: {name: r}, spec: {nodeSelector: {kubernetes.io/hostname: a}}}\n";
  EXPECT_THAT(alikeIn(worldWith(eitherNodeGoes)), ElementsAre("pq", "ab"));
  EXPECT_THAT(alikeIn(worldWith("changes: [{delete: Node/a}]")), ElementsAre("pq"));
  EXPECT_THAT(alikeIn(worldWith("changes: [{delete: Pod/q}]")), ElementsAre("ab"));
  EXPECT_THAT(alikeIn(worldWith(placed + eitherNodeGoes)), ElementsAre("pq"));
  EXPECT_THAT(alikeIn(worldWith(pinned + eitherNodeGoes)), ElementsAre("pq"));
  EXPECT_THAT(alikeIn(worldWith(plugin("node.metadata.name == 'a'"))), ElementsAre("pq"));
  EXPECT_THAT(alikeIn(worldWith(plugin("node.metadata.name == pod.metadata.name + 'x'"))),
              IsEmpty());
}

TEST(Symmetry, FoldsAlikeUnitsAndStillGivesScenariosThatReplay) {
  const World world = worldWith(
      "- {kind: Pod, metadata: {name: x}, spec: {nodeName: a}}\n"
      "- {kind: Pod, metadata: {name: y}, spec: {nodeName: b}}\n"
      "changes: [{delete: Pod/x}, {delete: Pod/y}]");
  // One breaks safety, and the others liveness.
  for (const char* defect : {"S05", "S03", "S04"}) {
    SCOPED_TRACE(defect);
    const CheckOptions options = optionsFor(withDefect(defect));
    const CheckReport folded = check(world, options);
    const CheckReport whole =
        checkWith(Reductions::all().without(Reduction::Symmetry), world, options);
    expectSameFindings(folded, whole);
    EXPECT_LT(folded.statistics.states * 3, whole.statistics.states);
    for (const Finding& finding : folded.findings)
      EXPECT_EQ(replayOn(withDefect(defect), saved(finding.scenario)).outcome, Outcome::Fail);
  }
}

}  // namespace
}  // namespace schedcheck
