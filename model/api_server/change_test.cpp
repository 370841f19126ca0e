#include "model/api_server/change.hpp"

#include <gtest/gtest.h>

#include "model/api/defaults.hpp"
#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

Change change(const std::string& step) {
  return parseChange(yaml(step));
}

ChangeResult patched(const std::string& spec, const std::string& merge) {
  const Object pod = asCreated(podWith(spec));
  return applyChange(change("patch: Pod/p\nmerge: " + merge), &pod);
}

TEST(Changes, ReadAsOneLineAndAreWrittenAsTheyWereRead) {
  const std::vector<Example> table{
      {R"({"delete":"Pod/shop/p"})", "delete Pod/shop/p"},
      {R"({"terminate":"Pod/p"})", "terminate Pod/p"},
      {R"({"patch":"Node/n","merge":{"metadata":{"labels":{"a":"1","b":null}}}})",
       R"(patch Node/n: metadata.labels.a="1", remove metadata.labels.b)"},
      {R"({"create":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"nodeName":"n"}}})",
       "create Pod/p on n"}};
  for (const auto& [step, text] : table) {
    EXPECT_EQ(change(step).text(), text);
    EXPECT_EQ(compactJson(toValue(change(step))), step);
  }
}

TEST(Changes, ThatAreMalformedAreRefusedWithPlaceAndCause) {
  const std::vector<Example> table{
      {"{}", "f:1:1: a step is empty"},
      {"create: null", "f:1:1: 'create' has no value"},
      {"patch: Pod/p", "f:1:1: 'merge' is missing"},
      {"patch: Pod/p\nmerge: [a]", "f:2:8: Pod/p: expected a mapping"},
      {"patch: Node/n\nmerge: {spec: {taints: [{key: a}]}}",
       "f:2:25: Node/n: spec.taints[0].effect is missing"},
      {"delet: Pod/p", "f:1:1: unknown key 'delet'; did you mean 'delete'?"},
      {"terminate: Node/n", "f:1:12: only a pod, a volume or a claim can terminate"},
      {"delete: Namespace/a", "f:1:1: deleting a namespace is not modelled"},
      {"create: {apiVersion: v1, kind: ReplicaSet}",
       "f:1:22: a ReplicaSet has apiVersion apps/v1"}};
  for (const Example& row : table) EXPECT_EQ(refusalOf([&] { change(row.input); }), row.expected);
}

TEST(Changes, CreateOnlyAnAbsentObjectAndDeleteOnlyAPresentOne) {
  const Object pod = podWith("{}");
  EXPECT_EQ(applyChange(Change::create(pod), &pod).refusal, "it exists already");
  EXPECT_EQ(applyChange(Change::remove(pod.name), nullptr).refusal,
            "there is no such object at this point");
  EXPECT_EQ(applyChange(Change::create(pod), nullptr).after.value().manifest,
            asCreated(pod).manifest);
  const ChangeResult removed = applyChange(Change::remove(pod.name), &pod);
  EXPECT_EQ(removed.refusal, "");
  EXPECT_FALSE(removed.after);
}

TEST(Changes, LeaveAnAssignedPodTerminatingButRemoveAPendingOne) {
  EXPECT_TRUE(terminated(podWith("{nodeName: n}")).value().terminating);
  EXPECT_FALSE(terminated(podWith("{}")));
}

TEST(Changes, BetweenTwoRevisionsLeadFromOneToTheOther) {
  const Object before =
      asCreated(podWith(R"({schedulingGates: [{name: g}], affinity: {nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}})"));
  const Object after = withDefaults(podWith("{}").with({"metadata", "labels"}, {}));
  EXPECT_EQ(applyChange(Change::between(&before, &after), &before).after.value().manifest,
            after.manifest);
  EXPECT_EQ(Change::between(nullptr, &after).text(), "create Pod/p");
  EXPECT_EQ(Change::between(&before, nullptr).text(), "delete Pod/p");
}

TEST(Patches, ChangeOnlyWhatAnApiServerLetsChange) {
  const std::string plain = "{tolerations: [{key: a}]}";
  const std::string gated = "{schedulingGates: [{name: g}]}";
  EXPECT_EQ(patched(plain, "{spec: {tolerations: [{key: b}, {key: a}]}}").refusal, "");
  EXPECT_EQ(patched(plain, "{spec: {tolerations: [{key: b}]}}").refusal,
            "tolerations can only be added");
  EXPECT_EQ(patched(plain, "{spec: " + gated + "}").refusal,
            "scheduling gates can only be removed");
  EXPECT_EQ(patched(gated, "{spec: {schedulingGates: []}}").refusal, "");
  EXPECT_EQ(patched(gated, "{spec: {nodeSelector: {a: b}}}").refusal, "");
  EXPECT_EQ(patched(plain, "{spec: {nodeSelector: {a: b}}}").refusal,
            "spec.nodeSelector of a pod cannot change");
  EXPECT_EQ(patched(plain, "{metadata: null}").refusal,
            "an object's kind, name, namespace and UID cannot change");
  EXPECT_EQ(patched(plain, "{kind: null}").refusal, "a kind cannot change");
}

TEST(Patches, RemoveKeysInsideUnknownFieldsToo) {
  const Object node = objectOf("{kind: Node, metadata: {name: n}, spec: {x: {a: 1, b: 2}}}");
  const auto result = applyChange(change("{patch: Node/n, merge: {spec: {x: {a: null}}}}"), &node);
  EXPECT_EQ(compactJson(result.after.value().spec()), R"({"x":{"b":2}})");
}

TEST(ListEdits, ApplyOnlyWhereTheyChangeSomething) {
  const Object node = objectOf("{kind: Node, metadata: {name: n}}");
  const Value taint = yaml("{key: a, effect: NoSchedule}").value();
  const Change add = Change::editList(node.name, {{"spec", "taints"}, {}, taint});
  const Change remove = Change::editList(node.name, {{"spec", "taints"}, taint, {}});
  const Object tainted = applyChange(add, &node).after.value();
  EXPECT_EQ(compactJson(tainted.spec()), R"({"taints":[{"key":"a","effect":"NoSchedule"}]})");
  EXPECT_EQ(compactJson(applyChange(remove, &tainted).after.value().spec()), "{}");
  EXPECT_EQ(applyChange(add, &tainted).refusal, "the edit does not apply");
  EXPECT_EQ(applyChange(remove, &node).refusal, "the edit does not apply");
}

}  // namespace
}  // namespace schedcheck
