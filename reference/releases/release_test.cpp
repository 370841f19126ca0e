#include "reference/releases/release.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <regex>
#include <sstream>

#include "reference/releases/api_server.hpp"
#include "reference/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Release, IdealHasTheFeaturesOfTheDefaultAndNoDefectWhateverItsGates) {
  const Release ideal = Release::named("ideal");
  for (const FeatureRow& row : features())
    EXPECT_EQ(ideal.has(row.feature), Release::named(defaultRelease()).has(row.feature))
        << row.name;
  EXPECT_THAT(ideal.withGates("SchedulerQueueingHints=false").defectIds(), IsEmpty());
}

TEST(Release, AGateBringsItsFeaturesAndItsDefects) {
  const Release on = Release::named("1.32");
  const Release off = on.withGates("SchedulerQueueingHints=false");
  EXPECT_TRUE(on.hasDefect("B12") && !on.hasDefect("B29") && !on.has(Feature::PreCheck));
  EXPECT_TRUE(!off.hasDefect("B12") && off.hasDefect("B29") && off.has(Feature::PreCheck));
  EXPECT_TRUE(
      Release::named("1.31").withGates("SchedulerQueueingHints=true").has(Feature::PreCheck));
}

TEST(Release, AListTakesRangesPatchNumbersAndIdeal) {
  EXPECT_THAT(expandReleases("v1.25.3, 1.32..1.34,1.33,ideal"),
              ElementsAre("1.25", "1.32", "1.33", "1.34", "ideal"));
  const std::string newest = releaseRows().back().name();
  EXPECT_THAT(expandReleases("..1.24," + newest + ".."), ElementsAre("1.23", "1.24", newest));
  EXPECT_EQ(expandReleases("1.24..").size(), releaseRows().size() - 1);
}

TEST(Release, APatchHasOnlyTheFixesThatWereBackportedToIt) {
  EXPECT_THAT(expandReleases("1.36.6..1.37.1"),
              ElementsAre("1.36.6", "1.36.7", "1.36", "1.37.0", "1.37.1"));
  EXPECT_THAT(expandReleases("1.36..1.37"), ElementsAre("1.36", "1.37"));
  EXPECT_FALSE(Release::named("1.36").hasDefect("B67"));
  EXPECT_TRUE(Release::named("1.37.0").hasDefect("B67"));
  EXPECT_THAT(Release::named("1.36.3-ideal").defectIds(), IsEmpty());
  EXPECT_FALSE(Release::named("1.36.3-ideal").has(Feature::FlushRestartsClock));
  EXPECT_TRUE(Release::named("1.36-ideal").has(Feature::FlushRestartsClock));
}

TEST(Release, WhatIsUnknownOrCannotBeSetIsRefusedWithTheAlternatives) {
  for (const auto& [list, gates, message] : std::vector<std::array<std::string, 3>>{
           {"1.22", "", "unknown release '1.22'; known: 1.23, 1.24,"},
           {"1.30.1", "", "unknown release '1.30.1'"},
           {"", "", "unknown release ''"},
           {"1.30..1.25", "", "start with the older"},
           {"1.34", "Nope=true",
            "known: SchedulerQueueingHints, SchedulerPopFromBackoffQ, SchedulerAsyncPreemption"},
           {"1.34", "PreCheck=true", "unknown feature gate"},
           {"1.34", "SchedulerQueueingHints", "is not Name=true or Name=false"},
           {"1.34", "SchedulerQueueingHints=true", "accepted"},
           {"1.34", "SchedulerQueueingHints=false",
            "is locked on in 1.34; it can be set in 1.28..1.33"},
           {"1.31", "SchedulerAsyncPreemption=false", "does not exist in 1.31"}}) {
    EXPECT_THAT(refusalOf([&names = list, &set = gates] {
                  Release::named(expandReleases(names).at(0)).withGates(set);
                }),
                HasSubstr(message));
  }
}

TEST(ApiServer, DropsTheFieldsThatItsReleaseLacks) {
  const Object pod = makeObject(
      Kind::Pod, "p, labels: {rev: a}",
      "spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: "
      "DoNotSchedule, minDomains: 2, labelSelector: {}, matchLabelKeys: [rev]}]}");
  const auto constraintIn = [&](const char* release) {
    return storedBy(Release::named(release), pod).spec()["topologySpreadConstraints"].items()[0];
  };
  EXPECT_FALSE(constraintIn("1.26").has("minDomains") ||
               constraintIn("1.26").has("matchLabelKeys"));
  EXPECT_TRUE(constraintIn("1.27").has("minDomains") && constraintIn("1.27").has("matchLabelKeys"));
  EXPECT_FALSE(constraintIn("1.33")["labelSelector"].has("matchExpressions"));
  EXPECT_TRUE(constraintIn("1.34")["labelSelector"].has("matchExpressions"));
}

