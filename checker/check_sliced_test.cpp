#include <fmt/format.h>
#include <gmock/gmock.h>

#include "checker/changes/complete_world.hpp"
#include "checker/check_deepening.hpp"
#include "checker/slicing/node_profiles.hpp"
#include "checker/slicing/spurious_check.hpp"
#include "checker/testing.hpp"
#include "properties/node_verdicts.hpp"
#include "properties/random_world.hpp"

namespace schedcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* plantedLostWakeup =
    "no-lost-wakeup/InterPodAffinity/anti-affinity/Pod deleted";

/// Returns nodes n0, n1, ... in three zones. On each, two pods take four of the six CPUs.
std::string fleet(int nodes) {
  std::string text;
  for (int i = 0; i < nodes; ++i) {
    text += fmt::format(
        "- {{kind: Node, metadata: {{name: n{0}, labels: {{host: n{0}, zone: z{1}}}}}, "
        "status: {{capacity: {{cpu: 6, pods: 10}}}}}}\n",
        i, i % 3);
    for (const char* app : {"web", "log"}) {
      text += fmt::format(
          "- {{kind: Pod, metadata: {{name: {1}-{0}, labels: {{app: {1}}}}}, spec: {{nodeName: "
          "n{0}, "
          "containers: [{{resources: {{requests: {{cpu: 2}}}}}}]}}}}\n",
          i, app);
    }
  }
  return text;
}

std::string podLine(const std::string& name, const std::string& spec,
                    const std::string& app = "new") {
  return fmt::format("- {{kind: Pod, metadata: {{name: {}, labels: {{app: {}}}}}, spec: {{{}}}}}\n",
                     name, app, spec);
}

/// Returns an anti-affinity to the app. It has two terms, because 1.34 then fails to requeue the
/// pod when a pod that matches only one of them is deleted (defect B13).
std::string avoiding(const std::string& app, const std::string& key) {
  return fmt::format(
      "affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: ["
      "{{topologyKey: {1}, labelSelector: {{matchLabels: {{app: {0}}}}}}}, "
      "{{topologyKey: {1}, labelSelector: {{matchLabels: {{app: none}}}}}}]}}}}",
      app, key);
}

CheckReport checked(const std::string& text, const std::string& release = "1.34",
                    const std::function<void(CheckOptions&)>& adjust = {}) {
  CheckOptions options = optionsFor(Release::named(release));
  options.bound = 1;
  if (adjust) adjust(options);
  return check(sketchedWorld(text), options);
}

TEST(Slicing, ALostWakeupOnOneNodeOfManyIsFoundAndReproducedOnTheWholeInput) {
  const CheckReport report =
      checked(fleet(60) + podLine("audit", "nodeName: n41", "audit") +
              podLine("p", "nodeSelector: {host: n41}, " + avoiding("audit", "host")));
  EXPECT_THAT(kindsOf(report.findings), Contains(plantedLostWakeup));
  for (const Finding& finding : report.findings) EXPECT_EQ(finding.replayedFor, "Pod/p");
  ASSERT_EQ(report.slices.size(), 1U);
  const SliceSummary& summary = report.slices[0];
  EXPECT_THAT(summary.nodes, Contains("n41"));
  EXPECT_THAT(summary.assignedPods, ElementsAre("Pod/audit"));
  EXPECT_EQ(summary.nodes.size() + summary.frozenNodes + summary.absentNodes, 60U);
  EXPECT_THAT(report.limitations, Contains(isOfKind(Limitation::Kind::Sliced)));
}

TEST(Slicing, SlicesHaveTheFindingsOfTheWholeInput) {
  const std::string spread =
      "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: "
      "DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeSelector: {zone: z0}";
  const std::string big = "containers: [{resources: {requests: {cpu: 3}}}]";
  std::size_t findings = 0;
  for (const std::string& pods :
       {podLine("p", avoiding("web", "host")), podLine("p", avoiding("web", "zone")),
        podLine("p", big), podLine("p", spread, "web"), podLine("p", avoiding("none", "host")),
        podLine("p", avoiding("one", "zone") + ", nodeSelector: {host: n0}") +
            podLine("far", "nodeName: n6", "one")}) {
    const CheckReport sliced = checked(fleet(9) + pods);
    const CheckReport whole =
        checked(fleet(9) + pods, "1.34", [](CheckOptions& options) { options.whole = true; });
    EXPECT_THAT(sliced.slices, testing::Not(IsEmpty()));
    EXPECT_THAT(whole.slices, IsEmpty());
    EXPECT_EQ(kindsOf(sliced.findings), kindsOf(whole.findings)) << pods;
    EXPECT_THAT(limitationsOf(sliced), IsEmpty()) << pods;
    EXPECT_EQ(checked(fleet(9) + pods, "ideal").verdict, Verdict::Holds) << pods;
    findings += whole.findings.size();
  }
  EXPECT_GT(findings, 0U) << "the comparison is vacuous if no input has a finding";
}

