// conformance/api/differential_test.py compares the rules with a real API server. These tests cover
// the messages, and the cases that a server of release 1.34 cannot decide.
#include "model/scenario/testing.hpp"

namespace schedcheck {
namespace {

TEST(Validation, ReportsTheLocationOfTheInvalidField) {
  expectRefusals(
      {{podManifest("", "resources: {requests: {cpu: 2}, limits: {cpu: 1}}"),
        "f:3:70: Pod/p: spec.containers[0].resources.requests.cpu must be at most its limit of 1"},
       {podManifest("", "volumeMounts: [{name: v, mountPath: /v}]"),
        "f:3:64: Pod/p: spec.containers[0].volumeMounts[0].name must be one of the pod's volumes"},
       {appManifest("Deployment", "", "restartPolicy: Never"),
        "f:4:17: Deployment/w: spec.template.spec.restartPolicy must be Always"},
       {appManifest("Deployment", "strategy: {type: Rolling}"),
        "f:5:19: Deployment/w: spec.strategy.type must be one of Recreate, RollingUpdate"},
       {"{apiVersion: v1, kind: Pod, metadata: {name: p}}",
        "f:1:1: Pod/p: spec.containers is missing"}});
}

TEST(Validation, AcceptsWhatALaterReleaseAccepts) {
  expectRefusals(
      {{podManifest("", "restartPolicy: Never"), "accepted"},
       {podManifest("schedulingGroup: {podGroupName: g}"), "accepted"},
       {podManifest("workloadRef: {name: w, podGroup: g}"), "accepted"},
       {"{apiVersion: v1, kind: Service, metadata: {name: 1st}, spec: {clusterIP: None}}",
        "accepted"}});
}

TEST(Validation, TakesAWorkloadWithNeitherSelectorNorLabelsForABaseOfKustomize) {
  const auto deployment = [](const std::string& labels) {
    return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {template: "
           "{metadata: {labels: {" +
           labels + "}}, spec: {containers: [{name: a, image: i}]}}}}";
  };
  EXPECT_THAT(unknownInputOf(readManifests(deployment(""))),
              testing::ElementsAre(testing::StartsWith("Deployment/w: its selector")));
  expectRefusals({{deployment("app: w"), "spec.selector is missing"}});
}

TEST(Validation, CountsTheRequirementThatALabelKeyBecomesUnlessThePodHasItAlready) {
  const std::string spread =
      "topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, "
      "matchLabelKeys: [app], "
      "labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}]";
  expectRefusals({{podManifest(spread), "matchLabelKeys must not have a key twice"},
                  {podManifest(spread + ", priority: 0"), "accepted"}});
}

}  // namespace
}  // namespace schedcheck
