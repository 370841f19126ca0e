#include "checker/fuzz.hpp"

#include <gmock/gmock.h>

#include "checker/testing.hpp"

namespace schedcheck {
namespace {

FuzzOptions optionsOn(const Release& release, std::size_t runs) {
  FuzzOptions options;
  options.release = release;
  options.runs = runs;
  options.steps = 2000;
  options.search.threads = 2;
  return options;
}

TEST(Fuzz, IdealHoldsAlsoInTheLargestWorldsAndEverySafetyPropertyIsExercised) {
  const FuzzReport report = fuzz(optionsOn(Release::named("ideal"), 1500));
  EXPECT_EQ(report.verdict, Verdict::Holds);
  EXPECT_THAT(kindsOf(report.notes), testing::IsEmpty());
  EXPECT_EQ(report.exercised, defaultProperties & ~only(Property::EventuallyScheduled));
  EXPECT_EQ(report.mostNodes, 20);
  EXPECT_GE(report.mostPods, 50);
  EXPECT_EQ(report.statistics.depth, 2000);
}

TEST(Fuzz, FindsADefectAndShrinksItsWorld) {
  for (const std::string id : {"S06", "S09", "S16", "B12", "N16"}) {
    FuzzOptions options = optionsOn(withDefect(id), 20000);
    options.baseline = Release::baselineOf(findDefect(id));
    const Finding finding = fuzz(options).findings.at(0);
    EXPECT_THAT(finding.defects, testing::Contains(id));
    EXPECT_LE(finding.scenario.steps.size(), 16) << id;
    EXPECT_EQ(replayOn(options.release, saved(finding.scenario)).outcome, Outcome::Fail) << id;
    EXPECT_EQ(replayOn(*options.baseline, saved(finding.scenario)).outcome, Outcome::Pass) << id;
  }
}

TEST(Fuzz, ASeedGivesTheSameRunsAtEveryThreadCount) {
  FuzzOptions options = optionsOn(Release::named("1.34"), 200);
  const FuzzReport first = fuzz(options);
  options.search.threads = 1;
  const FuzzReport again = fuzz(options);
  EXPECT_EQ(first.statistics, again.statistics);
  EXPECT_EQ(toValue(first.findings.at(0).scenario), toValue(again.findings.at(0).scenario));
  ++options.seed;
  EXPECT_NE(fuzz(options).statistics, first.statistics);
}

TEST(Fuzz, TakesAGivenWorldWithItsDerivedChanges) {
  FuzzOptions options = optionsOn(withDefect("B13"), 2000);
  options.world = worldAt("corpus/examples/shop.yaml");
  EXPECT_THAT(fuzz(options).findings.at(0).summary, testing::HasSubstr("Pod/shop/cache-0"));
}

TEST(Fuzz, ARunThatIsCutShortOrVacuousIsInconclusive) {
  FuzzOptions options = optionsOn(Release::named("ideal"), 10);
  options.world = World();
  EXPECT_EQ(fuzz(options).verdict, Verdict::Inconclusive);
  options.world.reset();
  EXPECT_EQ(fuzz(options).verdict, Verdict::Holds);
  options.search.limits.deadline = search::Limits::Clock::now();
  EXPECT_EQ(fuzz(options).verdict, Verdict::Inconclusive);
}

}  // namespace
}  // namespace schedcheck
