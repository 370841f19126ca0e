#include "checker/check_releases.hpp"

#include <gmock/gmock.h>

#include "checker/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<Release> releasesIn(const std::string& list) {
  std::vector<Release> releases;
  for (const std::string& name : expandReleases(list)) releases.push_back(Release::named(name));
  return releases;
}

/// For each release, the responsible defects, or "-" if it passes.
std::vector<std::string> defectsOf(const std::vector<ReleaseOutcome>& outcomes) {
  std::vector<std::string> all;
  all.reserve(outcomes.size());
  for (const ReleaseOutcome& one : outcomes)
    all.push_back(one.outcome == Outcome::Pass ? "-" : join(one.defects));
  return all;
}

TEST(Releases, AScenarioShowsWhereItFailsAndWhy) {
  const ReplayResult result = replayReleases(releasesIn("1.30..1.33"), [](const Release& release) {
    return replayOn(release,
                    readDocuments("corpus/scenarios/cluster/spread-node-delete.json").at(0));
  });
  EXPECT_EQ(result.outcome, Outcome::Fail);
  EXPECT_EQ(result.release, "1.31");
  EXPECT_THAT(defectsOf(result.releaseOutcomes), ElementsAre("B02", "B02", "-", "-"));
}

TEST(Releases, AFindingShowsWhereItAppears) {
  CheckOptions options = optionsFor(Release::named("ideal"));
  options.bound = 1;
  const CheckReport report =
      checkReleases(worldAt("corpus/examples/shop.yaml"), options, releasesIn("1.31..1.33,ideal"));
  const ViolationId deleted{Property::NoLostWakeup, "InterPodAffinity", "anti-affinity",
                            "Pod deleted"};
  ASSERT_EQ(std::ranges::count(report.findings, deleted, &Finding::violationId), 1);
  const Finding& finding = *std::ranges::find(report.findings, deleted, &Finding::violationId);
  EXPECT_THAT(defectsOf(finding.releaseOutcomes), ElementsAre("-", "B13", "B13", "-"));
  EXPECT_EQ(finding.release, "1.33");
  EXPECT_EQ(report.verdicts.back().second, Verdict::Holds);
}

TEST(DefectBisection, NamesEachDefectThatTheFailureNeeds) {
  EXPECT_THAT(responsibleDefects(Release::named("1.23"), scenarioNamed("precheck-fit")),
              ElementsAre("S06", "B01", "N29"));
}

TEST(DefectBisection, NamesTwoDefectsThatHaveToGoTogether) {
  const Release release = Release::named("ideal").with(findDefect("B02")).with(findDefect("N15"));
  EXPECT_THAT(
      responsibleDefects(release, parseScenario(readDocuments("corpus/defects/N15.json").at(0))),
      ElementsAre("B02", "N15"));
}

TEST(DefectBisection, NamesNoneWhereTheApiServerLacksAField) {
  EXPECT_THAT(responsibleDefects(Release::named("1.25"), scenarioNamed("gate-removed")), IsEmpty());
}

}  // namespace
}  // namespace schedcheck
