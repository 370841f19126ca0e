// Tests of how the commands validate and admit manifests, as an API server would.
#include <boost/algorithm/string/replace.hpp>

#include "cli/testing.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

constexpr const char* twoNodes = R"(
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: {pods: 32, cpu: 4}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, labels: {sandbox: gvisor}},
 spec: {taints: [{key: sandbox, effect: NoSchedule}]}, status: {capacity: {pods: 32, cpu: 4}}}
---
)";

std::string podNamed(const std::string& name, const std::string& container,
                     const std::string& spec) {
  return "{apiVersion: v1, kind: Pod, metadata: {name: " + name +
         "}, spec: {containers: [{name: app, image: pause, " + container + "}], " + spec +
         "}}\n---\n";
}

using Manifests = WholeProgram;

TEST_F(Manifests, WithATypoAreRefusedWithTheLocationAndTheNearestField) {
  const std::string right = R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: cache}
spec:
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers: [{name: c, image: pause}]
      tolerations: []
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
)";
  EXPECT_EQ(run({"check", file("m.yaml", right), "--changes", "0"}), 0) << err_.str();
  const std::vector<std::array<const char*, 4>> typos{
      {"IgnoredDuring", "IgnoreDuring",
       "m.yaml:15:11:", "did you mean 'requiredDuringSchedulingIgnoredDuringExecution'?"},
      {"{matchLabels", "{matchLabel", "m.yaml:16:69:", "did you mean 'matchLabels'?"},
      {"tolerations", "toleration", "m.yaml:12:7:", "did you mean 'tolerations'?"},
      {"kind:", "Kind:", "m.yaml:2:1:", "did you mean 'kind'?"},
      {"      affinity", "  affinity", "m.yaml:13:3:", "it belongs in spec.template.spec"}};
  for (const auto& [from, to, place, advice] : typos) {
    EXPECT_EQ(run({"check", file("m.yaml", boost::replace_all_copy(right, from, to))}), 2);
    EXPECT_THAT(err_.str(), testing::AllOf(HasSubstr(place), HasSubstr(advice)));
  }
}

TEST_F(Manifests, OfPodsThatAnApiServerRefusesAreRefused) {
  const std::string spread =
      "topologyKey: host, labelSelector: {matchLabels: {app: web}}, whenUnsatisfiable: ";
  const std::vector<std::array<std::string, 3>> pods{
      {"resources: {requests: {cpu: 2}, limits: {cpu: 1}}", "", "must be at most its limit"},
      {"resources: {requests: {example.com/gpu: 1}}", "", "limits.example.com/gpu is missing"},
      {"resources: {limits: {gpu: 1}}", "", "limits.gpu is no resource"},
      {"",
       "topologySpreadConstraints: [{maxSkew: 1, " + spread + "DoNotSchedule}, {maxSkew: 2, " +
           spread + "DoNotSchedule}]",
       "an earlier item has the same topologyKey and whenUnsatisfiable"},
      {"", "topologySpreadConstraints: [{maxSkew: 1, minDomains: 2, " + spread + "ScheduleAnyway}]",
       "minDomains must not be set with ScheduleAnyway"},
      {"", "nodeSelector: {spot: true}", "expected a string, found a boolean"},
      {"", "tolerations: [{key: k, operator: Exists, effect: NoSchedule, tolerationSeconds: 5}]",
       "tolerationSeconds must not be set unless the effect is NoExecute"}};
  for (const auto& [container, spec, cause] : pods) {
    EXPECT_EQ(run({"check", file("m.yaml", twoNodes + podNamed("p", container, spec))}), 2);
    EXPECT_THAT(err_.str(), testing::AllOf(HasSubstr("m.yaml:7:"), HasSubstr(cause)));
  }
}

