#include "checker/prover/symbolic_cluster.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <ranges>

#include "model/api/namespaces.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::prover {
namespace {

using Verb = ChangeKind::Verb;
using Role = ChangeKind::Role;

const Path& nodeNamePath() {
  static const Path path{"spec", "nodeName"};
  return path;
}

const Path& nominationPath() {
  static const Path path{"status", "nominatedNodeName"};
  return path;
}

Amount priorityOf(const Sym& pod) {
  return field(pod, Path{"spec", "priority"})->amount;
}

/// A nominee as the framework adds it to a snapshot.
Sym asPlaced(const Sym& nominee) {
  return with(with(nominee, nodeNamePath(), field(nominee, nominationPath())), nominationPath(),
              null());
}

}  // namespace

Text nameOf(const Sym& object) {
  return field(object, Path{"metadata", "name"})->text;
}

Text namespaceOf(const Sym& object) {
  return field(object, Path{"metadata", "namespace"})->text;
}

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
    if (bounds.nominees > 0) all.push_back({verb, kind, Role::Nominee});
  }
  // Filter has to pass without the nominated pods too, so the first on a node lifts nothing.
  if (bounds.nominees > 1) all.push_back({Verb::Nominate, kind, Role::Nominee});
  return all;
}

SymbolicCluster::SymbolicCluster(Script script, const search::Limits& limits)
    : values(theory),
      unknowns(theory, values, script.bounds, script.literalKeys, limits, script.rooms),
      script_(std::move(script)),
      isAfter_(theory.flag("after")) {
  slots(Kind::Namespace);
  slots(Kind::Node);
  Presets own = pendingPod();
  own["metadata.deletionTimestamp"] = null();
  pod_ = makeObject(Kind::Pod, "pending-", true, own).value;
  theory.wish(Wish::FewObjects, values.strings.equal(namespaceOf(pod_), Symbol("default")));
  slots(Kind::Pod);
  const Room room = roomFor(nominatedPods(), script_.bounds, script_.rooms);
  for (int i = 0; i < room.size; ++i) {
    Presets presets = pendingPod();
    presets["spec.schedulingGates"] = null();
    const Text node = values.strings.variable("nomination", "node-");
    theory.assume(!values.strings.isEmpty(node));
    presets["status.nominatedNodeName"] = ofText(node);
    const bool changes = i == 0 && change().role == Role::Nominee;
    Item& nominee = nominees_.emplace_back(makeObject(Kind::Pod, "nominee-", changes, presets));
    nominee.multiplicity = multiplicity(room, changes, "nominee");
    // To this pod, one of lower priority holds no room.
    theory.assume(!less(priorityOf(nominee.value), priorityOf(pod_)));
    theory.wish(Wish::Portable, !nominee.present);
  }
  applyChange();
  for (const Item& other : slots(Kind::Pod))
    theory.wish(Wish::Plain, implies(other.present, hasNode(Moment::Before, other.value)));
  // The replicas of a node get replicas of its pods, which the pod that changes must not have.
  for (const Item& node : slots(Kind::Node)) {
    if (node.multiplicity && affects(Kind::Pod)) {
      theory.assume(implies(isOn(slots(Kind::Pod).front().value, node.value),
                            Formula(*node.multiplicity == 1)));
    }
  }
}

const KindInfo& SymbolicCluster::kindInfo(Kind kind) const {
  const auto own = std::ranges::find(script_.declared, kind, &KindInfo::kind);
  return own == script_.declared.end() ? info(kind) : *own;
}

Presets SymbolicCluster::droppedFields(Kind kind) const {
  Presets presets;
  if (kind != Kind::Pod) return presets;
  for (const Path& dropped : droppedPodFields(script_.release)) {
    std::vector<std::string> names;
    for (const Symbol name : dropped) names.push_back(name.text());
    presets[join(names, ".")] = null();
  }
  return presets;
}

Presets SymbolicCluster::pendingPod() const {
  return {{"spec.nodeName", null()},
          {"spec.schedulerName", ofText(script_.scheduler)},
          {"status.containerStatuses", null()},
          {"status.initContainerStatuses", null()}};
}

