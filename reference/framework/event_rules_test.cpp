#include "reference/framework/event_rules.hpp"

#include <gtest/gtest.h>

#include "reference/testing.hpp"

namespace schedcheck {
namespace {

using Split = std::vector<ActionType>;

Split split(const Object& before, const Object& after) {
  return EventRules(Release::named(idealRelease)).split(before, after);
}

Split nodeUpdate(const std::string& before, const std::string& after) {
  return split(makeObject(Kind::Node, "n", before), makeObject(Kind::Node, "n", after));
}

TEST(NodeUpdates, SplitIntoActionsInUpstreamsOrder) {
  EXPECT_EQ(split(makeObject(Kind::Node, "n", "spec: {unschedulable: true}"),
                  makeObject(Kind::Node, "n, labels: {a: ''}, annotations: {a: b}", R"(
                spec: {taints: [{key: a, effect: NoSchedule}]},
                status: {allocatable: {cpu: 1}, conditions: [{type: Ready, status: 'True'}]})")),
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
  const Object large = makeObject(
      Kind::Pod, "p",
      "spec: {schedulingGates: [{name: g}], containers: [{resources: {requests: {cpu: 2}}}]}");
  const Object small = makeObject(Kind::Pod, "p", R"(
      spec: {containers: [{resources: {requests: {cpu: 1999m}}}]},
      status: {resourceClaimStatuses: [{name: c}]})");
  const Value tolerations = yaml("[{operator: Exists}]").value();
  EXPECT_EQ(
      split(
          large,
          small.with({"metadata", "labels", "a"}, "b").with({"spec", "tolerations"}, tolerations)),
      (Split{action::podLabel, action::podScaleDown, action::podGatesEliminated,
             action::podToleration, action::podGeneratedClaim}));
  EXPECT_EQ(split(small.with({"status"}, {}), large), Split{action::podScaleUp});
  EXPECT_EQ(EventRules(Release::named("1.36")).split(small.with({"status"}, {}), large),
            Split{action::update});
}

}  // namespace
}  // namespace schedcheck
