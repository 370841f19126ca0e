// Tests of `conform`, `serve` and `--confirm`. They start the built program as an adapter, or the
// real binaries in SCHEDCHECK_KUBE_BIN.
#include <csignal>
#include <pugixml.hpp>

#include "cli/testing.hpp"
#include "conformance/live/control_plane.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/testing.hpp"

namespace schedcheck {
namespace {

using conformance::contentsOf;
using conformance::kubeBin;
using testing::AllOf;
using testing::HasSubstr;

std::string program() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "schedcheck";
}

std::string serve(const std::string& flags) {
  return "'" + program() + "' serve " + flags;
}

std::string known(const std::string& names) {
  return "{apiVersion: schedcheck/v1, kind: KnownFailures, failures: [" + names + "]}";
}

std::string target(const std::string& keys) {
  return "{apiVersion: schedcheck/v1, kind: Target, name: mine, " + keys + "}";
}

TEST_F(WholeProgram, ConformSumsUpByLevelAndCapability) {
  EXPECT_EQ(run({"conform", "--adapter", serve("--release ideal"), "--json"}), 0);
  const Document report = json();
  for (const char* level : {"cluster", "framework", "queue"})
    EXPECT_GE(report["levels"][level]["pass"].integer(0, 1000), 50) << level;
  EXPECT_EQ(report["capabilities"]["strict-backoff"]["pass"].text(), "0");
  EXPECT_EQ(report["capabilities"]["strict-backoff"]["unsupported"].text(), "2");
}

TEST_F(WholeProgram, ConformReportsWhatFailedAndKeepsTheLog) {
  EXPECT_EQ(run({"conform", "--adapter", serve("--defect B13 | tee /dev/stderr"), "--filter",
                 "anti-*", "--out", path("out"), "--junit", path("junit.xml")}),
            1);
  EXPECT_THAT(out_.str(), AllOf(HasSubstr("fail         anti-two-terms"), HasSubstr("#139161"),
                                HasSubstr("a wake-up was lost"), HasSubstr("1 fail")));
  EXPECT_THAT(contentsOf(path("out/anti-two-terms.log")), HasSubstr("\"pending\""));
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(path("junit.xml").c_str()));
  EXPECT_EQ(junit.select_nodes("//testcase[@name='anti-two-terms']/failure").size(), 1U);
  EXPECT_EQ(junit.select_nodes("//failure").size(), 1U);
  EXPECT_EQ(run({"conform", "--adapter", serve(""), "--filter", "no-such-case"}), 2);
}

TEST_F(WholeProgram, TheListOfKnownFailuresIsStrictBothWays) {
  const auto runWith = [&](const std::string& flag, const std::string& list) {
    return run({"conform", "--adapter", serve("--defect B13"), "--filter", "anti-", flag, list});
  };
  EXPECT_EQ(runWith("--write-known", path("known.json")), 1);
  EXPECT_EQ(runWith("--known", path("known.json")), 0);
  EXPECT_EQ(runWith("--known", file("k.yaml", known(""))), 1);
  const std::string right = "{name: anti-two-terms, reason: ours}, ";
  EXPECT_EQ(runWith("--known", file("k.yaml", known(right + "{name: node-added}"))), 0);
  EXPECT_EQ(runWith("--known", file("k.yaml", known(right + "{name: anti-covers-zone}"))), 1);
  EXPECT_THAT(out_.str(), HasSubstr("anti-covers-zone is listed, but passes"));
  EXPECT_EQ(runWith("--known", file("k.yaml", known(right + "{name: gone}"))), 1);
  EXPECT_THAT(out_.str(), HasSubstr("there is no case 'gone'"));
  run({"conform", "--adapter", serve(""), "corpus/scenarios/cluster/node-added.json",
       "--write-known", path("k.yaml")});
  EXPECT_THAT(contentsOf(path("k.yaml")), HasSubstr("gone")) << "it may be in another file";
  runWith("--write-known", path("k.yaml"));
  EXPECT_THAT(err_.str(), HasSubstr("removing 'gone'"));
  EXPECT_THAT(contentsOf(path("k.yaml")), HasSubstr("ours"));
  EXPECT_EQ(runWith("--known", path("k.yaml")), 0);
}

