#include "checker/prover/symbolic_cluster.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <ranges>

#include "model/api/namespaces.hpp"
#include "model/api_server/field_edit.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::prover {
namespace {

const Path& nodeNamePath() {
  static const Path path{"spec", "nodeName"};
  return path;
}

const Path& nominationPath() {
  static const Path path{"status", "nominatedNodeName"};
  return path;
}

SymbolicNumber priorityOf(const SymbolicPtr& pod) {
  return field(pod, Path{"spec", "priority"})->number;
}

/// A nominated pod as the framework adds it to a snapshot, where it looks assigned to its nominated
/// node.
SymbolicPtr asAssigned(const SymbolicPtr& nominated) {
  return with(with(nominated, nodeNamePath(), field(nominated, nominationPath())), nominationPath(),
              null());
}

}  // namespace

std::string ChangeKind::text() const {
  if (verb == Verb::None) return "no change";
  if (verb == Verb::Nominate) return "Pod nominated";
  const char* whose = std::array{"", "own ", "nominated "}.at(static_cast<std::size_t>(role));
  return whose + info(kind).name +
         std::array{"", " added", " deleted", " updated", " terminating", " moved"}.at(
             static_cast<std::size_t>(verb));
}

std::vector<ChangeKind> changesOf(Kind kind, const Bounds& bounds) {
  std::vector<ChangeKind> all{{Verb::Update, kind}, {Verb::Delete, kind}, {Verb::Add, kind}};
  if (kind != Kind::Pod) return all;
  all.push_back({Verb::Terminate, kind});
  all.push_back({Verb::Update, kind, Role::Own});
  for (const Verb verb : {Verb::Update, Verb::Delete, Verb::Terminate, Verb::Renominate}) {
    if (bounds.nominees > 0) all.push_back({verb, kind, Role::Nominated});
  }
  // Filter must also pass without the nominated pods, so the first nomination to a node cannot
  // resolve a rejection. A second one can.
  if (bounds.nominees > 1) all.push_back({Verb::Nominate, kind, Role::Nominated});
  return all;
}

SymbolicCluster::SymbolicCluster(ClusterSpec spec, const search::Limits& limits)
    : values(smt, requestSumOf(spec.release)),
      symbolicObjects(values, spec.bounds, spec.literalKeys, limits, spec.capacities),
      spec_(std::move(spec)),
      isAfter_(smt.freshBool("after")) {
  slots(Kind::Namespace);
  slots(Kind::Node);
  Presets own = pendingPod();
  own["metadata.deletionTimestamp"] = null();
  if (change().role != Role::Own) own.merge(unchangedPod());
  pod_ = makeObject(Kind::Pod, "pending-", true, own).value;
  smt.prefer(SoftConstraint::FewObjects,
             values.strings.equal(namespaceOf(pod_), Symbol("default")));
  slots(Kind::Pod);
  const Capacity capacity = capacityOf(nominatedPodCollection(), spec_.bounds, spec_.capacities);
  for (int i = 0; i < capacity.size; ++i) {
    Presets presets = pendingPod();
    presets["spec.schedulingGates"] = null();
    presets["status.nominatedNodeName"] =
        ofString(values.strings.nonEmptyVariable("nomination", "node-"));
    const bool changes = i == 0 && change().role == Role::Nominated;
    if (!changes || change().verb != Verb::Update) presets.merge(unchangedPod());
    Item& nominated =
        nominatedPods_.emplace_back(makeObject(Kind::Pod, "nominee-", changes, presets));
    nominated.multiplicity = multiplicity(capacity, changes, "nominee");
    // The framework ignores nominated pods of lower priority than the pod that is being scheduled.
    smt.assume(!less(priorityOf(nominated.value), priorityOf(pod_)));
    smt.prefer(SoftConstraint::Valid, !nominated.present);
  }
  applyChange();
  for (const Item& other : slots(Kind::Pod))
    smt.prefer(SoftConstraint::Simple, implies(other.present, hasNode(Phase::Before, other.value)));
  // Replicating a node replicates its pods. The changed pod is a single pod, so its node must have
  // no replicas.
  for (const Item& node : slots(Kind::Node)) {
    if (node.multiplicity && affects(Kind::Pod)) {
      smt.assume(implies(isOn(slots(Kind::Pod).front().value, node.value),
                         Formula(*node.multiplicity == 1)));
    }
  }
}

