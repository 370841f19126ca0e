// Cross-checks the solver against plain enumeration. In a tiny domain, both must find exactly the
// same combinations of objects in which a change resolves a rejection, and must agree on whether
// each one requeues the pod.
#include "checker/prover/obligations.hpp"

#include <gtest/gtest.h>

#include "checker/prover/equivalence_check.hpp"
#include "checker/prover/testing.hpp"
#include "model/api_server/change.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/testing.hpp"

namespace schedcheck::prover {
namespace {

/// The index of the variant of each object, followed by the variant of the changed object after an
/// update.
using Choice = std::vector<std::size_t>;
/// Maps each choice in which a rejection is resolved to whether the wake-up is lost.
using Resolutions = std::map<Choice, bool>;

/// For each plugin, the variants of the pending pod (`own`), the nodes, the assigned pod and a
/// CSINode, as merge patches.
const char* const domains = R"(
SchedulingGates:
  own: [{}, {spec: {schedulingGates: [{name: g}]}}, {spec: {schedulingGates: [{name: g}, {name: h}]}}]
NodeName: {}
NodeUnschedulable:
  own: [{}, {spec: {tolerations: [{key: k}, {key: k}]}}, {spec: {tolerations: [{key: k}, {operator: Exists}]}}]
  Node: [{}, {spec: {unschedulable: true}}]
TaintToleration:
  own: [{}, {spec: {tolerations: [{key: j}, {key: j}]}}, {spec: {tolerations: [{key: j}, {key: k}]}}]
  Node: [{}, {spec: {taints: [{key: k, effect: NoSchedule}]}}, {spec: {taints: [{key: k, effect: PreferNoSchedule}]}}]
NodeAffinity:
  own:
    - {spec: {nodeSelector: {k: '5'}}}
    - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: k, operator: Gt, values: ['4']}]}]}}}}
    - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchFields: [{key: metadata.name, operator: In, values: [n0]}]}]}}}}
  Node: [{}, {metadata: {labels: {k: '5'}}}, {metadata: {labels: {k: '6'}}}]
NodePorts:
  own: &ports
    - {spec: {containers: [{name: c, ports: [{containerPort: 1, hostPort: 1}]}]}}
    - {spec: {containers: [{name: c, ports: [{containerPort: 1, hostPort: 1, hostIP: x}]}]}}
    - {spec: {containers: [{name: c, ports: [{containerPort: 1, hostPort: 1, protocol: UDP}]}]}}
  Pod: *ports
NodeResourcesFit:
  own: &sizes
    - {spec: {containers: [{name: c, resources: {requests: {cpu: 500m}}}]}}
    - {spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}
  Pod: *sizes
  Node: [{status: {allocatable: {cpu: 1, pods: 2}}}, {status: {allocatable: {cpu: 3, pods: 1}}},
         {status: {allocatable: {cpu: 3, pods: 2}}}]
NodeVolumeLimits:
  own: &disks
    - {spec: {volumes: [{name: v, cinder: {volumeID: a}}]}}
    - {spec: {volumes: [{name: v, cinder: {volumeID: b}}]}}
    - {}
  Pod: *disks
  CSINode:
    - {spec: {drivers: []}}
    - {spec: {drivers: [{name: cinder.csi.openstack.org}]}}
    - {spec: {drivers: [{name: cinder.csi.openstack.org, allocatable: {count: 0}}]}}
    - {spec: {drivers: [{name: cinder.csi.openstack.org, allocatable: {count: 1}}]}}
PodTopologySpread:
  own:
    - metadata: {labels: {app: a}}
      spec: &spread {topologySpreadConstraints: [
        {maxSkew: 1, topologyKey: k, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}]}
    - {spec: *spread}
  Pod: &apps [{}, {metadata: {labels: {app: a}}}]
  Node: &zones [{}, {metadata: {labels: {k: x}}}, {metadata: {labels: {k: y}}}]
InterPodAffinity:
  own:
    - {metadata: {labels: {app: a}}}
    - {}
    - spec: {affinity: {podAffinity: &terms {requiredDuringSchedulingIgnoredDuringExecution: [
        {topologyKey: k, labelSelector: {matchLabels: {app: a}}}]}}}
    - {spec: {affinity: {podAntiAffinity: *terms}}}
  Pod: [{}, {metadata: {labels: {app: a}}}, {spec: {affinity: {podAntiAffinity: *terms}}}]
  Node: *zones
)";

struct Slot {
  ObjectKey name;
  /// The key of its variants in `domains`.
  std::string key;
  /// The manifest that the patches are applied to.
  std::string base = {};
  std::vector<Object> variants = {};
};

