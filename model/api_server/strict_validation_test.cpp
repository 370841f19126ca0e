#include "model/api_server/strict_validation.hpp"

#include <gtest/gtest.h>

#include "model/api/testing.hpp"

namespace schedcheck {
namespace {

TEST(StrictValidation, PassesOnlyObjectsThatARealApiServerIsSureToAccept) {
  const auto passes = [](const std::string& container, const std::string& more = "") {
    return passesRealValidation(
        podWith("{containers: [{name: a, " + container + "}], " + more + "}"));
  };
  EXPECT_TRUE(passes("image: i"));
  EXPECT_TRUE(passes("image: i, resources: {limits: {a.io/gpu: 1}}"));
  EXPECT_FALSE(passes(""));
  EXPECT_FALSE(passes("image: i, resources: {requests: {a.io/gpu: 1}}"));
  EXPECT_FALSE(passes("image: i, resources: {requests: {cpu: 2}, limits: {cpu: 1}}"));
  for (const char* more :
       {"nodeSelector: {a: 'b c'}", "volumes: [{name: v, persistentVolumeClaim: {}}]", "unknown: 1",
        "priorityClassName: a"}) {
    EXPECT_FALSE(passes("image: i", more)) << more;
  }
  EXPECT_TRUE(passesRealValidation(objectOf("{kind: Node, metadata: {name: n.1}}")));
  EXPECT_FALSE(passesRealValidation(objectOf("{kind: Node, metadata: {name: N_1}}")));
  EXPECT_TRUE(passesRealValidation(
      objectOf("{kind: StorageClass, metadata: {name: s}, provisioner: a.io}")));
  EXPECT_FALSE(passesRealValidation(objectOf("{kind: StorageClass, metadata: {name: s}}")));
}

TEST(StrictValidation, PassesAPatchUnlessItResizesOrWritesAPodsStatus) {
  EXPECT_TRUE(passesRealValidation(
      parseChange(yaml("{patch: Pod/p, merge: {metadata: {labels: {a: null}}}}"))));
  EXPECT_TRUE(passesRealValidation(
      parseChange(yaml("{patch: Node/n, merge: {status: {allocatable: {cpu: 1}}}}"))));
  EXPECT_FALSE(
      passesRealValidation(parseChange(yaml("{patch: Pod/p, merge: {status: {phase: Failed}}}"))));
  EXPECT_FALSE(passesRealValidation(
      parseChange(yaml("{patch: Pod/p, merge: {spec: {containers: [{name: a}]}}}"))));
}

}  // namespace
}  // namespace schedcheck
