// Plain enumeration against the solver. In a tiny domain, both have to name the very same
// combinations of objects as lifting a rejection, and as doing so in silence.
#include "checker/prover/obligations.hpp"

#include <gtest/gtest.h>

#include "checker/prover/equivalence_check.hpp"
#include "checker/prover/testing.hpp"
#include "model/api_server/change.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/testing.hpp"

namespace schedcheck::prover {
namespace {

using Verb = ChangeKind::Verb;
using Role = ChangeKind::Role;
/// The variant of each object, and last that of the changed one afterwards.
using Choice = std::vector<std::size_t>;
/// For each choice in which a rejection is lifted, whether that happens in silence.
using Lifts = std::map<Choice, bool>;

/// For each plugin, merge patches for the pending pod, a node, the placed pod, and one more object.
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
  /// The key of its variants in a domain, and what they are applied to.
  std::string key;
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

  /// Each kind of change, with the slot that it hits.
  std::vector<std::pair<ChangeKind, std::size_t>> changes() const {
    std::vector<std::pair<ChangeKind, std::size_t>> all;
    for (std::size_t slot = 1; slot < slots_.size(); slot += slot == 1 ? 2 : 1) {
      for (const ChangeKind& change : changesOf(slots_[slot].name.kind, bounds))
        all.emplace_back(change, change.role == Role::Own ? 0 : slot);
    }
    return all;
  }

  Lifts enumerate(const ChangeKind& change, std::size_t hit) const {
    Lifts lifts;
    const std::size_t numRevisions = change.verb == Verb::Update ? slots_[hit].variants.size() : 1;
    for (std::size_t index = 0;; ++index) {
      Choice choice;
      std::size_t rest = index;
      for (const Slot& slot : slots_) {
        choice.push_back(rest % slot.variants.size());
        rest /= slot.variants.size();
      }
      choice.push_back(rest);
      if (rest == numRevisions) return lifts;
      if (const auto silent = judge(change, hit, choice)) lifts[choice] = *silent;
    }
  }

  Lifts solve(const ChangeKind& change, std::size_t hit) const {
    Script script = scriptFor(subject_, bounds);
    script.change = change;
    const auto obligations = Obligations::build(script, subject_, limits_);
    SymbolicCluster& scene = obligations->scene;
    const std::vector<std::vector<Formula>> options = restrict(scene, hit);
    Formula lifted;
    for (const Claim& claim : obligations->claims) lifted |= claim.premise & !claim.evicting;
    Solver solver(scene.theory);
    Lifts lifts;
    while (solver.attempt({lifted}, limits_, 0) == Answer::Possible) {
      Choice choice;
      Formula chosen = true;
      for (const std::vector<Formula>& slot : options) {
        const auto at = std::ranges::find_if(
            slot, [&](const Formula& one) { return one.holdsIn(solver.model()); });
        choice.push_back(static_cast<std::size_t>(at - slot.begin()));
        chosen &= *at;
      }
      lifts[choice] = obligations->silence.holdsIn(solver.model());
      expectNoShortcut(*obligations, solver.model(), chosen);
      scene.theory.assume(!chosen);
    }
    return lifts;
  }

 private:
  static constexpr Bounds bounds{2, 1, 0, 1, 1, 2, 1, 2};

  /// A sweep must not rule out a lift that there is. One look for each kind of change will do.
  void expectNoShortcut(Obligations& obligations, const z3::model& model,
                        const Formula& chosen) const {
    if (std::exchange(swept_, &obligations) == &obligations) return;
    // It would leave so small a scene to the solver.
    obligations.scene.theory.counts.emplace(0, Term());
    for (const Claim& claim : obligations.claims) {
      if (claim.premise.holdsIn(model)) {
        EXPECT_FALSE(Shortcuts(obligations, limits_).ruleOut(claim, chosen))
            << subject_.program().name << ", " << obligations.scene.change().text();
      }
    }
  }

  /// For each slot and the revision, a variable per variant, of which exactly one holds.
  std::vector<std::vector<Formula>> restrict(SymbolicCluster& scene, std::size_t hit) const {
    swept_ = nullptr;
    std::vector<std::vector<Formula>> options;
    const auto offer = [&](const Item& item, const std::vector<Object>& variants) {
      Formula any;
      options.emplace_back();
      for (const Object& variant : variants) {
        const Formula taken = (!any) & scene.theory.flag("variant");
        scene.theory.assume(implies(taken, pinned(scene.values, item.value, variant.manifest)));
        options.back().push_back(taken);
        any |= taken;
      }
      scene.theory.assume(any & item.present);
    };
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Moment moment =
          i == hit && scene.change().verb == Verb::Add ? Moment::After : Moment::Before;
      offer(i == 0 ? Item{true, scene.pod(moment)}
                   : scene.objects(moment, slots_[i].name.kind).at(i == 2 ? 1 : 0),
            slots_[i].variants);
    }
    if (scene.change().verb == Verb::Update) {
      offer({true, scene.after()}, slots_[hit].variants);
    } else {
      options.push_back({true});
    }
    for (const Kind kind : scene.kindsRead()) {
      if (kind > Kind::Namespace && kind != slots_.back().name.kind)
        scene.theory.assume(!anyPresent(scene.objects(Moment::Before, kind)));
    }
    return options;
  }

