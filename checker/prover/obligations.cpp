#include "checker/prover/obligations.hpp"

#include <algorithm>

#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck::prover {

ClusterSpec specFor(const ProofSubject& subject, const Bounds& bounds) {
  // The resource "pods" is always a key, because NodeResourcesFit must find room for the pod in a
  // counterexample.
  return {{},
          subject.setup->release,
          bounds,
          {{Type::of(Type::Shape::Quantity)->name, {"pods"}}},
          subject.compiled().declared,
          subject.profile->name,
          subject.profile->runs(subject.id, ExtensionPoint::PreEnqueue),
          readsOnlyTotalRequests(subject.compiled())};
}

std::unique_ptr<Obligations> Obligations::build(ClusterSpec spec, const ProofSubject& subject,
                                                const search::Limits& limits) {
  for (;;) {
    auto built = std::make_unique<Obligations>(spec, subject, limits);
    for (const auto& [valueType, keys] : built->cluster.values.literalKeys)
      spec.literalKeys[valueType].insert(keys.begin(), keys.end());
    if (spec.literalKeys == built->cluster.spec().literalKeys) return built;
  }
}

Obligations::Obligations(ClusterSpec spec, const ProofSubject& subject,
                         const search::Limits& limits)
    : cluster(std::move(spec), limits),
      scheduler(cluster, subject, limits),
      eventRules_(subject.setup->eventRules),
      plugin_(scheduler.subject()) {
  if (cluster.change().verb == Verb::None) {
    addContracts();
  } else {
    addChange(subject);
  }
  for (auto* some : {&claims, &wastedWakeups}) {
    std::erase_if(*some,
                  [&](const Claim& one) { return (subject.properties & only(one.property)) == 0; });
  }
  readNodeFields();
  cluster.symbolicObjects.freeze();
}

Obligations::Feasibility Obligations::feasibility(const std::vector<SymbolicPlugin*>& plugins,
                                                  Phase phase, std::size_t node) {
  const Formula exists = cluster.node(phase, node).present;
  Feasibility feasibility{exists, exists};
  bool evictionsMatter = false;
  for (SymbolicPlugin* plugin : plugins) {
    const SymbolicStatus& status = plugin->status(phase, node);
    const Formula& evicted = plugin->status(phase, node, true).accepts();
    feasibility.fits &= status.accepts();
    feasibility.fitsByPreemption &=
        evicted & (status.accepts() | status.filtersOut(Code::Unschedulable));
    evictionsMatter |= evicted != status.accepts();
  }
  feasibility.fitsByPreemption &= (!feasibility.fits) & evictionsMatter;
  return feasibility;
}

void Obligations::addResolutionClaims(std::size_t node, std::size_t rejectedOn, Phase rejectedAt,
                                      const Formula& given) {
  const Formula exists = cluster.node(rejectedAt, rejectedOn).present;
  const SymbolicStatus& before = plugin_.status(rejectedAt, rejectedOn);
  const Formula rejected = given & exists & before.rejects();
  // preCheck may rightly drop the event of a node that one of its own plugins rejects. So for such
  // a node, those plugins must accept the pod too.
  std::vector<SymbolicPlugin*> plugins{&plugin_};
  if (node == 0 && (cluster.change().kind == Kind::Node || rejectedAt == Phase::BeforeFirstNode))
    std::ranges::copy(scheduler.preCheckPlugins(), std::back_inserter(plugins));
  const Feasibility after = feasibility(plugins, Phase::After, node);
  const Formula couldNotPreempt = !feasibility({&plugin_}, rejectedAt, rejectedOn).fitsByPreemption;
  // Prefer counterexamples in which AddPod works, because a faulty AddPod is a separate finding.
  const auto [asAdded, asAssigned] = filterWithNominatedPods(rejectedOn);
  cluster.smt.prefer(SoftConstraint::Reproducible, iff(asAdded, asAssigned));
  const bool same = node == rejectedOn;
  claims.push_back({Property::NoLostWakeup,
                    rejected & after.fits,
                    {},
                    node,
                    rejectedOn,
                    rejectedAt,
                    false,
                    same});
  claims.push_back({Property::NoLostPreemption,
                    rejected & couldNotPreempt & after.fitsByPreemption,
                    {},
                    node,
                    rejectedOn,
                    rejectedAt,
                    true,
                    same});
  if (!same) return;
  // A rule whose condition is the same with and without the victims must be false for either kind
  // of feasibility. Such rules are usually cheap, since they do not read pods.
  const auto& evicted = plugin_.status(Phase::After, node, true).branches();
  Formula necessary = cluster.node(Phase::After, node).present;
  for (const SymbolicStatus::Branch& one : plugin_.status(Phase::After, node).branches()) {
    if (std::ranges::count(evicted, one.condition, &SymbolicStatus::Branch::condition) > 0)
      necessary &= !one.condition;
  }
  sweepInputs[node] = {feasibility({&plugin_}, Phase::Either, node), necessary};
  errorRecoveries.push_back(
      {.premise = exists & before.is(Code::Error) & (after.fits | after.fitsByPreemption),
       .node = node,
       .isImprovement = true});
}

