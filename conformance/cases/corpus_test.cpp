// Tests of the corpus as a whole. Each case must have the outcome that its label claims on every
// release of the reference, and the reference must predict what real binaries did with it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <map>

#include "checker/replay/testing.hpp"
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

/// Every release with its default gates. A release in which SchedulerQueueingHints can be set is
/// also listed with the opposite setting.
std::vector<Release> everyRelease() {
  std::vector<Release> all;
  for (const ReleaseRow& row : releaseRows())
    std::ranges::copy(withHintsOnAndOff(row), std::back_inserter(all));
  return all;
}

/// No release has what such a case needs, so conformance/live/other_schedulers_test.py runs it.
bool isBeyondKubeScheduler(const Scenario& scenario) {
  return std::ranges::any_of(capabilityRows().list(), [&](const Document& row) {
    return row.textOr("releases") == "none" && needsOf(scenario).contains(row["name"].text());
  });
}

Outcome outcomeOn(const Release& release, const Scenario& scenario) {
  return replayCase(release, scenario).outcome;
}

TEST(Corpus, EachCaseHasADescriptionALabelAndAllTheCapabilitiesThatItNeeds) {
  EXPECT_EQ(readCases({"corpus/scenarios"}).size(), corpus().size());
  for (const Scenario& scenario : corpus()) {
    SCOPED_TRACE(scenario.name);
    EXPECT_TRUE(std::filesystem::exists(
        fmt::format("corpus/scenarios/{}/{}.json", nameOf(scenario.level), scenario.name)));
    EXPECT_THAT(scenario.description, testing::EndsWith("."));
    EXPECT_NE(scenario.tags.label, "");
    EXPECT_EQ(scenario.tags.label == "bug", !scenario.tags.defects.empty());
    EXPECT_EQ(scenario.tags.label == "behaviour", !scenario.tags.releases.isNull());
    EXPECT_EQ(scenario.tags.needs.size(), needsOf(scenario).size());
    EXPECT_THAT(needsOf(scenario), IsSupersetOf(featuresOf(scenario)));
  }
}

TEST(Corpus, EachPriorityOfTheClusterLevelComesWithItsClass) {
  for (const Scenario& scenario : corpus()) {
    for (const ScenarioStep& step : scenario.steps) {
      const auto* change = std::get_if<Change>(&step);
      if (scenario.level != Level::Cluster || change == nullptr) continue;
      const Value& spec = change->body["spec"];
      EXPECT_TRUE(spec["priority"].number() == Number{} || spec.has("priorityClassName"))
          << scenario.name;
    }
  }
}

// A case that `ideal` does not support needs an older mechanism, so 1.31 has to pass it instead.
TEST(Corpus, IdealFailsNoCaseUnderAnyNondeterministicChoice) {
  const Release ideal = Release::named(idealRelease);
  std::size_t passed = 0;
  for (const Scenario& scenario : corpus()) {
    const Outcome outcome = outcomeOn(ideal, scenario);
    passed += outcome == Outcome::Pass ? 1 : 0;
    if (outcome == Outcome::Pass) continue;
    EXPECT_EQ(outcome, Outcome::Unsupported) << scenario.name;
    if (isBeyondKubeScheduler(scenario)) continue;
    EXPECT_EQ(outcomeOn(Release::named("1.31").withoutDefects(), scenario), Outcome::Pass)
        << scenario.name;
  }
  EXPECT_GE(passed, 300U);
}

TEST(Corpus, NoReleaseFailsAContractCaseAndABehaviourCasePassesOnTheReleasesThatItNames) {
  const std::vector<Release> releases = everyRelease();
  for (const Scenario& scenario : corpus()) {
    bool passesSomewhere = false;
    for (const Release& release : releases) {
      const Outcome outcome = outcomeOn(release, scenario);
      passesSomewhere = passesSomewhere || outcome == Outcome::Pass;
      EXPECT_NE(outcome, Outcome::Inconclusive) << scenario.name << " on " << release.name();
      if (scenario.tags.label == "contract") {
        EXPECT_NE(outcome, Outcome::Fail) << scenario.name << " on " << release.name();
      } else if (scenario.tags.label == "behaviour" && release.gates().empty()) {
        EXPECT_EQ(outcome, release.isAmong(scenario.tags.releases.text()) ? Outcome::Pass
                                                                          : Outcome::Unsupported)
            << scenario.name << " on " << release.name();
      }
    }
    // Without this, a case that is unsupported on every release would meet the checks above.
    EXPECT_TRUE(passesSomewhere || scenario.tags.label == "bug" || isBeyondKubeScheduler(scenario))
        << scenario.name;
  }
}

