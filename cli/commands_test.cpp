// Tests of `check`, `replay`, `hunt`, `fuzz` and `prove`, from the command line to the report.
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "cli/testing.hpp"

namespace schedcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(WholeProgram, AFindingHasATraceAndAScenarioThatFailsOnReplay) {
  EXPECT_EQ(run({"check", shopExample, "--changes", "1", "--out", path("found")}), 1);
  const std::string scenario = path("found/no-lost-wakeup-1.json");
  EXPECT_THAT(out_.str(),
              AllOf(HasSubstr("delete Pod/shop/db-0"), HasSubstr("InterPodAffinity: QueueSkip"),
                    HasSubstr("Pod/shop/cache-0 now fits worker-2"),
                    HasSubstr("schedcheck replay --release 1.34 " + scenario),
                    HasSubstr("up to 1 of 98 derived changes"), HasSubstr("Not exercised:")));
  EXPECT_EQ(err_.str(), "");
  EXPECT_EQ(run({"replay", scenario}), 1);
  EXPECT_EQ(run({"replay", "--release", "ideal", scenario}), 0);
  EXPECT_EQ(run({"replay", "--defect", "B12", "corpus/defects/B12.json"}), 1);
  EXPECT_EQ(run({"replay", "--baseline-of", "B12", "corpus/defects/B12.json"}), 0);
}

TEST_F(WholeProgram, TheJsonReportHasTheDocumentedKeys) {
  EXPECT_EQ(run({"check", "--json", "--property", "no-lost-wakeup", shopExample, "--changes", "1"}),
            1);
  const Document report = json();
  EXPECT_EQ(report["verdict"].text(), "violated");
  EXPECT_TRUE(report["stats"]["complete"].boolean());
  ASSERT_FALSE(report["findings"].list().empty());
  for (const Document& finding : report["findings"].list())
    EXPECT_EQ(finding["property"].text(), "no-lost-wakeup");
  const Document& first = report["findings"].list().front();
  EXPECT_EQ(first["plugin"].text(), "InterPodAffinity");
  EXPECT_FALSE(first["race"].boolean());
  EXPECT_TRUE(first["confirmable"].boolean());
  EXPECT_EQ(first["scenario"]["kind"].text(), "Scenario");

  EXPECT_EQ(run({"replay", "--json", "corpus/scenarios/cluster/node-added.json"}), 0);
  EXPECT_EQ(json()["results"].list().front()["outcome"].text(), "pass");
}

TEST_F(WholeProgram, TheShardsOfACheckSaySoAndTogetherHaveItsFindings) {
  const auto kindsIn = [&](const std::string& shard) {
    run({"check", shopExample, "--changes", "1", "--shard", shard, "--json"});
    std::set<std::string> kinds;
    const Document report = json();
    for (const Document& one : report["findings"].list()) {
      kinds.insert(one["id"].text());
      for (const Document& merged : one["mergedIds"].list()) kinds.insert(merged.text());
    }
    return kinds;
  };
  std::set<std::string> together;
  for (const char* shard : {"0/3", "1/3", "2/3"}) together.merge(kindsIn(shard));
  EXPECT_EQ(json()["shard"]["count"].text(), "3");
  EXPECT_EQ(together, kindsIn("0/1"));
  EXPECT_GT(together.size(), 1U);
  EXPECT_EQ(run({"check", shopExample, "--changes", "1", "--shard", "1/3", "--release", "ideal"}),
            0);
  EXPECT_THAT(out_.str(), HasSubstr("the verdict covers only one of 3 shards"));
}

TEST_F(WholeProgram, IgnoredKindsAreCountedInOneLine) {
  const std::string more = file("more.yaml",
                                "- {apiVersion: v1, kind: ConfigMap}\n- {apiVersion: v1, kind: "
                                "Service, metadata: {name: s}, spec: {clusterIP: None}}");
  EXPECT_EQ(run({"check", shopExample, more, "--changes", "0", "--release", "ideal"}), 0);
  EXPECT_EQ(err_.str(),
            "schedcheck: ignored these objects, which do not affect the result: ConfigMap (1), "
            "Service (1)\n");
}

TEST_F(WholeProgram, AUsersTextStaysTextInJUnitAndOnTheTerminal) {
  const std::string scenario =
      file("odd.yaml",
           "{apiVersion: schedcheck/v1, kind: Scenario, name: \"<a>&\\e[2J\", steps: "
           "[{create: {kind: Pod, metadata: {name: p}}}, {expect: Pod/p, is: bound}]}");
  EXPECT_EQ(run({"replay", scenario, "--junit", path("report.xml")}), 1);
  EXPECT_THAT(out_.str(), Not(HasSubstr("\x1b")));
  pugi::xml_document report;
  ASSERT_TRUE(report.load_file(path("report.xml").c_str()));
  const pugi::xml_node failed = report.select_node("//testcase[failure]").node();
  EXPECT_STREQ(failed.attribute("name").value(), "<a>&\\x1b[2J");
}

TEST_F(WholeProgram, SeveralReleasesShowWhereAFailureAppearsAndGoesAway) {
  EXPECT_EQ(
      run({"replay", "--release", "1.25,1.29..1.34", "corpus/scenarios/cluster/precheck-anti.json",
           "corpus/scenarios/cluster/anti-two-terms.json"}),
      1);
  EXPECT_THAT(out_.str(),
              AllOf(HasSubstr("appears in 1.25, 1.29 (B01, N29); goes away in 1.30..1.34"),
                    HasSubstr("appears in 1.32..1.34 (B13)")));
  EXPECT_EQ(
      run({"check", shopExample, "--changes", "1", "--release", "1.27", "--release", "1.31",
           "--feature-gates", "SchedulerQueueingHints=true", "--out", path("found"), "--verbose"}),
      1);
  EXPECT_EQ(err_.str(), "schedcheck: SchedulerQueueingHints=true cannot be set in 1.27\n");
  EXPECT_THAT(
      out_.str(),
      AllOf(HasSubstr("Releases: absent in 1.27; appears in 1.31 (B13)."),
            HasSubstr("Defect B13 (#139161)"),
            HasSubstr("replay --release 1.31 --feature-gates SchedulerQueueingHints=true ")));
}