void Obligations::addHelpsNowhere() {
  helpsNowhere = cluster.node(Phase::Before, 1).present;
  for (std::size_t node = 0; node < cluster.nodeCount(); ++node) {
    for (const Phase phase : {Phase::Before, Phase::After}) {
      helpsNowhere &= implies(
          cluster.node(phase, node).present,
          plugin_.status(phase, node).rejects() & plugin_.status(phase, node, true).rejects());
    }
  }
}

void Obligations::addChange(const ProofSubject& subject) {
  const auto [verb, kind, role] = cluster.change();
  const bool ofNode = kind == Kind::Node;
  if (!ofNode || verb == Verb::Update) addResolutionClaims(0, 0, Phase::Before, true);
  if (ofNode) addResolutionClaims(1, 1, Phase::Before, true);
  if (ofNode && verb == Verb::Add) addResolutionClaims(0, 1, Phase::Before, true);
  const std::set<Kind> kindsListed = plugin_.translator().listed();

  // If preCheck dropped the event when a node was added, the pod has never been tried on that node.
  // The change that makes the node pass preCheck must then requeue the pod.
  if (eventRules_.preCheckLosesEvents && !scheduler.preCheckPlugins().empty() &&
      (!ofNode || verb == Verb::Update)) {
    const Formula withheld = !scheduler.passesPreCheck(Phase::Before, 0);
    addResolutionClaims(0, 1, Phase::BeforeFirstNode,
                        withheld & scheduler.passesPreCheck(Phase::After, 0));
  }

  noWakeup = !scheduler.wakes(plugin_);
  if (subject.question != Question::Proof) {
    // This reads the fields that decide the events, before the cluster is frozen.
    scheduler.events();
  } else if (subject.scope && subject.scope->withoutEvent.contains(cluster.change().text())) {
    noWakeup &= scheduler.sendsEvent(plugin_);
  }
  if (subject.question == Question::NeedlessWakeup) addHelpsNowhere();
  for (Claim& claim : claims) claim.negatedGoal = noWakeup;
  std::ranges::stable_sort(claims, {}, &Claim::preempting);
  const std::vector<Registration>& all = plugin_.compiled().registrations;
  for (std::size_t i = 0; i < all.size(); ++i) {
    // A registration for Node Add can also matter through the taint fallback that the release adds
    // for it.
    const Formula without = scheduler.wakes(plugin_, i);
    registrationMatters.push_back(((!without) & !noWakeup) |
                                  ((!without) & scheduler.receives(plugin_, all[i].event)));
  }
  addWastedWakeups(kindsListed);
}