const KindInfo& SymbolicCluster::kindInfo(Kind kind) const {
  const auto own = std::ranges::find(spec_.declared, kind, &KindInfo::kind);
  return own == spec_.declared.end() ? info(kind) : *own;
}

Presets SymbolicCluster::droppedFields(Kind kind) const {
  Presets presets;
  if (kind != Kind::Pod) return presets;
  for (const Path& dropped : droppedPodFields(spec_.release)) presets[pathText(dropped)] = null();
  return presets;
}

Presets SymbolicCluster::pendingPod() const {
  return {{"spec.nodeName", null()},
          {"spec.schedulerName", ofString(spec_.scheduler)},
          {"status.containerStatuses", null()},
          {"status.initContainerStatuses", null()},
          {"status.resources", null()},
          {"status.allocatedResources", null()}};
}

/// The containers of a pod can request any total by themselves. So where only the total is read,
/// and no update can alter one of its parts, leaving out the other parts loses no counterexample.
Presets SymbolicCluster::unchangedPod() const {
  Presets presets;
  if (!spec_.readsOnlyTotalRequests) return presets;
  for (const char* path :
       {"spec.initContainers.resources", "spec.resources", "spec.overhead", "status.conditions",
        "status.containerStatuses", "status.initContainerStatuses", "status.resources",
        "status.allocatedResources"})
    presets[path] = null();
  return presets;
}

Item SymbolicCluster::makeObject(Kind kind, const std::string& stem, bool isAlwaysPresent,
                                 Presets presets) {
  StringTheory& strings = values.strings;
  const KindInfo& about = kindInfo(kind);
  const std::string label = stem + std::to_string(created_[kind].size());
  const Formula present = isAlwaysPresent ? true : smt.freshBool(label + "?");
  smt.prefer(kind > Kind::Namespace ? SoftConstraint::Valid : SoftConstraint::FewObjects, !present);
  const auto identifier = [&](const std::string& path, const std::string& itsStem) {
    const SymbolicString text = strings.nonEmptyVariable(label + "." + path, itsStem);
    if (path != "metadata.namespace")
      smt.prefer(SoftConstraint::Simple, implies(present, strings.isNonLiteral(text)));
    return (presets[path] = ofString(text))->text;
  };
  presets.merge(droppedFields(kind));
  presets["apiVersion"] = ofString(Symbol(about.apiVersion));
  presets["kind"] = ofString(Symbol(about.name));
  presets["metadata.namespace"] = null();
  const SymbolicString name = identifier("metadata.name", stem);
  const SymbolicString uid = identifier("metadata.uid", "uid-");
  const SymbolicString ns =
      about.namespaced ? identifier("metadata.namespace", "namespace-") : SymbolicString();
  const bool namespaceComesOrGoes = affects(Kind::Namespace) && change().verb != Verb::Update;
  if (kind == Kind::Namespace && namespaceComesOrGoes && created_[kind].empty()) {
    for (const Symbol lasting : immortalNamespaces) smt.assume(!strings.equal(name, lasting));
  }
  if (about.namespaced) {
    // The namespace of an object exists. A namespace that the change adds or deletes is empty, so
    // it is skipped.
    Formula exists = !present;
    for (const Item& one :
         slots_.at(Kind::Namespace) | std::views::drop(namespaceComesOrGoes ? 1 : 0))
      exists |= one.present & strings.equal(ns, nameOf(one.value));
    smt.assume(exists);
  }
  for (const Item& other : created_[kind]) {
    smt.assume(!strings.equal(uid, field(other.value, Path{"metadata", "uid"})->text));
    smt.assume(
        !(strings.equal(name, nameOf(other.value)) & strings.equal(ns, namespaceOf(other.value))));
  }
  return created_[kind].emplace_back(
      Item{present, symbolicObjects.make(about.type, label, present, std::move(presets))});
}

/// `isSingledOut` is for the changed object and for the nodes that a claim is about, which must not
/// have replicas.
Term SymbolicCluster::multiplicity(const Capacity& capacity, bool isSingledOut,
                                   const std::string& stem) {
  return capacity.hasReplicas && !isSingledOut ? values.multiplicities.variableOfObject(stem)
                                               : Term();
}