// docs/conformance.md explains why no case can catch the seven remaining defects.
TEST(Corpus, CatchesAllButSevenDefectsAndEachCaseFailsForTheDefectsThatItNames) {
  std::set<std::string> caught;
  for (const Scenario& scenario : corpus()) {
    for (const Document& name : scenario.tags.defects) {
      const std::string& id = name.text();
      const auto failsBecauseOfIt = [&](const Release& release) {
        return outcomeOn(release, scenario) == Outcome::Fail &&
               outcomeOn(release.without({id}), scenario) == Outcome::Pass;
      };
      if (failsBecauseOfIt(withDefect(id))) {
        caught.insert(id);
      } else {
        EXPECT_TRUE(std::ranges::any_of(everyRelease(), failsBecauseOfIt))
            << scenario.name << " " << id;
      }
    }
  }
  std::vector<std::string> uncaught;
  for (const Defect& defect : defects()) {
    if (!caught.contains(defect.id)) uncaught.push_back(defect.id);
  }
  EXPECT_THAT(uncaught, ElementsAre("S13", "B34", "B57", "B67", "B75", "N21", "N31"));
}

TEST(Corpus, TheReferencePredictsEveryOutcomeThatConformObserved) {
  const std::vector<ObservedRun> runs = observedRuns(true);
  EXPECT_GE(runs.size(), 14U);
  for (const ObservedRun& run : runs) {
    const Release release = run.release();
    std::size_t compared = 0;
    for (const Scenario& scenario : corpus()) {
      if (scenario.level != Level::Cluster) continue;
      ASSERT_TRUE(run.outcomes.contains(scenario.name))
          << scenario.name << " on " << release.name();
      const ReplayResult result = replayCase(release, scenario);
      const std::array<const char*, 4> words{"pass", result.lostWakeup ? "lost" : "fail",
                                             "unsupported", "inconclusive"};
      EXPECT_EQ(words.at(toIndex(result.outcome)), run.outcomes.at(scenario.name))
          << scenario.name << " on " << release.name();
      ++compared;
    }
    EXPECT_EQ(compared, run.outcomes.size()) << "an outcome has no case, on " << release.name();
  }
}

/// The binary's version, with "+" or "-" if the run turned hints on or off.
std::string columnTitleOf(const ObservedRun& run) {
  if (run.featureGates.empty()) return run.binary;
  return run.binary + (run.featureGates.ends_with("true") ? "+" : "-");
}

/// The table of docs/observed.md. It has a column for each run, a row for each case that some
/// binary fails, and a row of totals for each outcome.
std::string tableOfOutcomes(const std::vector<ObservedRun>& runs) {
  std::string head = "| Case |";
  std::string rule = "|---|";
  for (const ObservedRun& run : runs) {
    head += " " + columnTitleOf(run) + " |";
    rule += "---|";
  }
  std::string table = head + "\n" + rule + "\n";
  std::map<std::string, std::vector<int>> totals;
  for (const auto& entry : runs.at(0).outcomes) {
    const std::string& name = entry.first;
    std::string cells;
    bool someBinaryFails = false;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::string& word = runs[i].outcomes.at(name);
      cells += " " + (word == "pass" ? "" : word == "unsupported" ? "n/a " : word + " ") + "|";
      someBinaryFails = someBinaryFails || word == "lost" || word == "fail";
      ++totals.try_emplace(word, runs.size()).first->second[i];
    }
    if (someBinaryFails) table += fmt::format("| {} |{}\n", name, cells);
  }
  for (const auto& [word, counts] : totals)
    table += fmt::format("| **All cases: {}** | {} |\n", word, fmt::join(counts, " | "));
  return table;
}

