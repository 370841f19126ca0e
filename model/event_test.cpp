#include "model/event.hpp"

#include <gtest/gtest.h>

#include "model/testing.hpp"

namespace schedcheck {
namespace {

using Split = std::vector<Actions>;

Event event(const std::string& resource, const std::string& actions) {
  return parseEvent(yaml(resource), yaml("[" + actions + "]"));
}

Split nodeUpdate(const std::string& before, const std::string& after) {
  const auto node = [](const std::string& fields) {
    return objectOf("{<<: {kind: Node, metadata: {name: n}}, " + fields + "}");
  };
  return splitUpdate(node(before), node(after), false);
}

TEST(Registrations, ReadAsUpstreamNamesThem) {
  EXPECT_EQ(event("Node", "UpdateNodeTaint, Add").text(), "Node/Add|UpdateNodeTaint");
  EXPECT_EQ(event("AssignedPod", "Update, UpdatePodLabel").text(), "AssignedPod/Update");
  EXPECT_EQ(event("'*'", "All"), Event::wildcard());
}

TEST(Registrations, NeedAKnownResourceAndActionsThatSuitIt) {
  EXPECT_EQ(refusalOf([] { event("Nodes", "Add"); }),
            "f:1:1: unknown resource 'Nodes'; did you mean 'Node'?");
  EXPECT_EQ(refusalOf([] { event("CSINode", "UpdatePodLabel"); }),
            "f:1:2: unknown CSINode action 'UpdatePodLabel'; known: Add, Delete, Update, All");
  EXPECT_EQ(refusalOf([] { event("Node", ""); }),
            "f:1:1: a registration needs at least one action");
}

TEST(Registrations, MatchTheirResourceAndAnyNarrowerOne) {
  const Event deleted = Event::assignedPod(action::remove);
  EXPECT_TRUE(event("Pod", "Add, Delete").matches(deleted));
  EXPECT_TRUE(event("AssignedPod", "Delete").matches(deleted));
  EXPECT_TRUE(Event::wildcard().matches(deleted));
  EXPECT_FALSE(event("UnschedulablePod", "Delete").matches(deleted));
  EXPECT_FALSE(event("Node", "Delete").matches(deleted));
  EXPECT_FALSE(event("Pod", "Add").matches(deleted));
  EXPECT_FALSE(event("Node", "All").matches(Event::wildcard()));
}

TEST(Registrations, ForOneUpdateDoNotMatchAPlainUpdate) {
  EXPECT_TRUE(event("Pod", "Update").matches(Event::assignedPod(action::podLabel)));
  EXPECT_FALSE(event("Pod", "UpdatePodLabel").matches(Event::assignedPod(action::update)));
}

TEST(NodeUpdates, SplitIntoActionsInUpstreamsOrder) {
  EXPECT_EQ(nodeUpdate("spec: {unschedulable: true}", R"(
                metadata: {name: n, labels: {a: ''}, annotations: {a: b}},
                spec: {taints: [{key: a, effect: NoSchedule}]},
                status: {allocatable: {cpu: 1}, conditions: [{type: Ready, status: 'True'}]})"),
            (Split{action::nodeTaint, action::nodeAllocatable, action::nodeLabel, action::nodeTaint,
                   action::nodeCondition, action::nodeAnnotation}));
}

TEST(NodeUpdates, ThatCordonRespellOrOnlyGiveAReasonAmountToNothing) {
  EXPECT_EQ(nodeUpdate("", "spec: {unschedulable: true}"), Split{});
  EXPECT_EQ(nodeUpdate("status: {allocatable: {cpu: 1}}", "status: {allocatable: {cpu: 1000m}}"),
            Split{});
  EXPECT_EQ(nodeUpdate("status: {conditions: [{type: Ready, status: 'True'}]}",
                       "status: {conditions: [{type: Ready, status: 'True', reason: Fine}]}"),
            Split{});
}

TEST(PodUpdates, SplitIntoActionsOrElseAreAPlainUpdate) {
  const Object large =
      podWith("{schedulingGates: [{name: g}], containers: [{resources: {requests: {cpu: 2}}}]}");
  const Object small = podWith("{containers: [{resources: {requests: {cpu: 1999m}}}]}",
                               "{resourceClaimStatuses: [{name: c}]}");
  EXPECT_EQ(splitUpdate(large, small.with({"metadata", "labels", "a"}, "b"), true),
            (Split{action::podLabel, action::podScaleDown, action::podGatesEliminated,
                   action::podToleration, action::podGeneratedClaim}));
  EXPECT_EQ(splitUpdate(small.with({"status"}, {}), large, false), Split{action::update});
}

}  // namespace
}  // namespace schedcheck