Item SymbolicCluster::makeObject(Kind kind, const std::string& stem, bool forCertain,
                                 Presets presets) {
  Strings& strings = values.strings;
  const KindInfo& about = kindInfo(kind);
  const std::string label = stem + std::to_string(made_[kind].size());
  const Formula present = forCertain ? true : theory.flag(label + "?");
  theory.wish(kind > Kind::Namespace ? Wish::Portable : Wish::FewObjects, !present);
  const auto identifier = [&](const std::string& path, const std::string& itsStem) {
    const Text text = strings.variable(label + "." + path, itsStem);
    theory.assume(!strings.isEmpty(text));
    if (path != "metadata.namespace")
      theory.wish(Wish::Plain, implies(present, strings.isFree(text)));
    return (presets[path] = ofText(text))->text;
  };
  presets.merge(droppedFields(kind));
  presets["apiVersion"] = ofText(Symbol(about.apiVersion));
  presets["kind"] = ofText(Symbol(about.name));
  presets["metadata.namespace"] = null();
  const Text name = identifier("metadata.name", stem);
  const Text uid = identifier("metadata.uid", "uid-");
  const Text space = about.namespaced ? identifier("metadata.namespace", "namespace-") : Text();
  const bool fleeting = affects(Kind::Namespace) && change().verb != Verb::Update;
  if (kind == Kind::Namespace && fleeting && made_[kind].empty()) {
    for (const Symbol lasting : lastingNamespaces) theory.assume(!strings.equal(name, lasting));
  }
  if (about.namespaced) {
    // A namespace outlasts what is in it, so one that comes or goes is empty.
    Formula exists = !present;
    for (const Item& one : slots_.at(Kind::Namespace) | std::views::drop(fleeting ? 1 : 0))
      exists |= one.present & strings.equal(space, nameOf(one.value));
    theory.assume(exists);
  }
  for (const Item& other : made_[kind]) {
    theory.assume(!strings.equal(uid, field(other.value, Path{"metadata", "uid"})->text));
    theory.assume(!(strings.equal(name, nameOf(other.value)) &
                    strings.equal(space, namespaceOf(other.value))));
  }
  return made_[kind].emplace_back(
      Item{present, unknowns.make(about.type, label, present, std::move(presets))});
}

/// The object that changes, and a node that a claim is about, stand only for themselves.
Term SymbolicCluster::multiplicity(const Room& room, bool isSingledOut, const std::string& stem) {
  return room.hasReplicas && !isSingledOut ? values.multiplicities.variableOfObject(stem) : Term();
}

const std::vector<Item>& SymbolicCluster::slots(Kind kind) {
  static const std::vector<Item> none;
  if (slots_.contains(kind)) return slots_.at(kind);
  if (unknowns.isFrozen()) return none;
  const Room room = roomFor(objectsOf(kind), script_.bounds, script_.rooms);
  std::vector<Item> all;
  for (int i = 0; i < room.size; ++i) {
    Presets presets;
    if (kind == Kind::Pod) {
      const Text node = values.strings.variable("nodeName", "node-");
      theory.assume(!values.strings.isEmpty(node));
      presets["spec.nodeName"] = ofText(node);
    }
    const std::string stem = boost::to_lower_copy(info(kind).name);
    const bool changes = i == 0 && affects(kind);
    all.push_back(makeObject(kind, stem + "-", changes, presets));
    all.back().multiplicity = multiplicity(room, changes || (kind == Kind::Node && i < 2), stem);
  }
  return slots_[kind] = std::move(all);
}

bool SymbolicCluster::affects(Kind kind) const {
  return change().verb != Verb::None && change().kind == kind && change().role == Role::Placed;
}

std::vector<Update> SymbolicCluster::updates() const {
  const Role role = change().role;
  std::vector<Update> all = Api::get().updatesOf(kindInfo(change().kind));
  std::erase_if(all, [&](const Update& update) {
    if (update.needs == "gate") return role != Role::Own || !script_.mayBeGated;
    if (update.needs == "resize") return !allowsResize(script_.release);
    // That is a change of its own kind.
    return role == Role::Nominee && update.parts[0] == "status.nominatedNodeName";
  });
  for (Update& update : all) {
    if (update.needs == "fixedLimits" && allowsNewVolumeLimit(script_.release))
      update.only = nullptr;
    std::erase_if(update.parts, [&](const std::string& path) {
      return change().kind == Kind::Pod && role != Role::Placed && pendingPod().contains(path);
    });
  }
  return all;
}

void SymbolicCluster::applyChange() {
  const auto [verb, kind, role] = change();
  if (verb == Verb::None) return;
  const Sym subject =
      role == Role::Own ? pod_ : (role == Role::Nominee ? nominees_ : slots(kind)).at(0).value;
  (verb == Verb::Add ? after_ : before_) = subject;
  if (verb == Verb::Update) {
    after_ = unknowns.revise(subject, updates(), droppedFields(kind));
  } else if (verb == Verb::Terminate) {
    const Path stamp{"metadata", "deletionTimestamp"};
    theory.assume(!field(subject, stamp)->present);
    after_ = with(subject, stamp, ofText(Symbol("1970-01-01T00:00:00Z")));
  } else if (verb == Verb::Renominate) {
    const Text node = values.strings.variable("new.nomination", "node-");
    theory.assume(!values.strings.equal(node, field(subject, nominationPath())->text));
    theory.wish(Wish::Plain, values.strings.isEmpty(node));
    after_ = with(subject, nominationPath(),
                  values.choose(values.strings.isEmpty(node), null(), ofText(node)));
  } else if (verb == Verb::Nominate) {
    before_ = with(subject, nominationPath(), null());
    after_ = subject;
  }
  const bool lasts = verb != Verb::Add && verb != Verb::Delete;
  either_ = lasts ? values.choose(isAfter_, after_, before_) : subject;
}

