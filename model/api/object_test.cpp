#include "model/api/object.hpp"

#include <gtest/gtest.h>

#include "model/api/defaults.hpp"
#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

std::string storedSpec(const std::string& spec, const Path& path) {
  return compactJson(asCreated(podWith(spec)).spec().at(path));
}

TEST(Names, LeaveOutTheDefaultNamespace) {
  EXPECT_EQ(parseName(yaml("Pod/default/p")), parseName(yaml("Pod/p")));
  EXPECT_EQ(parseName(yaml("Pod/default/p")).text(), "Pod/p");
  EXPECT_EQ(parseName(yaml("Pod/shop/p")).text(), "Pod/shop/p");
}

TEST(Names, ThatNameNothingAreRefused) {
  const std::vector<Example> table{
      {"p", "f:1:1: 'p' is not Kind/name or Kind/namespace/name"},
      {"Pod/p/", "f:1:1: 'Pod/p/' is not Kind/name or Kind/namespace/name"},
      {"Node/a/n", "f:1:1: a Node has no namespace"},
      {"Nodes/n", "f:1:1: unknown kind 'Nodes'; did you mean 'Node'?"}};
  for (const Example& row : table)
    EXPECT_EQ(refusalOf([&] { parseName(yaml(row.input)); }), row.expected);
}

TEST(Manifests, NeedAKindAndAName) {
  const std::vector<Example> table{
      {"[a]",
       "f:1:1: expected a manifest, a mapping with apiVersion and kind (kubectl get -o yaml)"},
      {"a: b", "f:1:1: 'kind' is missing"},
      {"kind: Pod.", "f:1:7: 'Pod.' is not a kind, which is one word of letters and digits"},
      {"kind: pod", "f:1:7: the kind 'pod' is spelled Pod"},
      {"kind: Pod", "f:1:1: 'metadata' is missing"},
      {"kind: Pod\nmetadata: [a]", "f:2:11: metadata: expected a mapping, found a list"},
      {"kind: Pod\nmetadata: {name: a/b}", "f:2:11: 'a/b' is not a valid name"},
      {"kind: Pod\nmetadata: {name: a, namespace: b/c}", "f:2:32: 'b/c' is not a valid namespace"},
      {"kind: Pod\nmetadata: {generateName: a-}", "accepted"}};
  for (const Example& row : table) EXPECT_EQ(refusalOf([&] { objectOf(row.input); }), row.expected);
}

TEST(Manifests, ThatAnApiServerRefusesAreRefusedWithPlaceAndCause) {
  const std::vector<Example> table{
      {"[]", "f:2:7: Pod/p: spec: expected a mapping"},
      {"{containers: {}}", "f:2:20: Pod/p: spec.containers: expected a list"},
      {"{containers: [~]}", "f:2:21: Pod/p: spec.containers: an item of the list is empty"},
      {"{nodeName: [a]}", "f:2:18: Pod/p: spec.nodeName: expected one string"},
      {"{hostNetwork: maybe}", "f:2:21: hostNetwork: expected true or false, found 'maybe'"},
      {"{priority: 1.5}", "f:2:18: Pod/p: spec.priority: '1.5' is not an integer"},
      {"{priority: 2147483648}", "f:2:18: Pod/p: spec.priority must fit in 32 bits"},
      {"{overhead: {cpu: 1GB}}",
       "f:2:24: Pod/p: spec.overhead.cpu: '1GB' is not a quantity (such as 500m, 2 or 1.5Gi)"},
      {"{overhead: {cpu: -1}}", "f:2:24: Pod/p: spec.overhead.cpu: the quantity '-1' is negative"},
      {"{tolerations: [{operator: In}]}",
       "f:2:33: Pod/p: spec.tolerations[0].operator: 'In' is not one of Equal, Exists"},
      {"{tolerations: [{value: a}]}",
       "f:2:22: Pod/p: spec.tolerations[0].operator must be Exists when there is no key"},
      {"{containers: [{ports: [{hostPort: 65536}]}]}",
       "f:2:41: Pod/p: spec.containers[0].ports[0].hostPort is not a port number"},
      {"{topologySpreadConstraints: [{maxSkew: 0}]}",
       "f:2:46: Pod/p: spec.topologySpreadConstraints[0].maxSkew must be at least 1"},
      {"{nodeName: n, schedulingGates: [{name: g}]}",
       "f:2:18: Pod/p: spec.nodeName: a pod with scheduling gates cannot have a node"}};
  for (const Example& row : table) EXPECT_EQ(refusalOf([&] { podWith(row.input); }), row.expected);
}

TEST(Manifests, HaveSelectorsWhoseValuesSuitTheOperator) {
  const auto refusal = [](const std::string& rest) {
    return refusalOf([&] {
      objectOf(
          "kind: ReplicaSet\nmetadata: {name: r}\nspec: {selector: {matchExpressions: [\n {key: "
          "a, " +
          rest + "}]}}");
    });
  };
  const std::string where = "ReplicaSet/r: spec.selector.matchExpressions[0].";
  EXPECT_EQ(refusal("operator: In"),
            "f:4:2: " + where + "values: the operator In needs at least one value");
  EXPECT_EQ(refusal("operator: Exists, values: [b]"),
            "f:4:37: " + where + "values: the operator Exists takes no values");
  EXPECT_EQ(refusal("values: [b]"), "f:4:2: " + where + "operator is missing");
}