TEST(Slicing, TheOnlyNodeThatOneChangeMakesFeasibleIsFoundThoughItComesLast) {
  const std::string selfAffine =
      "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
      "host, "
      "labelSelector: {matchLabels: {app: new}}}]}}";
  const std::string last =
      "- {kind: Node, metadata: {name: last, labels: {host: last, a: x}}, "
      "status: {capacity: {pods: 9}}";
  const std::string spread =
      "topologySpreadConstraints: [{maxSkew: 1, minDomains: 99, topologyKey: host, "
      "whenUnsatisfiable: "
      "DoNotSchedule, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}]";
  const std::vector<std::pair<std::string, std::string>> table{
      {last + "}\n" + podLine("p", "") +
           "- {kind: KubeSchedulerConfiguration, profiles: [{pluginConfig: [{name: NodeAffinity, "
           "args: "
           "{addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
           "[{matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]}]}}}}]}]}",
       "NodeAffinity/added-affinity/Node relabelled"},
      {last + "}\n" + podLine("one", "nodeName: last") + podLine("p", spread),
       "PodTopologySpread/skew/Pod terminating"},
      {last + ", spec: {unschedulable: true}}\n" + podLine("peer", "nodeName: last") +
           podLine("p", selfAffine),
       "InterPodAffinity/affinity/Pod deleted"}};
  for (const auto& [rest, kind] : table)
    EXPECT_THAT(kindsOf(checked(fleet(9) + rest).findings), Contains("no-lost-wakeup/" + kind));
}

TEST(Slicing, ASliceKeepsANamespaceThatThePodSelects) {
  const CheckReport report = checked(
      fleet(9) + "- {kind: Namespace, metadata: {name: x, labels: {team: x}}}\n" +
      podLine(
          "p",
          "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
          "host, labelSelector: {matchLabels: {app: db}}, namespaceSelector: {matchLabels: {team: "
          "x}}}]}}"));
  EXPECT_THAT(kindsOf(report.findings),
              Contains("no-lost-wakeup/InterPodAffinity/affinity/Pod added"));
}

TEST(Slicing, APreemptorHasItsRealVictimsAndItsCounterexamplesAreReproduced) {
  const std::string preemptor =
      podLine("p", "priority: 5, containers: [{resources: {requests: {cpu: 3}}}]");
  for (const int nodes : {9, 180}) {
    const CheckReport report = checked(fleet(nodes) + preemptor);
    EXPECT_NE(report.exercised & only(Property::PreemptionHappens), 0U);
    EXPECT_THAT(kindsOf(report.findings), Contains(HasSubstr("DefaultPreemption")));
    // The whole input has other nodes to preempt on, so there the nomination does not stay idle.
    EXPECT_THAT(limitationsOf(report),
                ElementsAre(testing::AllOf(
                    testing::Field(&Limitation::subject, HasSubstr("idle-nomination")),
                    isOfKind(Limitation::Kind::NotReproduced))));
  }
}

TEST(Slicing, ASliceGivesTheVerdictsOfTheWholeInputInRandomWorlds) {
  std::size_t smaller = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    World world = parseWorld(parseDocuments("f", randomWorld(seed, 60)));
    const schedcheck::SchedulerSetup setup(Release::named("ideal"), world.config, world.plugins);
    addImpliedObjects(world, setup);
    for (const PodClass& podClass : podClassesOf(world, setup, {})) {
      const PodContext context = contextOf(podClass, world, setup, {});
      const Snapshot all = snapshotOf(context.objects);
      const NodeVerdicts whole(*setup.profileOf(context.pod), context.pod, all);
      for (const Slice& slice : slicesFor(context, profileNodes(context, setup, {}), setup, {})) {
        const Snapshot some = snapshotOf(slice.objects);
        const NodeVerdicts sliced(*setup.profileOf(context.pod), context.pod, some);
        smaller += some.all(Kind::Node).size() < all.all(Kind::Node).size() ? 1 : 0;
        for (const Value& node : some.all(Kind::Node).items())
          EXPECT_EQ(rejectionsText(sliced.on(node)), rejectionsText(whole.on(node)))
              << "seed " << seed;
      }
    }
  }
  EXPECT_GT(smaller, 50U);
}

