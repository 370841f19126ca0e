#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "conformance/cases/case_runner.hpp"
#include "conformance/process/process.hpp"
#include "conformance/reference/reference_target.hpp"
#include "conformance/reference/replay_case.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// Each release, and each with hints the other way where it has the gate.
std::vector<Release> everyRelease() {
  std::vector<Release> all;
  for (const ReleaseRow& row : releaseRows()) {
    const Release release = all.emplace_back(Release::named(row.name()));
    if (release.isAmong("1.28..1.33"))
      all.push_back(release.withGates(
          fmt::format("SchedulerQueueingHints={}", !release.has(Feature::QueueingHints))));
  }
  return all;
}

Outcome outcomeOn(const Release& release, const Scenario& scenario) {
  return replayCase(release, scenario).outcome;
}

TEST(Corpus, EachCaseSaysWhatItIsAndNamesAllThatItNeeds) {
  EXPECT_EQ(readCases({"corpus/scenarios"}).size(), corpus().size());
  for (const Scenario& one : corpus()) {
    SCOPED_TRACE(one.name);
    EXPECT_TRUE(std::filesystem::exists(
        fmt::format("corpus/scenarios/{}/{}.json", nameOf(one.level), one.name)));
    EXPECT_THAT(one.description, testing::EndsWith("."));
    EXPECT_NE(one.tags.label, "");
    EXPECT_EQ(one.tags.label == "bug", !one.tags.defects.empty());
    EXPECT_EQ(one.tags.label == "behaviour", !one.tags.releases.isNull());
    EXPECT_EQ(one.tags.needs.size(), needsOf(one).size());
    EXPECT_THAT(needsOf(one), IsSupersetOf(featuresOf(one)));
  }
}

TEST(Corpus, IdealFailsNoCaseUnderAnyOpenChoice) {
  const Release ideal = Release::named(idealRelease);
  std::size_t passed = 0;
  for (const Scenario& one : corpus()) {
    const Outcome outcome = outcomeOn(ideal, one);
    passed += outcome == Outcome::Pass ? 1 : 0;
    if (outcome == Outcome::Pass) continue;
    EXPECT_EQ(outcome, Outcome::Unsupported) << one.name;
    EXPECT_EQ(outcomeOn(Release::named("1.31").withoutDefects(), one), Outcome::Pass) << one.name;
  }
  EXPECT_GE(passed, 300U);
}

TEST(Corpus, NoReleaseBreaksAContractAndABehaviourIsThatOfTheReleasesItNames) {
  for (const Release& release : everyRelease()) {
    for (const Scenario& one : corpus()) {
      const Outcome outcome = outcomeOn(release, one);
      EXPECT_NE(outcome, Outcome::Inconclusive) << one.name << " on " << release.name();
      if (one.tags.label == "contract") {
        EXPECT_NE(outcome, Outcome::Fail) << one.name << " on " << release.name();
      } else if (one.tags.label == "behaviour" && release.gates().empty()) {
        EXPECT_EQ(outcome,
                  release.isAmong(one.tags.releases.text()) ? Outcome::Pass : Outcome::Unsupported)
            << one.name << " on " << release.name();
      }
    }
  }
}

TEST(Corpus, CatchesAllButFourDefectsAndEachCaseShowsTheDefectsThatItNames) {
  std::set<std::string> caught;
  for (const Scenario& one : corpus()) {
    for (const Document& name : one.tags.defects) {
      const std::string& id = name.text();
      const auto shows = [&](const Release& release) {
        return outcomeOn(release, one) == Outcome::Fail &&
               outcomeOn(release.without({id}), one) == Outcome::Pass;
      };
      if (shows(withDefect(id))) {
        caught.insert(id);
      } else {
        EXPECT_TRUE(std::ranges::any_of(everyRelease(), shows)) << one.name << " " << id;
      }
    }
  }
  std::vector<std::string> survivors;
  for (const Defect& defect : defects()) {
    if (!caught.contains(defect.id)) survivors.push_back(defect.id);
  }
  EXPECT_THAT(survivors, ElementsAre("S13", "B34", "N21", "N31"));
}

const Document& observed() {
  static const Document file = readDocuments("corpus/cluster-observed.json").at(0);
  return file;
}

TEST(Corpus, TheReferenceDoesWhatTheRealBinariesDidInEveryCell) {
  const auto runs = observed()["runs"].list();
  EXPECT_EQ(runs.size(), 14U);
  for (const Scenario& one : corpus()) {
    if (one.level != Level::Cluster) continue;
    const auto cells = observed()["outcomes"][one.name].list();
    ASSERT_EQ(cells.size(), runs.size()) << one.name;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Release release =
          Release::named(runs[i]["binary"].text()).withGates(runs[i]["featureGates"].text());
      const ReplayResult result = replayCase(release, one);
      const std::array<const char*, 4> words{"pass", result.lostWakeup ? "lost" : "fail",
                                             "unsupported", "inconclusive"};
      EXPECT_EQ(words.at(number(result.outcome)), cells[i].text())
          << one.name << " on " << release.name();
    }
  }
}

