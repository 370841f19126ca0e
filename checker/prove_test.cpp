// Tests of `prove` on the in-tree plugins, on mutants of them, and on small plugins with planted
// faults.
#include "checker/prove.hpp"

#include <gmock/gmock.h>
#include <z3++.h>

#include <mutex>
#include <regex>

#include "checker/testing.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum ProofResult::Outcome;

ProveOptions optionsOn(const Release& release, std::vector<std::string> names = {}) {
  ProveOptions options;
  options.release = release;
  options.names = std::move(names);
  options.threads = 2;
  return options;
}

ProveReport proveFile(const Document& file, const std::string& release = defaultRelease()) {
  ProveOptions options = optionsOn(Release::named(release));
  options.plugins = {file};
  return prove(options);
}

ProveReport proveBody(const std::string& body, const std::string& release = defaultRelease()) {
  return proveFile(pluginFile("Mine", body), release);
}

const ProveReport& onIdeal() {
  static const ProveReport report = prove(optionsOn(Release::named(idealRelease)));
  return report;
}

const ProofResult& proofOf(const ProveReport& report, const std::string& name) {
  const auto at = std::ranges::find(report.proofs, name, &ProofResult::name);
  return report.proofs.at(static_cast<std::size_t>(at - report.proofs.begin()));
}

/// Expects that the report has findings exactly if a plugin is refuted, and that each finding fails
/// on replay.
void expectReplayFails(const Release& release, const ProveReport& report) {
  EXPECT_EQ(report.findings.empty(),
            std::ranges::count(report.proofs, Refuted, &ProofResult::outcome) == 0);
  for (const Finding& finding : report.findings)
    EXPECT_EQ(replayOn(release, saved(finding.scenario)).outcome, Outcome::Fail) << finding.summary;
}

auto isLimitation(Limitation::Kind kind, const std::string& detail) {
  return testing::AllOf(isOfKind(kind), testing::Field(&Limitation::details, Contains(detail)));
}

TEST(Prove, ProvesAllPluginsOfIdeal) {
  const ProveReport& report = onIdeal();
  EXPECT_EQ(report.verdict, Verdict::Holds);
  EXPECT_EQ(std::ranges::count(report.proofs, Proved, &ProofResult::outcome), 13);
  // VolumeZone keeps upstream's hint, which queues a pod for any update of its claim.
  EXPECT_THAT(kindsOf(report.notes), ElementsAre("no-wasted-wakeup/VolumeZone/unread/"));
  EXPECT_THAT(proofOf(report, "NodeName").met, IsEmpty());
  EXPECT_THAT(proofOf(report, "SchedulingGates").met, ElementsAre("own Pod updated"));
  EXPECT_THAT(proofOf(report, "NodePorts").met,
              ElementsAre("Skip", "Node added", "Pod deleted", "nominated Pod deleted",
                          "nominated Pod moved"));
  EXPECT_THAT(proofOf(report, "NodePorts").vacuous, Contains("Pod added"));
  std::vector<std::string> useless;
  for (const ProofResult& proof : report.proofs) {
    for (const Registration& one : proof.neverHelps)
      useless.push_back(proof.name + " " + one.event.text());
  }
  EXPECT_THAT(useless, ElementsAre("NodeName Node/Add", "NodeVolumeLimits CSINode/Add",
                                   "NodeVolumeLimits PersistentVolumeClaim/Add",
                                   "InterPodAffinity Node/UpdateNodeLabel",
                                   "NodeDeclaredFeatures UnschedulablePod/Update"));
}

TEST(Prove, RefutesEachPluginThatLosesWakeupsOnTheDefaultReleaseAndNamesTheDefects) {
  const ProveReport report = prove(optionsOn(Release::named(defaultRelease())));
  std::vector<std::string> proved;
  for (const ProofResult& proof : report.proofs) {
    if (proof.outcome != Refuted) proved.push_back(proof.name);
  }
  EXPECT_THAT(proved,
              ElementsAre("SchedulingGates", "NodeName", "NodePorts", "NodeDeclaredFeatures"));
  EXPECT_THAT(limitationsOf(report), IsEmpty());
  expectReplayFails(Release::named(defaultRelease()), report);
  for (const Finding& finding : report.findings) {
    EXPECT_THAT(finding.defects, Not(IsEmpty())) << finding.scenario.name;
    EXPECT_EQ(replayOn(Release::named(idealRelease), saved(finding.scenario)).outcome,
              Outcome::Pass);
  }
}