TEST(Slicing, ASpuriousCounterexampleIsNotReproduced) {
  World world = sketchedWorld(fleet(1) + podLine("p", avoiding("web", "zone")));
  const schedcheck::SchedulerSetup setup(Release::named("1.34"), {}, {});
  completeWorld(world, setup);
  const IterativeDeepening deepening(world, setup, optionsFor(setup.release), 1);
  const auto replayAmong = [&](int nodes, const search::Limits& limits = {}) {
    World whole = sketchedWorld(fleet(nodes));
    addImpliedObjects(whole, setup);
    const ViolationId loss{Property::NoLostWakeup, "InterPodAffinity", "anti-affinity",
                           "Pod deleted"};
    return replayOnWholeInput({{}, whole.objects, 0}, {}, deepening.testbed,
                              *deepening.counterexamples({}).at(loss).trace, loss, limits);
  };
  EXPECT_EQ(replayAmong(3), WholeInputResult::Reproduced);
  EXPECT_EQ(replayAmong(4), WholeInputResult::Spurious)
      << "a second pod in the zone still keeps it out";
  EXPECT_EQ(replayAmong(3, {search::Limits::Clock::now()}), WholeInputResult::OutOfTime);
}

TEST(Slicing, EquivalentPodsAreCheckedOnceWithTheOtherReplicasAssigned) {
  std::string pods;
  for (int i = 0; i < 70; ++i) pods += podLine(fmt::format("p{}", i), avoiding("new", "host"));
  const CheckReport report = checked(fleet(4) + pods + podLine("other", "", "other"));
  ASSERT_EQ(report.slices.size(), 2U);
  EXPECT_EQ(report.slices[0].equivalentPods.size(), 69U);
  EXPECT_EQ(report.slices[0].assignedBefore, 4U);
  EXPECT_THAT(kindsOf(report.findings), Contains(plantedLostWakeup));
  EXPECT_THAT(limitationsOf(report, Limitation::Effect::Bounds),
              ElementsAre(isOfKind(Limitation::Kind::PodsApart)));
}

TEST(Slicing, AHealthyClusterIsCheckedOncePerWorkloadWithConstraints) {
  const std::string apart = avoiding("db", "host");
  const std::string cluster = fleet(2) + podLine("db-0", "nodeName: n0, " + apart, "db") +
                              podLine("db-1", "nodeName: n1, " + apart, "db") +
                              podLine("alien", "nodeName: n1, schedulerName: x, " + apart);
  const CheckReport report = checked(cluster);
  ASSERT_EQ(report.slices.size(), 1U);
  EXPECT_TRUE(report.slices[0].isTreatedAsNew);
  EXPECT_THAT(report.slices[0].equivalentPods, ElementsAre("Pod/db-0"));

  const std::string cron =
      "- {kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {template: {spec: {}}}}}}";
  EXPECT_THAT(checked(cluster + cron).pendingPods, ElementsAre("Pod/c-1", "Pod/db-1"));

  const auto named = [&](const std::string& pod) {
    return checked(cluster, "1.34", [&](CheckOptions& options) { options.pods = {pod}; });
  };
  for (const char* spelling : {"web-1", "default/web-1", "Pod/web-1", "Pod/default/web-1"})
    EXPECT_THAT(named(spelling).pendingPods, ElementsAre("Pod/web-1"));
  EXPECT_THAT([&] { named("web-11"); }, testing::ThrowsMessage<InputError>(HasSubstr("'web-1'")));
  EXPECT_THAT([&] { named("alien"); }, testing::ThrowsMessage<InputError>(HasSubstr("scheduler")));

  const CheckReport plain = checked(fleet(30));
  EXPECT_EQ(plain.verdict, Verdict::Inconclusive);
  EXPECT_THAT(limitationsOf(plain),
              ElementsAre(Limitation{Limitation::Kind::NoPendingPod, contents::plainPods}));
}

TEST(Slicing, PodsNotReachedByTheDeadlineAreNamedAndTheRunIsInconclusive) {
  const CheckReport report = checked(
      fleet(9) + podLine("p", ""), "ideal",
      [](CheckOptions& options) { options.search.limits.deadline = search::Limits::Clock::now(); });
  EXPECT_EQ(report.verdict, Verdict::Inconclusive);
  EXPECT_THAT(limitationsOf(report),
              ElementsAre(Limitation{Limitation::Kind::TimeLimit, stage::pods, {"Pod/p"}}));
}

}  // namespace
}  // namespace schedcheck
