#include "reference/framework/framework.hpp"

#include <gmock/gmock.h>

#include "reference/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string>;

SchedulerSetup setupOf(const std::string& profile, std::vector<Document> plugins = {}) {
  return {Release::named("1.34"), parseConfig(yaml("profiles: [{" + profile + "}]")),
          std::move(plugins)};
}

Names orderAt(const SchedulerSetup& setup, ExtensionPoint point) {
  Names names;
  for (const PluginId id : setup.profiles[0].at(point))
    names.push_back(setup.profiles[0].nameOf(id));
  return names;
}

Document rejecting(const std::string& name, const std::string& point, const std::string& code) {
  return pluginFile(name, point + ": [{reject: 'true', code: " + code + "}]");
}

/// One attempt of a pod among some objects.
struct OneAttempt {
  OneAttempt(const Object& pod, const std::vector<Object>& objects,
             std::vector<Document> plugins = {}, const std::string& profile = "")
      : setup(setupOf(profile, std::move(plugins))) {
    std::vector<RevisionId> ids;
    ids.reserve(objects.size());
    for (const Object& object : objects) ids.push_back(revisions.introduce(object));
    attempt = &framework.attempt({revisions.introduce(pod), revisions.setOf(ids), {}, {}});
  }

  Names rejectors() const { return setup.profiles[0].namesOf(attempt->rejectors.at(0)); }

  /// "node: victim victim" for each nondeterministic choice.
  Names preemptions() const {
    Names choices;
    for (const Candidate& candidate : framework.dryRun(*attempt).choices) {
      choices.push_back(candidate.node.text() + ":");
      for (const RevisionId victim : candidate.victims)
        choices.back() += " " + revisions[victim].name.name.text();
    }
    return choices;
  }

  SchedulerSetup setup;
  RevisionStore revisions;
  Framework framework{setup, revisions};
  const Attempt* attempt;
};

Object node(const std::string& name, const std::string& spec = "") {
  return makeObject(Kind::Node, name,
                    "spec: {" + spec + "}, status: {capacity: {cpu: 2, pods: 9}}");
}

Object pod(const std::string& metadata, int cpu, const std::string& spec = "",
           const std::string& status = "") {
  return makeObject(Kind::Pod, metadata,
                    "status: {" + status + "}, spec: {containers: [{resources: {requests: {cpu: " +
                        std::to_string(cpu) + "}}}], " + spec + "}");
}

TEST(Profile, TheDefaultFiltersRunInUpstreamsOrder) {
  EXPECT_THAT(
      orderAt(setupOf(""), ExtensionPoint::Filter),
      ElementsAre("NodeUnschedulable", "NodeName", "TaintToleration", "NodeAffinity", "NodePorts",
                  "NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding",
                  "VolumeZone", "PodTopologySpread", "InterPodAffinity", "DynamicResources"));
}

TEST(Profile, APluginEnabledAtOnePointGoesFirstIfMultiPointHasItAndLastIfNot) {
  const auto setup = setupOf(R"(plugins: {
      multiPoint: {disabled: [{name: '*'}], enabled: [{name: PrioritySort}, {name: DefaultBinder},
                                                      {name: NodeName}, {name: TaintToleration}]},
      filter: {enabled: [{name: NodeUnschedulable}, {name: TaintToleration}]}})");
  EXPECT_THAT(orderAt(setup, ExtensionPoint::Filter),
              ElementsAre("TaintToleration", "NodeName", "NodeUnschedulable"));
}

TEST(Profile, AUsersPluginJoinsUnlessTheConfigurationPlacesOrDisablesIt) {
  const std::vector<Document> mine{rejecting("Mine", "reserve", "Unschedulable")};
  EXPECT_THAT(orderAt(setupOf("", mine), ExtensionPoint::Reserve),
              ElementsAre("VolumeBinding", "DynamicResources", "Mine"));
  EXPECT_THAT(orderAt(setupOf("plugins: {multiPoint: {disabled: [{name: Mine}]}}", mine),
                      ExtensionPoint::Reserve),
              ElementsAre("VolumeBinding", "DynamicResources"));
}

