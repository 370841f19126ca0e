// Files as users bring them, and lists of known findings.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <pugixml.hpp>

#include "cli/report/text_format.hpp"
#include "cli/testing.hpp"
#include "model/data/json.hpp"
#include "model/scheduler_config/dialect.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

constexpr const char* cleanNode = R"(apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {host: n1, rack: "7"}
status:
  allocatable: {cpu: "2", memory: 1Gi, pods: "10"}
)";

constexpr const char* cleanWorkload = R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector: {rack: "7"}
      containers:
        - name: web
          image: pause
          resources:
            requests: {cpu: "1", memory: 512Mi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: host, labelSelector: {matchLabels: {app: web}}}
            - {topologyKey: host, labelSelector: {matchLabels: {app: db}}}
)";

class Inputs : public WholeProgram {
 protected:
  /// The ids of the findings, and the count of states.
  std::string outcomeOf(const std::string& input) {
    if (run({"check", input, "--json", "--changes", "1"}) != 1) return err_.str();
    const Document report = json();
    std::string text = report["stats"]["states"].text();
    for (const Document& finding : report["findings"].list()) text += " " + finding["id"].text();
    return text;
  }

  int checkWith(const std::vector<std::string>& more) {
    std::vector<std::string> words{"check", file("all.yaml", clean_), "--changes", "1"};
    words.insert(words.end(), more.begin(), more.end());
    return run(words);
  }

  std::string clean_ = std::string(cleanNode) + "---\n" + cleanWorkload;
};

TEST_F(Inputs, EveryWayOfSavingAFileGivesTheFindingsOfTheCleanOne) {
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  ASSERT_THAT(expected, HasSubstr("no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted"));
  const auto with = [&](std::initializer_list<std::pair<const char*, const char*>> edits) {
    std::string text = clean_;
    for (const auto& [from, to] : edits) {
      EXPECT_THAT(text, HasSubstr(from));
      boost::replace_all(text, from, to);
    }
    return text;
  };
  const auto asJson = [](const char* text) {
    return indentedJson(parseDocuments("f", text).at(0).value());
  };
  const std::vector<std::string> texts{
      "\uFEFF" + clean_,
      "\uFEFF" + with({{"\n", "\r\n"}}),
      "---\n# Source: chart/empty.yaml\n---\n" + with({{"\n", " # why\n"}}) + "---\n...\n",
      with({{"\"1\"", "1"}, {"\"2\"", "2"}, {"\"10\"", "10"}}),
      with({{"replicas: 2", "replicas: 0\n  replicas: 2"}, {"name: n1", "name: !Ref n1"}}),
      with({{"\"1\"", "1000m"}, {"\"2\"", "2.0"}, {"512Mi", "0.5Gi"}, {"1Gi", "1073741824"}}),
      with({{"\"1\"", "1e0"}, {"\"2\"", "0.002k"}, {"512Mi", "524288Ki"}}),
      with({{"labels: {app: web}", "labels: &own {app: web}"},
            {"- {topologyKey: host, labelSelector: {matchLabels: {app: web}}}",
             "- &term {topologyKey: host, labelSelector: {matchLabels: *own}}"},
            {"- {topologyKey: host,", "- {<<: *term,"}}),
      asJson(cleanNode) + "\n" + asJson(cleanWorkload),
      "{\"items\": [" + asJson(cleanNode) + "," + asJson(cleanWorkload) + "], \"kind\": \"List\"}"};
  for (const std::string& text : texts) EXPECT_EQ(outcomeOf(file("saved", text)), expected) << text;
}

TEST_F(Inputs, AFolderIsItsManifestsAndSaysWhatItPassedOver) {
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  for (const char* folder : {"app/base", "app/.git", "void"})
    std::filesystem::create_directories(path(folder));
  file("app/a.yml", cleanNode);
  file("app/base/web.yaml", cleanWorkload);
  file("app/.git/old.yaml", cleanWorkload);
  file("app/values.yaml", "replicas: 2");
  file("app/empty.yaml", "# nothing yet\n");
  file("app/README.md", "{{");
  file("app/tsconfig.json", "// no JSON");
  EXPECT_EQ(run({"check", path("app"), "--changes", "1", "--out", path("app/x"), "--write-known",
                 path("app/x/known.json")}),
            1);
  EXPECT_EQ(outcomeOf(path("app")), expected);
  EXPECT_THAT(err_.str(), HasSubstr("tsconfig.json, " + path("app/values.yaml")));
  EXPECT_THAT(outcomeOf(path("void")), HasSubstr("void: the folder has no"));
  file("app/broken.yaml", "kind: Pod\n  name: [");
  EXPECT_THAT(outcomeOf(path("app")), HasSubstr("broken.yaml:2:"));
}