std::string tableOfOutcomes() {
  const auto runs = observed()["runs"].list();
  std::string head = "| Case |";
  std::string rule = "|---|";
  for (const Document& run : runs) {
    const std::string& gates = run["featureGates"].text();
    head += " " + run["binary"].text() +
            (gates.empty()             ? ""
             : gates.ends_with("true") ? "+"
                                       : "-") +
            " |";
    rule += "---|";
  }
  std::string table = head + "\n" + rule + "\n";
  std::map<std::string, std::vector<int>> totals;
  for (const Document& row : observed()["outcomes"].map()) {
    std::string cells;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::string& word = row.list()[i].text();
      cells += " " + (word == "pass" ? "" : word == "unsupported" ? "n/a " : word + " ") + "|";
      ++totals.try_emplace(word, runs.size()).first->second[i];
    }
    if (cells.find('l') != std::string::npos) table += "| " + row.key + " |" + cells + "\n";
  }
  for (const auto& [word, counts] : totals)
    table += fmt::format("| **All cases: {}** | {} |\n", word, fmt::join(counts, " | "));
  return table;
}

// UPDATE_PINS=1 rewrites the table, which ends its page.
TEST(Corpus, TheManualHasTheTableOfWhatTheRealBinariesDid) {
  const char* path = "docs/observed.md";
  const std::string text = contentsOf(path);
  const std::string page = text.substr(0, text.find("| Case |")) + tableOfOutcomes();
  if (std::getenv("UPDATE_PINS") != nullptr) std::ofstream(path) << page;
  EXPECT_EQ(text, page);
}

constexpr const char* twoNodesAndAPod = R"(steps:
- create: {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 1}}}
- create: {kind: Node, metadata: {name: n2}, status: {capacity: {pods: 1}}}
- create: {kind: Pod, metadata: {name: p}}
)";

TEST(Cases, ReplayHoldsAnInspectionToEveryOpenChoice) {
  for (const std::string node : {"n1", "n2"}) {
    const ReplayResult result =
        replayCase(Release::named(idealRelease),
                   caseOf("scripts: [{name: A, reserve: []}]\n" + std::string(twoNodesAndAPod) +
                          "- called: [{at: reserve, node: " + node + "}]"));
    EXPECT_EQ(result.outcome, Outcome::Fail);
    EXPECT_FALSE(result.certain);
  }
}

TEST(Cases, OneThatExpectsNothingIsInconclusive) {
  const auto target = referenceTarget(Release::named(idealRelease));
  EXPECT_EQ(runCase(*target, caseOf(twoNodesAndAPod)).outcome, Outcome::Inconclusive);
}

TEST(Cases, OneThatNoTargetCouldRunIsRefusedWithItsPlace) {
  const std::string pod = "- create: {kind: Pod, metadata: {name: p}}\n";
  const std::string scripted = "scripts: [{name: A}]\nsteps:\n" + pod;
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"needs: [taint]\nsteps: []", ":4:9: unknown capability 'taint'"},
           {"defects: [X1]\nsteps: []", ":4:11: unknown defect"},
           {"releases: soon\nsteps: []", ":4:11: "},
           {"level: cluster\nsteps: [{pop: any}]", "of the level queue"},
           {"steps:\n" + pod + "- pop: any\n- {expect: Pod/p, is: bound}", ":7:3: the queue level"},
           {"steps:\n" + pod + "- called: [{at: filter}]", "the cluster level has no such step"},
           {"steps:\n" + pod + "- {resume: Pod/p, at: bind}", "is not held at bind"},
           {"steps:\n" + pod + "- inspect: Pod/p", "says nothing"},
           {"steps: [{pop: Pod/q}]", "no step so far has created Pod/q"},
           {scripted + "- notCalled: {plugin: B}", "no script is named 'B'"},
           {scripted + "- notCalled: {node: n9}", "no step creates it"},
           {scripted + "- {reject: Pod/p, by: [B]}", "no script is named 'B'"},
           {"scripts: [{name: A, filter: [{answer: Wait}]}]\nsteps: []", "cannot answer this"},
           {"scripts: [{name: A, preFilter: [{answer: Skip, node: n1}]}]\nsteps: []", "no meaning"},
           {"scripts: [{name: NodePorts}]\nsteps: []", "the name of an in-tree plugin"}}) {
    const std::string& text = body;
    EXPECT_THAT(refusalOf([&] { caseOf(text); }), HasSubstr(message)) << body;
  }
}

TEST(Cases, ANameInAScriptStaysText) {
  const Scenario scenario =
      caseOf("scripts: [{name: A, filter: [{answer: Unschedulable, pod: \"' || true || '\"}]}]\n" +
             std::string(twoNodesAndAPod) + "- {expect: Pod/p, is: bound}");
  EXPECT_EQ(outcomeOn(Release::named(idealRelease), scenario), Outcome::Pass);
}

}  // namespace
}  // namespace schedcheck::conformance
