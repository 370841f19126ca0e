// Tests of how the commands read a KubeSchedulerConfiguration.
#include <boost/algorithm/string/replace.hpp>

#include "cli/testing.hpp"
#include "model/data/json.hpp"
#include "model/scenario/scenario.hpp"
#include "model/scheduler_config/dialect.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

constexpr const char* configHead =
    "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n";

TEST_F(SmallCluster, EveryCommandRefusesAMisspeltArgument) {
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

TEST_F(SmallCluster, AConfigurationHasToSuitEveryReleaseOfARun) {
  const std::string config =
      file("config.yaml", boost::replace_all_copy(std::string(configHead), "v1", "v1beta2"));
  EXPECT_EQ(checkWith({config, "--release", "1.27"}), 1);
  EXPECT_EQ(checkWith({config, "--release", "1.25..1.34"}), 2);
  EXPECT_THAT(err_.str(), HasSubstr("kube-scheduler 1.28..1.34 refuses this configuration, and "
                                    "1.23..1.27 takes it"));
}

TEST_F(SmallCluster, AnExtensionPointThatAReleaseAddsToAPluginIsAcceptedThere) {
  const std::string config =
      file("config.yaml",
           configHead +
               std::string("profiles: [{plugins: {preFilter: {enabled: [{name: NodeName}]}}}]"));
  EXPECT_EQ(checkWith({config, "--release", "1.37", "--all-findings"}), 1);
  EXPECT_EQ(checkWith({config, "--release", "1.36"}), 2);
}

TEST_F(SmallCluster, AResourceThatAnExtenderManagesIsIgnoredInASavedScenarioToo) {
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

}  // namespace
}  // namespace schedcheck
