#include "checker/changes/lifecycle.hpp"

#include <algorithm>

#include "checker/changes/node_synthesis.hpp"
#include "model/api/defaults.hpp"
#include "model/api/pod_requests.hpp"
#include "model/scenario/node_arrival.hpp"

namespace schedcheck {
namespace {

/// It has what the plugins read of the model, and a hostname of its own.
Object nodeLike(const Object& model, const FieldUses& uses) {
  Object node = blankObject({Kind::Node, {}, model.name.name})
                    .with({"spec", "taints"}, model.spec()["taints"])
                    .with({"status", "allocatable"}, model.status()["allocatable"]);
  for (const auto& [pattern, use] : uses) {
    const bool isMetadata = pattern.size() == 3 && pattern[0] == "metadata";
    if (isMetadata || (pattern.size() == 2 && pattern[0] == "status"))
      node = node.with(pattern, model.manifest.at(pattern));
  }
  if (node.labels().has("kubernetes.io/hostname"))
    node = node.with({"metadata", "labels", "kubernetes.io/hostname"}, model.name.name);
  return withWorkingName(node);
}

}  // namespace

std::vector<Change> deriveRemovals(const Stage& stage, const ReadSet& reads) {
  const bool podsMeet = stage.pendingPods().size() > 1;
  std::vector<Change> changes;
  for (const Object& object : stage.objects) {
    const bool isPending = awaitsScheduling(object, stage.setup);
    const bool isAssigned = !object.node.empty() && !object.finished;
    const bool matters = object.is(Kind::Pod)
                             ? isPending || isAssigned
                             : object.is(Kind::Node) || object.is(Kind::PodDisruptionBudget) ||
                                   (!object.is(Kind::Namespace) && reads.reads(object.name));
    if (!matters || stage.fixed.contains(object.name)) continue;
    changes.push_back(Change::remove(object.name));
    // To the other pending pods it is an assigned pod, once it is bound.
    if ((isAssigned || (isPending && podsMeet)) && !object.terminating)
      changes.push_back(Change::terminate(object.name));
  }
  return changes;
}

std::vector<Change> deriveReplicas(const Stage& stage) {
  std::vector<Change> changes;
  for (const Object* pod : stage.pendingPods()) {
    const Object replica =
        withWorkingName(withDefaults(pod->with({"spec", "schedulingGates"}, {})));
    for (const Object* node : stage.mutableNodes())
      changes.push_back(Change::create(replica.with({"spec", "nodeName"}, node->name.name)));
  }
  return changes;
}

std::vector<Change> deriveNominations(const Stage& stage, const Objects& nominated) {
  std::vector<Change> changes;
  for (const Object& pod : stage.pendingPods().size() > 1 ? nominated : Objects()) {
    for (const Value& node : {Value(pod.nominatedNode), Value()}) {
      changes.push_back(Change::patch(
          pod.name, Value::map({{"status", Value::map({{"nominatedNodeName", node}})}})));
    }
  }
  return changes;
}

Objects deriveNodes(const Stage& stage, const ReadSet& reads) {
  std::set<Symbol> names = namesComparedIn(reads);
  for (const Object& object : stage.objects) {
    if (object.is(Kind::Node)) names.erase(object.name.name);
  }
  Objects nodes;
  for (const Object* pod : stage.pendingPods()) {
    const Value room =
        plusRequests(Value::map({{"pods", Value::quantity(Number::of(1))}}), pod->manifest);
    const auto suited = [&](Symbol name) {
      return NodeSynthesis{stage.setup, *pod, stage.objects, stage.limits}.repaired(
          blankObject({Kind::Node, {}, name}).with({"status", "allocatable"}, room));
    };
    nodes.push_back(withWorkingName(suited("unnamed")));
    for (const Symbol name : names) nodes.push_back(suited(name));
  }
  for (const Object* node : stage.mutableNodes())
    nodes.push_back(nodeLike(*node, reads.of(Kind::Node)));
  return nodes;
}

std::vector<Change> arrivalsOf(const Object& node) {
  std::vector<Change> changes{Change::create(node)};
  if (!isNotReady(node)) changes.push_back(Change::create(asNotReady(node)));
  changes.push_back(removalOfNotReady(node.name));
  return changes;
}

}  // namespace schedcheck
