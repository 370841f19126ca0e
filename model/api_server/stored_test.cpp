#include "model/scenario/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;

TEST(StoredObjects, LoseWhatCannotBeReadAndSaySo) {
  struct Row {
    std::string spec;
    std::string left;
    std::string unknown;
  };
  const std::vector<Row> table{
      {"tolerations: [{key: a, operator: Gt, value: '1'}, {key: b}]", R"([{"key":"b"}])",
       "spec.tolerations[].operator"},
      {"tolerations: [{value: a}, {key: b}]", R"([{"key":"b"}])", "spec.tolerations[].operator"},
      {"tolerations: [~, {key: b}]", R"([{"key":"b"}])", "spec.tolerations[]"},
      {"overhead: {cpu: lots, memory: 1}", R"({"memory":"1"})", "spec.overhead"},
      {"nodeSelector: [a]", "null", "spec.nodeSelector"},
      {"priority: 2147483648", "null", "spec.priority"},
      {"initContainers: [{name: b, restartPolicy: Twice}]", R"([{"name":"b"}])",
       "spec.initContainers[].restartPolicy"}};
  for (const auto& [spec, left, unknown] : table) {
    const World world = readManifests(podManifest(spec, "", "uid: u"));
    EXPECT_EQ(compactJson(world.objects.at(0).spec()[spec.substr(0, spec.find(':'))]), left);
    EXPECT_THAT(unknownInputOf(world), ElementsAre("!Pod/p: a value of " + unknown));
  }
}

TEST(StoredObjects, AreNotValidatedLikeNewOnes) {
  const World world = readManifests(
      "{apiVersion: v1, kind: Pod, metadata: {name: P_1, uid: u, labels: {a: b c}}, "
      "spec: {priorityClassName: gone, nodeSelector: {spot: true}}}");
  EXPECT_EQ(world.objects.size(), 1U);
  EXPECT_THAT(world.unknown, testing::IsEmpty());
}

TEST(StoredObjects, HaveUnknownFieldsThatAffectPodsOnlyBesideThoseOfScheduling) {
  const World world = readManifests(
      podManifest("affinity: {cellAffinity: {a: secret}}, securityContext: {jail: true}},"
                  "status: {mood: fine",
                  "", "uid: u") +
      appManifest("Deployment", "pace: 1", "cell: a", "uid: v"));
  EXPECT_THAT(unknownInputOf(world),
              testing::UnorderedElementsAre("!Pod/p: the field spec.affinity.cellAffinity",
                                            "Pod/p: the field spec.securityContext.jail",
                                            "Pod/p: the field status.mood",
                                            "Deployment/w: the field spec.pace",
                                            "!Deployment/w: the field spec.template.spec.cell"));
}

TEST(StoredObjects, ThatShareAnUnknownFieldAreReportedOnce) {
  std::string dump;
  for (const std::string name : {"a", "b", "c"}) {
    dump += "---\n{apiVersion: v1, kind: Pod, metadata: {uid: u, name: " + name +
            "}, spec: {containers: [{cell: 1}, {cell: 2}]}}\n";
  }
  EXPECT_THAT(unknownInputOf(readManifests(dump)),
              ElementsAre("!Pod/a: the field spec.containers[].cell (also in 2 more)"));
}

TEST(StoredObjects, KeepTheirTemplatesInSpiteOfAnUnknownValue) {
  const std::string toleration = "tolerations: [{key: a, operator: Gt, value: '1'}]";
  for (const std::string& input :
       {appManifest("Deployment", "", toleration, "uid: u"),
        "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: w, uid: u}, spec: "
        "{template: {spec: {containers: [{name: a}], " +
            toleration + "}}}}"}) {
    const World world = readManifests(input);
    EXPECT_EQ(world.workloads.size(), 1U);
    EXPECT_THAT(
        unknownInputOf(world),
        ElementsAre(testing::EndsWith("/w: a value of spec.template.spec.tolerations[].operator")));
  }
}

TEST(StoredObjects, ThatCannotBeReadAtAllAreLeftOutAndReported) {
  const World world = readManifests(appManifest("Deployment", "replicas: many", "", "uid: u"));
  EXPECT_THAT(world.workloads, testing::IsEmpty());
  EXPECT_THAT(unknownInputOf(world),
              ElementsAre("!Deployment/w: a Deployment that cannot be read"));
}

}  // namespace
}  // namespace schedcheck