Item SymbolicCluster::subjectAt(Moment moment) const {
  if (moment == Moment::Either)
    return {choose(isAfter_, after_ != null(), before_ != null()), either_};
  const Sym& subject = moment == Moment::After ? after_ : before_;
  return subject == null() ? Item{false, either_} : Item{true, subject};
}

Sym SymbolicCluster::pod(Moment moment) const {
  return change().role == Role::Own ? subjectAt(moment).value : pod_;
}

std::vector<Item> SymbolicCluster::objects(Moment moment, Kind kind) {
  std::vector<Item> all = slots(kind);
  if (affects(kind)) all[0] = subjectAt(moment);
  if (moment == Moment::Earlier && kind == Kind::Node) all[0].present = false;
  return all;
}

std::vector<Item> SymbolicCluster::nominees(Moment moment) const {
  std::vector<Item> all = nominees_;
  if (change().role == Role::Nominee) all[0] = subjectAt(moment);
  return all;
}

std::set<Kind> SymbolicCluster::kindsRead() const {
  std::set<Kind> kinds{Kind::Node, Kind::Pod};
  for (const auto& [moment, kind] : std::views::keys(lists_)) kinds.insert(originalOf(kind));
  return kinds;
}

Formula SymbolicCluster::isOn(const Sym& pod, const Sym& node) {
  return values.strings.equal(field(pod, nodeNamePath())->text, nameOf(node));
}

/// After a change, preemption tries all the pods of lower priority. A promise is about any of them.
Formula SymbolicCluster::isVictim(const Sym& other) {
  const auto [at, fresh] = chosen_.try_emplace(other, true);
  if (fresh && change().verb == Verb::None) {
    at->second = theory.flag("evicted");
    theory.wish(Wish::Stageable, at->second);
  }
  return at->second & less(priorityOf(other), priorityOf(pod_));
}

Formula SymbolicCluster::hasVictim(Moment moment, std::size_t node) {
  return view(moment, Alteration::WithoutVictims, node).removed->present;
}

/// The moments share a list that is the same in them, so that what is made of it is shared too.
Sym SymbolicCluster::listFor(Moment moment, Kind kind) {
  const Kind original = originalOf(kind);
  // The snapshot has only the pods whose nodes exist.
  const bool nodesComeOrGo = affects(Kind::Node) && change().verb != Verb::Update;
  const bool differs = moment == Moment::Earlier
                           ? original == Kind::Node || kind == Kind::Pod
                           : affects(original) || (kind == Kind::Pod && nodesComeOrGo);
  if (!differs) moment = Moment::Before;
  if (const auto known = lists_.find({moment, kind}); known != lists_.end()) return known->second;
  std::vector<Item> all = objects(moment, original);
  for (Item& pod : all) {
    if (kind == Kind::Pod) pod.present &= hasNode(moment, pod.value);
  }
  return lists_[{moment, kind}] = listOf(std::move(all));
}

Formula SymbolicCluster::hasNode(Moment moment, const Sym& pod) {
  Formula any;
  for (const Item& node : objects(moment, Kind::Node)) any |= node.present & isOn(pod, node.value);
  return any;
}

const View& SymbolicCluster::view(Moment moment, Alteration alteration, std::size_t node) {
  using enum Alteration;
  const bool everywhere = alteration == None || alteration > Both;
  const std::tuple key(moment, alteration, everywhere ? 0 : node);
  if (const auto known = views_.find(key); known != views_.end()) return known->second;
  const auto isThere = [&](const Sym& other) {
    return everywhere ? true : isOn(other, this->node(moment, node).value);
  };
  std::vector<Item> pending{{true, pod(moment)}};
  std::vector<Item> added;
  for (const Item& nominee : nominees(moment)) {
    pending.push_back(nominee);
    const Sym placed = asPlaced(nominee.value);
    if (alteration == WithNominees || alteration == Both || alteration == WithAllNominees)
      added.push_back({nominee.present & field(placed, nodeNamePath())->present & isThere(placed),
                       placed,
                       {},
                       nominee.multiplicity});
  }
  Sym pods = listFor(moment, Kind::Pod);
  std::vector<Item> kept = added;
  std::vector<Item> removed;
  const bool thins =
      alteration == WithoutVictims || alteration == Both || alteration == WithoutAnyVictim;
  for (const auto& [present, other, unused, replicas] : pods->items) {
    const Formula goes = thins ? isThere(other) & isVictim(other) : false;
    removed.push_back({present & goes, other, {}, replicas});
    kept.push_back({present & !goes, other, {}, replicas});
  }
  if (alteration != None) pods = listOf(std::move(kept));
  // PreFilter is asked afresh.
  if (alteration == WithAllNominees) added.clear();
  const auto all = [=, this](Kind kind) {
    return kind == Kind::Pod ? pods : listFor(moment, kind);
  };
  return views_[key] = {pod(moment), all, listOf(std::move(pending)), listOf(std::move(added)),
                        listOf(std::move(removed))};
}

}  // namespace schedcheck::prover
