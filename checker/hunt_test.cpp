#include "checker/hunt.hpp"

#include <gmock/gmock.h>

#include "checker/testing.hpp"

namespace schedcheck {
namespace {

HuntOptions optionsIn(std::vector<World> worlds, PropertySet properties = defaultProperties) {
  return {std::move(worlds), properties, std::nullopt, 2, {}};
}

TEST(Hunt, FindsEveryDefectWithAScenarioThatItsBaselinePasses) {
  const HuntReport& report = huntOfAllDefects();
  EXPECT_EQ(report.verdict(), Verdict::Holds);
  for (const auto& [defect, finding, world, statistics] : report.results) {
    ASSERT_TRUE(finding) << defect.id;
    EXPECT_EQ(replayOn(withDefect(defect.id), saved(finding->scenario)).outcome, Outcome::Fail)
        << defect.id;
    EXPECT_EQ(replayOn(Release::baselineOf(defect), saved(finding->scenario)).outcome,
              Outcome::Pass)
        << defect.id;
  }
}

TEST(Hunt, MissesADefectThatDoesNothingAlsoWhereItsBaselineHasFaults) {
  const HuntReport report = hunt({{"X1", "Nothing", {}, ""}, {"X2", "Nothing", {}, "", "B13, N16"}},
                                 optionsIn({shippedWorld("anti-affinity"), shippedWorld("gates")}));
  EXPECT_EQ(report.verdict(), Verdict::Violated);
  for (const HuntResult& result : report.results) {
    EXPECT_FALSE(result.finding);
    EXPECT_GT(result.statistics.states, 1000);
  }
}

TEST(Hunt, AMissForLackOfTimeIsInconclusive) {
  HuntOptions options = optionsIn(shippedWorlds());
  options.limits.deadline = search::Limits::Clock::now();
  EXPECT_EQ(hunt({findDefect("S01")}, options).verdict(), Verdict::Inconclusive);
}

TEST(Liveness, ReportsAPrefixAndALoopForEachWayOfStarving) {
  for (const auto& [id, clause, repeated] :
       std::vector<std::array<std::string, 3>>{{"S03", "never-retried", "pool-flush"},
                                               {"S04", "overtaken", "attempt Pod/huge"},
                                               {"B19", "never-placed", "attempt Pod/p"},
                                               {"B34", "lost", "nothing is left to do"}}) {
    const HuntReport report =
        hunt({findDefect(id)}, optionsIn(shippedWorlds(), only(Property::EventuallyScheduled)));
    const Finding& finding = report.results.at(0).finding.value();
    EXPECT_EQ(finding.violationId.rule, clause);
    EXPECT_FALSE(finding.trace.front().repeats);
    EXPECT_THAT(finding.trace, testing::Contains(testing::FieldsAre(repeated, testing::_, true)))
        << id;
  }
}

TEST(Liveness, APodOfHigherPriorityMayGoFirstForEver) {
  World world = shippedWorld("unannounced");
  const CheckOptions options = optionsFor(withDefect("S04"));
  EXPECT_EQ(check(world, options).verdict, Verdict::Violated);
  world.objects.back() = world.objects.back()
                             .with({"spec", "priority"}, Value::count(1))
                             .with({"spec", "preemptionPolicy"}, "Never");
  EXPECT_EQ(check(world, options).verdict, Verdict::Holds);
}

TEST(Liveness, APodThatPreBindAlwaysFailsDoesNotFit) {
  World world = shippedWorld("one-slot");
  world.plugins = {pluginFile("Broken", "preBind: [{reject: 'true', code: Error}]")};
  CheckOptions options = optionsFor(Release::named("ideal"));
  options.properties = only(Property::EventuallyScheduled);
  EXPECT_THAT(limitationsOf(check(world, options)),
              testing::ElementsAre(isOfKind(Limitation::Kind::PropertyNotExercised)));
}

}  // namespace
}  // namespace schedcheck
