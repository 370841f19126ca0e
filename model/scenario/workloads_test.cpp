// Tests the reading of workloads from a manifest to its pods. That involves
// model/api/workload_reading.cpp, workload_links.cpp and pod_sources.cpp.

#include <gmock/gmock.h>

#include "model/api/workload.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* plainTemplate = "{spec: {containers: [{name: app, image: pause}]}}";

/// Reads a world from a text in which each `$T` stands for a pod template.
World worldWithTemplates(std::string text) {
  for (std::size_t at = 0; (at = text.find("$T")) != std::string::npos;)
    text.replace(at, 2, plainTemplate);
  return parseWorld(parseDocuments("f", text));
}

std::string resource(const std::string& apiVersion, const std::string& kind,
                     const std::string& spec, const std::string& metadata = "name: w") {
  return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {" + metadata +
         "}, spec: " + spec + "}\n";
}

/// Returns, for each pod that the workloads want, its name followed by its values of these labels.
std::vector<std::string> podsWanted(const std::string& manifests, const std::vector<Symbol>& keys) {
  std::vector<std::string> pods;
  for (const Workload& workload : worldWithTemplates(manifests).workloads) {
    for (int i = 0; i < workload.replicas; ++i) {
      const Object pod = podOf(workload, workload.firstOrdinal + i);
      std::string& text = pods.emplace_back(pod.name.name.text());
      for (const Symbol key : keys) text += " " + pod.labels()[key].text();
    }
  }
  return pods;
}

std::vector<std::string> unknownIn(const std::string& manifests) {
  std::vector<std::string> texts;
  for (const UnknownInput& one : worldWithTemplates(manifests).unknown) {
    if (one.affectsPods) texts.push_back(one.object + ": " + one.what);
  }
  return texts;
}

TEST(Workloads, AJobSetHasAGroupOfPodsForEachJob) {
  EXPECT_THAT(podsWanted(resource("jobset.x-k8s.io/v1alpha2", "JobSet", R"({replicatedJobs: [
                  {name: driver, template: {spec: {template: $T}}},
                  {name: gpu, replicas: 2, template: {spec: {parallelism: 2, template: $T}}}]})"),
                         {"job-name", "batch.kubernetes.io/job-completion-index"}),
              ElementsAre("w-driver-0 w-driver-0 0", "w-gpu-0 w-gpu-0 0", "w-gpu-1 w-gpu-0 1",
                          "w-gpu-2 w-gpu-1 0", "w-gpu-3 w-gpu-1 1"));
}

TEST(Workloads, TheLeaderOfALeaderWorkerSetCountsTowardsItsSize) {
  const auto pods = [](const std::string& templates) {
    return podsWanted(
        resource("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                 "{replicas: 2, leaderWorkerTemplate: {size: 2, " + templates + "}}"),
        {"leaderworkerset.sigs.k8s.io/group-index", "leaderworkerset.sigs.k8s.io/worker-index"});
  };
  EXPECT_THAT(pods("leaderTemplate: $T, workerTemplate: $T"),
              ElementsAre("w-leader-0 0 0", "w-leader-1 1 0", "w-worker-0 0 1", "w-worker-1 1 1"));
  EXPECT_THAT(pods("workerTemplate: $T"), ElementsAre("w-0 0 0", "w-1 0 1", "w-2 1 0", "w-3 1 1"));
}

TEST(Workloads, EachTemplateOfARayClusterOrATrainingJobHasItsRole) {
  EXPECT_THAT(podsWanted(resource("ray.io/v1", "RayService", R"({rayClusterConfig: {
                  headGroupSpec: {template: $T},
                  workerGroupSpecs: [{groupName: big, replicas: 1, numOfHosts: 2, template: $T},
                                     {groupName: spot, replicas: 0, maxReplicas: 9, template: $T},
                                     {groupName: none, replicas: 0, template: $T}]}})"),
                         {"ray.io/node-type", "ray.io/group"}),
              ElementsAre("w-head-0 head headgroup", "w-big-0 worker big", "w-big-1 worker big",
                          "w-spot-0 worker spot"));
  EXPECT_THAT(podsWanted(resource("kubeflow.org/v1", "PyTorchJob", R"({pytorchReplicaSpecs: {
                  Master: {template: $T}, Worker: {replicas: 2, template: $T}}})"),
                         {"training.kubeflow.org/replica-type"}),
              ElementsAre("w-master-0 master", "w-worker-0 worker", "w-worker-1 worker"));
}

TEST(Workloads, ACustomResourceWithATemplateIsAWorkload) {
  EXPECT_THAT(podsWanted(resource("example.com/v1", "Fleet", "{replicas: 2, template: $T}"), {}),
              ElementsAre("w-0", "w-1"));
  EXPECT_THAT(podsWanted(resource("kueue.x-k8s.io/v1beta1", "Workload",
                                  "{podSets: [{name: main, template: $T}]}"),
                         {}),
              IsEmpty());
}

