// Tests of replaying a scenario on the reference, including the comparison with real binaries.
#include "checker/replay/replay.hpp"

#include <gmock/gmock.h>

#include <map>

#include "checker/replay/testing.hpp"
#include "checker/testing.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

Document documentAt(const std::string& path) {
  return readDocuments(path).at(0);
}

/// The word that corpus/observed/ uses for this result. A failure under only some nondeterministic
/// choices predicts nothing about a real run, so it gets a word that matches no observation.
std::string observedWordFor(const ReplayResult& result) {
  if (result.outcome == Outcome::Pass) return "pass";
  if (result.outcome != Outcome::Fail || !result.certain) return "undecided";
  return result.lostWakeup ? "lost" : "fail";
}

/// Replays a scenario with these steps. `header` has any other top-level keys.
ReplayResult run(const std::string& steps, const std::string& release = "1.34",
                 const std::string& header = "") {
  return replayOn(Release::named(release),
                  yaml("apiVersion: schedcheck/v1\nkind: Scenario\nname: test\n" + header +
                       "steps:\n" + steps));
}

std::string node(const std::string& name, int pods = 1) {
  return "- create: {kind: Node, metadata: {name: " + name +
         "}, status: {capacity: {pods: " + std::to_string(pods) + "}}}\n";
}

std::string pod(const std::string& name, const std::string& spec = "") {
  return "- create: {kind: Pod, metadata: {name: " + name + "}, spec: {" + spec + "}}\n";
}

std::string expect(const std::string& name, const std::string& state) {
  return "- {expect: Pod/" + name + ", is: " + state + "}\n";
}

TEST(Replay, PredictsEveryOutcomeOfADefectAndOfTheIndependentDriver) {
  std::map<std::string, int> comparedByFolder;
  for (const ObservedRun& observed : observedRuns(false)) {
    const Release release = observed.release();
    for (const auto& [name, outcome] : observed.outcomes) {
      EXPECT_EQ(observedWordFor(replayOn(release, documentAt(observed.pathOf(name)))), outcome)
          << name << " on " << release.name();
      ++comparedByFolder[observed.scenarios];
    }
  }
  EXPECT_EQ(comparedByFolder["corpus/scenarios/cluster"], 224);
  EXPECT_EQ(comparedByFolder["corpus/defects"], 664);
}

TEST(Replay, AResizeIsUnsupportedBeforeTheReleaseThatHasIt) {
  const std::string steps =
      node("n1") + pod("p", "containers: [{resources: {requests: {cpu: 2}}}]") +
      "- {patch: Pod/p, merge: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}}\n" +
      expect("p", "pending");
  EXPECT_EQ(run(steps, "1.32").outcome, Outcome::Unsupported);
  EXPECT_EQ(run(steps, "1.33").outcome, Outcome::Pass);
}

// The binaries of 1.25.3 and 1.29.4 behave in the same way.
TEST(Replay, AnOldReleaseCountsAnInTreeDiskOnlyWhereTheNodeHasMigratedIt) {
  const Document scenario = documentAt("corpus/defects/N03.json");
  EXPECT_THAT(replayOn(Release::named("1.25"), scenario).reason, HasSubstr("is bound on n1"));
  EXPECT_TRUE(replayOn(Release::named("1.29"), scenario).lostWakeup);
}

TEST(Replay, EachDefectFailsAScenarioThatItsBaselinePasses) {
  EXPECT_EQ(defects().size(), filesIn("corpus/defects").size());
  for (const Defect& defect : defects()) {
    const Document scenario = documentAt("corpus/defects/" + defect.id + ".json");
    EXPECT_EQ(replayOn(withDefect(defect.id), scenario).outcome, Outcome::Fail) << defect.id;
    EXPECT_EQ(replayOn(Release::baselineOf(defect), scenario).outcome, Outcome::Pass) << defect.id;
  }
}

TEST(Replay, ABreakpointThatThePodNeverReachesIsInconclusive) {
  const auto withBreakpointAt = [](const std::string& point) {
    const std::string where = ": Pod/p, at: " + point + "}\n";
    return run(node("n1") + "- {hold" + where + pod("p") + "- {resume" + where +
               expect("p", "bound"));
  };
  EXPECT_EQ(withBreakpointAt("bind").outcome, Outcome::Pass);
  EXPECT_EQ(withBreakpointAt("preempt").outcome, Outcome::Inconclusive);
  EXPECT_THAT(withBreakpointAt("preempt").reason, HasSubstr("the race was not forced"));
}

