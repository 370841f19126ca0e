#include <algorithm>

#include "checker/derive.hpp"
#include "checker/tailor.hpp"
#include "model/defaults.hpp"
#include "model/requests.hpp"

namespace schedcheck {
namespace {

/// The labels, with what it takes for the selector to match them.
Value satisfying(const Value& selector, Value labels) {
  for (const auto& [key, value] : selector["matchLabels"].entries())
    labels = labels.with({key}, value);
  for (const Value& requirement : selector["matchExpressions"].items()) {
    const Symbol key = requirement["key"].symbol();
    if (selects(Value::map({{"matchExpressions", Value::list({requirement})}}), labels)) continue;
    const std::string& operation = requirement["operator"].text();
    if (operation == "In") labels = labels.with({key}, requirement["values"].items()[0]);
    if (operation == "Exists") labels = labels.with({key}, "other");
  }
  return labels;
}

class Adder {
 public:
  Adder(const World& world, const Setup& setup, const Survey& survey, const search::Limits& limits)
      : world_(world), setup_(setup), survey_(survey), limits_(limits) {
    for (const Object& object : world.objects) {
      taken_.insert(object.name);
      if (object.is(Kind::Node) && !world.fixed.contains(object.name)) nodes_.push_back(&object);
      if (awaitsScheduling(object, setup)) pending_.push_back(&object);
    }
  }

  std::vector<Change> run() {
    for (const Name& name : survey_.lookedUp) {
      if (name.kind != Kind::Namespace && !taken_.contains(name))
        changes_.push_back(Change::create(blankObject(name)));
    }
    for (const Object* pod : pending_) addSuitableNodes(*pod);
    for (const Object* node : nodes_) addNode(likeNode(*node));
    for (const Object* pod : pending_) addPeers(*pod);
    return std::move(changes_);
  }

 private:
  Name freshName(Kind kind, Symbol space) const {
    for (int i = 1;; ++i) {
      const Name name{kind, space,
                      (kind == Kind::Node ? "new-node-" : "new-pod-") + std::to_string(i)};
      if (!taken_.contains(name)) return name;
    }
  }

  /// False if an earlier addition differs from this one in name alone.
  bool isNew(const Object& object) {
    Value shape = object.manifest.with({"metadata", "name"}, {});
    for (const auto& [key, value] : object.labels().entries()) {
      if (value.symbol() == object.name.name) shape = shape.with({"metadata", "labels", key}, "");
    }
    const bool named = object.is(Kind::Node) && survey_.nodeNames.contains(object.name.name);
    if (taken_.contains(object.name) || (!named && std::ranges::count(shapes_, shape) > 0))
      return false;
    shapes_.push_back(shape);
    taken_.insert(object.name);
    return true;
  }

  Object likeNode(const Object& model) const {
    Object node = blankObject(freshName(Kind::Node, {}));
    for (const auto& [path, values] : survey_.ofNodes) {
      const Value& value = model.manifest.at(path);
      const bool own = value.symbol() == model.name.name || path.back() == "kubernetes.io/hostname";
      node = node.with(path, own && !value.isNull() ? Value(node.name.name) : value);
    }
    return node.with({"spec", "taints"}, model.spec()["taints"])
        .with({"status", "allocatable"}, model.status()["allocatable"])
        .with({"status", "conditions"},
              survey_.readsNodeConditions ? model.status()["conditions"] : Value());
  }

  /// It comes ready, or tainted as not ready.
  void addNode(const Object& node) {
    if (!isNew(node)) return;
    const Value& taints = node.spec()["taints"];
    changes_.push_back(Change::create(node));
    if (std::ranges::count(taints.items(), notReadyTaint()) == 0) {
      changes_.push_back(
          Change::create(node.with({"spec", "taints"}, taints.appended(notReadyTaint()))));
    }
    changes_.push_back(Change::editList(node.name, {{"spec", "taints"}, notReadyTaint(), {}}));
    changes_.push_back(Change::remove(node.name));
  }