TEST(ReleaseFiles, NameOnlyKnownFeaturesAndDefects) {
  for (const ReleaseRow& row : releaseRows()) {
    for (const Conditions& section : {row.gates, row.features}) {
      for (const std::string& key : std::views::keys(section))
        EXPECT_EQ(std::ranges::count(features(), key, &FeatureRow::key), 1) << key;
    }
    for (const std::string& id : std::views::keys(row.defects)) EXPECT_NO_THROW(findDefect(id));
    for (const std::string& key : std::views::keys(row.apiServer)) {
      EXPECT_THAT(key, testing::AnyOf("resizesPods", "resizesAnyPod", "mergesSpreadLabelKeys",
                                      "changesVolumeLimits", "copiesTopologyLabels",
                                      "guardsNominations", "completesPodLevelResources"));
    }
  }
}

TEST(ReleaseFiles, GiveEachDefectItsRangeOfReleases) {
  for (const auto& [id, releases] :
       std::map<std::string, std::string>{{"S01", "..1.13"},
                                          {"S05", ""},
                                          {"S08b", "1.24..1.26, 1.29"},
                                          {"S10", "1.21..1.28"},
                                          {"B12", "1.31..1.35 hints on"},
                                          {"B29", "..1.30, 1.31..1.33 hints off"},
                                          {"N03", "1.23.."},
                                          {"N42", "1.37.."}})
    EXPECT_EQ(findDefect(id).releases, releases) << id;
}

bool someReleaseHas(const std::string& id) {
  return std::ranges::any_of(releaseRows(), [&](auto& row) { return row.defects.contains(id); });
}

TEST(Defects, AreOfTheKindThatTheReleaseFilesImply) {
  const Conditions& ofNewest = releaseRows().back().defects;
  for (const std::string& id : defectIdsOf<OldBug>())
    EXPECT_TRUE(someReleaseHas(id) && !ofNewest.contains(id)) << id;
  for (const std::string& id : defectIdsOf<Mutant>())
    EXPECT_FALSE(someReleaseHas(findDefect(id).id)) << id;
  for (const std::string& id : defectIdsOf<ProposedFix>()) {
    // Upstream never fixed preCheck. It removed it.
    const bool isOfPreCheck = Release::baselineOf(findDefect(id)).has(Feature::PreCheck);
    EXPECT_TRUE(ofNewest.contains(id) || (isOfPreCheck && someReleaseHas(id))) << id;
  }
}

TEST(Reference, GuardsOnlyWhatTheNewestReleaseDoesNotDo) {
  const Release newest = Release::named(releaseRows().back().name());
  const std::regex condition(R"((has|lacks|retains)\(\s*Feature::(\w+)\))");
  std::map<std::string, int> seen;
  for (const auto& file : std::filesystem::recursive_directory_iterator("reference")) {
    const std::string path = file.path();
    if (!path.ends_with("pp") || path.ends_with("_test.cpp")) continue;
    std::ostringstream source;
    source << std::ifstream(path).rdbuf();
    const std::string text = source.str();
    for (std::sregex_iterator use(text.begin(), text.end(), condition), end; use != end; ++use) {
      const std::string verb = use->str(1);
      const FeatureRow& row = *std::ranges::find(features(), use->str(2), &FeatureRow::key);
      EXPECT_EQ(newest.has(row.feature), verb != "retains") << path << ": " << use->str();
      EXPECT_EQ(newest.row().gates.contains(row.key), verb == "has") << path << ": " << use->str();
      ++seen[verb];
    }
  }
  EXPECT_EQ(seen.size(), 3);
}

std::string tableOfDefects() {
  std::string table = "| Id | Defect | Releases | Upstream | Baseline |\n|---|---|---|---|---|\n";
  for (const Defect& defect : defects()) {
    table += fmt::format("| {} | {} | {} | {} | {} |\n", defect.id, defect.title,
                         defect.releases.empty() ? "none" : defect.releases,
                         fmt::join(defect.upstream, ", "), defect.needs);
  }
  return table;
}

// UPDATE_PINS=1 rewrites the table, which ends its page.
TEST(Defects, TheManualHasTheTableOfTheirRows) {
  const char* path = "docs/defects.md";
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const std::string page = text.str().substr(0, text.str().find("| Id |")) + tableOfDefects();
  if (std::getenv("UPDATE_PINS") != nullptr) std::ofstream(path) << page;
  EXPECT_EQ(text.str(), page);
}

}  // namespace
}  // namespace schedcheck
