#include "conformance/cases/case_runner.hpp"

#include <gmock/gmock.h>

#include "conformance/conform.hpp"
#include "conformance/reference/reference_target.hpp"
#include "conformance/testing.hpp"

namespace schedcheck::conformance {
namespace {

/// Wraps the reference in a target that, like a real scheduler, needs evidence of quiescence.
class ProbingTarget : public Target {
 public:
  const TargetInfo& targetInfo() const override { return reference->targetInfo(); }
  void start(const Scenario& header) override { reference->start(header); }
  Observation take(const ScenarioStep& step) override { return last = reference->take(step); }
  Observation restart() override { return reference->restart(); }
  std::optional<Observation> confirmQuiescence() override { return confirm(); }
  bool repeatWithoutProbes(bool /*afterAnyProbe*/) override {
    if (!withoutProbes) return false;
    reference = std::exchange(withoutProbes, nullptr);
    return true;
  }

  std::unique_ptr<Target> reference = referenceTarget(Release::named("ideal"));
  std::unique_ptr<Target> withoutProbes;
  Observation last;
  std::function<std::optional<Observation>()> confirm = []() -> std::optional<Observation> {
    throw NoEvidence("no probe was bound");
  };
};

TEST(Evidence, NoCasePassesWithoutItIfItExpectsThatSomethingDidNotHappen) {
  for (const char* name : {"fit-one-millicore-over", "node-added", "preemption-not-needed",
                           "nomination-stripped", "deleted-pod-takes-no-room"}) {
    ProbingTarget target;
    const CaseResult result = runCase(target, caseNamed(name));
    EXPECT_EQ(result.outcome, Outcome::Inconclusive) << name;
    EXPECT_THAT(result.reason, testing::HasSubstr("no probe was bound")) << name;
    target.confirm = [] { return std::nullopt; };
    EXPECT_EQ(runCase(target, caseNamed(name)).outcome, Outcome::Pass) << name;
  }
}

TEST(Evidence, NoneIsNeededForABindingOrAnEviction) {
  ProbingTarget target;
  for (const char* name : {"plain-pod-binds", "preemption-by-priority-class"})
    EXPECT_EQ(runCase(target, caseNamed(name)).outcome, Outcome::Pass) << name;
}

TEST(Evidence, ALackOfItBetweenTwoActionsHidesNoLaterFailure) {
  ProbingTarget target;
  const Scenario blocked = caseOf(R"(steps:
- create: {kind: Pod, metadata: {name: p}}
- create: {kind: Pod, metadata: {name: q}}
- {expect: Pod/q, is: bound})");
  EXPECT_EQ(runCase(target, blocked).outcome, Outcome::Fail);
}

TEST(Evidence, ALateEvictionFailsAnExpectationThatWasMetBefore) {
  ProbingTarget target;
  target.confirm = [&] { return target.last.with({"pods", "Pod/e", "is"}, "terminating"); };
  const CaseResult result = runCase(target, caseNamed("preemption-not-needed"));
  EXPECT_EQ(result.outcome, Outcome::Fail);
  EXPECT_THAT(result.trace.back().effects, testing::Contains("Pod/e is terminating on n1"));
}

TEST(Evidence, AWakeupThatNeededAProbeIsLost) {
  ProbingTarget target;
  target.confirm = [] { return std::nullopt; };
  target.withoutProbes = referenceTarget(withDefect("B13"));
  const CaseResult result = runCase(target, caseNamed("anti-two-terms"));
  EXPECT_EQ(result.outcome, Outcome::Fail);
  EXPECT_EQ(result.lostWakeup, true);
}

TEST(Evidence, APodThatOnlyAProbeKeptWaitingIsNoFailure) {
  for (const auto& [second, outcome] :
       {std::pair{Release::named("ideal"), Outcome::Pass}, {withDefect("B13"), Outcome::Fail}}) {
    ProbingTarget target;
    target.confirm = [] { return std::nullopt; };
    target.reference = referenceTarget(withDefect("B13"));
    target.withoutProbes = referenceTarget(second);
    EXPECT_EQ(runCase(target, caseNamed("anti-two-terms")).outcome, outcome);
  }
}

TEST(Evidence, ACaseFailsWithoutWaitingOnceAnyOfItsExpectationsCanNeverBeMet) {
  struct WaitingTarget : ProbingTarget {
    Observation awaitObservation(
        const Observation& now,
        const std::function<bool(const Observation&)>& /*isWanted*/) override {
      ADD_FAILURE() << "it waited";
      return now;
    }
  } target;
  target.confirm = [] { return std::nullopt; };
  const CaseResult result = runCase(target, caseOf(R"(steps:
- create: {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 1}}}
- create: {kind: Pod, metadata: {name: p}}
- create: {kind: Pod, metadata: {name: q}}
- {expect: Pod/q, is: bound}
- {expect: Pod/p, is: pending})"));
  EXPECT_EQ(result.reason, "step 5: expected that Pod/p is pending, but Pod/p is bound on n1");
}

TEST(Evidence, ACrashAfterTheLastBindingFailsTheCase) {
  struct CrashingTarget : ProbingTarget {
    std::optional<Observation> finish() override { throw TargetError("it exited", Outcome::Fail); }
  } target;
  EXPECT_TRUE(runCase(target, caseNamed("plain-pod-binds")).isCrash);
}

TEST(Evidence, AnEvictionAmongEqualsFailsACaseThatDoesNotMentionIt) {
  ProbingTarget target;
  target.confirm = [&]() -> std::optional<Observation> {
    const Observation evicted = target.last.with({"pods", "Pod/e", "is"}, "terminating");
    return std::exchange(target.last, evicted) == evicted ? std::nullopt : std::optional(evicted);
  };
  EXPECT_THAT(runCase(target, caseNamed("fit-one-place-for-two")).reason,
              testing::HasSubstr("Pod/e was evicted"));
}

TEST(Evidence, AnEvictionThatMakesRoomForNoPodFailsOnSeveralNodesToo) {
  struct EvictingTarget : ProbingTarget {
    std::optional<Observation> finish() override {
      return last.with({"pods", "Pod/e", "is"}, "terminating");
    }
  } target;
  EXPECT_THAT(runCase(target, caseOf(R"(steps:
- create: {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 2}}}
- create: {kind: Node, metadata: {name: n2}, status: {capacity: {pods: 2}}}
- create: {kind: Pod, metadata: {name: e}, spec: {nodeName: n1}}
- create: {kind: Pod, metadata: {name: p}}
- {expect: Pod/p, is: bound})"))
                  .reason,
              testing::HasSubstr("Pod/e was evicted"));
}

