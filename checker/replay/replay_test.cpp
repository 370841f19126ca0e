#include "checker/replay/replay.hpp"

#include <gmock/gmock.h>

#include "checker/testing.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

Document documentAt(const std::string& path) {
  return readDocuments(path).at(0);
}

/// In the words of corpus/observed.json.
std::string observation(const ReplayResult& result) {
  if (result.outcome == Outcome::Pass) return "pass";
  if (result.outcome != Outcome::Fail || !result.certain) return "undecided";
  return result.lostWakeup ? "lost" : "fail";
}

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

/// Holds the reference to each outcome in the file, and counts them.
int compareWith(const std::string& file, const std::string& folder) {
  const Document observed = documentAt(file);
  int cells = 0;
  for (const Document& run : observed["runs"].list()) {
    const Release release =
        Release::named(run["binary"].text()).withGates(run["featureGates"].text());
    for (const Document& outcome : run["outcomes"].map()) {
      EXPECT_EQ(observation(replayOn(release, documentAt(folder + outcome.key + ".json"))),
                outcome.text())
          << outcome.key << " on " << release.name();
      ++cells;
    }
  }
  return cells;
}

TEST(Replay, DoesWhatTheRealBinariesDid) {
  EXPECT_EQ(compareWith("corpus/observed.json", "corpus/scenarios/cluster/"), 176);
  EXPECT_GT(compareWith("corpus/defects-observed.json", "corpus/defects/"), 300);
}

TEST(Replay, AResizeIsUnsupportedBeforeTheReleaseThatHasIt) {
  const std::string steps =
      node("n1") + pod("p", "containers: [{resources: {requests: {cpu: 2}}}]") +
      "- {patch: Pod/p, merge: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}}\n" +
      expect("p", "pending");
  EXPECT_EQ(run(steps, "1.32").outcome, Outcome::Unsupported);
  EXPECT_EQ(run(steps, "1.33").outcome, Outcome::Pass);
}

// As the 1.25.3 and 1.29.4 binaries do.
TEST(Replay, AnOldReleaseCountsAnInTreeDiskOnlyWhereTheNodeHasMigratedIt) {
  const Document scenario = documentAt("corpus/defects/N03.json");
  EXPECT_THAT(replayOn(Release::named("1.25"), scenario).reason, HasSubstr("is bound on n1"));
  EXPECT_TRUE(replayOn(Release::named("1.29"), scenario).lostWakeup);
}

TEST(Replay, EachDefectFailsAScenarioThatItsBaselinePasses) {
  for (const Defect& defect : defects()) {
    const Document scenario = documentAt("corpus/defects/" + defect.id + ".json");
    EXPECT_EQ(replayOn(withDefect(defect.id), scenario).outcome, Outcome::Fail) << defect.id;
    EXPECT_EQ(replayOn(Release::baselineOf(defect), scenario).outcome, Outcome::Pass) << defect.id;
  }
}

TEST(Replay, AHoldThatThePodNeverComesToIsInconclusive) {
  const auto heldAt = [](const std::string& point) {
    const std::string where = ": Pod/p, at: " + point + "}\n";
    return run(node("n1") + "- {hold" + where + pod("p") + "- {resume" + where +
               expect("p", "bound"));
  };
  EXPECT_EQ(heldAt("bind").outcome, Outcome::Pass);
  EXPECT_EQ(heldAt("preempt").outcome, Outcome::Inconclusive);
  EXPECT_THAT(heldAt("preempt").reason, HasSubstr("the race was not forced"));
}

TEST(Replay, AnExpectationHasToHoldUnderEveryOpenChoice) {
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

TEST(Replay, APodWithNoNodesAtAllIsPolledUntilOneComes) {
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

TEST(Replay, ThePoolFlushRescuesALostWakeupAfterFiveMinutes) {
  const std::string deaf =
      "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: Deaf, events: [], "
      "filter: [{reject: size(nodes) < 2}]}]\n";
  const std::string start = node("n1") + pod("p") + node("n2");
  EXPECT_EQ(run(start + "- wait: 300\n" + expect("p", "pending"), "1.34", deaf).outcome,
            Outcome::Pass);
  EXPECT_EQ(run(start + "- wait: 330\n" + expect("p", "bound"), "1.34", deaf).outcome,
            Outcome::Pass);
  EXPECT_EQ(run(start + "- wait: 90\n" + expect("p", "bound"), "1.23", deaf).outcome,
            Outcome::Pass);
}

TEST(Replay, APodThatAlwaysFailsAtPreBindIsRetriedForEverAndStaysPending) {
  const std::string broken =
      "plugins: [{apiVersion: schedcheck/v1, kind: Plugin, name: Broken, "
      "preBind: [{reject: size(nodes) < 2, code: Error}]}]\n";
  EXPECT_EQ(run(node("n1") + pod("p") + expect("p", "pending") + node("n2") + expect("p", "bound"),
                "1.34", broken)
                .outcome,
            Outcome::Pass);
}

TEST(Replay, SynchronousPreemptionEvictsAndBindsToo) {
  const Release release = Release::named("1.34").withGates("SchedulerAsyncPreemption=false");
  EXPECT_EQ(replayOn(release, documentAt("corpus/scenarios/cluster/preemption.json")).outcome,
            Outcome::Pass);
}

TEST(Replay, AStepThatCannotBeTakenOrNoExpectationIsInconclusive) {
  const std::string start = node("n1") + "- pace: manual\n" + pod("p");
  EXPECT_EQ(run(start + "- run: pop\n" + expect("p", "pending")).outcome, Outcome::Inconclusive);
  EXPECT_EQ(run(start + "- try: pop\n" + expect("p", "pending")).outcome, Outcome::Pass);
  EXPECT_EQ(run(start).outcome, Outcome::Inconclusive);
  EXPECT_EQ(run(start + "- holds: one-place\n").outcome, Outcome::Inconclusive);
}

TEST(Replay, APodThatNeedsAnUnmodelledFilterIsUnsupported) {
  EXPECT_EQ(run(pod("p", "resourceClaims: [{name: c}]") + expect("p", "pending")).outcome,
            Outcome::Unsupported);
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