TEST(Manifests, HaveTheNumbersThatKubernetesReadsInThem) {
  const std::vector<Example> table{{"1e+06", "1000000"}, {"1_000", "1000"}, {"010", "8"},
                                   {"-0x10", "-16"},     {"5.0", "5"},      {"0", "0"}};
  for (const auto& [text, number] : table)
    EXPECT_EQ(storedSpec("{priority: " + text + "}", {"priority"}), number);
  EXPECT_EQ(storedSpec("{overhead: {a: 010, b: '010', c: 0.5, d: 1E}}", {"overhead"}),
            R"({"a":"8","b":"010","c":"0.5","d":"1E"})");
}

TEST(Manifests, CarryUnknownFieldsAlongWhateverTheyHold) {
  EXPECT_EQ(
      storedSpec("{x: [0644, '0644', 1.5, 0.0001, yes, 'yes', True, ~, {}, [[]], 1.2.3, "
                 "99999999999999999999]}",
                 {"x"}),
      R"([420,"0644",1.5,"0.0001",true,"yes",true,null,{},[[]],"1.2.3","99999999999999999999"])");
}

TEST(Manifests, HaveLabelsThatAreStringsEvenWhenEmpty) {
  EXPECT_EQ(storedSpec("{nodeSelector: {a: 1.10, b: true, c: }}", {"nodeSelector"}),
            R"({"a":"1.10","b":"true","c":""})");
}

TEST(Selectors, MatchNothingWhenAbsentAndEverythingWhenEmpty) {
  const Value labels = yaml("{a: x}").value();
  const auto matches = [&](const std::string& text) { return selects(yaml(text).value(), labels); };
  EXPECT_FALSE(selects({}, labels));
  EXPECT_TRUE(matches("{}"));
  EXPECT_TRUE(matches("matchLabels: {a: x}"));
  EXPECT_FALSE(matches("matchLabels: {b: ''}"));
  EXPECT_TRUE(matches("matchExpressions: [{key: b, operator: NotIn, values: [x]}]"));
  EXPECT_FALSE(matches("matchExpressions: [{key: a, operator: In, values: [y]}]"));
  EXPECT_FALSE(matches("matchExpressions: [{key: a, operator: DoesNotExist}]"));
}

TEST(Defaults, GiveAPodItsNamespaceAndSchedulerOnce) {
  const Object pod = withDefaults(podWith("{}"));
  EXPECT_EQ(pod.manifest["metadata"]["namespace"].text(), "default");
  EXPECT_EQ(pod.scheduler.text(), "default-scheduler");
  EXPECT_EQ(withDefaults(pod).manifest, pod.manifest);
}

TEST(Defaults, ExposeThePortsOfAPodOnTheHostNetwork) {
  EXPECT_EQ(storedSpec("{hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]}",
                       {"containers"}),
            R"([{"ports":[{"containerPort":80,"hostPort":80,"protocol":"TCP"}]}])");
}

TEST(Defaults, TakeAllocatableFromCapacityOnlyIfThereIsNone) {
  const auto allocatable = [](const std::string& status) {
    return compactJson(withDefaults(objectOf("kind: Node\nmetadata: {name: n}\nstatus: " + status))
                           .status()["allocatable"]);
  };
  EXPECT_EQ(allocatable("{capacity: {cpu: 4}}"), R"({"cpu":"4"})");
  EXPECT_EQ(allocatable("{capacity: {cpu: 4}, allocatable: {pods: 1}}"), R"({"pods":"1"})");
}

TEST(Defaults, LabelANamespaceWithItsName) {
  EXPECT_EQ(compactJson(withDefaults(objectOf("{kind: Namespace, metadata: {name: a}}")).labels()),
            R"({"kubernetes.io/metadata.name":"a"})");
}

TEST(Defaults, TakePriorityFromTheNamedClassOrTheDefaultOne) {
  const std::vector classes{
      objectOf("{kind: PriorityClass, metadata: {name: a}, value: 7, preemptionPolicy: Never}"),
      objectOf("{kind: PriorityClass, metadata: {name: b}, value: 3, globalDefault: true}")};
  const auto resolved = [&](const char* spec) { return withPriority(podWith(spec), classes, {}); };
  EXPECT_EQ(compactJson(resolved("{priorityClassName: a}").spec()),
            R"({"priorityClassName":"a","priority":7,"preemptionPolicy":"Never"})");
  EXPECT_EQ(resolved("{}").priority, 3);
  EXPECT_EQ(resolved("{priority: 0, priorityClassName: gone}").priority, 0);
  EXPECT_EQ(resolved("{priorityClassName: system-node-critical}").priority, 2'000'001'000);
  EXPECT_EQ(
      refusalOf([&] { resolved("{priorityClassName: gone}"); }),
      "input: Pod/p: there is no PriorityClass 'gone'; add it to the input, or set spec.priority");
}

TEST(Defaults, MergeMatchLabelKeysOnceAndCanUndoIt) {
  const Object pod = podWith(R"({affinity: {podAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        {topologyKey: z, labelSelector: {}, matchLabelKeys: [app, absent]}]}}})");
  const Object stored = asCreated(pod);
  const Value& terms = stored.spec().at({"affinity", "podAffinity"}).items()[0];
  EXPECT_EQ(compactJson(terms.items()[0]["labelSelector"]),
            R"({"matchExpressions":[{"key":"app","operator":"In","values":["web"]}]})");
  EXPECT_EQ(asCreated(stored).manifest, stored.manifest);
  EXPECT_EQ(asSubmitted(stored).manifest, withDefaults(pod).manifest);
}

}  // namespace
}  // namespace schedcheck