/// A plugin file without its overlays, and with one registration dropped or its hint set to skip.
Document mutated(Document file, std::size_t registration, bool drop) {
  std::erase_if(file.children, [](const Document& part) {
    return part.key == "history" || part.key == "defects";
  });
  auto& events = std::ranges::find(file.children, "events", &Document::key)->children;
  const auto at = events.begin() + static_cast<std::ptrdiff_t>(registration);
  std::erase_if(at->children, [](const Document& part) { return part.key == "queue"; });
  at->children.push_back(yaml("queue: 'false'")["queue"]);
  if (drop) events.erase(at);
  return file;
}

TEST(Prove, RefutesEveryDroppedRegistrationAndEverySkippingHintUnlessItCanNeverHelp) {
  std::vector<std::pair<std::string, Document>> mutants;
  for (const Document& file : inTreePluginFiles()) {
    if (file.has("effects")) continue;
    const auto& useless = proofOf(onIdeal(), file["name"].text()).neverHelps;
    const auto events = file["events"].list();
    for (std::size_t i = 0; i < events.size(); ++i) {
      const auto line = [](const Registration& one) { return one.place.line; };
      if (std::ranges::count(useless, events[i].place.line, line) > 0) continue;
      mutants.emplace_back("without " + events[i].place.text(), mutated(file, i, true));
      mutants.emplace_back("skipping at " + events[i].place.text(), mutated(file, i, false));
    }
  }
  EXPECT_GE(mutants.size(), 60);
  search::forEachInParallel(mutants.size(), 2, [&](std::size_t i) {
    ProveOptions options;
    options.release = Release::named(idealRelease);
    options.plugins = {mutants[i].second};
    // Short inner lists are enough to refute these mutants, and are much faster.
    options.bounds.inner = 1;
    options.failFast = true;
    EXPECT_EQ(prove(options).proofs.at(0).outcome, Refuted) << mutants[i].first;
  });
}

// The baseline of these overlays has no defect. One that alters a Filter is for `check` to find.
TEST(Prove, RefutesEachOverlayThatLosesAWakeupAndAdvisesOnEachThatWastesOne) {
  const std::set<std::string> wasteful{"S13", "S14", "N11", "N30", "N31"};
  std::vector<std::pair<std::string, std::string>> overlays;
  for (const Document& file : inTreePluginFiles()) {
    if (file.has("effects")) continue;
    for (const Document& defect : file["defects"].map()) {
      if (findDefect(defect.key).needs.empty() && !findDefect(defect.key).altersFilter)
        overlays.emplace_back(defect.key, file["name"].text());
    }
  }
  for (const std::string& id : wasteful) EXPECT_THAT(overlays, Contains(testing::Key(id)));
  EXPECT_GT(overlays.size(), wasteful.size());
  search::forEachInParallel(overlays.size(), 2, [&](std::size_t i) {
    const auto& [id, plugin] = overlays[i];
    ProveOptions options = optionsOn(withDefect(id), {plugin});
    options.threads = 1;
    options.failFast = true;
    options.bounds.inner = 1;
    if (wasteful.contains(id)) options.bounds = {2, 1, 0, 1, 1, 1, 1, 2};
    const ProveReport report = prove(options);
    const auto& shown = wasteful.contains(id) ? report.notes : report.findings;
    ASSERT_THAT(shown, Not(IsEmpty())) << id << " in " << plugin;
    EXPECT_THAT(shown[0].defects, ElementsAre(id));
  });
}

// The baselines of these overlays have preCheck, which loses wake-ups by itself. So the test looks
// for additional findings.
TEST(Prove, FindsMoreWithEachOtherOverlayThanOnItsBaseline) {
  for (const auto& [id, plugin] :
       {std::pair{"S06", "NodeAffinity"}, {"S11", "NodeAffinity"}, {"B01", "PodTopologySpread"}}) {
    const auto kindsOn = [&](const Release& release) {
      ProveOptions options = optionsOn(release, {plugin});
      options.config = SchedulerConfig();
      options.bounds = {2, 1, 0, 1, 1, 1, 1, 2};
      options.failFast = true;
      return kindsOf(prove(options).findings);
    };
    EXPECT_THAT(kindsOn(withDefect(id)),
                Not(testing::IsSubsetOf(kindsOn(Release::baselineOf(findDefect(id))))))
        << id;
  }
}

