#include "checker/check.hpp"

#include <gmock/gmock.h>

#include "checker/replay/testing.hpp"
#include "checker/testing.hpp"

namespace schedcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

CheckReport checkOn(const std::string& release, World world, int bound) {
  CheckOptions options = optionsFor(Release::named(release));
  options.bound = bound;
  return check(std::move(world), options);
}

constexpr const char* oneNode =
    "- {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 9}}}\n";

World withPod(const std::string& spec) {
  return sketchedWorld(std::string(oneNode) + "- {kind: Pod, metadata: {name: p}, spec: {" + spec +
                       "}}");
}

TEST(Check, NamesTheChangeThatResolvesARejectionForAnAssumedPod) {
  const auto kinds = kindsOf(checkOn("1.34", shippedWorld("two-pending"), 1).findings);
  EXPECT_THAT(kinds,
              Contains("no-lost-wakeup/InterPodAffinity/anti-affinity/pending Pod relabelled"));
  EXPECT_THAT(kinds, Not(Contains("no-lost-wakeup/InterPodAffinity/existing-anti-affinity/")));
}

TEST(Check, EachPropertyCatchesAPlantedFault) {
  using enum Property;
  const std::map<Property, std::pair<std::string, std::string>> faults{
      {NoLostWakeup, {"N21", "spread-node-gone"}},
      {SkipBypassesFilter, {"S16", "one-slot"}},
      {NoPreemptionWhenUnresolvable, {"S09", "quota-preemption"}},
      {PreFilterBeforeFilter, {"S08", "quota-preemption"}},
      {VerdictSound, {"B19", "pinned"}},
      {PreemptionHappens, {"B49b", "victims"}},
      {NoLostPreemption, {"N26", "preemption-blocked"}},
      {GateRespected, {"S15", "quota"}},
      {OnePlace, {"B30b", "failing-bind"}},
      {NoInFlightLeak, {"B31", "pinned"}},
      {RejectorsRecorded, {"S12", "pinned"}},
      {HintsRespected, {"B26", "gates"}},
      {NoWastedWakeup, {"N11", "spread-node-gone"}},
      {ErrorsRetried, {"B08", "quota"}},
      {RoomAccounted, {"B38", "quota"}},
      {GaugesMatch, {"B54b", "permit"}},
      {EventuallyScheduled, {"S03", "unannounced"}}};
  for (const PropertyInfo& row : properties()) {
    // The other properties concern plugins, and prove_test.cpp plants faults for them.
    if ((defaultProperties & only(row.property)) == 0) continue;
    const auto& [defect, world] = faults.at(row.property);
    const CheckReport report = check(shippedWorld(world), optionsFor(withDefect(defect)));
    EXPECT_THAT(kindsOf(isAdvice(row.property) ? report.notes : report.findings),
                Contains(StartsWith(row.name + "/")));
  }
}

TEST(Check, CallsNoWakeupWastedThatMattersOnlyInALargeCluster) {
  const auto notesAfterSetting = [](const std::string& label, int nodes) {
    std::string objects = "- {kind: Pod, metadata: {name: p}, spec: {}}\n";
    for (int i = 0; i < nodes; ++i) {
      objects +=
          "- {kind: Node, status: {capacity: {pods: 9}}, metadata: {labels: {mode: m}, name: n" +
          std::to_string(i) + "}}\n";
    }
    World world = sketchedWorld(objects);
    world.isWritten = true;
    world.plugins = parseDocuments("tiers.yaml", R"yaml(
apiVersion: schedcheck/v1
kind: Plugin
name: Tiers
filter: [{reject: 'nodes.filter(n, n.metadata.labels["mode"] == "m").size() > 5 && node.metadata.labels["tier"] != "gold"'}]
events: [{resource: Node, actions: [Update], queue: "true"}])yaml");
    const Value labels = Value().with({"metadata", "labels", Symbol(label)}, "tin");
    world.changes = {Change::patch({Kind::Node, {}, "n7"}, labels)};
    return kindsOf(checkOn("ideal", world, 1).notes);
  };
  const auto callsItWasted = Contains(StartsWith("no-wasted-wakeup/Tiers"));
  EXPECT_THAT(notesAfterSetting("colour", 9), callsItWasted);
  EXPECT_THAT(notesAfterSetting("tier", 9), Not(callsItWasted));
  EXPECT_THAT(notesAfterSetting("tier", 1001), Not(callsItWasted));
}

TEST(Check, FindsThatDeletingDb0LeavesCache0Unschedulable) {
  const CheckReport report = checkOn("1.34", worldAt("corpus/examples/shop.yaml"), 1);
  ASSERT_EQ(report.verdict, Verdict::Violated);
  const Finding& finding = report.findings.at(0);
  std::vector<std::string> steps;
  for (const ScenarioStep& step : finding.scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    steps.push_back(change != nullptr ? change->text() : std::get<Expectation>(step).text());
  }
  EXPECT_THAT(steps, ElementsAre("create Namespace/shop", StartsWith("create Node/worker-2"),
                                 StartsWith("create Pod/shop/db-0 on worker-2"),
                                 R"(create Pod/shop/cache-0 labels {"app":"cache"})",
                                 "delete Pod/shop/db-0", "Pod/shop/cache-0 is bound"));
  EXPECT_FALSE(finding.race);
  EXPECT_TRUE(finding.confirmable);
  EXPECT_EQ(report.changes.size(), 98);
}