// With UPDATE_PINS=1, this test rewrites the table, which is the last thing on its page.
TEST(Corpus, TheManualHasTheTableOfWhatTheRealBinariesDid) {
  const char* path = "docs/observed.md";
  const std::string text = contentsOf(path);
  const std::string page =
      text.substr(0, text.find("| Case |")) + tableOfOutcomes(observedRuns(true));
  if (std::getenv("UPDATE_PINS") != nullptr) std::ofstream(path) << page;
  EXPECT_EQ(text, page);
}

constexpr const char* twoNodesAndAPod = R"(steps:
- create: {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 1}}}
- create: {kind: Node, metadata: {name: n2}, status: {capacity: {pods: 1}}}
- create: {kind: Pod, metadata: {name: p}}
)";

TEST(Cases, ReplayChecksAnAssertionUnderEveryNondeterministicChoice) {
  for (const std::string node : {"n1", "n2"}) {
    const ReplayResult result =
        replayCase(Release::named(idealRelease),
                   caseOf("scripts: [{name: A, reserve: []}]\n" + std::string(twoNodesAndAPod) +
                          "- called: [{at: reserve, node: " + node + "}]"));
    EXPECT_EQ(result.outcome, Outcome::Fail);
    EXPECT_FALSE(result.certain);
  }
}

TEST(Cases, BoundAreOneOfAcceptsOnlyTheSetsThatItLists) {
  const auto outcomeOf = [](const std::string& alternatives) {
    return outcomeOn(Release::named(idealRelease),
                     caseOf(std::string(twoNodesAndAPod) +
                            R"(- create: {kind: Pod, metadata: {name: q}}
- create: {kind: Pod, metadata: {name: r}}
- boundAreOneOf: )" + alternatives));
  };
  EXPECT_EQ(outcomeOf("[[Pod/q, Pod/r], [Pod/q, Pod/p]]"), Outcome::Pass);
  EXPECT_EQ(outcomeOf("[[], [Pod/r]]"), Outcome::Pass);
  EXPECT_EQ(outcomeOf("[[Pod/p], [Pod/q]]"), Outcome::Fail);
  EXPECT_EQ(outcomeOf("[[Pod/p, Pod/q, Pod/r]]"), Outcome::Fail);
}

TEST(Cases, AnOldReleaseRunsACaseWithVolumesOnlyIfNoUnmodelledPluginCouldRejectThem) {
  const Release old = Release::named("1.31");
  Scenario scenario = caseNamed("volume-slot-freed");
  EXPECT_EQ(outcomeOn(old, scenario), Outcome::Pass);
  scenario.steps.insert(scenario.steps.end() - 2,
                        Change::remove({Kind::PersistentVolume, {}, "pv-data"}));
  EXPECT_EQ(outcomeOn(old, scenario), Outcome::Unsupported);
}

TEST(Cases, ACaseThatExpectsNothingIsInconclusive) {
  const auto target = referenceTarget(Release::named(idealRelease));
  EXPECT_EQ(runCase(*target, caseOf(twoNodesAndAPod)).outcome, Outcome::Inconclusive);
}

TEST(Cases, ACaseThatNoTargetCouldRunIsRefusedWithItsLocation) {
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
           {"steps:\n" + pod + "- boundAreOneOf: [[Pod/p], [Pod/q]]",
            "Pod/q: there is no such object"},
           {"steps:\n" + pod + "- boundAreOneOf: [[]]", "names no pod"},
           {"gangs: [{name: A, min: 1, members: [Pod/p]}]\nsteps:\n" + pod, ":4:16: a gang's name"},
           {"gangs: [{name: a, min: 1, members: [Pod/q]}]\nsteps:\n" + pod, "no step creates it"},
           {"gangs: [{name: a, min: 1, members: [Pod/p, Pod/p]}]\nsteps:\n" + pod,
            "in a gang already"},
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

TEST(Cases, ANameInAScriptIsNotEvaluatedAsAnExpression) {
  const Scenario scenario =
      caseOf("scripts: [{name: A, filter: [{answer: Unschedulable, pod: \"' || true || '\"}]}]\n" +
             std::string(twoNodesAndAPod) + "- {expect: Pod/p, is: bound}");
  EXPECT_EQ(outcomeOn(Release::named(idealRelease), scenario), Outcome::Pass);
}

}  // namespace
}  // namespace schedcheck::conformance