class Domain {
 public:
  Domain(const std::string& plugin, const Release& release) : setup_(release, {}, {}) {
    const Document all = yaml(domains);
    slots_ = {
        {{Kind::Pod, "default", "p"}, "own", "spec: {containers: [{name: c}]}"},
        {{Kind::Node, {}, "n0"}, "Node"},
        {{Kind::Node, {}, "n1"}, "Node"},
        {{Kind::Pod, "default", "q"}, "Pod", "spec: {nodeName: n0, containers: [{name: c}]}"}};
    if (all[plugin].has("CSINode")) slots_.push_back({{Kind::CSINode, {}, "n0"}, "CSINode"});
    for (Slot& slot : slots_) {
      const std::string name = slot.name.name.text();
      const Object base = makeObject(slot.name.kind, name + ", uid: " + name, slot.base);
      for (const Document& patch : all[plugin][slot.key].list()) {
        const Value value = typed(patch, *info(slot.name.kind).type, name);
        slot.variants.push_back(withDefaults(Object(merged(base.manifest, value))));
      }
      if (slot.variants.empty()) slot.variants.push_back(base);
    }
    const Profile& profile = setup_.profiles[0];
    const auto id =
        std::ranges::find(profile.plugins, plugin, &Plugin::name) - profile.plugins.begin();
    subject_ = {&setup_, &profile, static_cast<PluginId>(id), true};
  }

  /// Each kind of change, with the index of the slot that it affects.
  std::vector<std::pair<ChangeKind, std::size_t>> changes() const {
    std::vector<std::pair<ChangeKind, std::size_t>> all;
    for (std::size_t slot = 1; slot < slots_.size(); slot += slot == 1 ? 2 : 1) {
      for (const ChangeKind& change : changesOf(slots_[slot].name.kind, bounds))
        all.emplace_back(change, change.role == Role::Own ? 0 : slot);
    }
    return all;
  }

  Resolutions enumerate(const ChangeKind& change, std::size_t changed) const {
    Resolutions resolutions;
    const std::size_t numRevisions =
        change.verb == Verb::Update ? slots_[changed].variants.size() : 1;
    for (std::size_t index = 0;; ++index) {
      Choice choice;
      std::size_t rest = index;
      for (const Slot& slot : slots_) {
        choice.push_back(rest % slot.variants.size());
        rest /= slot.variants.size();
      }
      choice.push_back(rest);
      if (rest == numRevisions) return resolutions;
      if (const auto isLost = losesWakeup(change, changed, choice)) resolutions[choice] = *isLost;
    }
  }

  Resolutions solve(const ChangeKind& change, std::size_t changed) const {
    ClusterSpec spec = specFor(subject_, bounds);
    spec.change = change;
    const auto obligations = Obligations::build(spec, subject_, limits_);
    SymbolicCluster& cluster = obligations->cluster;
    const std::vector<std::vector<Formula>> options = restrict(cluster, changed);
    Formula resolved;
    for (const Claim& claim : obligations->claims) resolved |= claim.premise & !claim.preempting;
    Solver solver(cluster.smt);
    Resolutions resolutions;
    while (solver.check({resolved}, limits_, 0) == SatResult::Sat) {
      Choice choice;
      Formula chosen = true;
      for (const std::vector<Formula>& slot : options) {
        const auto at = std::ranges::find_if(
            slot, [&](const Formula& one) { return one.holdsIn(solver.model()); });
        choice.push_back(static_cast<std::size_t>(at - slot.begin()));
        chosen &= slot.at(choice.back());
      }
      resolutions[choice] = obligations->noWakeup.holdsIn(solver.model());
      if (resolutions.size() == 1)
        expectNotRuledOutBySweeping(*obligations, solver.model(), chosen);
      cluster.smt.assume(!chosen);
    }
    return resolutions;
  }

 private:
  static constexpr Bounds bounds{2, 1, 0, 1, 1, 2, 1, 2};

  /// SAT sweeping must not rule out a claim that has a model. To save time, this checks only the
  /// first model for each kind of change.
  void expectNotRuledOutBySweeping(Obligations& obligations, const z3::model& model,
                                   const Formula& chosen) const {
    // EquivalenceChecker does not sweep unless something is counted, so this adds a dummy count.
    obligations.cluster.smt.counts.emplace(0, Term());
    for (const Claim& claim : obligations.claims) {
      if (claim.premise.holdsIn(model)) {
        EXPECT_FALSE(EquivalenceChecker(obligations, limits_).ruleOut(claim, chosen))
            << subject_.compiled().name << ", " << obligations.cluster.change().text();
      }
    }
  }