TEST(Check, FindsEachObservedLossFromTheStartingObjectsAlone) {
  for (const auto& [name, kind] : std::map<std::string, std::string>{
           {"affinity-last-peer-deleted", "affinity/Pod deleted"},
           {"anti-existing-deleted", "existing-anti-affinity/Pod deleted"},
           {"anti-self-relabel", "existing-anti-affinity/own Pod relabelled"},
           {"anti-two-terms", "anti-affinity/Pod deleted"},
           {"namespace-pod-add", "affinity/Pod added"}}) {
    CheckReport report = checkOn("1.34", worldAt("corpus/scenarios/cluster/" + name + ".json"), 1);
    std::erase_if(report.findings, [](const Finding& finding) { return !finding.confirmable; });
    EXPECT_THAT(kindsOf(report.findings), Contains("no-lost-wakeup/InterPodAffinity/" + kind))
        << name;
  }
}

TEST(Check, IdealHoldsOnTheExampleAndOnTheStartOfEveryObservedScenario) {
  std::vector<std::string> files{"corpus/examples/shop.yaml"};
  const ObservedRun observed = observedRuns(false).at(0);
  for (const auto& entry : observed.outcomes) files.push_back(observed.pathOf(entry.first));
  ASSERT_EQ(files.size(), 17U);
  for (const std::string& file : files) {
    const CheckReport report = checkOn("ideal", worldAt(file), 2);
    EXPECT_EQ(report.verdict, Verdict::Holds) << file;
    EXPECT_THAT(kindsOf(report.notes), IsEmpty()) << file;
  }
}

TEST(Check, AFindingThatNeedsARaceSaysSoAndPassesOnIdeal) {
  const CheckReport report = checkOn("1.34", shippedWorld("spread-node-gone"), 1);
  const auto racing =
      std::ranges::find(report.findings, std::vector<std::string>{"N21"}, &Finding::defects);
  ASSERT_NE(racing, report.findings.end());
  const Finding& finding = *racing;
  EXPECT_TRUE(finding.race);
  EXPECT_FALSE(finding.confirmable);
  EXPECT_EQ(replay({Release::named("ideal"), {}, {}}, finding.scenario).outcome, Outcome::Pass);
}

TEST(Check, AVacuousOrUnsupportedRunIsInconclusive) {
  using enum Limitation::Kind;
  for (const auto& [world, limitation] : std::vector<std::pair<World, Limitation>>{
           {sketchedWorld(oneNode), {NoPendingPod, contents::otherObjects}},
           {withPod("schedulerName: other"), {NoPendingPod, contents::foreignPods}},
           {withPod("volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"),
            {NotModelled, "Pod/p", {"VolumeRestrictions", "VolumeBinding", "VolumeZone"}}}}) {
    const CheckReport report = checkOn("1.33-ideal", world, 1);
    EXPECT_EQ(report.verdict, Verdict::Inconclusive);
    EXPECT_THAT(limitationsOf(report), Contains(limitation));
  }
}

TEST(Check, APodThatIsGatedForEverIsInconclusive) {
  const CheckReport report = checkOn("ideal", withPod("resourceClaims: [{name: gpu}]"), 1);
  EXPECT_EQ(report.verdict, Verdict::Inconclusive);
  EXPECT_THAT(limitationsOf(report), Contains(isOfKind(Limitation::Kind::NoAttempt)));
}

TEST(Check, APropertyThatWasAskedForButNotExercisedIsInconclusive) {
  CheckOptions options = optionsFor(Release::named("ideal"));
  options.properties = only(Property::PreemptionHappens);
  EXPECT_EQ(check(shippedWorld("one-slot"), options).verdict, Verdict::Inconclusive);
  EXPECT_EQ(check(shippedWorld("preemption-blocked"), options).verdict, Verdict::Holds);
}

