// conformance/api/differential_test.py compares updates of whole objects with a real API server.
// These tests cover the partial objects of a Scenario.
#include "model/api/defaults.hpp"
#include "model/scenario/testing.hpp"

namespace schedcheck {
namespace {

std::string refusalOfPatch(const std::string& kind, const std::string& fields,
                           const std::string& merge) {
  const Object object = asCreated(objectOf("{kind: " + kind + ", " + fields + "}"));
  return applyChange(parseChange(yaml("{patch: " + kind + "/o, merge: " + merge + "}")), &object)
      .refusal;
}

TEST(Updates, AreRefusedForANewErrorButNotForAnOldOne) {
  const std::string node = "metadata: {name: o, labels: {old: no good}}";
  EXPECT_EQ(refusalOfPatch("Node", node, "{metadata: {labels: {new: good}}}"), "");
  EXPECT_THAT(refusalOfPatch("Node", node, "{metadata: {labels: {new: no good}}}"),
              testing::StartsWith("metadata.labels.new must be at most 63"));
}

TEST(Updates, MayLeaveOutWhatNoSchedulerNeeds) {
  EXPECT_EQ(refusalOfPatch("CSINode", "metadata: {name: o}", "{spec: {drivers: [{name: d}]}}"), "");
  EXPECT_EQ(refusalOfPatch("Service", "metadata: {name: o}", "{spec: {selector: {a: b}}}"), "");
  EXPECT_EQ(
      refusalOfPatch(
          "Pod",
          "metadata: {name: o}, spec: {containers: [{image: i, resources: {requests: {cpu: 2}}}]}",
          "{spec: {containers: [{resources: {requests: {cpu: 1}}}]}}"),
      "");
}

TEST(Updates, ThatAreRefusedSayWhy) {
  const std::string claim = "metadata: {name: o}, spec: {volumeName: a}";
  EXPECT_EQ(refusalOfPatch("PersistentVolumeClaim", claim, "{spec: {storageClassName: c}}"), "");
  EXPECT_EQ(refusalOfPatch("PersistentVolumeClaim", claim, "{spec: {volumeName: b}}"),
            "spec.volumeName of a PersistentVolumeClaim cannot change once it is set");
  EXPECT_EQ(refusalOfPatch("Pod", "metadata: {name: o}, spec: {containers: [{}]}",
                           "{spec: {containers: [{resources: {requests: {cpu: 1}}}]}}"),
            "a resize cannot change the QoS class from BestEffort to Burstable");
  EXPECT_EQ(refusalOfPatch("Pod", "metadata: {name: o, deletionTimestamp: t}",
                           "{metadata: {finalizers: [a/b]}}"),
            "an object that is being deleted cannot get a finalizer");
}

}  // namespace
}  // namespace schedcheck
