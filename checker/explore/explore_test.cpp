// The shipped worlds: what they exercise, and exactly how large they are.
#include "checker/explore/explore.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/symmetry.hpp"
#include "checker/testing.hpp"
#include "model/data/json.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

using testing::IsEmpty;

constexpr const char* countsFile = "corpus/counts.json";
/// Worlds that are larger than this on `ideal` are not also searched on 1.34, nor is the one that
/// has 75 times the states there.
constexpr std::uint64_t smallWorld = 200'000;

Value countsOf(const CheckReport& report) {
  const search::Statistics& statistics = report.statistics;
  return std::to_string(statistics.states) + " states, " + std::to_string(statistics.transitions) +
         " transitions, depth " + std::to_string(statistics.depth) + ", " +
         std::to_string(report.changes.size()) + " changes, " +
         std::to_string(report.findings.size()) + " findings";
}

Value scenariosOf(const CheckReport& report) {
  Value all;
  for (const Finding& finding : report.findings) all = all.appended(toValue(finding.scenario));
  return all;
}

/// Checks the world at one thread and at two, which have to agree.
CheckReport checkTwice(const World& world, const std::string& release) {
  const CheckReport alone = check(world, optionsFor(Release::named(release), 1));
  CheckReport together = check(world, optionsFor(Release::named(release), 2));
  EXPECT_TRUE(together.isComplete);
  EXPECT_EQ(alone.statistics, together.statistics);
  EXPECT_EQ(compactJson(scenariosOf(alone)), compactJson(scenariosOf(together)));
  for (const Finding& finding : together.findings) {
    EXPECT_EQ(replayOn(Release::named(release), saved(finding.scenario)).outcome, Outcome::Fail)
        << finding.scenario.name;
    EXPECT_THAT(finding.defects, testing::Not(IsEmpty())) << finding.scenario.name;
  }
  return together;
}

// UPDATE_PINS=1 rewrites the pinned counts, to be reviewed as a diff.
TEST(ShippedWorlds, HoldOnIdealExerciseEveryPropertyAndHaveThePinnedCounts) {
  Value counts;
  PropertySet exercised = 0;
  for (const auto& path : filesIn("corpus/worlds")) {
    SCOPED_TRACE(path);
    const World world = worldAt(path);
    const CheckReport ideal = checkTwice(world, "ideal");
    EXPECT_THAT(kindsOf(ideal.findings), IsEmpty());
    EXPECT_THAT(kindsOf(ideal.notes), IsEmpty());
    EXPECT_THAT(limitationsOf(ideal), IsEmpty());
    exercised |= ideal.exercised;
    counts = counts.with({world.name, "ideal"}, countsOf(ideal));
    if (ideal.statistics.states < smallWorld && world.name != "namesake") {
      counts = counts.with({world.name, "1.34"}, countsOf(checkTwice(world, "1.34")));
    }
  }
  EXPECT_EQ(exercised, defaultProperties);
  if (std::getenv("UPDATE_PINS") != nullptr)
    std::ofstream(countsFile) << indentedJson(counts) << "\n";
  EXPECT_EQ(compactJson(mergePatch(readDocuments(countsFile).at(0).value(), counts)), "{}");
}

/// One thread, an ordered set, and whole positions that never go through a digester.
search::Statistics naiveSearch(const TransitionSystem& machine) {
  search::Statistics statistics;
  std::vector<SearchState> level{machine.initial()};
  std::set<std::string> seen{packed(level[0])};
  for (;; ++statistics.depth) {
    std::vector<SearchState> next;
    for (const SearchState& position : level) {
      std::vector<Choice> choices;
      machine.choices(position, choices);
      for (const Choice& choice : choices) {
        Observations ignored;
        SearchState successor = machine.next(position, choice, ignored);
        if (const Symmetry* symmetry = machine.symmetry())
          symmetry->apply(symmetry->folding(successor), successor);
        ++statistics.transitions;
        if (seen.insert(packed(successor)).second) next.push_back(successor);
      }
    }
    if (next.empty()) break;
    level = std::move(next);
  }
  statistics.states = seen.size();
  return statistics;
}

class SmallWorld : public testing::TestWithParam<const char*> {};

TEST_P(SmallWorld, HasTheCountsOfANaiveSearch) {
  World world = shippedWorld(GetParam());
  const Release release = Release::named("1.34");
  const search::Statistics expected = check(world, optionsFor(release)).statistics;
  const schedcheck::SchedulerSetup setup(release, world.config, world.plugins);
  completeWorld(world, setup);
  Testbed testbed(setup);
  const Environment environment(world, setup, testbed.revisions);
  EXPECT_EQ(naiveSearch(TransitionSystem(testbed, environment, {world.bound.value()})), expected);
}

TEST_P(SmallWorld, HasTheFindingsOfItsShardsTogether) {
  CheckOptions options = optionsFor(Release::named("1.34"));
  const CheckReport whole = check(shippedWorld(GetParam()), options);
  std::set<std::string> kinds;
  std::uint64_t fewest = whole.statistics.states;
  for (std::size_t index = 0; index < 3; ++index) {
    options.shard = {index, 3};
    const CheckReport part = check(shippedWorld(GetParam()), options);
    fewest = std::min(fewest, part.statistics.states);
    for (const std::string& kind : kindsOf(part.findings)) kinds.insert(kind);
  }
  EXPECT_LT(fewest, whole.statistics.states);
  EXPECT_THAT(kinds, testing::ElementsAreArray(kindsOf(whole.findings)));
}

INSTANTIATE_TEST_SUITE_P(Worlds, SmallWorld,
                         testing::Values("one-slot", "two-pending", "gates", "failing-bind",
                                         "recreated", "permit", "pinned", "quota", "victims",
                                         "unannounced", "preemption-blocked", "spread-node-gone"));

}  // namespace
}  // namespace schedcheck
