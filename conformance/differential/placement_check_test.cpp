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

TEST(Placements, AnEvictionIsAllowedOnlyWhileAPodIsPendingAndIfTheVictimCanMove) {
  const Value bound =
      Value().with({"pods", "Pod/e"}, Value::map({{"is", "bound"}, {"node", "n1"}}));
  const Value evicted = bound.with({"pods", "Pod/e", "is"}, "terminating");
  const Value none = Value::map({{"pods", Value::map({})}});
  for (const std::string node : {"n1", "n2"}) {
    const Scenario scenario = caseOf("steps:\n- create: {kind: Node, metadata: {name: " + node +
                                     R"(}, status: {capacity: {pods: 1}}}
- create: {kind: Pod, metadata: {name: e}, spec: {nodeName: n1}}
- create: {kind: Pod, metadata: {name: p}})");
    EXPECT_TRUE(checkPlacements({}, scenario, {none, evicted}).difference);
    const Comparison forRoom = checkPlacements(
        {}, scenario, {none, bound, evicted.with({"pods", "Pod/p", "is"}, "pending")});
    EXPECT_EQ(forRoom.difference.has_value(), node == "n1");
    EXPECT_EQ(forRoom.endsEarly, node == "n2");
  }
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
