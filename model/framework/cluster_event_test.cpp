#include "model/framework/cluster_event.hpp"

#include <gtest/gtest.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

ClusterEvent event(const std::string& resource, const std::string& actions) {
  return parseEvent(yaml(resource), yaml("[" + actions + "]"));
}

TEST(Registrations, ReadAsUpstreamNamesThem) {
  EXPECT_EQ(event("Node", "UpdateNodeTaint, Add").text(), "Node/Add|UpdateNodeTaint");
  EXPECT_EQ(event("AssignedPod", "Update, UpdatePodLabel").text(), "AssignedPod/Update");
  EXPECT_EQ(event("'*'", "All"), ClusterEvent::wildcard());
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
  const ClusterEvent deleted = ClusterEvent::assignedPod(action::remove);
  EXPECT_TRUE(event("Pod", "Add, Delete").matches(deleted));
  EXPECT_TRUE(event("AssignedPod", "Delete").matches(deleted));
  EXPECT_TRUE(ClusterEvent::wildcard().matches(deleted));
  EXPECT_FALSE(event("UnschedulablePod", "Delete").matches(deleted));
  EXPECT_FALSE(event("Node", "Delete").matches(deleted));
  EXPECT_FALSE(event("Pod", "Add").matches(deleted));
  EXPECT_FALSE(event("Node", "All").matches(ClusterEvent::wildcard()));
}

TEST(Registrations, ForOneUpdateDoNotMatchAPlainUpdate) {
  EXPECT_TRUE(event("Pod", "Update").matches(ClusterEvent::assignedPod(action::podLabel)));
  EXPECT_FALSE(event("Pod", "UpdatePodLabel").matches(ClusterEvent::assignedPod(action::update)));
}

}  // namespace
}  // namespace schedcheck