TEST(Replay, AnExpectationHasToHoldUnderEveryNondeterministicChoice) {
  const std::string start = node("n1") + node("n2") + pod("p");
  EXPECT_EQ(run(start + expect("p", "bound, on: [n1, n2]")).outcome, Outcome::Pass);
  const ReplayResult result = run(start + expect("p", "bound, on: [n1]"));
  EXPECT_EQ(result.reason, "step 4: expected that Pod/p is bound on n1, but Pod/p is bound on n2");
  EXPECT_FALSE(result.certain);
}

TEST(Replay, FreedRoomGoesToTheHigherPriorityAndThenToTheOlderPod) {
  const std::string never = "preemptionPolicy: Never, priority: ";
  EXPECT_EQ(run(node("n1") + pod("e", "nodeName: n1") + pod("low") + pod("old", never + "1") +
                pod("young", never + "1") + "- delete: Pod/e\n" + expect("old", "bound") +
                expect("young", "pending") + expect("low", "pending"))
                .outcome,
            Outcome::Pass);
}

TEST(Replay, APodWithNoNodesAtAllIsRetriedUntilOneIsAdded) {
  EXPECT_EQ(run(pod("p") + expect("p", "pending") + node("n1") + expect("p", "bound")).outcome,
            Outcome::Pass);
}

TEST(Replay, AFinishedPodFreesItsRoomAndATerminatingOneDoesNot) {
  EXPECT_EQ(run(node("n1") + pod("e", "nodeName: n1") + pod("p") + "- terminate: Pod/e\n" +
                expect("p", "pending") + "- {patch: Pod/e, merge: {status: {phase: Succeeded}}}\n" +
                expect("p", "bound"))
                .outcome,
            Outcome::Pass);
}

TEST(Replay, APodOfAnotherSchedulerIsLeftAlone) {
  EXPECT_EQ(run(node("n1") + pod("p", "schedulerName: other") + expect("p", "pending")).outcome,
            Outcome::Pass);
}

TEST(Replay, ThePeriodicFlushRetriesAPodWhoseWakeupWasLost) {
  const std::string withoutEvents =
      "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: NoEvents, events: [], "
      "filter: [{reject: size(nodes) < 2}]}]\n";
  const std::string start = node("n1") + pod("p") + node("n2");
  EXPECT_EQ(run(start + "- wait: 300\n" + expect("p", "pending"), "1.34", withoutEvents).outcome,
            Outcome::Pass);
  EXPECT_EQ(run(start + "- wait: 330\n" + expect("p", "bound"), "1.34", withoutEvents).outcome,
            Outcome::Pass);
  // Release 1.23 flushes a pod after one minute instead of five.
  EXPECT_EQ(run(start + "- wait: 90\n" + expect("p", "bound"), "1.23", withoutEvents).outcome,
            Outcome::Pass);
}

TEST(Replay, APodThatFailsAtPreBindStaysPendingAndIsRetriedUntilItSucceeds) {
  const std::string failingPreBind =
      "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: Broken, "
      "preBind: [{reject: size(nodes) < 2, code: Error}]}]\n";
  EXPECT_EQ(run(node("n1") + pod("p") + expect("p", "pending") + node("n2") + expect("p", "bound"),
                "1.34", failingPreBind)
                .outcome,
            Outcome::Pass);
}

/// Runs the steps with a plugin that registers for no event, and has these further keys.
Outcome outcomeWithPlugin(const std::string& keys, const std::string& steps) {
  return run(steps, "1.37",
             "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: Acting, events: [], " +
                 keys + "}]\n")
      .outcome;
}

TEST(Replay, TheEffectActivateRetriesAnUnschedulablePod) {
  const std::string rule = "filter: [{reject: pod.metadata.name == 'p' && size(pods) == 0}]";
  const std::string steps = node("n1", 2) + pod("p") + pod("q") + expect("p", "bound");
  EXPECT_EQ(outcomeWithPlugin(rule, steps), Outcome::Fail);
  EXPECT_EQ(outcomeWithPlugin(rule + ", effects: {postBind: [{activate: pendingPods}]}", steps),
            Outcome::Pass);
}

