#include "checker/workloads/controllers.hpp"

#include <gmock/gmock.h>

#include "checker/testing.hpp"
#include "properties/node_verdicts.hpp"

namespace schedcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;

/// A world after its controllers have run.
struct Created {
  explicit Created(const std::string& manifests) : Created(sketchedWorld(manifests)) {}
  explicit Created(World input)
      : world(std::move(input)),
        setup(Release::named("ideal"), world.config, {}),
        limitations(runControllers(world, setup, {})) {}

  /// Returns the names of the objects of this kind, apart from assigned pods.
  std::vector<std::string> names(Kind kind) const {
    std::vector<std::string> all;
    for (const Object& one : world.objects) {
      if (one.is(kind) && one.node.empty()) all.push_back(one.name.name.text());
    }
    return all;
  }
  const Object& operator[](Symbol name) const {
    const auto found =
        std::ranges::find(world.objects, name, [](const Object& one) { return one.name.name; });
    return world.objects.at(static_cast<std::size_t>(found - world.objects.begin()));
  }

  World world;
  SchedulerSetup setup;
  Limitations limitations;
};

std::string workload(const std::string& kind, const std::string& fields,
                     const std::string& podSpec = "{}", const std::string& metadata = "name: w") {
  return "---\n{kind: " + kind + ", metadata: {" + metadata + "}, spec: {" + fields +
         (fields.empty() ? "" : ", ") +
         "template: {metadata: {labels: {app: w}}, spec: " + podSpec + "}}}\n";
}

std::string ownedBy(const std::string& kind, const std::string& name) {
  return "ownerReferences: [{kind: " + kind + ", name: " + name + ", controller: true}]";
}

std::string livePod(const std::string& name, const std::string& metadata,
                    const std::string& phase = "Running") {
  return "---\n{kind: Pod, metadata: {name: " + name + ", " + metadata +
         "}, spec: {nodeName: n}, status: {phase: " + phase + "}}\n";
}

TEST(Controllers, CreateOnlyTheWantedPodsThatTheInputLacks) {
  const std::string ofSet =
      ownedBy("ReplicaSet", "w-abc") + ", labels: {app: w, pod-template-hash: abc}";
  const std::string ofStateful = ownedBy("StatefulSet", "w") + ", labels: {app: w}";
  const std::string changed = "{nodeSelector: {disk: ssd}}";
  const std::string job =
      "{kind: CronJob, metadata: {name: w}, spec: {jobTemplate: {spec: "
      "{parallelism: 2, template: {spec: {}}}}";
  const std::vector<std::pair<std::string, std::vector<std::string>>> table{
      {workload("Deployment", ""), {"w-1"}},
      {workload("Deployment", "replicas: 0"), {}},
      {workload("ReplicationController", "replicas: '2'"), {"w-1", "w-2"}},
      {workload("Deployment", "replicas: 2") + livePod("a", ofSet), {"w-1"}},
      {workload("Deployment", "replicas: 2") + livePod("a", ofSet, "Failed"), {"w-1", "w-2"}},
      {workload("Deployment", "replicas: 2") + livePod("a", ofSet) +
           workload("ReplicaSet", "replicas: 2", "{}",
                    "name: w-abc, " + ownedBy("Deployment", "w")),
       {"w-abc-1"}},
      {workload("StatefulSet", "replicas: 3") + livePod("w-1", ofStateful), {"w-0", "w-2"}},
      {workload("StatefulSet", "replicas: 2, ordinals: {start: 5}"), {"w-5", "w-6"}},
      {workload("Deployment", "") + workload("StatefulSet", "replicas: 2"), {"w-0", "w-1", "w-2"}},
      {workload("Job", "parallelism: 3, completions: 2"), {"w-1", "w-2"}},
      {workload("StatefulSet", "") + livePod("w-0", ofStateful, "Failed"), {"w-0"}},
      {workload("Deployment", "") + livePod("a", ofSet), {}},
      {workload("Deployment", "", changed) + livePod("a", ofSet), {"w-1"}},
      {workload("Deployment", "", "{}", "name: w, uid: u") + workload("Deployment", "", changed) +
           livePod("a", ofSet),
       {"w-1"}},
      {workload("StatefulSet", "", changed) + workload("StatefulSet", "", "{}", "name: w, uid: u") +
           livePod("w-0", ofStateful),
       {"w-0"}},
      {workload("Job", "completions: 5"), {"w-1"}},
      {workload("Job", "suspend: true"), {}},
      {"{kind: Job, metadata: {name: w}, spec: {template: {spec: {}}}, status: {succeeded: 1}}",
       {}},
      {job + "}}", {"w-1", "w-2"}},
      {job + ", suspend: true}}", {}},
      {"{apiVersion: batch.volcano.sh/v1, kind: Job, metadata: {name: w}, spec: {template: "
       "{spec: {}}}}",
       {}}};
  for (const auto& [manifests, pods] : table)
    EXPECT_EQ(Created(manifests).names(Kind::Pod), pods) << manifests;
}

