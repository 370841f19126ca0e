#include "model/api_server/admission.hpp"

#include "model/scenario/testing.hpp"

namespace schedcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string sandboxClass = R"(---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc,
 overhead: {podFixed: {cpu: 250m}},
 scheduling: {nodeSelector: {sandbox: gvisor}, tolerations: [{operator: Exists}]}}
)";

std::string limitRange(const std::string& item, const std::string& metadata = "") {
  return "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l, " + metadata +
         "}, spec: {limits: [{type: Container, " + item + "}]}}\n";
}

std::string admittedField(const std::string& manifests, Symbol field) {
  const World world = readManifests(manifests);
  return compactJson(
      (world.workloads.empty() ? world.objects.at(0) : world.workloads[0].pod).spec()[field]);
}

TEST(Admission, GivesAPodWhatItsRuntimeClassHasWhereverThatStands) {
  const std::string input = podManifest("runtimeClassName: gvisor") + sandboxClass;
  EXPECT_EQ(admittedField(input, "overhead"), R"({"cpu":"250m"})");
  EXPECT_EQ(admittedField(input, "nodeSelector"), R"({"sandbox":"gvisor"})");
  EXPECT_EQ(admittedField(input, "tolerations"), R"([{"operator":"Exists"}])");
  EXPECT_THAT(readManifests(input + limitRange("")).skippedKinds, IsEmpty());
}

TEST(Admission, ReportsAMissingRuntimeClassForNewPodsOnly) {
  const std::string named = "runtimeClassName: kata";
  EXPECT_THAT(unknownInputOf(readManifests(podManifest(named))),
              ElementsAre("!Pod/p: the RuntimeClass 'kata', which is not in the input"));
  EXPECT_THAT(readManifests(podManifest(named, "", "uid: u")).unknown, IsEmpty());
  EXPECT_THAT(readManifests(appManifest("Deployment", "replicas: 0", named)).unknown, IsEmpty());
}

TEST(Admission, LeavesAPodThatHasBeenThroughItAlone) {
  const std::string policies = sandboxClass + limitRange("max: {cpu: 1}");
  const std::string named = "runtimeClassName: gvisor";
  for (const std::string& pod :
       {podManifest(named, "", "uid: u"), podManifest(named, "", "resourceVersion: '7'"),
        podManifest(named, "", "creationTimestamp: '2030-01-31T12:00:00Z'"),
        podManifest(named + ", priority: 7, nodeName: a"),
        podManifest(named + "}, status: {phase: Running")}) {
    EXPECT_EQ(admittedField(pod + policies, "tolerations"), "null") << pod;
    EXPECT_EQ(admittedField(pod + policies, "containers"), R"([{"name":"a","image":"i"}])");
  }
  EXPECT_NE(
      admittedField(podManifest(named + "}, status: {", "", "creationTimestamp: null") + policies,
                    "tolerations"),
      "null");
}

TEST(Admission, AppliesOnlyTheLimitRangesOfThePodsNamespace) {
  const std::string range = limitRange("default: {cpu: 1}, min: {memory: 1Mi}", "namespace: shop");
  EXPECT_EQ(admittedField(podManifest("", "", "namespace: shop") + range, "containers"),
            R"([{"name":"a","image":"i","resources":{"limits":{"cpu":"1"},)"
            R"("requests":{"memory":"1Mi","cpu":"1"}}}])");
  EXPECT_EQ(admittedField(podManifest("") + range, "containers"), R"([{"name":"a","image":"i"}])");
}

TEST(Admission, ValidatesResourcesOnceTheyHaveTheirDefaults) {
  const std::string device = podManifest("", "resources: {requests: {example.com/gpu: 1}}");
  expectRefusals(
      {{device, "resources.limits.example.com/gpu is missing"},
       {device + limitRange("default: {example.com/gpu: 1}"), "accepted"},
       {device + limitRange("default: {cpu: 1}"), "is missing"},
       {podManifest("", "resources: {requests: {cpu: 2}}") + limitRange("default: {cpu: 1}"),
        "must be at most its limit of 1, with the defaults of the LimitRange"}});
}