TEST(Prove, FollowsTheReleasesSplittingFallbackAndPreCheck) {
  const auto kindsOn = [](const Release& release, const std::string& plugin) {
    const ProveReport report = prove(optionsOn(release, {plugin}));
    expectReplayFails(release, report);
    EXPECT_THAT(limitationsOf(report), IsEmpty());
    return kindsOf(report.findings);
  };
  EXPECT_THAT(kindsOn(withDefect("B06"), "NodeAffinity"),
              ElementsAre("no-lost-wakeup/NodeAffinity/added-affinity/Node relabelled",
                          "no-lost-wakeup/NodeAffinity/node-affinity/Node relabelled"));
  EXPECT_THAT(kindsOn(withDefect("N17"), "TaintToleration"),
              ElementsAre("no-lost-wakeup/TaintToleration/untolerated/own Pod toleration added"));
  EXPECT_THAT(kindsOn(Release::baselineOf(findDefect("N29")), "TaintToleration"), IsEmpty());
  EXPECT_THAT(kindsOn(withDefect("N29"), "TaintToleration"),
              Contains("no-lost-wakeup/TaintToleration/untolerated/Node added, then Pod deleted"));
  EXPECT_THAT(kindsOn(withDefect("N38"), "TaintToleration"),
              Contains("no-lost-preemption/TaintToleration/untolerated/Node taints changed"));
  EXPECT_THAT(kindsOn(withDefect("N37"), "NodeResourcesFit"), Not(IsEmpty()));

  const std::string body = R"yaml(
filter: [{reject: has(node.spec.taints)}]
events: [{resource: Node, actions: [Add]}])yaml";
  EXPECT_EQ(proveBody(body, "1.36").verdict, Verdict::Holds);
  EXPECT_EQ(proveBody(body, "1.37").verdict, Verdict::Violated);
  ProveOptions options = optionsOn(Release::named("1.36-ideal").with(findDefect("B01")));
  options.plugins = {pluginFile("Mine", body)};
  EXPECT_THAT(kindsOf(prove(options).findings),
              ElementsAre("no-lost-wakeup/Mine/rule-1/Node taints changed"));
}

TEST(Prove, CoversAllArgumentsUnlessAConfigurationFixesThem) {
  ProveOptions options = optionsOn(withDefect("N01"), {"NodeAffinity"});
  const ProveReport open = prove(options);
  EXPECT_EQ(open.proofs.at(0).arguments, ProofResult::Arguments::Any);
  options.config = SchedulerConfig();
  EXPECT_EQ(prove(options).proofs.at(0).outcome, Proved);
  options.config = open.findings.at(0).scenario.config;
  const ProveReport fixed = prove(options);
  EXPECT_EQ(fixed.proofs.at(0).outcome, Refuted);
  EXPECT_EQ(fixed.proofs.at(0).arguments, ProofResult::Arguments::Fixed);
}

TEST(Prove, CatchesEachBrokenContract) {
  const std::string tail = "\nevents: [{resource: '*', actions: [All]}]";
  for (const auto& [body, kind] : std::vector<std::pair<std::string, std::string>>{
           {R"yaml(
preFilter: [{skip: "!('tier' in pod.metadata.labels)"}]
filter: [{reject: "node.metadata.labels['tier'] != pod.metadata.labels['tier']"}])yaml",
            "skip-sound/Mine/filter-rejects/"},
           {R"yaml(
preFilter: [{nodes: "[pod.metadata.labels['host']]"}]
filter: [{reject: "node.metadata.labels['host'] != pod.metadata.labels['host']"}])yaml",
            "verdict-sound/Mine/not-placed/"},
           {"filter: [{reject: size(podsOn(node)) > 0, code: UnschedulableAndUnresolvable}]",
            "unresolvable-sound/Mine/curable/"},
           {"filter: [{reject: 'size(podsOn(node).filter(p, p.spec.priority < pod.spec.priority)) "
            "!= 1', "
            "code: UnschedulableAndUnresolvable}]",
            "unresolvable-sound/Mine/curable/"},
           {"filter: [{reject: size(addedPods) > 0}]", "verdict-sound/Mine/not-placed/"}}) {
    const ProveReport report = proveBody(body + tail, idealRelease);
    EXPECT_THAT(kindsOf(report.findings), ElementsAre(kind));
    expectReplayFails(Release::named(idealRelease), report);
  }
}