TEST(Workloads, AKindThatAPluginDeclaresIsNotAWorkloadEvenWithATemplate) {
  const World world =
      worldWithTemplates(resource("example.com/v1", "Placeholder", "{template: $T}") + R"(---
{apiVersion: schedcheck/v1, kind: Plugin, name: P,
 kinds: {Placeholder: {apiVersion: example.com/v1, collection: placeholders}}})");
  EXPECT_THAT(world.workloads, IsEmpty());
  EXPECT_EQ(world.objects.size(), 1U);
}

TEST(Workloads, AnAutoscalerRaisesTheReplicasToItsMinimum) {
  EXPECT_THAT(podsWanted(resource("example.com/v1", "Fleet", "{template: $T}") +
                             resource("autoscaling/v2", "HorizontalPodAutoscaler",
                                      "{minReplicas: 2, maxReplicas: 5, scaleTargetRef: "
                                      "{apiVersion: example.com/v1, kind: Fleet, name: w}}"),
                         {}),
              ElementsAre("w-0", "w-1"));
}

TEST(Workloads, ANewPodHasTheHashOfTheCurrentPodsAndNotThatOfAnotherWorkload) {
  const auto deployment = [](const std::string& name) {
    return resource("apps/v1", "Deployment", R"({selector: {matchLabels: {app: w}}, template: {
        metadata: {labels: {app: w}}, spec: {containers: [{name: app, image: pause}]}}})",
                    "name: " + name);
  };
  const auto pod = [](const std::string& image) {
    return resource(
        "v1", "Pod", "{containers: [{name: app, image: " + image + "}]}",
        "name: p, uid: u, labels: {app: w, pod-template-hash: abc}, ownerReferences: "
        "[{apiVersion: apps/v1, kind: ReplicaSet, name: w-abc, uid: r, controller: true}]");
  };
  const auto hashOf = [](const std::string& manifests) {
    return worldWithTemplates(manifests).workloads.at(0).pod.labels()["pod-template-hash"].text();
  };
  EXPECT_EQ(hashOf(deployment("w") + pod("pause")), "abc");
  EXPECT_NE(hashOf(deployment("w") + pod("older")), "abc");
  EXPECT_NE(hashOf(deployment("w")), hashOf(deployment("v")));
}

TEST(PodSources, AnUnmodelledResourceThatAffectsPodsIsReported) {
  const std::string byRevision = R"({template: {spec: {containers: [{name: app, image: pause}],
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule,
                                   labelSelector: {}, matchLabelKeys: [revision]}]}}})";
  const std::vector<std::pair<std::string, std::string>> table{
      {resource("kafka.example.com/v1", "Kafka", "{brokers: {replicas: 3}}"),
       "Kafka/w: it has 'replicas'"},
      {resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "{}"),
       "HelmRelease/w: that is what its kind is for"},
      {"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, patches: []}",
       "Kustomization: it has 'patches'"},
      {"{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
       "metadata: {name: w}, webhooks: [{rules: [{resources: [pods]}]}]}",
       "MutatingWebhookConfiguration/w: it has 'pods'"},
      {resource("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                "{leaderWorkerTemplate: {workerTemplate: $T}}",
                "name: w, annotations: {leaderworkerset.sigs.k8s.io/exclusive-topology: rack}"),
       "LeaderWorkerSet/w: it has 'leaderworkerset.sigs.k8s.io/exclusive-topology'"},
      {resource("example.com/v1", "Fleet", byRevision),
       "Fleet/w: its controller may add the label 'revision'"}};
  for (const auto& [manifest, text] : table) EXPECT_THAT(unknownIn(manifest), ElementsAre(text));
}

TEST(PodSources, BesideTemplatesOnlyTheOutermostPodFieldIsReported) {
  const std::string affinity = "{affinity: {nodeAffinity: {}}";
  EXPECT_THAT(unknownIn(resource("example.com/v1", "Fleet", affinity + ", template: $T}")),
              ElementsAre("Fleet/w: it has 'affinity'"));
  EXPECT_THAT(unknownIn(resource("example.com/v1", "Fleet", affinity + "}")),
              ElementsAre("Fleet/w: it has 'affinity'", "Fleet/w: it has 'nodeAffinity'"));
}

TEST(PodSources, UnrelatedAndStoredResourcesAreNotReported) {
  for (const std::string& manifest :
       {resource("cert-manager.io/v1", "Certificate", "{secretName: tls}"),
        resource("kafka.example.com/v1", "Kafka", "{replicas: 3}", "name: w, uid: u"),
        resource("kyverno.io/v1", "ClusterPolicy", "{rules: [{validate: {pattern: $T}}]}"),
        std::string("{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, "
                    "resources: [web.yaml]}")})
    EXPECT_THAT(unknownIn(manifest), IsEmpty()) << manifest;
}

}  // namespace
}  // namespace schedcheck