TEST(Admission, TakesAManifestOfALimitRangeBeforeTheStoredOne) {
  const std::string stored = limitRange("max: {cpu: 1}", "uid: u");
  const std::string changed = limitRange("max: {cpu: 2}");
  const std::string pod = podManifest("", "resources: {limits: {cpu: 2}}");
  expectRefusals(
      {{pod + stored, "the LimitRange 'l' wants of each Container a limit of at most 1 cpu"},
       {pod + stored + changed, "accepted"},
       {pod + changed + stored, "accepted"},
       {changed + changed, "duplicate object LimitRange/l"}});
}

TEST(Admission, RefusesTheTemplateOfAManifestAndReportsThatOfAStoredWorkload) {
  const std::string cause =
      "Deployment/w: an API server refuses its pods: spec.priority must be left out, or be that of "
      "a pod without a PriorityClass";
  EXPECT_EQ(refusalOfManifests(appManifest("Deployment", "", "priority: 7")), "f:3:12: " + cause);
  EXPECT_THAT(unknownInputOf(readManifests(appManifest("Deployment", "", "priority: 7", "uid: u"))),
              ElementsAre("!" + cause));
  EXPECT_EQ(admittedField(
                appManifest("Deployment", "", "runtimeClassName: gvisor", "uid: u") + sandboxClass,
                "overhead"),
            R"({"cpu":"250m"})");
}

TEST(Admission, AddsNoTimeLimitToTheTolerationsOfADaemon) {
  EXPECT_THAT(admittedField(appManifest("Deployment", ""), "tolerations"),
              testing::HasSubstr("300"));
  EXPECT_THAT(admittedField(appManifest("DaemonSet", ""), "tolerations"),
              testing::Not(testing::HasSubstr("300")));
}

TEST(Admission, MergesALabelKeyBesideARequirementOfTheAuthors) {
  const std::string affinity =
      "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, "
      "mismatchLabelKeys: [app], "
      "labelSelector: {matchExpressions: [{key: app, operator: NotIn, values: [db]}]}}]}}";
  const auto merges = testing::HasSubstr(R"("values":["web"])");
  EXPECT_THAT(admittedField(podManifest(affinity), "affinity"), merges);
  EXPECT_THAT(admittedField(podManifest(affinity, "", "uid: u"), "affinity"), testing::Not(merges));
}

TEST(Admission, KeepsDerivedChangesWithinTheLimitRanges) {
  const World world = readManifests(podManifest("", "resources: {requests: {cpu: 1}}") +
                                    limitRange("min: {cpu: 500m}, max: {cpu: 2}"));
  const auto allowed = [&](const std::string& step) {
    return withinLimitRanges({parseChange(yaml(step))}, world.objects, world.limitRanges);
  };
  const auto asking = [](const std::string& cpu) {
    return "spec: {containers: [{name: a, image: i, resources: {requests: {cpu: " + cpu +
           "}, limits: {cpu: 2}}}]}";
  };
  EXPECT_EQ(allowed("{patch: Pod/p, merge: {" + asking("500m") + "}}").size(), 1U);
  EXPECT_EQ(allowed("{patch: Pod/p, merge: {" + asking("499m") + "}}").size(), 0U);
  EXPECT_EQ(allowed("create: {kind: Pod, metadata: {name: q}, " + asking("1m") + "}").size(), 0U);
  const Change plain =
      allowed("create: {kind: Pod, metadata: {name: q}, spec: {containers: [{}]}}").at(0);
  EXPECT_EQ(compactJson(plain.body["spec"]["containers"]),
            R"([{"resources":{"limits":{"cpu":"2"},"requests":{"cpu":"2"}}}])");
}

}  // namespace
}  // namespace schedcheck