TEST_F(WholeProgram, ReplayTakesEveryLevelAndNamesTheDefect) {
  EXPECT_EQ(run({"replay", "--release", "1.34", "corpus/scenarios/queue/update-in-flight-kept.json",
                 "corpus/scenarios/framework/permit-waiter-preempted.json"}),
            1);
  EXPECT_THAT(out_.str(), AllOf(HasSubstr("Defect B30 "), HasSubstr("Defect B41 ")));
}

TEST_F(WholeProgram, AFaultyTargetFileIsRefusedWithItsLocation) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"command: []", "t.yaml:1:64: a command is a list of words"},
           {"command: [s], capabilities: [hold-bind]", "without 'rest: barrier'"},
           {"command: [s], capabilities: [config]", "the command has no {config}"},
           {"command: [s], crds: [absent]", "absent"},
           {"command: [s], deadlines: {rest: 20s}", "is not a number of seconds"},
           {"command: [s], claims: []", "unknown key 'claims'"}}) {
    EXPECT_EQ(run({"conform", "--target", file("t.yaml", target(keys))}), 2);
    EXPECT_THAT(err_.str(), HasSubstr(message));
  }
}

TEST_F(WholeProgram, AnySchedulerCanBeATargetWithItsOwnKindsAndPods) {
  file("crd.yaml", R"({apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
    metadata: {name: queues.example.com}, spec: {group: example.com, scope: Cluster,
    names: {plural: queues, kind: Queue}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object}}}]}})");
  file("queue.yaml", "{apiVersion: example.com/v1, kind: Queue, metadata: {name: default}}");
  const std::string keys = "command: [" + kubeBin() + R"(/kube-scheduler, "--config={config}",
    --secure-port=0], crds: [crd.yaml], objects: [queue.yaml], capabilities: [resources],
    config: {kind: KubeSchedulerConfiguration, profiles: [{schedulerName: mine}]}, )";
  const auto runWith = [&](const std::string& more) {
    return run({"conform", "--kube-bin", kubeBin(), "--target", file("t.yaml", target(keys + more)),
                "--filter", "fit-node-grows", "--filter", "taint-remove[d]"});
  };
  EXPECT_EQ(runWith("podTemplate: {spec: {schedulerName: mine}}"), 0) << err_.str();
  EXPECT_THAT(out_.str(), HasSubstr("1 pass, 1 unsupported"));
  EXPECT_EQ(runWith("deadlines: {start: 2}"), 2);
  EXPECT_THAT(err_.str(), HasSubstr("does it need a podTemplate?"));
}

TEST_F(WholeProgram, ConfirmRunsFindingsOnTheRealScheduler) {
  EXPECT_EQ(run({"check", "corpus/worlds/affinity.yaml", "--changes", "1", "--confirm",
                 "--kube-bin", kubeBin()}),
            1);
  EXPECT_THAT(out_.str(),
              AllOf(HasSubstr("Confirmed: kube-scheduler 1.37.3 leaves the pod pending"),
                    testing::Not(HasSubstr("Not confirmed"))));
  EXPECT_EQ(run({"prove", "NodeUnschedulable", "--defect", "B04", "--fail-fast", "--confirm",
                 "--kube-bin", kubeBin()}),
            1);
  EXPECT_THAT(out_.str(), HasSubstr("Not confirmed: kube-scheduler 1.37.3 passes the scenario"));
}

TEST_F(WholeProgram, TheRealSchedulerMatchesTheReferenceOnRandomScenarios) {
  EXPECT_EQ(run({"conform", "--kube-bin", kubeBin(), "--random", "15"}), 0) << out_.str();
}