TEST_F(Inputs, AFolderIsReadThroughLinksAndEachFileOnce) {
  namespace fs = std::filesystem;
  const std::string expected = outcomeOf(file("clean.yaml", clean_));
  for (const char* folder : {"app", "base", "mount/..2026_01_01"})
    fs::create_directories(path(folder));
  file("app/NODE.YAML", cleanNode);
  file("base/web.Yml", cleanWorkload);
  fs::create_directory_symlink("../base", path("app/base"));
  fs::create_directory_symlink("../base", path("app/again"));
  fs::create_directory_symlink("../app", path("base/loop"));
  fs::create_symlink("NODE.YAML", path("app/alias.yaml"));
  EXPECT_EQ(outcomeOf(path("app")), expected);
  fs::create_symlink("gone", path("app/dangling.yaml"));
  EXPECT_THAT(outcomeOf(path("app")), HasSubstr("dangling.yaml: cannot read"));

  // This is how a kubelet lays out a ConfigMap.
  file("mount/..2026_01_01/all.yaml", clean_);
  fs::create_directory_symlink("..2026_01_01", path("mount/..data"));
  fs::create_symlink("..data/all.yaml", path("mount/all.yaml"));
  EXPECT_EQ(outcomeOf(path("mount")), expected);
}

TEST_F(Inputs, AMergeKeyThatStandsLastOverwritesTheSelector) {
  EXPECT_EQ(run({"replay", file("case.yaml", R"(
apiVersion: schedcheck/v1
kind: Scenario
name: merge-key-last
steps:
  - create: {kind: Node, metadata: {name: a, labels: &red {pool: red}}, status: {capacity: {pods: 9}}}
  - create: {kind: Pod, metadata: {name: p}, spec: {nodeSelector: {pool: blue, <<: *red}}}
  - {expect: Pod/p, is: bound})")}),
            0);
}

constexpr const char* configHead =
    "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n";

TEST_F(Inputs, EveryCommandRefusesAMisspeltArgument) {
  const std::string profiles =
      "profiles: [{pluginConfig: [{name: NodeAffinity, args: {addAffinity: {}}}]}]";
  const std::string config = file("config.yaml", configHead + profiles);
  const std::string cluster = file("all.yaml", clean_);
  const std::string own = "apiVersion: schedcheck/v1\nname: a\nconfig: {" + profiles + "}\n";
  const std::string world = file("world.yaml", own + "kind: World");
  const std::string scenario = file("case.yaml", own + "kind: Scenario\nsteps: []");
  const std::vector<std::vector<std::string>> commands{
      {"check", cluster, config},
      {"fuzz", cluster, config},
      {"hunt", "B13", "--world", world},
      {"prove", "NodeAffinity", "--config", config},
      {"prove", "NodeAffinity", config},
      {"replay", scenario},
      {"conform", scenario, "--adapter", "false"}};
  for (const auto& words : commands) {
    EXPECT_EQ(run(words), 2) << join(words, " ");
    EXPECT_THAT(err_.str(), HasSubstr("unknown key 'addAffinity'; did you mean 'addedAffinity'?"));
  }
}

TEST_F(Inputs, AConfigurationHasToSuitEveryReleaseOfARun) {
  const std::string config =
      file("config.yaml", boost::replace_all_copy(std::string(configHead), "v1", "v1beta2"));
  EXPECT_EQ(checkWith({config, "--release", "1.27"}), 1);
  EXPECT_EQ(checkWith({config, "--release", "1.25..1.34"}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("kube-scheduler 1.28..1.34 refuses this configuration, and "
                                    "1.23..1.27 takes it"));
}

TEST_F(Inputs, APointThatAReleaseAddsToAPluginIsAcceptedThere) {
  const std::string config =
      file("config.yaml",
           configHead +
               std::string("profiles: [{plugins: {preFilter: {enabled: [{name: NodeName}]}}}]"));
  EXPECT_EQ(checkWith({config, "--release", "1.37"}), 1);
  EXPECT_EQ(checkWith({config, "--release", "1.36"}), 2);
}

TEST_F(Inputs, AResourceThatAnExtenderManagesIsIgnoredInASavedScenarioToo) {
  boost::replace_all(clean_, "memory: 512Mi}", "memory: 512Mi}\n            limits: {x.io/gpu: 1}");
  const std::string config = file("config.yaml", configHead + std::string(R"(extenders:
  - {urlPrefix: 'http://a.invalid', managedResources: [{name: x.io/gpu, ignoredByScheduler: true}]})"));
  ASSERT_EQ(checkWith({config, "--json"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("InterPodAffinity/anti-affinity/Pod-deleted"));

  const std::string scenario = file("case.yaml", R"(
apiVersion: schedcheck/v1
kind: Scenario
name: extender-ignored-resource
config: {extenders: [{managedResources: [{name: x.io/gpu, ignoredByScheduler: true}]}]}
steps:
  - create: {kind: Node, metadata: {name: a}, status: {capacity: {pods: 9}}}
  - create: {kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {limits: {x.io/gpu: 1}}}]}}
  - {expect: Pod/p, is: bound})");
  EXPECT_EQ(run({"replay", scenario}), 0);
  const Value saved = toValue(parseScenario(readDocuments(scenario).at(0)));
  EXPECT_EQ(run({"replay", file("saved.json", compactJson(saved))}), 0);
}

TEST(ConfigurationTable, HasEveryReleaseThatIsModelled) {
  std::vector<int> minors;
  for (const ReleaseRow& row : releaseRows()) minors.push_back(row.minor);
  EXPECT_EQ(scheduler_config::knownMinors(), minors);
}

TEST_F(Inputs, KnownFindingsPassAndANewOrAStaleOneFails) {
  const std::string list = path("known.json");
  EXPECT_EQ(checkWith({"--write-known", list}), 1);
  EXPECT_EQ(checkWith({"--known", list, "--junit", path("out.xml")}), 0);
  EXPECT_THAT(out_.str(), HasSubstr("holds, apart from"));
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_file(path("out.xml").c_str()));
  EXPECT_THAT(xml.select_node("//skipped/@message").attribute().value(), HasSubstr("known"));

  boost::replace_all(clean_, "web", "renamed");
  EXPECT_EQ(checkWith({"--known", list}), 1) << "an entry covers only the workloads that it names";
  EXPECT_EQ(checkWith({"--write-known", list}), 1);
  ASSERT_EQ(checkWith({"--known", list, "--json"}), 0);
  EXPECT_EQ(json()["notes"].list().back()["known"].text(), "true");
  EXPECT_EQ(checkWith({"--known", list, "--defect", "S05", "--release", "1.34"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("gauges-match violated"));

  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal"}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("is listed, but was not found"));
  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal", "--shard", "0/2"}), 0);
  EXPECT_EQ(checkWith({"--known", list, "--property", "gauges-match"}), 0);
  EXPECT_EQ(checkWith({"--known", list, "--time-limit", "0", "--write-known", list}), 3);
  EXPECT_EQ(checkWith({"--pod", "renamed-1", "--release", "ideal", "--write-known", list}), 0);
  EXPECT_EQ(checkWith({"--known", list}), 0) << "a run that was cut short dropped entries";
  EXPECT_EQ(checkWith({"--write-known", list, "--release", "ideal"}), 0);
  EXPECT_EQ(checkWith({"--known", list, "--release", "ideal"}), 0);
}

TEST_F(Inputs, KnownFindingsOfProveAreStaleOnlyForAPluginThatWasProved) {
  const std::string list = path("known.json");
  const std::string plugin = "corpus/examples/tier-plugin.yaml";
  EXPECT_EQ(run({"prove", plugin, "--write-known", list}), 1);
  EXPECT_EQ(run({"prove", plugin, "--known", list}), 0);
  EXPECT_EQ(run({"prove", "NodeUnschedulable", "--release", "ideal", "--known", list}), 0);
  const std::string stale = file("stale.yaml", R"(
    {apiVersion: schedcheck/v1, kind: KnownFailures, failures: [{name: no-lost-wakeup/NodeUnschedulable/x}]})");
  EXPECT_EQ(run({"prove", "NodeUnschedulable", "--release", "ideal", "--known", stale}), 1);
}

TEST_F(Inputs, NoOutputTakesThePlaceOfAnInputOrOfAnother) {
  EXPECT_EQ(checkWith({"--html", path("./all.yaml")}), 2);
  EXPECT_EQ(checkWith({"--html", path("x"), "--junit", path("x")}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("another output"));
  EXPECT_EQ(checkWith({"--html", "-"}), 2);
}

TEST(Printable, LeavesLettersAndEscapesWhatATerminalOrXmlWouldActOn) {
  EXPECT_EQ(printable("caf\u00e9 \U0001F600"), "caf\u00e9 \U0001F600");
  EXPECT_EQ(printable("\x1b[2J\u009b"), "\\x1b[2J\\x9b");
  EXPECT_EQ(printable(std::string("\xe2\x80") + "\xae\xef\xbf\xbe"), "\\u202e\\ufffe");
  EXPECT_EQ(printable("\xe9t\xc3"), "\\xe9t\\xc3");
}

}  // namespace
}  // namespace schedcheck
