#include "model/framework/scheduler_config.hpp"

#include <gmock/gmock.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

TEST(Configs, DefaultToOneProfileAndUpstreamsBackoff) {
  const SchedulerConfig config = parseConfig({});
  EXPECT_EQ(config.profiles.at(0).name.text(), "default-scheduler");
  EXPECT_EQ(config.initialBackoffSeconds, 1);
  EXPECT_EQ(config.maxBackoffSeconds, 10);
  EXPECT_TRUE(config.body.isNull());
}

TEST(Configs, KeepWhatBearsOnTheQueue) {
  const SchedulerConfig config = parseConfig(yaml(R"(
    leaderElection: {leaderElect: false}
    podMaxBackoffSeconds: 20
    extenders: [{prioritizeVerb: score}]
    profiles:
      - plugins: {filter: {enabled: [{name: A}], disabled: [{name: '*'}]}}
        pluginConfig: [{name: A, args: {size: 3}}])"));
  const ProfileConfig& profile = config.profiles.at(0);
  EXPECT_EQ(config.maxBackoffSeconds, 20);
  EXPECT_FALSE(config.hasExtenders);
  EXPECT_EQ(join(profile.plugins.at("filter").enabled), "A");
  EXPECT_EQ(join(profile.plugins.at("filter").disabled), "*");
  EXPECT_EQ(profile.arguments.at("A")["size"].text(), "3");
  EXPECT_EQ(parseConfig(yaml(compactJson(config.body))).body, config.body);
  EXPECT_TRUE(parseConfig(yaml("extenders: [{filterVerb: filter}]")).hasExtenders);
}

TEST(Configs, TheIgnoredResourcesOfExtendersReplaceThoseOfAProfileAndOutliveThem) {
  const SchedulerConfig config = parseConfig(
      yaml("extenders: [{filterVerb: f, managedResources: [{name: a/b, ignoredByScheduler: yes}, "
           "{name: a/c}]}]\n"
           "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: "
           "{ignoredResources: [a/d], ignoredResourceGroups: [e]}}]}]"));
  for (const SchedulerConfig& one : {config, withoutPlugins(config, {"extenders"})}) {
    EXPECT_EQ(compactJson(one.profiles.at(0).arguments.at("NodeResourcesFit").value()),
              R"({"ignoredResources":["a/b"],"ignoredResourceGroups":["e"]})");
  }
}

TEST(Configs, InV1beta2MultiPointHasNoEffect) {
  const SchedulerConfig config = parseConfig(yaml(R"(
    apiVersion: kubescheduler.config.k8s.io/v1beta2
    profiles: [{plugins: {multiPoint: {disabled: [{name: NodePorts}]}}}])"));
  EXPECT_THAT(config.profiles.at(0).plugins, testing::IsEmpty());
}

}  // namespace
}  // namespace schedcheck