const std::vector<Item>& SymbolicCluster::slots(Kind kind) {
  static const std::vector<Item> none;
  if (slots_.contains(kind)) return slots_.at(kind);
  if (symbolicObjects.isFrozen()) return none;
  const Capacity capacity = capacityOf(objectsOf(kind), spec_.bounds, spec_.capacities);
  std::vector<Item> all;
  for (int i = 0; i < capacity.size; ++i) {
    Presets presets;
    if (kind == Kind::Pod)
      presets["spec.nodeName"] = ofString(values.strings.nonEmptyVariable("nodeName", "node-"));
    const std::string stem = boost::to_lower_copy(info(kind).name);
    const bool changes = i == 0 && affects(kind);
    if (kind == Kind::Pod && (!changes || change().verb != Verb::Update))
      presets.merge(unchangedPod());
    all.push_back(makeObject(kind, stem + "-", changes, presets));
    all.back().multiplicity =
        multiplicity(capacity, changes || (kind == Kind::Node && i < 2), stem);
  }
  return slots_[kind] = std::move(all);
}

bool SymbolicCluster::affects(Kind kind) const {
  return change().verb != Verb::None && change().kind == kind && change().role == Role::Assigned;
}

std::vector<AllowedUpdate> SymbolicCluster::updates() const {
  const Role role = change().role;
  std::vector<AllowedUpdate> all = ApiInvariants::get().updatesOf(kindInfo(change().kind));
  std::erase_if(all, [&](const AllowedUpdate& update) {
    if (update.needs == "gate") return role != Role::Own || !spec_.mayBeGated;
    if (update.needs == "podLevelResize") return !allowsPodLevelResize(spec_.release);
    if (update.needs == "resize") return !allowsResize(spec_.release);
    // Verb::Renominate covers a change to the nomination.
    return role == Role::Nominated && update.paths[0] == "status.nominatedNodeName";
  });
  for (AllowedUpdate& update : all) {
    if (update.needs == "fixedLimits" && allowsNewVolumeLimit(spec_.release))
      update.constraint = nullptr;
    std::erase_if(update.paths, [&](const std::string& path) {
      return change().kind == Kind::Pod && role != Role::Assigned && pendingPod().contains(path);
    });
  }
  return all;
}

void SymbolicCluster::applyChange() {
  const auto [verb, kind, role] = change();
  if (verb == Verb::None) return;
  const SymbolicPtr changed =
      role == Role::Own ? pod_
                        : (role == Role::Nominated ? nominatedPods_ : slots(kind)).at(0).value;
  (verb == Verb::Add ? after_ : before_) = changed;
  if (verb == Verb::Update) {
    after_ = symbolicObjects.revise(changed, updates(), droppedFields(kind));
  } else if (verb == Verb::Terminate) {
    const Path stamp{"metadata", "deletionTimestamp"};
    smt.assume(!field(changed, stamp)->present);
    after_ = with(changed, stamp, ofString(Symbol("1970-01-01T00:00:00Z")));
  } else if (verb == Verb::Renominate) {
    const SymbolicString node = values.strings.variable("new.nomination", "node-");
    smt.assume(!values.strings.equal(node, field(changed, nominationPath())->text));
    smt.prefer(SoftConstraint::Simple, values.strings.isEmpty(node));
    after_ = with(changed, nominationPath(),
                  values.choose(values.strings.isEmpty(node), null(), ofString(node)));
  } else if (verb == Verb::Nominate) {
    before_ = with(changed, nominationPath(), null());
    after_ = changed;
  }
  const bool existsInBoth = verb != Verb::Add && verb != Verb::Delete;
  either_ = existsInBoth ? values.choose(isAfter_, after_, before_) : changed;
}

Item SymbolicCluster::changedObject(Phase phase) const {
  if (phase == Phase::Either)
    return {choose(isAfter_, after_ != null(), before_ != null()), either_};
  const SymbolicPtr& changed = phase == Phase::After ? after_ : before_;
  return changed == null() ? Item{false, either_} : Item{true, changed};
}

SymbolicPtr SymbolicCluster::pod(Phase phase) const {
  return change().role == Role::Own ? changedObject(phase).value : pod_;
}

std::vector<Item> SymbolicCluster::objects(Phase phase, Kind kind) {
  std::vector<Item> all = slots(kind);
  if (affects(kind)) all[0] = changedObject(phase);
  if (phase == Phase::BeforeFirstNode && kind == Kind::Node) all[0].present = false;
  return all;
}

std::vector<Item> SymbolicCluster::nominatedPods(Phase phase) const {
  std::vector<Item> all = nominatedPods_;
  if (change().role == Role::Nominated) all[0] = changedObject(phase);
  return all;
}

