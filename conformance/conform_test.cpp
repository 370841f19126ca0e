#include "conformance/conform.hpp"

#include <gmock/gmock.h>

#include "conformance/reference/reference_target.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

TEST(Random, TheReferenceAgreesWithItselfWhenItTakesTheLastBranch) {
  for (const std::string name : {"1.25", "1.31", "1.34", "ideal"}) {
    const Release release = Release::named(name);
    const auto last = [](const ScenarioRunner& runner) { return runner.branches().size() - 1; };
    const ConformReport report = runRandom(*referenceTarget(release, {}, last), release, {}, 90, 1);
    EXPECT_EQ(report.count(Outcome::Pass), 90U) << name;
    EXPECT_GT(report.random.value().changedVerdict, 30U) << name;
  }
}

TEST(Random, APlantedDefectIsShrunkToACaseThatTellsTheTwoApart) {
  for (const auto& [id, level] :
       {std::pair{"S17", "cluster"}, {"B38", "framework"}, {"B07", "queue"}}) {
    SCOPED_TRACE(id);
    const Release baseline = Release::baselineOf(findDefect(id));
    const auto faulty = referenceTarget(withDefect(id));
    const ConformReport report = runRandom(*faulty, baseline, {{}, {level}, {}}, 40, 1);
    const auto found = std::ranges::find(report.results, Outcome::Fail, &CaseResult::outcome);
    ASSERT_NE(found, report.results.end());
    const Scenario shown = parseCase(saved(found->scenario));
    EXPECT_LE(shown.steps.size(), 12U);
    EXPECT_EQ(runCase(*faulty, shown).outcome, Outcome::Fail);
    EXPECT_EQ(runCase(*referenceTarget(baseline), shown).outcome, Outcome::Pass);
  }
}

TEST(RestartControl, TellsALostWakeupFromAPodThatDoesNotFit) {
  const auto target = referenceTarget(Release::named("1.34"));
  EXPECT_EQ(runCase(*target, caseNamed("anti-two-terms")).lostWakeup, true);
  const Scenario full = caseOf(R"(steps:
- create: {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 0}}}
- create: {kind: Pod, metadata: {name: p}}
- {expect: Pod/p, is: bound})");
  EXPECT_EQ(runCase(*target, full).lostWakeup, false);

  Finding finding;
  finding.violationId.property = Property::NoLostWakeup;
  for (const auto& [scenario, isConfirmed] : {std::pair{caseNamed("anti-two-terms"), true},
                                              {caseNamed("node-added"), false},
                                              {full, false}}) {
    finding.scenario = scenario;
    confirm(*target, finding);
    EXPECT_EQ(finding.confirmed, isConfirmed) << finding.confirmation;
  }
}

}  // namespace
}  // namespace schedcheck::conformance