  /// The least node that suits the pod, also under each name that the world speaks of and lacks.
  void addSuitableNodes(const Object& pod) {
    Value allocatable = Value::map({{"pods", Value::quantity(Number::of(1))}});
    for (const auto& [name, amount] : podRequests(pod.manifest).entries()) {
      allocatable = allocatable.with({name}, Value::quantity(amount.number()));
    }
    std::vector<Name> names{freshName(Kind::Node, {})};
    for (const Symbol name : survey_.nodeNames) names.push_back({Kind::Node, {}, name});
    for (const Name& name : names) {
      if (taken_.contains(name)) continue;
      addNode(Tailor{setup_, pod, world_.objects, limits_}.bestLabelled(
          blankObject(name).with({"status", "allocatable"}, allocatable), survey_.ofNodes));
    }
  }

  void addPod(const Object& model) {
    const Name name = freshName(Kind::Pod, model.name.space);
    const Object pod = withDefaults(model.with({"metadata", "name"}, name.name));
    if (nodes_.empty() || !isNew(pod)) return;
    for (const Object* node : nodes_)
      changes_.push_back(Change::create(pod.with({"spec", "nodeName"}, node->name.name)));
    changes_.push_back(Change::remove(name));
  }

  /// Its priority is the pending pod's, so that it brings no preemption into a world without any.
  void addLabelledPod(const Object& pod, Symbol space, const Value& metadata) {
    const Object blank = blankObject({Kind::Pod, space, "unnamed"});
    const Value container = Value::map({{"name", "app"}, {"image", "pause"}});
    addPod(blank.with({"metadata"}, merged(blank.manifest["metadata"], metadata))
               .with({"spec"}, Value::record({{"containers", Value::list({container})},
                                              {"priority", pod.spec()["priority"]}})));
  }

  void addMatchingPods(const Object& pod, const Value& term, const Value& labels) {
    covered_.insert(labels.keys().begin(), labels.keys().end());
    const bool elsewhere = term.has("namespaces") || term.has("namespaceSelector");
    for (const Object& space : world_.objects) {
      const bool named = term.has("namespaceSelector") ||
                         std::ranges::count(term["namespaces"].items(), Value(space.name.name)) > 0;
      if (space.is(Kind::Namespace) && (elsewhere ? named : space.name.name == pod.name.space)) {
        addLabelledPod(pod, space.name.name, Value::record({{"labels", labels}}));
      }
    }
  }

  /// Placed pods that the pod's selectors match, and a twin of the pod, which is in its way.
  void addPeers(const Object& pod) {
    const Symbol required = "requiredDuringSchedulingIgnoredDuringExecution";
    const Value& wanted = pod.spec()["affinity"]["podAffinity"][required];
    Value forAll;
    for (const Value& term : wanted.items()) forAll = satisfying(term["labelSelector"], forAll);
    for (const Value& term : wanted.items()) addMatchingPods(pod, term, forAll);
    for (const Value& terms : {wanted, pod.spec()["affinity"]["podAntiAffinity"][required],
                               pod.spec()["topologySpreadConstraints"]}) {
      for (const Value& term : terms.items()) {
        if (!term.has("labelSelector") || term["whenUnsatisfiable"].text() == "ScheduleAnyway")
          continue;
        addMatchingPods(pod, term, satisfying(term["labelSelector"], {}));
      }
    }
    for (const auto& [path, values] : survey_.ofPlacedPods) {
      if (covered_.contains(path[2])) continue;
      for (const Symbol value : values.empty() ? std::set<Symbol>{"other"} : values) {
        addLabelledPod(pod, pod.name.space, Value().with({path[1], path[2]}, value));
      }
    }
    addPod(Object(pod.manifest.with({"metadata", "uid"}, {})
                      .with({"spec", "schedulingGates"}, {})
                      .with({"status"}, {})));
  }

  const World& world_;
  const Setup& setup_;
  const Survey& survey_;
  const search::Limits& limits_;
  std::vector<const Object*> nodes_;
  std::vector<const Object*> pending_;
  std::set<Name> taken_;
  std::vector<Value> shapes_;
  /// The labels that some added pod has been given for a selector's sake.
  std::set<Symbol> covered_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> deriveAdditions(const World& world, const Setup& setup, const Survey& survey,
                                    const search::Limits& limits) {
  return Adder(world, setup, survey, limits).run();
}

}  // namespace schedcheck
