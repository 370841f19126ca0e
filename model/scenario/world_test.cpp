#include "model/scenario/world.hpp"

#include <gtest/gtest.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

// Each of these is one line, so that what follows it starts at line 2.
const std::string worldHeader = "<<: {apiVersion: schedcheck/v1, kind: World, name: w}\n";
const std::string scenarioHeader = "<<: {apiVersion: schedcheck/v1, kind: Scenario, name: s}\n";
const std::string aPod = "{kind: Pod, metadata: {name: p}}";

World worldOf(const std::string& text) {
  return parseWorld(parseDocuments("f", text));
}

std::string namesIn(const World& world) {
  std::vector<std::string> names;
  names.reserve(world.objects.size());
  for (const Object& object : world.objects) names.push_back(object.name.text());
  return join(names);
}

TEST(Worlds, AreGatheredFromManifestsAndListsInAnyOrder) {
  const World world = worldOf(R"(
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, namespace: shop}
    spec: {priorityClassName: c, containers: [{name: a, image: i}]}
  - {apiVersion: v1, kind: ConfigMap, spec: [anything]}
  - {apiVersion: longhorn.io/v1, kind: Node}
  - {apiVersion: example.com/v1, kind: Plugin}
---
{kind: NodeList, items: [{metadata: {name: n}}]}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: c}, value: 9}
---
{kind: KubeSchedulerConfiguration, podMaxBackoffSeconds: 3})");
  EXPECT_EQ(namesIn(world), "Pod/shop/p, Node/n, PriorityClass/c");
  EXPECT_EQ(world.objects[0].priority, 9);
  EXPECT_EQ(join(world.skippedKinds), "ConfigMap, Node of longhorn.io/v1, Plugin");
  EXPECT_EQ(world.config.maxBackoffSeconds, 3);
  EXPECT_FALSE(world.changes);
}

TEST(Worlds, CanListTheirChangesFaultsAndBound) {
  const World world =
      worldOf(worldHeader +
              "bound: 3\nfaults: [eviction]\nchanges: [{delete: Pod/p}, {create: " + aPod + "}]");
  EXPECT_EQ(world.name, "w");
  EXPECT_EQ(world.bound, 3);
  EXPECT_EQ(world.faults, std::vector{Fault::Eviction});
  EXPECT_EQ(world.changes.value().at(0).text(), "delete Pod/p");
  EXPECT_EQ(worldOf(worldHeader + "changes: []").changes.value().size(), 0U);
}

TEST(Worlds, TakeTheStartingObjectsOfAScenario) {
  EXPECT_EQ(namesIn(worldOf(scenarioHeader + "steps: [{create: " + aPod +
                            "}, {wait: 1}, {create: {kind: Node, metadata: {name: n}}}]")),
            "Pod/p");
}

TEST(Worlds, ThatAreMalformedAreRefusedWithPlaceAndCause) {
  const std::string withPod = "objects: [" + aPod + "]\n";
  const std::vector<Example> table{
      {"object: []", "f:2:1: unknown key 'object'; did you mean 'objects'?"},
      {"apiVersion: v1", "f:2:13: apiVersion 'v1' is not schedcheck/v1"},
      {"kind: Worlds", "f:2:7: unknown kind 'Worlds'; did you mean 'World'?"},
      {"description: [a]", "f:2:14: description: expected a string, found a list"},
      {"objects: [~]", "f:2:11: an item of the list is empty"},
      {"changes: [~]", "f:2:11: a step is empty"},
      {"faults: [evictoin]", "f:2:10: unknown fault 'evictoin'; did you mean 'eviction'?"},
      {"bound: 101", "f:2:8: bound: expected an integer from 0 to 100, found '101'"},
      {"changes: [{delete: Pod/p}]", "f:2:11: the world has no Pod/p"},
      {withPod + "changes: [{patch: Pod/p, merge: {spec: {priority: 1}}}]",
       "f:3:11: cannot patch Pod/p: spec.priority of a pod cannot change"},
      {withPod + "---\n{kind: Pod, metadata: {name: p, uid: u}}",
       "f:4:1: duplicate object Pod/p, first given at f:2:11"},
      {"---\n" + worldHeader, "f:3:1: a second World or Scenario; the first is at f:1:1"},
      {"config: {}\n---\nkind: KubeSchedulerConfiguration",
       "f:4:1: a second scheduler configuration; the first is at f:2:9"}};
  for (const Example& row : table)
    EXPECT_EQ(refusalOf([&] { worldOf(worldHeader + row.input); }), row.expected);
}

}  // namespace
}  // namespace schedcheck
