// Tests of the search on the shipped worlds: which properties they exercise, exactly how many
// states they have, and whether simpler searches count the same.
#include "checker/explore/explore.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "checker/changes/complete_world.hpp"
#include "checker/explore/instance.hpp"
#include "checker/explore/symmetry.hpp"
#include "checker/testing.hpp"
#include "model/data/json.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

using testing::IsEmpty;

constexpr const char* countsFile = "corpus/counts.json";
/// A world with more states than this on `ideal` is not also searched on 1.34. Nor is the world
/// `namesake`, which has 75 times as many states there.
constexpr std::uint64_t smallWorld = 200'000;

/// A search that is pinned at more than smallWorld states runs only in `./dev verdicts`.
bool isLeftOut(const Value& pinned) {
  return std::getenv("ALL_WORLDS") == nullptr && !pinned.isNull() &&
         std::stoul(pinned.text()) > smallWorld;
}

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

/// Checks the world with one thread and with two, and expects the same results.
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
  const Value pinned = readDocuments(countsFile).at(0).value();
  Value counts = pinned;
  PropertySet exercised = 0;
  for (const auto& path : filesIn("corpus/worlds")) {
    SCOPED_TRACE(path);
    const World world = worldAt(path);
    if (isLeftOut(pinned[world.name]["ideal"])) continue;
    const CheckReport ideal = checkTwice(world, "ideal");
    EXPECT_THAT(kindsOf(ideal.findings), IsEmpty());
    // These two keep upstream's hints, which queue a pod for updates that Filter does not read.
    EXPECT_THAT(kindsOf(ideal.notes),
                testing::IsSubsetOf({"no-wasted-wakeup/DynamicResources/unread/",
                                     "no-wasted-wakeup/VolumeBinding/unread/"}));
    EXPECT_THAT(limitationsOf(ideal), IsEmpty());
    exercised |= ideal.exercised;
    counts = counts.with({world.name, "ideal"}, countsOf(ideal));
    if (ideal.statistics.states < smallWorld && world.name != "namesake" &&
        !isLeftOut(pinned[world.name]["1.34"]))
      counts = counts.with({world.name, "1.34"}, countsOf(checkTwice(world, "1.34")));
  }
  EXPECT_EQ(exercised, defaultProperties | optionalProperties);
  if (std::getenv("UPDATE_PINS") != nullptr)
    std::ofstream(countsFile) << indentedJson(counts) << "\n";
  EXPECT_EQ(compactJson(mergePatch(readDocuments(countsFile).at(0).value(), counts)), "{}");
}

/// Searches the same transition system as explore() does, reductions included, but with one thread
/// and an ordered set of uncompressed states. This tests the engine and the compressor. It says
/// nothing about the transition system; naive_search_test.cpp tests that.
search::Statistics searchWithoutEngine(const TransitionSystem& system) {
  search::Statistics statistics;
  std::vector<SearchState> level{system.initial()};
  std::set<std::string> seen{serialized(level[0])};
  for (;; ++statistics.depth) {
    std::vector<SearchState> next;
    for (const SearchState& searchState : level) {
      std::vector<Choice> choices;
      system.enabled(searchState, choices);
      for (const Choice& choice : choices) {
        Observations ignored;
        SearchState successor = system.next(searchState, choice, ignored);
        if (const Symmetry* symmetry = system.symmetry())
          symmetry->apply(symmetry->canonicalPermutation(successor), successor);
        ++statistics.transitions;
        if (seen.insert(serialized(successor)).second) next.push_back(successor);
      }
    }
    if (next.empty()) break;
    level = std::move(next);
  }
  statistics.states = seen.size();
  return statistics;
}

TEST(Delays, AreNeededForARaceAndEnoughOfThemGiveEveryViolation) {
  World world = shippedWorld("two-pending");
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), world.config, world.plugins);
  completeWorld(world, setup);
  const ModelInstance instance(world, setup);
  const auto violationsWith = [&](std::optional<int> delays) {
    const TransitionSystem system(instance.testbed, instance.environment,
                                  {.changes = 1, .delays = delays});
    return idsOf(explore(instance.testbed, system, defaultProperties, {}));
  };
  const std::set<std::string> all = violationsWith(std::nullopt);
  EXPECT_LT(violationsWith(0).size(), all.size());
  for (int delays = 0; delays < 3; ++delays)
    EXPECT_THAT(violationsWith(delays), testing::IsSubsetOf(violationsWith(delays + 1)));
  EXPECT_EQ(violationsWith(8), all);
}

class SmallWorld : public testing::TestWithParam<const char*> {};

TEST_P(SmallWorld, HasTheSameCountsWithoutTheEngineAndTheCompressor) {
  World world = shippedWorld(GetParam());
  const Release release = Release::named("1.34");
  const search::Statistics expected = check(world, optionsFor(release)).statistics;
  const schedcheck::SchedulerSetup setup(release, world.config, world.plugins);
  completeWorld(world, setup);
  const ModelInstance instance(world, setup);
  const TransitionSystem system(
      instance.testbed, instance.environment,
      SearchBounds{world.bound.value()}.checking(findProperties(world.properties)));
  for (PluginSet rejectors = 0;;) {
    try {
      EXPECT_EQ(searchWithoutEngine(system.assuming(rejectors)), expected);
      return;
    } catch (const UnexpectedRejectors& unexpected) {
      rejectors |= unexpected.plugins;
    }
  }
}

TEST_P(SmallWorld, HasTheFindingsOfItsShardsTogether) {
  CheckOptions options = optionsFor(Release::named("1.34"));
  const CheckReport whole = check(shippedWorld(GetParam()), options);
  std::set<std::string> kinds;
  std::uint64_t fewest = whole.statistics.states;
  for (std::size_t index = 0; index < 3; ++index) {
    options.shard = {index, 3};
    const CheckReport shard = check(shippedWorld(GetParam()), options);
    fewest = std::min(fewest, shard.statistics.states);
    for (const std::string& kind : kindsOf(shard.findings)) kinds.insert(kind);
  }
  EXPECT_LT(fewest, whole.statistics.states);
  EXPECT_THAT(kinds, testing::Not(IsEmpty()));
  EXPECT_THAT(kinds, testing::ElementsAreArray(kindsOf(whole.findings)));
}

INSTANTIATE_TEST_SUITE_P(Worlds, SmallWorld,
                         testing::Values("one-slot", "two-pending", "gates", "failing-bind",
                                         "recreated", "permit", "pinned", "quota", "victims",
                                         "unannounced", "preemption-blocked", "spread-node-gone"));

}  // namespace
}  // namespace schedcheck