  /// None if the change is illegal, or lifts no rejection.
  std::optional<bool> judge(const ChangeKind& change, std::size_t hit, const Choice& choice) const {
    RevisionStore revisions;
    const Framework framework(setup_, revisions);
    std::vector<RevisionId> before;
    for (std::size_t i = 0; i < slots_.size(); ++i)
      before.push_back(revisions.introduce(slots_[i].variants[choice[i]]));
    std::vector<RevisionId> after = before;
    const Object& revision = slots_[hit].variants[choice.back()];
    const Object& old = revisions[before[hit]];
    if (change.verb == Verb::Update &&
        !applyChange(setup_.release, Change::between(&old, &revision), &old).refusal.empty())
      return std::nullopt;
    if (change.verb == Verb::Update) after[hit] = revisions.revise(before[hit], revision);
    if (change.verb == Verb::Terminate)
      after[hit] = revisions.revise(before[hit], terminated(revisions[before[hit]]).value());
    if (change.verb == Verb::Add) before[hit] = RevisionId::None;
    if (change.verb == Verb::Delete) after[hit] = RevisionId::None;

    const auto isLifted = [&](std::size_t node) {
      const std::size_t rejectedOn = before[node] == RevisionId::None ? 2 : node;
      return after[node] != RevisionId::None &&
             isRejection(codeOf(revisions, before, rejectedOn)) &&
             codeOf(revisions, after, node) == Code::Success;
    };
    // The solver looks at one node, and symmetry covers the other unless the change is to a node.
    if (!isLifted(1) && (change.kind != Kind::Node || !isLifted(2))) return std::nullopt;
    return std::ranges::none_of(
        framework.eventsOf(before[hit], after[hit]), [&](ClusterEvent event) {
          return setup_.delivery.announces(event) &&
                 framework
                         .hints(after[0], only(subject_.id), {event, before[hit], after[hit]},
                                ObjectSetId::Empty)
                         .queue != 0;
        });
  }

  Code codeOf(const RevisionStore& revisions, const std::vector<RevisionId>& world,
              std::size_t node) const {
    std::vector<const Object*> objects;
    for (const RevisionId id : world) {
      if (id != RevisionId::None) objects.push_back(&revisions[id]);
    }
    const Snapshot cluster(objects);
    const Plugin& plugin = *subject_.plugin();
    const auto judge = plugin.beginCycle(revisions[world[0]], cluster);
    if (plugin.implements(ExtensionPoint::PreEnqueue))
      return judge->run(ExtensionPoint::PreEnqueue, {}).code;
    const auto [early, nodes] =
        plugin.implements(ExtensionPoint::PreFilter) ? judge->preFilter() : PreFilterResult{};
    if (!early.ok()) return early.code == Code::Skip ? Code::Success : early.code;
    if (nodes && std::ranges::count(*nodes, revisions[world[node]].name.name) == 0)
      return Code::Unresolvable;
    return judge->run(ExtensionPoint::Filter, revisions[world[node]].manifest).code;
  }

  SchedulerSetup setup_;
  Subject subject_;
  std::vector<Slot> slots_;
  search::Limits limits_;
  mutable const Obligations* swept_ = nullptr;
};

TEST(Obligations, AgreeWithPlainEnumerationForEachPlugin) {
  std::set<std::string> lifting;
  std::set<std::string> losing;
  const Document all = yaml(domains);
  for (const Document& plugin : all.map()) {
    const Domain domain(plugin.key, Release::named(defaultRelease));
    for (const auto& [change, slot] : domain.changes()) {
      const Lifts expected = domain.enumerate(change, slot);
      EXPECT_EQ(domain.solve(change, slot), expected) << plugin.key << ", " << change.text();
      for (const auto& [choice, silent] : expected) (silent ? losing : lifting).insert(plugin.key);
    }
  }
  // NodeName rejects no pod that is in the queue.
  EXPECT_EQ(all.map().size(), 10);
  EXPECT_EQ(lifting.size(), 9);
  EXPECT_EQ(losing,
            (std::set<std::string>{"InterPodAffinity", "NodeUnschedulable", "NodeVolumeLimits",
                                   "PodTopologySpread", "TaintToleration"}));
}

}  // namespace
}  // namespace schedcheck::prover