TEST(Profile, OnlyFiltersThatWouldNotSkipThePodCountAsUnmodelled) {
  const auto setup = setupOf(
      "plugins: {score: {enabled: [{name: Ranker}]}, filter: {enabled: [{name: Foreign}]}}");
  EXPECT_THAT(unmodelledFor(setup.profiles[0], pod("p", 1), Snapshot()), ElementsAre("Foreign"));
  const SchedulerSetup old(Release::named("1.33"), {}, {});
  const Object mounting = pod("p", 1, "volumes: [{persistentVolumeClaim: {claimName: c}}]");
  EXPECT_THAT(unmodelledFor(old.profiles[0], pod("p", 1, "volumes: [{emptyDir: {}}]"), Snapshot()),
              IsEmpty());
  EXPECT_THAT(unmodelledFor(old.profiles[0], mounting, Snapshot()),
              ElementsAre("VolumeRestrictions", "VolumeBinding", "VolumeZone"));
  EXPECT_THAT(unmodelledFor(setupOf("").profiles[0], mounting, Snapshot()), IsEmpty());
}

TEST(Profile, AConfigurationThatUpstreamRefusesIsRefused) {
  for (const auto& [profile, cause] : std::vector<std::pair<std::string, std::string>>{
           {"plugins: {bind: {disabled: [{name: '*'}]}}", "no bind plugin"},
           {"pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: x}}]",
            "expected a list"},
           {"pluginConfig: [{name: PodTopologySpread, args: {defaultConstraints: "
            "[{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}}]",
            "need defaultingType List"}}) {
    EXPECT_THAT(refusalOf([&text = profile] { setupOf(text); }), HasSubstr(cause));
  }
}

TEST(Profile, AUsersPluginCannotBeEnabledAtAPointThatItLacks) {
  EXPECT_THAT(refusalOf([] {
                setupOf("plugins: {permit: {enabled: [{name: Mine}]}}",
                        {rejecting("Mine", "reserve", "Unschedulable")});
              }),
              HasSubstr("Mine does not implement permit"));
}

TEST(PluginFile, AMistakeIsReportedWithItsPlace) {
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"filtre: []", "test.yaml:4:1: unknown key 'filtre'; did you mean 'filter'?"},
           {"filter:\n  - reject: node.spec.tains == []",
            "test.yaml:5:23: unknown Node.spec field 'tains'"},
           {"filter:\n  - {reject: 'true', code: Nope}", "test.yaml:5:28: unknown code 'Nope'"},
           {"filter:\n  - skip: 'true'", "test.yaml:5:5: unknown key 'skip'"},
           {"preEnqueue:\n  - reject: size(nodes) > 0", "test.yaml:5:18: 'nodes' is the snapshot"},
           {"filter: []\nevents:\n  - {resource: Node, actions: [UpdatePodLabel]}",
            "test.yaml:6:32: unknown Node action 'UpdatePodLabel'"},
           {"filter: []\nevents:", "test.yaml:5:1: 'events' has no value"},
           {"filter: []\nhistory: [{releases: 1.x}]", "test.yaml:5:22: '1.x' is not a release"},
           {"events: []", "test.yaml:1:1: the plugin has no rules"}}) {
    EXPECT_THAT(refusalOf([&text = body] { setupOf("", {pluginFile("Mine", text)}); }),
                HasSubstr(message));
  }
}

TEST(Attempt, EachNodeContributesOnlyItsFirstRejector) {
  const OneAttempt trial(pod("p", 3, "nodeSelector: {a: b}"),
                         {node("n1", "unschedulable: true"), node("n2")});
  EXPECT_THAT(trial.rejectors(), ElementsAre("NodeUnschedulable", "NodeAffinity"));
  EXPECT_THAT(trial.attempt->resolvable, IsEmpty());
}

TEST(Attempt, ANominatedNodeThatFitsIsTheOnlyChoice) {
  const OneAttempt trial(pod("p", 1, "", "nominatedNodeName: n2"), {node("n1"), node("n2")});
  EXPECT_THAT(trial.attempt->feasible, ElementsAre(Symbol("n2")));
}

TEST(Attempt, AfterUnschedulablePreFilterGoesOnAndTheLastRejectorCounts) {
  const OneAttempt trial(pod("p", 1), {node("n1")},
                         {rejecting("First", "preFilter", "Unschedulable"),
                          rejecting("Second", "preFilter", "Unschedulable")});
  EXPECT_THAT(trial.rejectors(), ElementsAre("Second"));
  EXPECT_THAT(trial.attempt->resolvable, ElementsAre(Symbol("n1")));
}

