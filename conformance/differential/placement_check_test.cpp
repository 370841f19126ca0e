#include "conformance/differential/placement_check.hpp"

#include <gmock/gmock.h>

#include "conformance/conform.hpp"
#include "conformance/reference/reference_target.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

using testing::HasSubstr;

constexpr const char* roomForOneOfTwo = R"(steps:
- create: {kind: Pod, metadata: {name: p}, spec: {tolerations: [{operator: Exists}]}}
- create: {kind: Pod, metadata: {name: q}, spec: {tolerations: [{operator: Exists}]}}
- create: {kind: Node, metadata: {name: n1}, spec: {unschedulable: true}, status: {capacity: {pods: 1}}})";

Comparison checkPlacements(const TargetInfo& targetInfo, const Scenario& scenario,
                           const std::vector<Observation>& observed) {
  PlacementCheck check(targetInfo, scenario);
  for (const Observation& one : observed) {
    if (!check.isOver()) check.advance(one);
  }
  return check.comparison();
}

/// Returns what is wrong if the target binds these pods at the last step.
std::string faultIfItBinds(const std::set<std::string>& pods, const Capabilities& claimed) {
  const Value pending = Value::map({{"is", "pending"}});
  const Value first = Value().with({"pods", "Pod/p"}, pending);
  const Value second = first.with({"pods", "Pod/q"}, pending);
  Value last = second;
  for (const std::string& pod : pods)
    last = last.with({"pods", pod}, Value::map({{"is", "bound"}, {"node", "n1"}}));
  const auto difference =
      checkPlacements({"", {}, claimed}, caseOf(roomForOneOfTwo), {first, second, last}).difference;
  return difference ? difference->reason : "";
}

TEST(Placements, EitherPodMayGetTheRoomButNotBothAndNotNeither) {
  const Capabilities claimed{"tolerated-cordon", "ignores-cluster-totals"};
  EXPECT_EQ(faultIfItBinds({"Pod/p"}, claimed), "");
  EXPECT_EQ(faultIfItBinds({"Pod/q"}, claimed), "");
  EXPECT_THAT(faultIfItBinds({"Pod/p", "Pod/q"}, claimed), HasSubstr("do not all fit"));
  EXPECT_EQ(faultIfItBinds({}, claimed), "step 3: Pod/p is pending, but fits n1");
}

TEST(Placements, ASchedulerMayDeclineACordonedNodeOrAFullClusterUnlessItClaimsOtherwise) {
  EXPECT_EQ(faultIfItBinds({}, {"tolerated-cordon"}), "");
  EXPECT_EQ(faultIfItBinds({}, {"ignores-cluster-totals"}), "");
}

/// The pod e fills n1, and the target evicts it once p is created. It leaves p on `nodeOfP`.
Comparison afterEviction(const std::string& roomOfN2, const std::string& nodeForP,
                         const std::string& nodeOfP = "") {
  const Scenario scenario = caseOf(R"(steps:
- create: {kind: Node, metadata: {name: n1, labels: {name: n1}}, status: {capacity: {pods: 1}}}
- create: {kind: Node, metadata: {name: n2}, status: {capacity: {pods: )" +
                                   roomOfN2 + R"(}}}
- create: {kind: Pod, metadata: {name: e}, spec: {nodeName: n1}}
- create: {kind: Pod, metadata: {name: p}, spec: {nodeSelector: {name: )" +
                                   nodeForP + "}}}");
  const Value none = Value::map({{"pods", Value::map({})}});
  const Value bound = none.with({"pods", "Pod/e"}, Value::map({{"is", "bound"}, {"node", "n1"}}));
  const Value p = nodeOfP.empty() ? Value::map({{"is", "pending"}})
                                  : Value::map({{"is", "bound"}, {"node", nodeOfP}});
  return checkPlacements(
      {}, scenario,
      {none, none, bound,
       bound.with({"pods", "Pod/e", "is"}, "terminating").with({"pods", "Pod/p"}, p)});
}

TEST(Placements, APodMayBeMovedOnlyToANodeWithRoomAndForAPodThatThenFits) {
  EXPECT_FALSE(afterEviction("1", "n1").difference);
  EXPECT_TRUE(afterEviction("1", "n1").endsEarly);
  EXPECT_THAT(afterEviction("0", "n1").difference.value().reason, HasSubstr("fits no other node"));
  EXPECT_THAT(afterEviction("1", "n3").difference.value().reason,
              HasSubstr("no pending pod needs"));
  EXPECT_THAT(afterEviction("1", "n1", "n1").difference.value().reason, HasSubstr("does not fit"));
}

TEST(Placements, TheIdealSchedulerPassesAndOneWithALostWakeupDoesNot) {
  const Selection cluster{{}, {"cluster"}, {}};
  const RunOptions twoJobs{{}, 2, [] { return referenceTarget(Release::named("ideal")); }};
  const ConformReport right =
      runRandom(*twoJobs.startAnother(), std::nullopt, cluster, 60, 1, twoJobs);
  EXPECT_EQ(right.count(Outcome::Pass), 60U);
  EXPECT_EQ(right.results.back().scenario.name, "random-1-60");
  const ConformReport wrong =
      runRandom(*referenceTarget(Release::named("1.34")), std::nullopt, cluster, 150, 1);
  EXPECT_GT(wrong.count(Outcome::Fail), 0U);
  EXPECT_EQ(wrong.count(Outcome::Inconclusive), 0U);
}

}  // namespace
}  // namespace schedcheck::conformance