TEST(Check, ALimitIsInconclusiveAndNamesTheBoundThatWasCompleted) {
  CheckOptions options = optionsFor(Release::named("ideal"));
  options.search.progress = [&](const search::Statistics& statistics) {
    if (statistics.states > 3'000) throw std::bad_alloc();
  };
  const CheckReport report = check(worldAt("corpus/examples/shop.yaml"), options);
  EXPECT_EQ(report.verdict, Verdict::Inconclusive);
  EXPECT_FALSE(report.isComplete);
  EXPECT_THAT(limitationsOf(report),
              ElementsAre(Limitation{Limitation::Kind::MemoryLimit, stage::search, {"1"}}));
}

TEST(Check, ASearchThatIsCutShortCoversAllChangesWithFewDelays) {
  const World world = shippedWorld("two-pending");
  CheckOptions options = optionsFor(Release::named("1.34"));
  const CheckReport whole = check(world, options);
  EXPECT_EQ(whole.completedDelays, std::nullopt);
  options.search.limits.states = whole.statistics.states / 2;
  const CheckReport cut = check(world, options);
  EXPECT_FALSE(cut.isComplete);
  EXPECT_EQ(cut.completedBound, 0);
  EXPECT_NE(cut.completedDelays, std::nullopt);
  EXPECT_THAT(kindsOf(cut.findings), testing::IsSubsetOf(kindsOf(whole.findings)));
}

TEST(Check, AFindingAboutVolumesTurnsTheUnmodelledFiltersOffAndSoReplays) {
  World world = worldAt("corpus/worlds/plugins/volumes-bound-claims.yaml");
  world.config = {};
  const CheckReport report = checkOn("1.33", world, 1);
  EXPECT_THAT(kindsOf(report.findings), Contains(HasSubstr("NodeVolumeLimits")));
  for (const Finding& finding : report.findings) {
    EXPECT_EQ(
        replay({Release::named("1.33"), finding.scenario.config, {}}, finding.scenario).outcome,
        Outcome::Fail);
  }
}

TEST(Check, TooManyTiedVictimsAreALimitationAndLoseNoFinding) {
  std::string text =
      "- {kind: Node, metadata: {name: n1}, status: {capacity: {pods: 8}}}\n"
      "- {kind: Pod, metadata: {name: p}, spec: {priority: 1}}\n";
  for (const char name : std::string("abcdefgh")) {
    text += "- {kind: Pod, metadata: {name: " + std::string(1, name) + "}, spec: {nodeName: n1}}\n";
  }
  World world = sketchedWorld(text);
  world.changes = {{Change::remove(world.objects[1].name)}};
  CheckOptions options = optionsFor(Release::named("ideal").with(findDefect("N16")));
  options.bound = 1;
  options.lag = 0;
  const CheckReport report = check(world, options);
  EXPECT_THAT(limitationsOf(report), ElementsAre(isOfKind(Limitation::Kind::TooManyVictimOrders)));
  EXPECT_THAT(kindsOf(report.findings), Contains("one-place//ghost/"));
}

TEST(Check, APendingPodOfAnotherSchedulerIsReportedAsIgnored) {
  EXPECT_THAT(limitationsOf(checkOn("ideal", withPod("schedulerName: other"), 0),
                            Limitation::Effect::Ignores),
              ElementsAre(Limitation{Limitation::Kind::ForeignPod, "other"}));
}

CheckReport checkWithPlugin(
    const std::string& events,
    const std::string& reject = "node.metadata.annotations['tier'] != 'gold'") {
  CheckOptions options = optionsFor(Release::named("1.34"));
  options.plugins = {
      pluginFile("Tier", "filter: [{name: tier, reject: \"" + reject + "\"}]\nevents: " + events)};
  options.bound = 1;
  return check(withPod(""), options);
}

TEST(Check, ChangesComeFromWhatAUsersPluginReadsNotFromWhatItRegisters) {
  const CheckReport report = checkWithPlugin("[{resource: Node, actions: [Add]}]");
  EXPECT_THAT(report.changes, Contains("patch Node/n1: metadata.annotations.tier=\"gold\""));
  EXPECT_THAT(kindsOf(report.findings), ElementsAre("no-lost-wakeup/Tier/tier/Node annotated"));
  EXPECT_FALSE(report.findings.at(0).confirmable);
}

TEST(Check, TheReleasesOwnFaultsAreNotesBesideASoundPlugin) {
  const CheckReport report =
      checkWithPlugin("[{resource: Node, actions: [Add, UpdateNodeAnnotation]}]");
  EXPECT_EQ(report.verdict, Verdict::Holds);
  EXPECT_THAT(kindsOf(report.notes), Contains("one-place//ghost/"));
}

TEST(Check, APluginThatNeverRejectsProvesNothing) {
  EXPECT_EQ(checkWithPlugin("[]", "false").verdict, Verdict::Inconclusive);
}

TEST(Derive, ALabelIsVariedOnlyIfItIsReadAndTakesTheValuesAroundABound) {
  const auto changes = checkOn("ideal", withPod(R"(affinity: {nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gen, operator: Gt, values: ['4']}]}]},
      preferredDuringSchedulingIgnoredDuringExecution: [{preference: {matchExpressions: [{key: soft, operator: Exists}]}}]}})"),
                               0)
                           .changes;
  EXPECT_THAT(changes, IsSupersetOf({"patch Node/n1: metadata.labels.gen=\"4\"",
                                     "patch Node/n1: metadata.labels.gen=\"5\""}));
  EXPECT_THAT(changes, Contains(HasSubstr(R"(create Node/new-node-1 labels {"gen":"5"}, taints)")));
  EXPECT_THAT(changes, Not(Contains(HasSubstr("soft"))));
}

}  // namespace
}  // namespace schedcheck