std::pair<Formula, Formula> Obligations::filterWithNominatedPods(std::size_t node) {
  const SymbolicPtr manifest = cluster.node(Phase::Before, node).value;
  View view = cluster.view(Phase::Before, SnapshotVariant::WithNominatedPods, node);
  const Formula asAdded = plugin_.filterAccepts(view, manifest);
  view.added = null();
  return {asAdded, plugin_.filterAccepts(view, manifest)};
}

void Obligations::addContracts() {
  const Item node = cluster.node(Phase::Before, 0);
  const View& view = cluster.view(Phase::Before);
  const SymbolicStatus& status = plugin_.status(Phase::Before, 0);
  const auto early = plugin_.preFilter(view, node.value);
  const Formula passes = plugin_.filterAccepts(view, node.value);
  const Formula filtered = node.present & !status.rejectsAt(ExtensionPoint::PreEnqueue);
  const auto addContract = [&](const char* name, Property property, const Formula& premise,
                               const Formula& negatedGoal) {
    claims.push_back({.property = property,
                      .premise = premise,
                      .negatedGoal = negatedGoal,
                      .preempting = property == Property::UnresolvableSound,
                      .name = name});
  };
  addContract("Skip", Property::SkipSound, filtered & early.skips, !passes);
  // A plugin without a Filter cannot contradict its own node set.
  addContract("node set", Property::VerdictSound,
              filtered & early.leavesOut & plugin_.runs(ExtensionPoint::Filter), passes);
  addContract(
      "unresolvable", Property::UnresolvableSound,
      node.present & status.filtersOut(Code::Unresolvable) & cluster.hasVictim(Phase::Before, 0),
      plugin_.status(Phase::Before, 0, true).accepts());

  if (const auto [asAdded, asAssigned] = filterWithNominatedPods(0); asAssigned != asAdded) {
    addContract("AddPod", Property::VerdictSound,
                filtered & early.status.accepts() & passes & asAssigned & !early.skips, !asAdded);
  }
}

/// These claims are only candidates. One is reported if its scenario violates no-wasted-wakeup on
/// the reference.
void Obligations::addWastedWakeups(const std::set<Kind>& kindsListed) {
  const auto [verb, kind, role] = cluster.change();
  const std::vector<Registration>& all = plugin_.compiled().registrations;
  Formula queued;
  for (std::size_t i = 0; i < all.size() && eventRules_.asksHints; ++i) {
    if (all[i].hasFunction) queued |= scheduler.queues(plugin_, i);
  }
  // A hint for a node event usually returns Queue when the changed node accepts the pod, so the
  // rejection has to be on the other node.
  const std::size_t node = kind == Kind::Node ? 1 : 0;
  const Formula rejected =
      cluster.node(Phase::Before, node).present & plugin_.status(Phase::Before, node).rejects();
  const auto add = [&](const Formula& how) {
    wastedWakeups.push_back({Property::NoWastedWakeup, rejected, queued & how, node, node});
  };
  if (verb != Verb::Update && kind != Kind::Node && !kindsListed.contains(kind))
    add(cluster.values.strings.isUnique(
        nameOf(verb == Verb::Add ? cluster.after() : cluster.before())));
  for (const auto& [path, mutableField] : cluster.symbolicObjects.mutableFields()) {
    const Formula alone = cluster.symbolicObjects.withOthersUnchanged(mutableField.changes, {path});
    const Formula unusedKey = alone & cluster.symbolicObjects.changesOnlyAnUnusedKey(mutableField);
    add(unusedKey);
    add(alone & !unusedKey);
  }
}

/// Reads some fields of the nodes, so that they get variables before the cluster is frozen. A
/// counterexample for the whole profile needs them to give the pod room on one node, and to keep it
/// off the others.
void Obligations::readNodeFields() {
  for (const Item& node : cluster.objects(Phase::Before, Kind::Node)) {
    field(node.value, Path{"spec", "unschedulable"});
    field(node.value, Path{"spec", "taints"});
    field(node.value, Path{"status", "allocatable"});
  }
}

}  // namespace schedcheck::prover