TEST(Replay, TheEffectsAllowAndRejectEndAnotherPodsWaitAtPermit) {
  const std::string rule =
      "filter: [{reject: pod.metadata.name == 'p' && size(pods) > 0}], "
      "permit: [{wait: pod.metadata.name == 'p', seconds: 10}]";
  const std::string start = node("n1", 2) + "- {hold: Pod/p, at: permit}\n" + pod("p") + pod("q");
  const std::string freesRoom = start + pod("r") + expect("r", "bound");
  EXPECT_EQ(outcomeWithPlugin(rule, start + expect("p", "bound")), Outcome::Fail);
  EXPECT_EQ(outcomeWithPlugin(rule + ", effects: {permit: [{allow: pods}]}",
                              start + expect("p", "bound")),
            Outcome::Pass);
  EXPECT_EQ(outcomeWithPlugin(rule, freesRoom), Outcome::Fail);
  EXPECT_EQ(outcomeWithPlugin(rule + ", effects: {permit: [{reject: pods}]}", freesRoom),
            Outcome::Pass);
}

TEST(Replay, ATimerRunsItsEffectsOnceItsTimeHasPassed) {
  const std::string rule =
      "filter: [{reject: \"pod.metadata.name == 'q' && !pods.exists(o, 'old' in "
      "o.metadata.labels)\"}], effects: {postBind: [{timer: 5}], timer: [{write: pod, set: "
      "{metadata: {labels: {old: \"'yes'\"}}}}]}";
  EXPECT_EQ(outcomeWithPlugin(rule, node("n1", 2) + pod("p") + pod("q") + expect("q", "bound")),
            Outcome::Pass);
  EXPECT_EQ(outcomeWithPlugin(rule, node("n1", 2) + pod("q") + expect("q", "bound")),
            Outcome::Fail);
}

TEST(Replay, AClaimThatNamesNoClassGetsTheDefaultOne) {
  const auto outcomeWith = [](const std::string& isDefault) {
    return run(node("n1") +
                   "- create: {kind: StorageClass, provisioner: a.io, metadata: {name: s, "
                   "annotations: {storageclass.kubernetes.io/is-default-class: '" +
                   isDefault +
                   "'}}}\n- create: {kind: PersistentVolumeClaim, metadata: {name: c}}\n" +
                   pod("p", "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]") +
                   expect("p", "bound"),
               "1.37", "controllers: true\n")
        .outcome;
  };
  EXPECT_EQ(outcomeWith("true"), Outcome::Pass);
  EXPECT_EQ(outcomeWith("false"), Outcome::Fail);
}

TEST(Replay, SynchronousPreemptionEvictsAndBindsToo) {
  const Release release = Release::named("1.34").withGates("SchedulerAsyncPreemption=false");
  EXPECT_EQ(replayOn(release, documentAt("corpus/scenarios/cluster/preemption.json")).outcome,
            Outcome::Pass);
}

TEST(Replay, AScenarioWithADisabledStepOrNothingToCheckIsInconclusive) {
  const std::string start = node("n1") + "- pace: manual\n" + pod("p");
  EXPECT_EQ(run(start + "- run: pop\n" + expect("p", "pending")).outcome, Outcome::Inconclusive);
  EXPECT_EQ(run(start + "- try: pop\n" + expect("p", "pending")).outcome, Outcome::Pass);
  EXPECT_EQ(run(start).outcome, Outcome::Inconclusive);
  EXPECT_EQ(run(start + "- holds: one-place\n").outcome, Outcome::Inconclusive);
}

TEST(Replay, APodThatNeedsAnUnmodelledFilterIsUnsupported) {
  const std::string steps =
      pod("p", "volumes: [{persistentVolumeClaim: {claimName: c}}]") + expect("p", "pending");
  EXPECT_EQ(run(steps, "1.33").outcome, Outcome::Unsupported);
  EXPECT_EQ(run(steps, "1.34").outcome, Outcome::Pass);
}

TEST(Replay, AStepThatNoSchedulerCouldCarryOutIsBadInput) {
  for (const auto& [steps, message] : std::vector<std::pair<std::string, std::string>>{
           {"- delete: Pod/x\n", "test.yaml:6:3: delete Pod/x: there is no such object"},
           {"- delete: Pod/p\n" + expect("p", "bound"),
            "test.yaml:7:3: expect Pod/p: there is no such object"},
           {pod("p"), "test.yaml:6:3: create Pod/p: it exists already"},
           {"- {patch: Pod/p, merge: {spec: {priority: 1}}}\n",
            "spec.priority of a pod cannot change"},
           {"- holds: one-plaice\n", "did you mean 'one-place'?"},
           {"- run: jump\n", "unknown step 'jump'"}}) {
    EXPECT_THAT(refusalOf([&text = steps] { run(pod("p") + text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace schedcheck
