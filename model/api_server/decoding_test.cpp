#include "model/scenario/testing.hpp"

namespace schedcheck {
namespace {

TEST(StrictDecoding, NamesThePlaceOfAnUnknownFieldAndTheNearestOne) {
  expectRefusals(
      {{podManifest("toleration: []"),
        "f:4:2: Pod/p: spec: unknown field 'toleration'; did you mean 'tolerations'?"},
       {podManifest("topologySpreadConstraints: [{labelSelector: {matchLabel: {a: b}}}]"),
        "spec.topologySpreadConstraints[0].labelSelector: unknown field 'matchLabel'; did you mean "
        "'matchLabels'?"},
       {podManifest("NodeName: a"), "unknown field 'NodeName'; did you mean 'nodeName'?"},
       {podManifest("", "livenessProbe: {tcpSocket: {prot: 1}}"),
        "unknown field 'prot'; known: host, port"},
       {"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: r}, handlr: h}",
        "RuntimeClass/r: unknown field 'handlr'; did you mean 'handler'?"},
       {"{apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {templat: {}}}",
        "did you mean 'template'?"}});
}

TEST(StrictDecoding, SaysWhereAMisplacedFieldBelongs) {
  expectRefusals({{appManifest("Deployment", "affinity: {}"),
                   "f:5:2: Deployment/w: spec: unknown field 'affinity'; it belongs in "
                   "spec.template.spec"},
                  {podManifest("", "affinity: {}"), "it belongs in spec"},
                  {podManifest("", "limits: {}"), "it belongs in spec.containers.resources"},
                  {podManifest("podAntiAffinity: {}"), "it belongs in spec.affinity"},
                  {podManifest("", "", "spec: {}"), "it belongs at the top level"}});
}

TEST(StrictDecoding, ReadsScalarsAsKubectlDoes) {
  const auto selecting = [](const std::string& value) {
    return podManifest("nodeSelector: {spot: " + value + "}");
  };
  for (const char* truth : {"true", "no", "On"})
    expectRefusals({{selecting(truth), "nodeSelector.spot: expected a string, found a boolean"}});
  for (const char* number : {"1", "1.10", "0x1F", "1e3", "0.0001", "1_000"})
    expectRefusals({{selecting(number), "expected a string, found a number"}});
  for (const char* text : {"'true'", "\"1\"", "1.2.3", "2030-01-31", "1e", "e1", "~", "yep", "y"})
    expectRefusals({{selecting(text), "accepted"}});
  expectRefusals(
      {{appManifest("Deployment", "replicas: '2'"), "found a string; remove the quotes"},
       {appManifest("Deployment", "replicas: 2147483648"), "must fit in 32 bits"},
       {appManifest("Deployment", "replicas: 1e+01"), "accepted"},
       {podManifest("hostNetwork: 'true'"), "expected true or false, without quotes"},
       {podManifest("", "resources: {limits: {cpu: 0.0001, memory: 1e9}}"), "accepted"}});
}

TEST(StrictDecoding, NeverQuotesTheValueOfAString) {
  for (const char* container : {"env: [{name: PIN, value: 987654}]", "args: [987654]",
                                "env: '987654'", "env: [{name: '=987654'}]"}) {
    const std::string refusal = refusalOfManifests(podManifest("", container));
    EXPECT_THAT(refusal, testing::StartsWith("f:3:"));
    EXPECT_THAT(refusal, testing::Not(testing::HasSubstr("987654")));
  }
}

TEST(StrictDecoding, WantsTheKindAndTheVersionThatAnApiServerServes) {
  expectRefusals(
      {{"apiVersion: v1\nKind: Pod", "f:2:1: unknown field 'Kind'; did you mean 'kind'?"},
       {"{apiVersion: apps/v1, kind: Deploymnet}", "did you mean 'Deployment'?"},
       {"{apiVersion: v1, kind: Pdo}", "unknown kind 'Pdo'"},
       {"{apiVersion: v1, kind: Deployment}",
        "f:1:14: Deployment: a Deployment has apiVersion apps/v1"},
       {"{apiVersion: extensions/v1beta1, kind: DaemonSet}", "has apiVersion apps/v1"},
       {"{apiVersion: apps/v1, kind: Pod}", "a Pod has apiVersion v1"},
       {"{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: b}}",
        "has apiVersion policy/v1"},
       {"{kind: Node, metadata: {name: a}}", "apiVersion is missing; that of a Node is v1"},
       {"{apiVersion: v1, kind: NodeList, items: [{metadata: {name: a}}]}", "accepted"},
       {"{apiVersion: serving.knative.dev/v1, kind: Service, anything: 1}", "accepted"},
       {"{apiVersion: v1, kind: Secret, anything: 1}", "accepted"}});
}

TEST(StrictDecoding, AppliesToTheTemplateOfACustomResourceButNotToWhatItsControllerFillsIn) {
  const auto rollout = [](const std::string& podSpec) {
    return "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, spec: {own: 1,\n"
           "template: {spec: {containers: [{volumeMounts: [{name: added}]}], " +
           podSpec + "}}}}";
  };
  expectRefusals(
      {{rollout(""), "accepted"},
       {rollout("afinity: {}"), "f:2:66: Rollout/r, in its template: spec: unknown field"},
       {rollout("nodeSelector: {a: b c}"), "spec.nodeSelector.a must be at most 63"}});
}

TEST(StrictDecoding, LeavesTheObjectsOfAWorldAloneButNotThoseBesideIt) {
  const std::string world =
      "{apiVersion: schedcheck/v1, kind: World, name: w, objects: [\n"
      "  {kind: Pod, metadata: {name: q}, spec: {own: 1, nodeSelector: {spot: true}}}]}\n";
  EXPECT_EQ(compactJson(readManifests(world).objects.at(0).spec()),
            R"({"own":1,"nodeSelector":{"spot":"true"},"schedulerName":"default-scheduler"})");
  expectRefusals({{world + podManifest("own: 1"), "unknown field 'own'"}});
}

}  // namespace
}  // namespace schedcheck
