// model/scheduler_config/differential_test.py compares the rules with a real scheduler. These tests
// cover the messages, schedcheck's own rules, and the releases that the comparison does not run on.
#include "model/scheduler_config/acceptance.hpp"

#include <gmock/gmock.h>

#include "model/api/testing.hpp"

namespace schedcheck::scheduler_config {
namespace {

using testing::HasSubstr;

std::string whole(const std::string& body) {
  return body + "\napiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration";
}

std::string verdictOn(const std::string& text, int minor = 34) {
  return refusalOf([&] { requireAllAccepted(parseDocuments("f", text), {}, {&minor, 1}); });
}

std::string enabling(const std::string& point, const std::string& name) {
  return "profiles: [{plugins: {" + point + ": {enabled: [{name: " + name + "}]}}}]";
}

std::string configuring(const std::string& name, const std::string& args) {
  return "profiles: [{pluginConfig: [{name: " + name + ", args: " + args + "}]}]";
}

TEST(SchedulerConfig, ThatEveryReleaseRefusesIsRefusedWithPlaceAndCause) {
  const std::vector<Example> table{
      {"profile: []", "f:1:1: unknown key 'profile'; did you mean 'profiles'?"},
      {"profiles: {a: b}", "f:1:11: profiles: expected a list, found a mapping"},
      {"parallelism: '4'", "f:1:14: parallelism: expected an integer of 32 bits, without quotes"},
      {"profiles: [{schedulerName: no}]",
       "f:1:28: schedulerName: expected a string; put the value in quotes"},
      {"profiles: [{}, {}]", "f:1:12: 'schedulerName' is missing"},
      {"profiles: [&a {schedulerName: a}, *a]", "f:1:12: two profiles are named 'a'"},
      {"profiles: [{pluginConfig: [{name: A}, {name: A}]}]",
       "f:1:39: the plugin 'A' is configured twice"},
      {"podInitialBackoffSeconds: 11",
       "f:1:27: podMaxBackoffSeconds is less than podInitialBackoffSeconds"},
      {"leaderElection: {retryPeriod: 9s}",
       "f:1:17: leaderElection: renewDeadline must be greater than 1.2 times retryPeriod"},
      {enabling("permit", "NodePorts"), "f:1:42: NodePorts does not implement permit"},
      {enabling("queueSort", "Coscheduling"),
       "f:1:12: only one queueSort plugin can be enabled; disable PrioritySort"},
      {configuring("NodeResourcesFit", "{ignoreResources: [a]}"),
       "f:1:60: unknown key 'ignoreResources'; did you mean 'ignoredResources'?"}};
  for (const Example& row : table) EXPECT_EQ(verdictOn(whole(row.input)), row.expected);
  EXPECT_EQ(verdictOn("kind: KubeSchedulerConfiguration"), "f:1:1: 'apiVersion' is missing");
  EXPECT_EQ(verdictOn("kind: Policy\napiVersion: kubescheduler.config.k8s.io/v1"),
            "f:1:7: expected a KubeSchedulerConfiguration, found kind 'Policy'");
}

TEST(SchedulerConfig, ThatOnlySomeReleasesTakeNamesThem) {
  const std::vector<Example> table{
      {"profiles: [{plugins: {placementScore: {}}}]", "1.36..1.37"},
      {"profiles: [{plugins: {podGroupPostFilter: {}}}]", "1.37"},
      {enabling("multiPoint", "GangScheduling"), "1.35..1.37"},
      {enabling("filter", "EBSLimits"), "1.25..1.30"},
      {enabling("preScore", "DynamicResources"), "1.26..1.31"},
      {configuring("VolumeBinding", "{shape: [{score: 1}]}"), "1.37"},
      {configuring("DynamicResources", "{bindingTimeout: 1m}"), "1.25..1.33, 1.36..1.37"}};
  for (const auto& [body, releases] : table) {
    EXPECT_THAT(verdictOn(whole(body)), testing::EndsWith("1.34 refuses this configuration, and " +
                                                          releases + " takes it"));
  }
}

TEST(SchedulerConfig, ABodyIsRefusedOnlyIfNoReleaseTakesIt) {
  const auto world = [](const std::string& body) {
    return "{apiVersion: schedcheck/v1, kind: World, config: {" + body + "}}";
  };
  EXPECT_EQ(verdictOn(world(enabling("preEnqueue", "SchedulingGates")), 23), "accepted");
  EXPECT_EQ(verdictOn(world(enabling("filter", "EBSLimits"))), "accepted");
  EXPECT_THAT(verdictOn(world(enabling("bind", "SchedulingGates"))),
              HasSubstr("does not implement"));
}

TEST(SchedulerConfig, AnUnknownPluginIsATypoOnlyNearAnInTreeNameAndWithoutAFile) {
  EXPECT_EQ(verdictOn(whole(enabling("filter", "NodeResourcesFitPlus"))), "accepted");
  const std::string typo = whole(enabling("filter", "NodeAfinity"));
  EXPECT_EQ(verdictOn(typo), "f:1:42: unknown plugin 'NodeAfinity'; did you mean 'NodeAffinity'?");
  EXPECT_EQ(verdictOn(typo + "\n---\n{apiVersion: schedcheck/v1, kind: Plugin, name: NodeAfinity}"),
            "accepted");
}

TEST(SchedulerConfig, AFileInThePlaceOfAnInTreePluginAddsTheArgumentsThatItDeclares) {
  const std::string file =
      "\n---\n{apiVersion: schedcheck/v1, kind: Plugin, name: NodeAffinity, args: {pool: string}}";
  EXPECT_EQ(verdictOn(whole(configuring("NodeAffinity", "{pool: a}")) + file), "accepted");
  EXPECT_THAT(verdictOn(whole(configuring("NodeAffinity", "{pol: a}")) + file),
              HasSubstr("did you mean 'pool'?"));
}

TEST(SchedulerConfig, IsFoundInAList) {
  EXPECT_THAT(verdictOn("{kind: List, items: [{kind: KubeSchedulerConfiguration}]}"),
              HasSubstr("'apiVersion' is missing"));
}

}  // namespace
}  // namespace schedcheck::scheduler_config
