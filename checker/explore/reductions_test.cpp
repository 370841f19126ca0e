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

/// Compares the searches with and without reductions for one defect, in the world where `hunt`
/// found it. Only searches with races are compared, because the reductions matter there, and a
/// sequential search could find what they have lost.
class DefectComparison {
 public:
  explicit DefectComparison(const HuntResult& hunted)
      : world_(shippedWorld(hunted.world)),
        release_(withDefect(hunted.defect.id)),
        violation_(hunted.finding.value().violationId) {
    completeWorld(world_, {Release::named(idealRelease), world_.config, world_.plugins});
    instance_.emplace(world_, release_);
  }

  /// Compares the whole world at each bound for which that is affordable. If the defect shows at
  /// none of them, the world is narrowed to a counterexample of the defect, and compared at the
  /// bound that this needs.
  void run() {
    const int worldBound = world_.bound.value_or(defaultBound);
    bool hasShown = false;
    int bound = 0;
    for (; bound <= worldBound; ++bound) {
      const Exploration whole =
          searchWithin({.changes = bound, .reductions = Reductions::none()}, unreducedStates());
      if (whole.statistics.stop != search::Stop::Complete) break;
      hasShown |= compare(whole, searchWithin({.changes = bound}));
    }
    for (; bound <= worldBound && !hasShown; ++bound) {
      // A smaller lag gives far fewer states, and is enough for most defects.
      for (int lag = 0; lag <= defaultLag && !hasShown; ++lag)
        hasShown = compareNarrowed({.changes = bound, .lag = lag});
    }
    EXPECT_TRUE(hasShown) << "no comparison has found " << violation_.id();
  }

 private:
  Exploration searchWithin(SearchBounds bounds,
                           std::size_t maxStates = search::Limits().states) const {
    const PropertySet wanted = findProperties(world_.properties);
    bounds = bounds.checking(wanted);
    const TransitionSystem system(instance_->testbed, instance_->environment, bounds);
    return explore(instance_->testbed, system, wanted, {2, {.states = maxStates}, {}});
  }

  /// Expects the same results of both searches. Returns whether both have found the defect.
  bool compare(const Exploration& whole, const Exploration& reduced) const {
    EXPECT_EQ(idsOf(reduced), idsOf(whole));
    EXPECT_EQ(reduced.coverage.exercised, whole.coverage.exercised);
    return whole.counterexamples.contains(violation_) &&
           reduced.counterexamples.contains(violation_);
  }

  /// Returns false, and leaves the world as it is, if the defect does not show within the bounds.
  bool compareNarrowed(SearchBounds bounds) {
    // The search need not be complete to give a counterexample.
    const Exploration found = searchWithin(bounds, 400'000);
    if (!found.counterexamples.contains(violation_)) return false;
    narrowTo(found.counterexamples.at(violation_).trace);
    const Exploration reduced = searchWithin(bounds);
    bounds.reductions = Reductions::none();
    return compare(searchWithin(bounds), reduced);
  }

  /// Removes from the world the changes and faults that the trace does not use.
  void narrowTo(const Trace& trace) {
    const Environment& environment = instance_->environment;
    std::set<std::uint32_t> options;
    std::set<Fault> faults;
    for (const auto& [before, input, stepLog] : trace.steps) {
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
  ViolationId violation_;
  std::optional<ModelInstance> instance_;
};

TEST(Reductions, KeepTheViolationOfEveryDefectInTheWorldThatShowsIt) {
  ASSERT_EQ(huntOfAllDefects().results.size(), defects().size());
  for (const HuntResult& result : huntOfAllDefects().results) {
    SCOPED_TRACE(result.defect.id + " in " + result.world);
    DefectComparison(result).run();
  }
}

// A reduction has to cut states either as the only one, or as the last one to be turned on.
TEST(Reductions, EachCutsStatesAndKeepsTheFindings) {
  CheckOptions options = optionsFor(Release::named("1.34"));
  options.bound = 1;
  std::set<std::string> idle(reductionNames.begin(), reductionNames.end());
  for (const World& world : {worldAt("corpus/examples/shop.yaml"), shippedWorld("slow-eviction")}) {
    const CheckReport whole = checkWith(Reductions::none(), world, options);
    const CheckReport reduced = check(world, options);
    for (std::size_t i = 0; i < reductionNames.size(); ++i) {
      SCOPED_TRACE(reductionNames[i]);
      const auto reduction = static_cast<Reduction>(i);
      const CheckReport alone = checkWith(Reductions::none().with(reduction), world, options);
      const CheckReport others = checkWith(Reductions::all().without(reduction), world, options);
      expectSameFindings(alone, whole);
      expectSameFindings(others, whole);
      if (alone.statistics.states < whole.statistics.states ||
          reduced.statistics.states < others.statistics.states)
        idle.erase(reductionNames[i]);
    }
  }
  // Neither world has symmetric nodes or pods.
  EXPECT_THAT(idle, ElementsAre("symmetry"));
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
  world.objects.pop_back();
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), world.config, world.plugins);
  completeWorld(world, setup);
  const ModelInstance instance(world, setup);
  const TransitionSystem system(instance.testbed, instance.environment, {});
  // Plant leaked in-flight events. The steps that are fused with an arrival end by pruning them.
  SearchState start = system.initial();
  for (const ActionType what : {action::add, action::remove})
    start.state.queue.inFlightEvents.push_back(
        {Mark::None, {Kind::Namespace, Scope::Whole, what}, {}, {}});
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

/// Expects the defect to be found with symmetry and without, and symmetry to divide the states by
/// more than `factor`.
void expectFoundUnderSymmetry(const World& world, const char* defect, std::uint64_t factor) {
  SCOPED_TRACE(defect);
  const CheckOptions options = optionsFor(withDefect(defect));
  const CheckReport reduced = check(world, options);
  const CheckReport whole =
      checkWith(Reductions::all().without(Reduction::Symmetry), world, options);
  expectSameFindings(reduced, whole);
  EXPECT_LT(reduced.statistics.states * factor, whole.statistics.states);
  EXPECT_THAT(reduced.findings, testing::Not(IsEmpty()));
  for (const Finding& finding : reduced.findings)
    EXPECT_EQ(replayOn(options.release, saved(finding.scenario)).outcome, Outcome::Fail);
}

TEST(Symmetry, KeepsASafetyViolationAndGivesAScenarioThatReplays) {
  expectFoundUnderSymmetry(worldWith("- {kind: Pod, metadata: {name: x}, spec: {nodeName: a}}\n"
                                     "- {kind: Pod, metadata: {name: y}, spec: {nodeName: b}}\n"
                                     "changes: [{delete: Pod/x}, {delete: Pod/y}]"),
                           "S05", 3);
}

TEST(Symmetry, KeepsALivenessViolationAndGivesAScenarioThatReplays) {
  // A pod starves in this world. The test gives that pod and the node a twin each.
  World world = shippedWorld("unannounced");
  world.bound = 1;
  for (const Object& object : std::vector(world.objects)) {
    if (object.is(Kind::Node) || object.name.name == "p")
      world.objects.push_back(object.with({"metadata", "name"}, object.name.name.text() + "-twin"));
  }
  expectFoundUnderSymmetry(world, "S03", 2);
  expectFoundUnderSymmetry(world, "S04", 2);
}

}  // namespace
}  // namespace schedcheck