TEST_F(WholeProgram, HuntWritesAScenarioPerDefectAndFailsOnAMiss) {
  EXPECT_EQ(run({"hunt", "S06", "S04", "--json", "--out", path("found")}), 0);
  const Document report = json();
  const Document& first = report["results"].list().front();
  EXPECT_EQ(first["outcome"].text(), "found");
  EXPECT_EQ(first["upstream"].list().front().text(), "109442");
  EXPECT_FALSE(report["results"].list().back()["finding"]["loop"].list().empty());
  for (const std::string id : {"S06", "S04"}) {
    EXPECT_EQ(run({"replay", "--defect", id, path("found/" + id + ".json")}), 1);
    EXPECT_EQ(run({"replay", "--baseline-of", id, path("found/" + id + ".json")}), 0);
  }
  EXPECT_EQ(run({"hunt", "B12", "--world", "corpus/worlds/gates.yaml"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("B12 was missed"));
}

TEST_F(WholeProgram, FuzzReportsItsSeedAndWritesItsFinding) {
  EXPECT_EQ(run({"fuzz", "--defect", "S16", "--seed", "7", "--out", path("found")}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("from --seed 7"));
  EXPECT_EQ(run({"replay", "--defect", "S16", path("found/skip-bypasses-filter-1.json")}), 1);
  EXPECT_EQ(run({"fuzz", "--baseline-of", "S16", "--runs", "50"}), 0);
}

TEST_F(WholeProgram, ProveReportsEachPluginWithItsBoundsAndWritesScenariosAndQueries) {
  EXPECT_EQ(
      run({"prove", "NodePorts", "corpus/examples/tier-plugin.yaml", "--json", "--nodes", "2",
           "--out", path("found"), "--smtlib", path("queries"), "--junit", path("junit.xml")}),
      1);
  const Document report = json();
  EXPECT_EQ(report["bounds"]["nodes"].text(), "2");
  EXPECT_EQ(report["results"].list()[0]["outcome"].text(), "refuted");
  EXPECT_EQ(report["results"].list()[1]["outcome"].text(), "proved");
  EXPECT_EQ(report["findings"].list()[0]["registration"]["actions"].list()[0].text(),
            "UpdatePodLabel");
  EXPECT_TRUE(std::filesystem::exists(path("queries/NodePorts-Pod-deleted-1.smt2")));
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(path("junit.xml").c_str()));
  EXPECT_EQ(junit.select_nodes("//testcase[failure]").size(), 1);
  EXPECT_EQ(run({"replay", path("found/no-lost-wakeup-1.json")}), 1);

  EXPECT_EQ(run({"prove", "NodePorts", "--time-limit", "0"}), 3);
  EXPECT_THAT(out_.str(), HasSubstr("NodePorts: unknown"));
  EXPECT_EQ(run({"prove", "corpus/examples/tier-plugin.yaml", "--property", "skip-sound"}), 0);
  EXPECT_EQ(run({"prove", "--property", "one-place"}), 2);
  EXPECT_EQ(run({"prove", "NodePort"}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("did you mean 'NodePorts'?"));
  const std::string config =
      file("config.yaml",
           "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration}");
  EXPECT_EQ(run({"prove", "NodeAffinity", "--config", config}), 0);
  EXPECT_THAT(out_.str(), HasSubstr("proved, with the configured arguments"));
}

TEST_F(WholeProgram, CheckDerivesChangesToACustomKindFromWhatThePluginReads) {
  const std::string cluster = file("cluster.yaml", R"(
{apiVersion: v1, kind: Node, metadata: {name: n}, status: {capacity: {pods: 9, example.com/vram: 9}}}
---
{apiVersion: example.com/v1, kind: GPU, metadata: {name: g}, status: {free: 0}}
---
apiVersion: v1
kind: Pod
metadata: {name: p}
spec: {containers: [{name: c, image: x, resources: {limits: {example.com/vram: 2}}}]})");
  EXPECT_EQ(run({"check", cluster, "--plugin", "corpus/examples/outside/o5-gpu-broken.yaml"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("GPUFit (too-little-free), GPU updated"));
  EXPECT_EQ(run({"check", cluster, "--plugin", "corpus/examples/outside/o5-gpu-mended.yaml"}), 0);
}

TEST_F(WholeProgram, TheExamplePluginLosesAWakeupUntilItsHintIsFixed) {
  const std::string cluster = "corpus/examples/tiers.yaml";
  EXPECT_EQ(run({"check", cluster, "--plugin", "corpus/examples/tier-plugin.yaml"}), 1);
  EXPECT_THAT(out_.str(),
              HasSubstr("no-lost-wakeup violated: NodeTier (wrong-tier), own Pod relabelled"));
  std::ostringstream text;
  text << std::ifstream("corpus/examples/tier-plugin.yaml").rdbuf();
  const std::string fixed =
      file("fixed.yaml",
           text.str() + "  - {resource: Pod, actions: [UpdatePodLabel], queue: isSelf(new)}\n");
  EXPECT_EQ(run({"check", cluster, "--plugin", fixed}), 0);
}

}  // namespace
}  // namespace schedcheck