TEST_F(Manifests, GetTheConstraintsOfTheirRuntimeClassOrAreInconclusive) {
  const std::string cluster = twoNodes + podNamed("p", "", "runtimeClassName: gvisor");
  const std::string runtime =
      "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc, "
      "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {sandbox: gvisor}, "
      "tolerations: [{key: sandbox, operator: Exists}]}}";
  const auto check = [&](const std::string& text, const char* flag) {
    return run(
        {"check", file("m.yaml", text), "--changes", "1", "--property", "no-lost-wakeup", flag});
  };
  EXPECT_EQ(check(cluster + runtime, "--list-changes"), 0);
  EXPECT_THAT(out_.str(), HasSubstr(R"(patch Node/a: metadata.labels.sandbox="gvisor")"));
  EXPECT_THAT(out_.str(), HasSubstr("patch Node/b: remove metadata.labels.sandbox"));
  EXPECT_THAT(out_.str() + err_.str(), testing::Not(HasSubstr("RuntimeClass")));
  EXPECT_EQ(check(cluster, "--json"), 3);
  EXPECT_THAT(out_.str(), HasSubstr("the RuntimeClass 'gvisor', which is not in the input"));
}

TEST_F(Manifests, WithAnUnknownOperatorAreRefusedUnlessTheyComeFromADump) {
  const std::string spec = "nodeName: a, tolerations: [{key: sla, operator: Gt, value: '900'}]";
  const auto check = [&](const std::string& name) {
    return run({"check",
                file("m.yaml", twoNodes + podNamed("p", "", "") + podNamed(name, "", spec)),
                "--release", "1.37", "--changes", "0"});
  };
  EXPECT_EQ(check("old, uid: u1"), 3);
  EXPECT_THAT(out_.str(), HasSubstr("spec.tolerations[].operator"));
  EXPECT_EQ(check("new"), 2);
}

TEST_F(Manifests, OfAScenarioCannotBeUpdatedInAWayThatTheReleaseRefuses) {
  const std::string scenario = file("s.yaml", R"(
apiVersion: schedcheck/v1
kind: Scenario
name: s
steps:
  - create: {kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: d, allocatable: {count: 1}}]}}
  - create: {kind: Pod, metadata: {name: p}}
  - {patch: CSINode/a, merge: {spec: {drivers: [{name: d, allocatable: {count: 2}}]}}}
  - {expect: Pod/p, is: pending}
)");
  EXPECT_EQ(run({"replay", scenario, "--release", "1.34"}), 3);
  EXPECT_THAT(out_.str(), HasSubstr("this release cannot change the volume limit"));
  EXPECT_EQ(run({"replay", scenario, "--release", "1.36"}), 0);
  const std::string never = file("never.yaml", R"(
apiVersion: schedcheck/v1
kind: Scenario
name: s
steps:
  - create: {kind: PriorityClass, metadata: {name: c}, value: 1}
  - {patch: PriorityClass/c, merge: {value: 2}}
)");
  EXPECT_EQ(run({"replay", never}), 2);
  EXPECT_THAT(err_.str(), testing::AllOf(HasSubstr("never.yaml:7:"),
                                         HasSubstr("value of a PriorityClass cannot change")));
}

TEST_F(Manifests, OfACounterexampleAreResizedInAWayThatAnApiServerAccepts) {
  // The simplest way to resolve this rule's rejection is to remove the request, but an API server
  // refuses a resize that does so. The prover has to find another.
  const std::string plugin = file("p.yaml", R"yaml(
apiVersion: schedcheck/v1
kind: Plugin
name: Idle
filter: [{name: busy, reject: "podsOn(node).exists(p, request(p, 'cpu') > 0)"}]
events: [{resource: Pod, actions: [Delete]}, {resource: Node, actions: [Add]}]
)yaml");
  EXPECT_EQ(run({"prove", plugin}), 1);
  EXPECT_THAT(out_.str(), HasSubstr("no-lost-wakeup/Idle/busy/Pod-resized"));
  EXPECT_THAT(out_.str(), testing::Not(HasSubstr("no scenario was found")));
}

}  // namespace
}  // namespace schedcheck
