#include "conformance/live/target_file.hpp"

#include <gmock/gmock.h>

#include "conformance/live/pod_submission.hpp"
#include "conformance/process/process.hpp"
#include "conformance/testing.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

using testing::HasSubstr;

/// A source tree that has a stand-in for each file that a ready-made target names.
class ReadyMade : public testing::Test {
 protected:
  ReadyMade() {
    for (const std::filesystem::path file :
         {"_output/bin/vc-scheduler", "_output/bin/vc-controller-manager",
          "_output/bin/vc-agent-scheduler", "build/bin/yunikorn-scheduler", "bin/scheduler-amd64",
          "bin/binder-amd64", "bin/podgrouper-amd64", "config/crd/volcano/bases/a.yaml",
          "deployments/kai-scheduler/crds/a.yaml"}) {
      create_directories(checkout.path() / file.parent_path());
      checkout.write(file,
                     "{apiVersion: a/v1, kind: CustomResourceDefinition, metadata: {name: a}}");
    }
  }

  TargetSpec read(const std::string& name) const { return readTarget(name, {checkout.path()}); }

  TemporaryFolder checkout;
};

TEST_F(ReadyMade, EachIsTheSameByItsNameAndByItsFolder) {
  EXPECT_THAT(readyMadeTargets(),
              testing::ElementsAre("kai", "volcano", "volcano-agent", "yunikorn"));
  for (const std::string& name : readyMadeTargets()) {
    const TargetSpec spec = read(name);
    EXPECT_EQ(spec.name, name);
    EXPECT_THAT(spec.command[0], testing::StartsWith(checkout.path().string()));
    EXPECT_EQ(spec.objects, read("conformance/targets/" + name).objects);
    EXPECT_EQ(spec.knownFailures.size(), 1U);
  }
}

TEST_F(ReadyMade, SaysWhatIsMissing) {
  EXPECT_THAT(refusalOf([] { readTarget("volcano", {}); }), HasSubstr("--checkout DIR"));
  EXPECT_THAT(refusalOf([&] { read("vulcano"); }), HasSubstr("kai, volcano, volcano-agent"));
  remove(checkout.path() / "bin/binder-amd64");
  EXPECT_THAT(refusalOf([&] { read("kai"); }), HasSubstr("binder-amd64; has it been built?"));
}

TEST_F(ReadyMade, SpellsAGangWithNumbersInObjectsAndWithTextInAnnotations) {
  const Object pod(
      parseJson("pod", R"({"kind": "Pod", "metadata": {"name": "a1", "namespace": "shop"},
      "spec": {"containers": [{"resources": {"requests": {"cpu": "2"}}}]}})"));
  const Gang gang{"a", 3, {pod.name}};
  const Value group = objectsOf(gang, pod, read("volcano")).at(0);
  EXPECT_EQ(compactJson(group["metadata"]), R"({"name":"a","namespace":"shop"})");
  EXPECT_EQ(group["spec"]["minMember"], Value::count(3));
  const Object member = submitted(pod, read("yunikorn"), &gang);
  EXPECT_EQ(member.manifest["metadata"]["annotations"]["yunikorn.apache.org/task-groups"].text(),
            R"([{"name": "members", "minMember": 3, "minResource": {"cpu":"2"}}])");
  EXPECT_EQ(member.scheduler.text(), "yunikorn");
}

TEST(TargetFile, RefusesKeysThatWouldHaveNoEffect) {
  const TemporaryFolder folder;
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"capabilities: [gangs]", ":5:15: 'gangs' needs the key 'gang'"},
           {"gang: {podTemplate: {metadata: {labels: {a: b}}}}", "the capabilities lack 'gangs'"},
           {"config: {a: b}\nconfigWith: {preemption: {a: c}}", "the capability 'preemption'"},
           {"gang: {podTemplate: {metadata: {labels: {a: '{minimum}'}}}}", "{minimum} is none of"},
           {"closedPorts: [0]", ":5:15: "}}) {
    const std::string file = folder.write(
        "target.yaml",
        "apiVersion: schedcheck/v1\nkind: Target\nname: a\ncommand: [env, '{config}']\n" + keys);
    EXPECT_THAT(refusalOf([&] { readTarget(file, {}); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace schedcheck::conformance