TEST(Prove, CatchesAGateThatIsRemovedWithoutAWakeup) {
  const ProveReport gate = proveBody(R"yaml(
preEnqueue: [{name: held, reject: "'hold' in pod.metadata.annotations"}]
events: [{resource: Pod, actions: [UpdatePodLabel]}])yaml");
  EXPECT_THAT(kindsOf(gate.findings), ElementsAre("no-lost-wakeup/Mine/held/own Pod annotated"));
  EXPECT_EQ(gate.findings.at(0).missing.value().text(), "Pod/Update");
}

TEST(Prove, SaysWhoseHintHidesAGapAndDoesNotCallThatConfirmable) {
  // The plugin rejects the pod only if another node is cordoned. NodeUnschedulable then rejects the
  // pod too, and its hint requeues it.
  const ProveReport report = proveBody(R"yaml(
filter:
  - name: maintenance
    reject: "!has(pod.spec.tolerations) && nodes.exists(n, n.spec.unschedulable && n.metadata.name != node.metadata.name)"
events:
  - {resource: Node, actions: [Add, Delete]}
  - {resource: Node, actions: [UpdateNodeTaint], queue: "false"}
  - {resource: Pod, actions: [Update]})yaml");
  ASSERT_THAT(kindsOf(report.findings),
              ElementsAre("no-lost-wakeup/Mine/maintenance/Node cordon changed"));
  EXPECT_THAT(report.findings[0].hiddenBy, ElementsAre("NodeUnschedulable"));
  EXPECT_FALSE(report.findings[0].confirmable);
  expectReplayFails(Release::named(defaultRelease()), report);
}

TEST(Prove, FindsRealStringsForPrefixesConcatenationsAndIntegers) {
  for (const char* condition :
       {"!node.metadata.labels['a'].startsWith('zone-')",
        "node.metadata.labels['a'] != pod.metadata.namespace + '.' + pod.metadata.name",
        "int(node.metadata.labels['a']) < 12345",
        "!node.metadata.labels['a'].contains(pod.metadata.name)"}) {
    const ProveReport report = proveBody(std::string("filter: [{reject: \"") + condition +
                                         "\"}]\nevents: [{resource: Node, actions: [Add]}]");
    EXPECT_THAT(kindsOf(report.findings), ElementsAre("no-lost-wakeup/Mine/rule-1/Node relabelled"))
        << condition;
  }
  EXPECT_EQ(proveBody(R"yaml(
filter: [{reject: "!node.metadata.labels['a'].startsWith('zone-a')"}]
events: [{resource: Node, actions: [Add, UpdateNodeLabel], queue: "new.metadata.labels['a'].contains('one')"}])yaml")
                .verdict,
            Verdict::Holds);
}

TEST(Prove, RaisesTheBoundsForAThresholdBeyondThem) {
  for (const char* condition :
       {"size(nodes) > 3", "size(nodes) > size(pod.spec.containers + pod.spec.containers) + 1"}) {
    const ProveReport report =
        proveBody(std::string("filter: [{reject: \"!('a' in node.metadata.labels)\"}, {reject: ") +
                      condition + "}]\nevents: [{resource: Node, actions: [Add, Update]}]",
                  idealRelease);
    EXPECT_THAT(kindsOf(report.findings), ElementsAre("no-lost-wakeup/Mine/rule-2/Node deleted"));
  }
}