TEST(Attempt, NodeSetsThatShareNoNodeMakeTheirPluginsTheRejectors) {
  const OneAttempt trial(pod("p", 1), {node("n1"), node("n2")},
                         {pluginFile("One", "preFilter: [{nodes: \"['n1']\"}]"),
                          pluginFile("Two", "preFilter: [{nodes: \"['n2']\"}]")});
  EXPECT_THAT(trial.rejectors(), ElementsAre("One", "Two"));
}

TEST(Attempt, PendingIsAnErrorAtPreFilterAndARejectionAtFilter) {
  EXPECT_EQ(OneAttempt(pod("p", 1), {node("n1")}, {rejecting("Mine", "preFilter", "Pending")})
                .attempt->outcome,
            Attempt::Outcome::Error);
  const OneAttempt trial(pod("p", 1), {node("n1")}, {rejecting("Mine", "filter", "Pending")});
  EXPECT_THAT(trial.setup.profiles[0].namesOf(trial.attempt->pending), ElementsAre("Mine"));
}

TEST(DryRun, SparesTheMoreImportantPod) {
  const OneAttempt trial(pod("p", 1, "priority: 9"), {node("n1"), pod("low", 1, "nodeName: n1"),
                                                      pod("mid", 1, "nodeName: n1, priority: 1")});
  EXPECT_THAT(trial.preemptions(), ElementsAre("n1: low"));
}

TEST(DryRun, SparesTheOlderOfTwoEqualsAndLeavesATrueTieAsAChoice) {
  const Object preemptor = pod("p", 1, "priority: 9");
  const Object plain = pod("a", 1, "nodeName: n1");
  EXPECT_THAT(
      OneAttempt(preemptor, {node("n1"), plain,
                             pod("b", 1, "nodeName: n1", "startTime: '2020-01-01T00:00:00Z'")})
          .preemptions(),
      ElementsAre("n1: a"));
  EXPECT_THAT(OneAttempt(preemptor, {node("n1"), plain, pod("b", 1, "nodeName: n1")}).preemptions(),
              ElementsAre("n1: b", "n1: a"));
}

TEST(DryRun, PrefersTheNodeWithTheLowestVictimUnlessThatBreaksABudget) {
  std::vector<Object> objects{node("n1"), node("n2"),
                              pod("low, labels: {app: x}", 2, "nodeName: n1"),
                              pod("mid", 2, "nodeName: n2, priority: 1")};
  EXPECT_THAT(OneAttempt(pod("p", 1, "priority: 9"), objects).preemptions(),
              ElementsAre("n1: low"));
  objects.push_back(
      makeObject(Kind::PodDisruptionBudget, "b", "spec: {selector: {matchLabels: {app: x}}}"));
  EXPECT_THAT(OneAttempt(pod("p", 1, "priority: 9"), objects).preemptions(),
              ElementsAre("n2: mid"));
}

TEST(DryRun, MayTakeAnyCandidateOnceItsArgumentsCutTheSearchShort) {
  const OneAttempt trial(
      pod("p", 1, "priority: 9"),
      {node("n1"), node("n2"), pod("low", 2, "nodeName: n1"),
       pod("mid", 2, "nodeName: n2, priority: 1")},
      {}, "pluginConfig: [{name: DefaultPreemption, args: {minCandidateNodesAbsolute: 1}}]");
  EXPECT_THAT(trial.preemptions(), ElementsAre("n1: low", "n2: mid"));
}

TEST(ConfigEnabling, KeepsAPluginFromBecomingASecondQueueSort) {
  const auto sortingOf = [](const std::string& profile) {
    const SchedulerSetup setup = setupOf(profile, {rejecting("Gang", "filter", "Unschedulable")});
    return configEnabling(setup).body["profiles"].items()[0]["plugins"]["queueSort"];
  };
  EXPECT_EQ(sortingOf("")["disabled"], Value::list({Value::map({{"name", "Gang"}})}));
  EXPECT_FALSE(
      sortingOf("plugins: {queueSort: {enabled: [{name: PrioritySort}]}}").has("disabled"));
}

TEST(DryRun, PrefersFewerVictimsOfEqualPriority) {
  const OneAttempt trial(pod("p", 2, "priority: 9"),
                         {node("n1"), node("n2"), pod("a", 1, "nodeName: n1"),
                          pod("b", 1, "nodeName: n1"), pod("c", 2, "nodeName: n2")});
  EXPECT_THAT(trial.preemptions(), ElementsAre("n2: c"));
}

}  // namespace
}  // namespace schedcheck