TEST(Controllers, SayHowManyReplicasTheyLeftOut) {
  const Created created(workload("Deployment", "replicas: 2000000000"));
  EXPECT_EQ(created.names(Kind::Pod).size(), static_cast<std::size_t>(maxReplicas));
  EXPECT_THAT(created.limitations,
              Contains(testing::Field(&Limitation::details, ElementsAre("1999999950"))));
}

TEST(Controllers, GiveAStatefulSetsPodItsClaim) {
  const Created created(
      workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: data}}]"));
  EXPECT_THAT(created.names(Kind::PersistentVolumeClaim), ElementsAre("data-w-0"));
  EXPECT_EQ(compactJson(created["w-0"].spec()["volumes"]),
            R"([{"name":"data","persistentVolumeClaim":{"claimName":"data-w-0"}}])");
}

TEST(Controllers, CreateADaemonPodForEachEligibleNodeThatLacksOne) {
  const Created created(workload("DaemonSet", "", "{nodeSelector: {os: linux}}") +
                        R"(---
- kind: Pod
  metadata: {name: w-x, labels: {app: w}, ownerReferences: [{kind: DaemonSet, name: w, controller: true}]}
  spec: {nodeName: n, nodeSelector: {os: linux}}
- {kind: Node, metadata: {name: n, labels: {os: linux}}}
- {kind: Node, metadata: {name: other, labels: {os: windows}}}
- {kind: Node, metadata: {name: tainted, labels: {os: linux}}, spec: {taints: [{key: k, effect: NoSchedule}]}}
- kind: Node
  metadata: {name: cordoned, labels: {os: linux}}
  spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}
)");
  EXPECT_THAT(created.names(Kind::Pod), ElementsAre("w-cordoned"));
  EXPECT_EQ(withoutNodePin(created["w-cordoned"]).first.text(), "cordoned");
}

TEST(Controllers, TakeTheValueOfAMissingPriorityClassFromItsPodsOrReportAGuess) {
  const std::string classy = workload("Deployment", "", "{priorityClassName: high}");
  EXPECT_THAT(Created(classy).limitations,
              Contains(Limitation{Limitation::Kind::GuessedPriority, "Deployment/w", {"high"}}));
  const Created informed(
      classy +
      "---\n{kind: Pod, metadata: {name: p}, spec: {priorityClassName: high, priority: 9}}");
  EXPECT_EQ(informed["w-1"].priority, 9);
  const Created hook(parseWorld(parseDocuments(
      "f", workload("Deployment", "", "{}", "name: w, uid: u") +
               "---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, "
               "spec: {priorityClassName: high, containers: [{name: a, image: i}]}}")));
  EXPECT_THAT(hook.limitations,
              Contains(Limitation{Limitation::Kind::GuessedPriority, "Pod/p", {"high"}}));
}

TEST(SyntheticNodes, AreAsFewAsItTakesAndSuitThePods) {
  const std::string apart =
      "{affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: zone, labelSelector: {matchLabels: {app: w}}}]}}}";
  const std::string selective =
      "{nodeSelector: {disk: ssd}, containers: [{resources: {limits: {example.com/gpu: 2}}}], "
      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "{nodeSelectorTerms: "
      "[{matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}]}}}}";
  const std::vector<std::pair<std::string, std::size_t>> table{
      {workload("Deployment", ""), 1},
      {workload("Deployment", "replicas: 9"), 2},
      {workload("Deployment", "replicas: 4", apart), 4},
      {workload("Deployment", "replicas: 3", "{containers: [{ports: [{hostPort: 80}]}]}"), 3},
      {workload("DaemonSet", "", selective), 2},
      {workload("Job", "", "{nodeSelector: {a: x}}") +
           workload("Job", "", "{nodeSelector: {a: y}}", "name: v"),
       2},
      {workload("Job", "", "{nodeSelector: {kubernetes.io/hostname: big-1}}"), 1}};
  for (const auto& [manifests, count] : table) {
    const Created created(manifests);
    EXPECT_EQ(created.names(Kind::Node).size(), count) << manifests;
    EXPECT_THAT(created.limitations, Contains(isOfKind(Limitation::Kind::SyntheticNodes)));
    const Snapshot cluster = snapshotOf(created.world.objects);
    EXPECT_GT(cluster.pending().size(), 0U) << manifests;
    for (const Value& manifest : cluster.pending().items()) {
      const Object pod(manifest);
      const NodeVerdicts nodeVerdicts(created.setup.profiles.front(), pod, cluster);
      EXPECT_TRUE(std::ranges::any_of(cluster.all(Kind::Node).items(), [&](const Value& node) {
        return nodeVerdicts.accepts(node);
      })) << manifests;
    }
  }
}

TEST(SyntheticNodes, HaveTheNamesAndLabelsThatAssignedPodsRequire) {
  const Created created(R"(
- {kind: Pod, metadata: {name: p}, spec: {nodeName: big, nodeSelector: {a: x}}}
- {kind: Pod, metadata: {name: q}, spec: {nodeName: big, nodeSelector: {b: z}}})");
  EXPECT_EQ(compactJson(created["big"].labels()), R"({"a":"x","b":"z"})");
}

}  // namespace
}  // namespace schedcheck