TEST(Evidence, AWrongBindingInARandomScenarioIsNeverBlamedOnProbes) {
  struct LateTarget : ProbingTarget {
    std::optional<Observation> finish() override {
      for (const auto& [name, pod] : last["pods"].entries()) {
        if (withoutProbes && pod["is"].text() == "pending")
          return last.with({"pods", name}, Value::map({{"is", "bound"}, {"node", "nowhere"}}));
      }
      return std::nullopt;
    }
    bool repeatWithoutProbes(bool afterAnyProbe) override {
      return afterAnyProbe && ProbingTarget::repeatWithoutProbes(true);
    }
  } target;
  target.confirm = [] { return std::nullopt; };
  target.withoutProbes = referenceTarget(Release::named("ideal"));
  EXPECT_GT(runRandom(target, std::nullopt, {{}, {"cluster"}, {}}, 10, 1).count(Outcome::Fail), 0U);
}

TEST(Evidence, ACrashInARandomScenarioIsShrunkToTheStepsThatCauseIt) {
  struct FragileTarget : ProbingTarget {
    Observation take(const ScenarioStep& step) override {
      if (std::get<Change>(step).target.kind == Kind::Pod)
        throw TargetError("it exited", Outcome::Fail);
      return ProbingTarget::take(step);
    }
  } target;
  const CaseResult result =
      runRandom(target, std::nullopt, {{}, {"cluster"}, {}}, 1, 1).results.at(0);
  EXPECT_EQ(result.reason, "step 1: it exited");
  EXPECT_EQ(result.scenario.steps.size(), 1U);
}

TEST(KnownFailure, CountsAsPassedOnlyIfItPassesAgainAndAgain) {
  struct LuckyTarget : ProbingTarget {
    void start(const Scenario& header) override {
      if (luckyRuns-- == 0) reference = referenceTarget(withDefect("B13"));
      ProbingTarget::start(header);
    }
    int luckyRuns = 0;
  };
  const auto outcome = [](int luckyRuns, const std::set<std::string>& known) {
    LuckyTarget target;
    target.confirm = [] { return std::nullopt; };
    target.luckyRuns = luckyRuns;
    return runCases(target, {caseNamed("anti-two-terms")}, {}, known).results.at(0).outcome;
  };
  EXPECT_EQ(outcome(1, {}), Outcome::Pass);
  EXPECT_EQ(outcome(4, {"anti-two-terms"}), Outcome::Fail);
  EXPECT_EQ(outcome(5, {"anti-two-terms"}), Outcome::Pass);
}

TEST(Evidence, ARandomScenarioWithAPendingPodNeedsItToo) {
  ProbingTarget target;
  const ConformReport report =
      runRandom(target, Release::named("ideal"), {{}, {"cluster"}, {}}, 10, 1);
  EXPECT_GT(report.count(Outcome::Inconclusive), 0U);
  EXPECT_EQ(report.count(Outcome::Fail), 0U);
}

}  // namespace
}  // namespace schedcheck::conformance