std::set<Kind> SymbolicCluster::kindsRead() const {
  std::set<Kind> kinds{Kind::Node, Kind::Pod};
  for (const auto& [phase, kind] : std::views::keys(lists_)) kinds.insert(originalOf(kind));
  return kinds;
}

Formula SymbolicCluster::isOn(const SymbolicPtr& pod, const SymbolicPtr& node) {
  return values.strings.equal(field(pod, nodeNamePath())->text, nameOf(node));
}

/// For an obligation about a change, the victims are all pods of lower priority, as in the first
/// step of a preemption. A contract must hold for any subset of them, so with no change the solver
/// chooses the subset.
Formula SymbolicCluster::isVictim(const SymbolicPtr& other) {
  const auto [at, fresh] = isEvicted_.try_emplace(other, true);
  if (fresh && change().verb == Verb::None) {
    at->second = smt.freshBool("evicted");
    smt.prefer(SoftConstraint::Reproducible, at->second);
  }
  return at->second & less(priorityOf(other), priorityOf(pod_));
}

Formula SymbolicCluster::hasVictim(Phase phase, std::size_t node) {
  return view(phase, SnapshotVariant::WithoutVictims, node).removed->present;
}

/// If the list is the same in several phases, they get the same pointer, so that the translator
/// reuses the results of calls.
SymbolicPtr SymbolicCluster::listFor(Phase phase, Kind kind) {
  const Kind original = originalOf(kind);
  // The snapshot has only the pods whose nodes exist.
  const bool nodesComeOrGo = affects(Kind::Node) && change().verb != Verb::Update;
  const bool differs = phase == Phase::BeforeFirstNode
                           ? original == Kind::Node || kind == Kind::Pod
                           : affects(original) || (kind == Kind::Pod && nodesComeOrGo);
  if (!differs) phase = Phase::Before;
  if (const auto known = lists_.find({phase, kind}); known != lists_.end()) return known->second;
  std::vector<Item> all = objects(phase, original);
  for (Item& pod : all) {
    if (kind == Kind::Pod) pod.present &= hasNode(phase, pod.value);
  }
  return lists_[{phase, kind}] = listOf(std::move(all));
}

Formula SymbolicCluster::hasNode(Phase phase, const SymbolicPtr& pod) {
  return disjunction(objects(phase, Kind::Node),
                     [&](const Item& node) { return node.present & isOn(pod, node.value); });
}

const View& SymbolicCluster::view(Phase phase, SnapshotVariant variant, std::size_t node) {
  using enum SnapshotVariant;
  const bool everywhere = variant == None || variant > WithNominatedWithoutVictims;
  const std::tuple key(phase, variant, everywhere ? 0 : node);
  if (const auto known = views_.find(key); known != views_.end()) return known->second;
  const auto isThere = [&](const SymbolicPtr& other) {
    return everywhere ? true : isOn(other, this->node(phase, node).value);
  };
  std::vector<Item> pending{{true, pod(phase)}};
  std::vector<Item> added;
  for (const Item& nominated : nominatedPods(phase)) {
    pending.push_back(nominated);
    const SymbolicPtr assigned = asAssigned(nominated.value);
    if (variant == WithNominatedPods || variant == WithNominatedWithoutVictims ||
        variant == WithAllNominatedPods)
      added.push_back(
          {nominated.present & field(assigned, nodeNamePath())->present & isThere(assigned),
           assigned,
           {},
           nominated.multiplicity});
  }
  SymbolicPtr pods = listFor(phase, Kind::Pod);
  std::vector<Item> kept = added;
  std::vector<Item> removed;
  const bool removesVictims = variant == WithoutVictims || variant == WithNominatedWithoutVictims ||
                              variant == WithoutAnyVictim;
  for (const auto& [present, other, unused, replicas] : pods->items) {
    const Formula isRemoved = removesVictims ? isThere(other) & isVictim(other) : false;
    removed.push_back({present & isRemoved, other, {}, replicas});
    kept.push_back({present & !isRemoved, other, {}, replicas});
  }
  if (variant != None) pods = listOf(std::move(kept));
  // PreFilter runs again from the start on this snapshot, so `addedPods` is empty.
  if (variant == WithAllNominatedPods) added.clear();
  const auto all = [=, this](Kind kind) { return kind == Kind::Pod ? pods : listFor(phase, kind); };
  return views_[key] = {pod(phase), all, listOf(std::move(pending)), listOf(std::move(added)),
                        listOf(std::move(removed))};
}

}  // namespace schedcheck::prover