TEST_F(WholeProgram, TheShardsOfConformHaveEachCaseOnceAndShareAListOfKnownFailures) {
  const std::string list = file("k.yaml", known("{name: anti-two-terms}"));
  const auto casesOf = [&](const std::string& shard) {
    EXPECT_EQ(run({"conform", "--adapter", serve("--defect B13"), "--filter", "anti-", "--known",
                   list, "--shard", shard, "--json"}),
              0);
    std::multiset<std::string> names;
    const Document report = json();
    for (const Document& result : report["results"].list()) names.insert(result["name"].text());
    return names;
  };
  const auto whole = casesOf("0/1");
  ASSERT_GT(whole.size(), 1U);
  EXPECT_TRUE(json()["shard"].isNull());
  auto sharded = casesOf("0/2");
  EXPECT_LT(sharded.size(), whole.size());
  sharded.merge(casesOf("1/2"));
  EXPECT_EQ(compactJson(json()["shard"].value()), R"({"index":1,"count":2})");
  EXPECT_EQ(sharded, whole);
}

TEST_F(WholeProgram, TheManualsShardingJobIsAcceptedByARealApiServerAndItsCommandRuns) {
  const std::string page = contentsOf("docs/performance.md");
  const std::size_t start = page.find("apiVersion: batch/v1");
  const Value job = yaml(page.substr(start, page.find("```", start) - start)).value();
  conformance::ControlPlane plane(conformance::locateBinaries(kubeBin(), {}));
  const Value stored = plane.api().call(
      "POST", "/apis/batch/v1/namespaces/default/jobs?fieldValidation=Strict", job);
  EXPECT_EQ(stored["spec"]["completionMode"].text(), "Indexed");

  std::vector<std::string> words;
  for (const Value& word : job["spec"]["template"]["spec"]["containers"].items()[0]["args"].items())
    words.push_back(word.text());
  const std::string count = compactJson(job["spec"]["completions"]);
  std::ranges::replace(words, "$(JOB_COMPLETION_INDEX)/" + count, "1/" + count);
  std::ranges::replace(words, "/input/dump.yaml", "corpus/worlds/gates.yaml");
  words.emplace_back("--release=ideal");
  EXPECT_EQ(run(words), 0) << out_.str() << err_.str();
  EXPECT_EQ(json()["shard"]["index"].text(), "1");
}

/// Counts the processes whose HOME is this folder.
std::size_t processesWithHome(const std::string& folder) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc"))
    count +=
        contentsOf(entry.path() / "environ").find("HOME=" + folder) == std::string::npos ? 0U : 1U;
  return count;
}

TEST_F(WholeProgram, CtrlCLeavesNoProcessAndNoFileBehind) {
  const std::string home = path("home");
  std::filesystem::create_directory(home);
  // Each run has four processes. Besides the program itself, the first has etcd, kube-apiserver and
  // kube-scheduler, and the second has a shell and its two children.
  for (const std::string& flags :
       {"--kube-bin " + kubeBin(),
        std::string("--timeout 600 --adapter 'sleep 600 | sleep 600'")}) {
    const conformance::Process process(
        {{"/bin/sh", "-c", "echo $$ >pid; exec '" + program() + "' conform " + flags},
         folder_.path(),
         std::vector{"HOME=" + home, "TMPDIR=" + home, std::string("PATH=/usr/bin:/bin")},
         path("log")});
    ASSERT_TRUE(conformance::await(120, [&] { return processesWithHome(home) >= 4; }, 0.05));
    kill(std::stoi(contentsOf(path("pid"))), SIGINT);
    ASSERT_TRUE(conformance::await(120, [&] { return !process.exitStatus().empty(); }));
    EXPECT_EQ(process.exitStatus(), "exited with 3");
    EXPECT_THAT(contentsOf(path("log")), HasSubstr("the run was interrupted"));
    EXPECT_TRUE(conformance::await(30, [&] { return processesWithHome(home) == 0; }));
    EXPECT_TRUE(std::filesystem::is_empty(home));
  }
}

}  // namespace
}  // namespace schedcheck