  /// Restricts the cluster to the domain. Returns a formula for each variant of each slot and of
  /// the updated object; exactly one holds in each list.
  std::vector<std::vector<Formula>> restrict(SymbolicCluster& cluster, std::size_t changed) const {
    std::vector<std::vector<Formula>> options;
    const auto offer = [&](const Item& item, const std::vector<Object>& variants) {
      Formula any;
      options.emplace_back();
      for (const Object& variant : variants) {
        const Formula taken = (!any) & cluster.smt.freshBool("variant");
        cluster.smt.assume(implies(taken, pinned(cluster.values, item.value, variant.manifest)));
        options.back().push_back(taken);
        any |= taken;
      }
      cluster.smt.assume(any & item.present);
    };
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Phase phase =
          i == changed && cluster.change().verb == Verb::Add ? Phase::After : Phase::Before;
      offer(i == 0 ? Item{true, cluster.pod(phase)}
                   : cluster.objects(phase, slots_[i].name.kind).at(i == 2 ? 1 : 0),
            slots_[i].variants);
    }
    if (cluster.change().verb == Verb::Update) {
      offer({true, cluster.after()}, slots_[changed].variants);
    } else {
      options.push_back({true});
    }
    for (const Kind kind : cluster.kindsRead()) {
      if (kind > Kind::Namespace && kind != slots_.back().name.kind)
        cluster.smt.assume(!anyPresent(cluster.objects(Phase::Before, kind)));
    }
    return options;
  }

  /// Runs the concrete plugin, and returns whether the wake-up is lost. The result is empty if the
  /// change is not allowed, or resolves no rejection.
  std::optional<bool> losesWakeup(const ChangeKind& change, std::size_t changed,
                                  const Choice& choice) const {
    RevisionStore revisions;
    const Framework framework(setup_, revisions);
    std::vector<RevisionId> before;
    for (std::size_t i = 0; i < slots_.size(); ++i)
      before.push_back(revisions.introduce(slots_[i].variants[choice[i]]));
    std::vector<RevisionId> after = before;
    const Object& revision = slots_[changed].variants[choice.back()];
    const Object& old = revisions[before[changed]];
    if (change.verb == Verb::Update &&
        !applyChange(setup_.release, Change::between(&old, &revision), &old).refusal.empty())
      return std::nullopt;
    if (change.verb == Verb::Update) after[changed] = revisions.revise(before[changed], revision);
    if (change.verb == Verb::Terminate)
      after[changed] =
          revisions.revise(before[changed], terminated(revisions[before[changed]]).value());
    if (change.verb == Verb::Add) before[changed] = RevisionId::None;
    if (change.verb == Verb::Delete) after[changed] = RevisionId::None;

    const auto isResolved = [&](std::size_t node) {
      const std::size_t rejectedOn = before[node] == RevisionId::None ? 2 : node;
      return after[node] != RevisionId::None &&
             isRejection(codeOf(revisions, before, rejectedOn)) &&
             codeOf(revisions, after, node) == Code::Success;
    };
    // The solver looks at one node, and symmetry covers the other unless the change is to a node.
    if (!isResolved(1) && (change.kind != Kind::Node || !isResolved(2))) return std::nullopt;
    return std::ranges::none_of(
        framework.eventsOf(before[changed], after[changed]), [&](ClusterEvent event) {
          return setup_.eventRules.emits(event) &&
                 framework
                         .hints(after[0], only(subject_.id),
                                {event, before[changed], after[changed]}, ObjectSetId::Empty)
                         .queue != 0;
        });
  }

  Code codeOf(const RevisionStore& revisions, const std::vector<RevisionId>& world,
              std::size_t node) const {
    std::vector<const Object*> objects;
    for (const RevisionId id : world) {
      if (id != RevisionId::None) objects.push_back(&revisions[id]);
    }
    const Snapshot snapshot(objects);
    const Plugin& plugin = *subject_.plugin();
    const auto cycle = plugin.beginCycle(revisions[world[0]], snapshot);
    if (plugin.implements(ExtensionPoint::PreEnqueue))
      return cycle->run(ExtensionPoint::PreEnqueue, {}).code;
    const auto [early, nodes] =
        plugin.implements(ExtensionPoint::PreFilter) ? cycle->preFilter() : PreFilterResult{};
    if (!early.ok()) return early.code == Code::Skip ? Code::Success : early.code;
    if (nodes && std::ranges::count(*nodes, revisions[world[node]].name.name) == 0)
      return Code::Unresolvable;
    return cycle->run(ExtensionPoint::Filter, revisions[world[node]].manifest).code;
  }

  SchedulerSetup setup_;
  ProofSubject subject_;
  std::vector<Slot> slots_;
  search::Limits limits_;
};

TEST(Obligations, AgreeWithPlainEnumerationForEachPlugin) {
  std::set<std::string> requeueing;
  std::set<std::string> losing;
  const Document all = yaml(domains);
  for (const Document& plugin : all.map()) {
    const Domain domain(plugin.key, Release::named(defaultRelease()));
    for (const auto& [change, slot] : domain.changes()) {
      const Resolutions expected = domain.enumerate(change, slot);
      EXPECT_EQ(domain.solve(change, slot), expected) << plugin.key << ", " << change.text();
      for (const auto& [choice, isLost] : expected)
        (isLost ? losing : requeueing).insert(plugin.key);
    }
  }
  // NodeName rejects no pod that is in the queue.
  EXPECT_EQ(all.map().size(), 10);
  EXPECT_EQ(requeueing.size(), 9);
  EXPECT_EQ(losing,
            (std::set<std::string>{"InterPodAffinity", "NodeUnschedulable", "NodeVolumeLimits",
                                   "PodTopologySpread", "TaintToleration"}));
}

}  // namespace
}  // namespace schedcheck::prover
