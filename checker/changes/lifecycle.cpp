#include "checker/changes/lifecycle.hpp"

#include <algorithm>

#include "checker/changes/node_synthesis.hpp"
#include "checker/changes/provisional_names.hpp"
#include "model/api/defaults.hpp"
#include "model/api/pod_requests.hpp"

namespace schedcheck {
namespace {

/// Returns a new node with the taints and allocatable resources of `model`, and with the metadata
/// and status fields of it that the plugins read. The new node has a hostname of its own.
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
  return withProvisionalName(node);
}

}  // namespace

std::vector<Change> deriveRemovals(const ChangeContext& context, const PluginReads& reads) {
  const bool hasSeveralPendingPods = context.pendingPods().size() > 1;
  std::vector<Change> changes;
  for (const Object& object : context.objects) {
    const bool isPending = awaitsScheduling(object, context.setup);
    const bool isAssigned = !object.node.empty() && !object.finished;
    const bool matters = object.is(Kind::Pod)
                             ? isPending || isAssigned
                             : object.is(Kind::Node) || object.is(Kind::PodDisruptionBudget) ||
                                   (!object.is(Kind::Namespace) && reads.reads(object.name));
    if (!matters || context.frozen.contains(object.name)) continue;
    changes.push_back(Change::remove(object.name));
    // Once a pending pod is bound, it is an assigned pod to the other pending pods, so its
    // termination can matter to them.
    if ((isAssigned || (isPending && hasSeveralPendingPods)) && !object.terminating)
      changes.push_back(Change::terminate(object.name));
  }
  return changes;
}

std::vector<Change> deriveReplicas(const ChangeContext& context) {
  std::vector<Change> changes;
  for (const Object* pod : context.pendingPods()) {
    const Object replica =
        withProvisionalName(withDefaults(pod->with({"spec", "schedulingGates"}, {})));
    for (const Object* node : context.mutableNodes())
      changes.push_back(Change::create(replica.with({"spec", "nodeName"}, node->name.name)));
  }
  return changes;
}

std::vector<Change> deriveNominations(const ChangeContext& context, const Objects& nominated) {
  std::vector<Change> changes;
  for (const Object& pod : context.pendingPods().size() > 1 ? nominated : Objects()) {
    for (const Value& node : {Value(pod.nominatedNode), Value()}) {
      changes.push_back(Change::patch(
          pod.name, Value::map({{"status", Value::map({{"nominatedNodeName", node}})}})));
    }
  }
  return changes;
}

Objects deriveNodes(const ChangeContext& context, const PluginReads& reads) {
  std::set<Symbol> names = nodeNamesIn(reads);
  for (const Object& object : context.objects) {
    if (object.is(Kind::Node)) names.erase(object.name.name);
  }
  Objects nodes;
  for (const Object* pod : context.pendingPods()) {
    const Value allocatable =
        plusRequests(Value::map({{"pods", Value::quantity(Number::of(1))}}), pod->manifest);
    const auto nodeForPod = [&](Symbol name) {
      return NodeSynthesis{context.setup, *pod, context.objects, context.limits}.fitted(
          blankObject({Kind::Node, {}, name}).with({"status", "allocatable"}, allocatable));
    };
    nodes.push_back(withProvisionalName(nodeForPod("unnamed")));
    for (const Symbol name : names) nodes.push_back(nodeForPod(name));
  }
  for (const Object* node : context.mutableNodes())
    nodes.push_back(nodeLike(*node, reads.of(Kind::Node)));
  return nodes;
}

}  // namespace schedcheck