TEST(Prove, IsUnknownForARuleThatNeverApplies) {
  EXPECT_THAT(limitationsOf(proveBody(R"yaml(
filter: [{reject: "'a' in node.metadata.labels"}, {name: never, reject: size(nodes) < 1}]
events: [{resource: Node, actions: [Add, Update]}])yaml")),
              ElementsAre(isLimitation(Limitation::Kind::RuleNeverApplies, "'never'")));
}

TEST(Prove, IsUnknownForAnInTreePluginWhoseConfiguredThresholdIsBeyondTheBounds) {
  ProveOptions options = optionsOn(Release::named(idealRelease), {"PodTopologySpread"});
  options.bounds = {2, 1, 0, 1, 1, 1, 1, 1};
  options.config = configOf(untyped(yaml(R"yaml(
profiles:
  - pluginConfig:
      - name: PodTopologySpread
        args:
          defaultingType: List
          defaultConstraints: [{maxSkew: 9, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}])yaml")));
  EXPECT_THAT(limitationsOf(prove(options)),
              ElementsAre(isLimitation(Limitation::Kind::ThresholdUnreached, "9")));
}

TEST(Prove, CoversASecondNominationToANode) {
  ProveOptions options = optionsOn(Release::named(idealRelease));
  options.plugins = {pluginFile("Mine", R"yaml(
filter: [{reject: size(podsOn(node)) == 1}]
events: [{resource: Node, actions: [Add]}, {resource: Pod, actions: [All]}])yaml")};
  options.bounds.nominees = 2;
  const ProveReport report = prove(options);
  ASSERT_THAT(report.notes, testing::SizeIs(1));
  EXPECT_THAT(report.notes[0].downgradeReason.value(),
              isOfKind(Limitation::Kind::NoEventForNominatedPod));
}

/// The plugins of testdata/planted.yaml, which explains their notation.
class Planted : public testing::Test {
 protected:
  ProveOptions optionsFor(const Document& text, bool isFaulty,
                          const std::string& release = idealRelease) const {
    ProveOptions options = optionsOn(Release::named(release));
    const std::string body =
        std::regex_replace(text.text(), std::regex("<<(.*?) ~ (.*?)>>"), isFaulty ? "$2" : "$1");
    options.plugins = {pluginFile("Mine", file_["kinds"].text() + body)};
    options.threads = 1;
    options.failFast = true;
    return options;
  }

  void expectEach(const std::string& group, ProofResult::Outcome ofFault,
                  const std::string& release = idealRelease) const {
    const auto texts = file_[group].map();
    ASSERT_THAT(texts, Not(IsEmpty()));
    search::forEachInParallel(2 * texts.size(), 2, [&](std::size_t i) {
      const bool isFaulty = i % 2 == 1;
      const ProveReport report = prove(optionsFor(texts[i / 2], isFaulty, release));
      EXPECT_EQ(report.proofs.at(0).outcome, isFaulty ? ofFault : Proved) << texts[i / 2].key;
      expectReplayFails(Release::named(release), report);
    });
  }

  Document file_ = readDocuments("checker/prover/testdata/planted.yaml").at(0);
};

TEST_F(Planted, FaultsBehindACountAreRefutedAndTheirFixesProved) {
  expectEach("counts", Refuted);
}

TEST_F(Planted, FaultsThatNeedManyWitnessesAreRefutedAndTheirFixesProved) {
  expectEach("witnesses", Refuted);
}

TEST_F(Planted, FaultsOverAnyFieldAreRefutedAndTheirFixesProved) {
  expectEach("fields", Refuted);
  expectEach("statuses", Refuted, defaultRelease());
}

TEST_F(Planted, FaultsThatNoScenarioShowsAreUnknownAndTheirFixesProved) {
  expectEach("unreproducible", Unknown);
}

TEST_F(Planted, AFaultIsUnknownWhereABoundOfOneMakesAllTheSameAsExists) {
  using prover::Bounds;
  for (const auto& [name, bound, flag] :
       {std::tuple{"all for exists", &Bounds::inner, "--inner 1"},
        {"three taints between rule and hint", &Bounds::terms, "--terms 1"},
        {"four roles on a node", &Bounds::pods, "--pods 1"},
        {"three named objects", &Bounds::objects, "--objects 1"},
        {"three namespaces", &Bounds::namespaces, "--namespaces 1"},
        {"three keys by their values", &Bounds::keys, "--keys 1"}}) {
    ProveOptions options = optionsFor(file_["witnesses"][name], true);
    options.bounds.*bound = 1;
    const ProveReport report = prove(options);
    EXPECT_EQ(report.proofs.at(0).outcome, Unknown) << name;
    EXPECT_THAT(limitationsOf(report),
                Contains(testing::AllOf(isOfKind(Limitation::Kind::BoundTooSmall),
                                        testing::Field(&Limitation::subject, flag))));
  }
}

TEST(Prove, DoesNotRaiseTheBoundsForACopyOfAnInTreeFile) {
  ProveOptions options = optionsOn(Release::named(idealRelease));
  options.bounds = {2, 1, 0, 1, 1, 1, 1, 2};
  options.plugins = readDocuments("reference/plugins/in_tree/NodePorts.yaml");
  EXPECT_EQ(prove(options).proofs.at(0).outcome, Proved);
}

TEST(Prove, IsUnknownIfTheSmallModelBoundIsTooLarge) {
  std::vector<std::string> keys;
  for (int i = 0; i < 40; ++i) keys.push_back("'k" + std::to_string(i) + "'");
  EXPECT_THAT(
      limitationsOf(proveBody("filter: [{reject: \"node.spec.unschedulable || [" + join(keys) +
                              "].all(k, node.spec.taints.exists(t, t.key == k))\"}]")),
      ElementsAre(isLimitation(Limitation::Kind::TooManyItems, "40")));
}

TEST(Prove, MissesNoKindOfChangeAndAssumesNothingOfACustomKind) {
  const std::string kinds = R"yaml(
kinds:
  Allowance:
    apiVersion: example.com/v1
    collection: allowances
    fields: {ready: {}, spec: {room: Resources}}
events: [{resource: Node, actions: [All]}, {resource: Pod, actions: [Add, Delete]},
         {resource: Allowance, actions: [Add, Delete]}]
filter: [{reject: ")yaml";
  for (const char* condition : {"size(pod.spec.containers) > 1 && size(services) == 0",
                                "allowances.exists(a, !has(a.ready))",
                                "allowances.exists(a, 'pods' in a.spec.room.requests)",
                                "podsOn(node).exists(p, !has(p.status.containerStatuses))"}) {
    EXPECT_EQ(proveBody(kinds + condition + "\"}]", "1.32").verdict, Verdict::Violated)
        << condition;
  }
}

TEST(Prove, IsUnknownForAPluginThatDependsOnTheOrderOfACollection) {
  for (const char* rule : {"{reject: \"nodes.map(n, n.spec.unschedulable) == [true, false]\"}",
                           "{each: n, of: nodes, rules: [{reject: n.spec.unschedulable}, {reject: "
                           "has(n.spec.taints), code: Error}]}"}) {
    EXPECT_THAT(limitationsOf(proveBody(std::string("filter: [") + rule + "]", idealRelease)),
                Contains(isOfKind(Limitation::Kind::OrderDependent)));
  }
}

TEST(Prove, HandlesAPluginThatRefusesToStartWithoutArguments) {
  const std::string body = R"yaml(
args: {key: string}
invalidArgs: {a key is needed: args.key == ''}
filter: [{reject: "!(args.key in node.metadata.labels)"}]
events: [{resource: Node, actions: )yaml";
  EXPECT_EQ(proveBody(body + "[Add, UpdateNodeLabel]}]").verdict, Verdict::Holds);
  const ProveReport broken = proveBody(body + "[Add]}]");
  EXPECT_EQ(broken.verdict, Verdict::Violated);
  expectReplayFails(Release::named(defaultRelease()), broken);
}

TEST(Prove, IsUnknownAtALimitOrWhenNothingIsExercised) {
  ProveOptions options = optionsOn(Release::named(idealRelease), {"NodePorts"});
  options.limits.deadline = search::Limits::Clock::now();
  const ProveReport late = prove(options);
  EXPECT_EQ(late.proofs.at(0).outcome, Unknown);
  EXPECT_FALSE(late.isComplete);
  EXPECT_THAT(limitationsOf(late), ElementsAre(isOfKind(Limitation::Kind::TimeLimit)));

  EXPECT_EQ(prove(optionsOn(Release::named(idealRelease), {"NodeName"})).verdict,
            Verdict::Inconclusive);
  EXPECT_EQ(proveBody("filter: [{reject: size(nodes) < 1}]\nevents: []").proofs.at(0).outcome,
            Unknown);
  EXPECT_THAT(limitationsOf(proveBody(R"yaml(
filter:
  - {reject: "'a' in pod.metadata.labels", code: Error}
  - {reject: "!('b' in node.metadata.labels)"}
events: [{resource: Node, actions: [Add, Update]}])yaml")),
              ElementsAre(isLimitation(Limitation::Kind::NeedsCheck, trait::recoversSilently)));
}

TEST(Prove, ExportsQueriesThatAFreshSolverAnswersTheSameWay) {
  std::mutex mutex;
  std::map<std::string, std::string> scripts;
  ProveOptions options = optionsOn(withDefect("B59"), {"NodeVolumeLimits", "NodeAffinity"});
  options.bounds = {2, 2, 1, 1, 1, 2, 1, 1};
  options.onQuery = [&](const std::string& name, const std::string& script) {
    const std::scoped_lock lock(mutex);
    EXPECT_TRUE(scripts.emplace(name, script).second) << name;
  };
  prove(options);
  for (const auto& [name, answer] : {std::pair{"NodeVolumeLimits-Pod-deleted-1", z3::unsat},
                                     {"NodeVolumeLimits-VolumeAttachment-deleted-1", z3::sat},
                                     {"NodeAffinity-Node-updated-1", z3::unsat},
                                     {"NodeAffinity-node-set", z3::unsat}}) {
    z3::context context;
    z3::solver solver(context, z3::solver::simple());
    solver.from_string(scripts.at(name).c_str());
    EXPECT_EQ(solver.check(), answer) << name;
  }
}

Document outside(const std::string& name) {
  return readDocuments("corpus/examples/outside/" + name + ".yaml").at(0);
}

TEST(OutsideBugs, ThatNeedOneChangeAreRefutedAndTheirFixesProved) {
  for (const auto& [name, kind] : std::map<std::string, std::string>{
           {"o1-device", "no-lost-wakeup/DeviceShare/no-slot/Pod deleted"},
           {"o2-reservation", "no-lost-wakeup/Reservation/no-reservation/own Pod annotated"},
           {"o5-gpu", "no-lost-wakeup/GPUFit/too-little-free/GPU updated"}}) {
    const ProveReport broken = proveFile(outside(name + "-broken"));
    EXPECT_THAT(kindsOf(broken.findings), Contains(kind));
    expectReplayFails(Release::named(defaultRelease()), broken);
    EXPECT_EQ(proveFile(outside(name + "-mended")).verdict, Verdict::Holds) << name;
  }
}

TEST(Prove, CountsAnActivationByAPluginCacheAsAWakeup) {
  EXPECT_THAT(limitationsOf(proveBody(R"yaml(
copies: {known: {of: Service, activate: 'true'}}
filter: [{reject: size(known) == 0}]
events: [])yaml")),
              ElementsAre(isLimitation(Limitation::Kind::NeedsCheck, trait::pluginCache)));
}

TEST(OutsideBugs, ThatNeedAHistoryAreLeftToCheckWhichTellsThemFromTheirFixes) {
  for (const auto& [name, kind] : std::map<std::string, std::string>{
           {"o8-cache", "no-lost-wakeup/CachedReservation/no-reservation/Reservation added"},
           {"o13-gang", "no-lost-wakeup/Coscheduling/timeout/"}}) {
    const auto checked = [&](const std::string& form) {
      CheckOptions options = optionsFor(Release::named(defaultRelease()));
      options.plugins = {outside(name + form)};
      EXPECT_THAT(limitationsOf(proveFile(options.plugins[0])),
                  ElementsAre(isOfKind(Limitation::Kind::NeedsCheck)));
      return check(
          worldAt("corpus/examples/outside/" + name.substr(0, name.find('-')) + "-cluster.yaml"),
          options);
    };
    EXPECT_THAT(kindsOf(checked("-broken").findings), Contains(kind));
    EXPECT_EQ(checked("-mended").verdict, Verdict::Holds) << name;
  }
}

}  // namespace
}  // namespace schedcheck
