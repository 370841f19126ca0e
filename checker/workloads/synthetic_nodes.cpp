#include "checker/workloads/synthetic_nodes.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/changes/node_synthesis.hpp"
#include "checker/changes/settling.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/pod_requests.hpp"
#include "model/data/json.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t maxNodesForVolumes = 8;

Value labelsToReach(const Object& volume) {
  Value labels;
  for (const Symbol key : {"topology.kubernetes.io/zone", "topology.kubernetes.io/region"}) {
    const std::string& zones = volume.labels()[key].text();
    if (!zones.empty()) labels = labels.with({key}, zones.substr(0, zones.find("__")));
  }
  const auto terms = volume.spec()["nodeAffinity"]["required"]["nodeSelectorTerms"].items();
  for (const Value& one :
       (terms.empty() ? volume.spec() : terms.front())["matchExpressions"].items()) {
    if (one["operator"] == "In")
      labels = labels.with({one["key"].symbol()}, one["values"].items().front());
  }
  return labels;
}

class NodeSetBuilder {
 public:
  NodeSetBuilder(World world, std::span<const Object> daemons, const SchedulerSetup& setup,
                 const search::Limits& limits)
      : setup_(setup), limits_(limits), implied_(std::move(world)) {
    implied_.objects.insert(implied_.objects.end(), daemons.begin(), daemons.end());
    addImpliedObjects(implied_, setup);
    // Devices are supplied once there are nodes, so they cannot decide which nodes are needed.
    for (Object& object : implied_.objects) {
      if (object.is(Kind::Pod)) object = object.with({"spec", "resourceClaims"}, {});
    }
    implied_.objects = settled(std::move(implied_.objects), setup);
    for (const Object& object : implied_.objects) {
      if (!object.is(Kind::Pod)) {
        cluster_.push_back(object);
      } else if (awaitsScheduling(object, setup)) {
        pending_.push_back(&object);
      } else if (!object.node.empty() && !object.finished) {
        assigned_.push_back(object);
      }
    }
    allocatable_ = Value::map({{"pods", Value::quantity(Number::of(std::max<std::int64_t>(
                                            110, std::ssize(pending_) + std::ssize(assigned_))))}});
    for (const Object* pod : pending_) prepareFor(*pod);
    for (const Object& pod : assigned_) prepareFor(pod);
  }

  std::vector<Object> run() {
    addNamedNodes();
    addNodesForVolumes();

    cluster_.insert(cluster_.end(), nodes_.begin(), nodes_.end());
    cluster_.insert(cluster_.end(), assigned_.begin(), assigned_.end());
    const auto keyOf = [](const Object& pod) { return equivalenceKey(pod, false); };
    for (const auto& replicas : groupBy(pending_, keyOf)) addNodesFor(replicas);
    return std::move(nodes_);
  }

 private:
  /// Prepares every node for the pod, with its topology keys and room for its requests. Each node
  /// has room for all the pods together, so that only their constraints keep them apart.
  void prepareFor(const Object& pod) {
    allocatable_ = plusRequests(allocatable_, pod.manifest);
    std::ranges::copy(topologyKeysOf(pod), std::inserter(keys_, keys_.end()));
  }

  /// Returns a node that is alone in its domain of every topology key.
  Object bareNode(Symbol name) const {
    Object node = blankObject({Kind::Node, {}, name}).with({"status", "allocatable"}, allocatable_);
    for (const Symbol key : keys_) node = node.with({"metadata", "labels", key}, name);
    return node;
  }

  /// Adds the nodes that the assigned pods name, with the labels that those pods select, and those
  /// that ResourceSlices name.
  void addNamedNodes() {
    std::map<Symbol, Object> named;

    for (const Object& pod : assigned_) {
      const auto [at, fresh] = named.try_emplace(pod.node);
      if (fresh) at->second = bareNode(pod.node);
      const Value affinity = withoutNodePin(pod).second.spec()["affinity"];
      const Value spec =
          Value::record({{"nodeSelector", pod.spec()["nodeSelector"]},
                         {"affinity", Value::record({{"nodeAffinity", affinity["nodeAffinity"]}})},
                         {"schedulerName", setup_.profiles.front().name}});
      if (!spec.has("nodeSelector") && spec["affinity"].size() == 0) continue;
      // This pod has only the node constraints, so that no other plugin shapes the node.
      const Object nodeConstraints = blankObject(pod.name).with({"spec"}, spec);
      at->second = NodeSynthesis{setup_, nodeConstraints, {}, limits_}.fitted(at->second);
    }
    for (const Object& slice : cluster_) {
      const Symbol name = slice.spec()["nodeName"].symbol();
      if (slice.is(Kind::ResourceSlice) && !name.empty()) named.try_emplace(name, bareNode(name));
    }
    for (const auto& [name, node] : named) nodes_.push_back(node);
  }

  /// Adds a node for each place that a volume is tied to, by its first term or by its labels.
  void addNodesForVolumes() {
    const auto user = std::ranges::find_if(
        pending_, [](const Object* pod) { return pod->spec().has("volumes"); });
    std::vector<Value> places;
    for (const Object& volume : cluster_) {
      const Value labels = volume.is(Kind::PersistentVolume) ? labelsToReach(volume) : Value();
      if (!labels.isNull()) appendUnique(places, labels);
    }
    places.resize(user == pending_.end() ? 0 : std::min(places.size(), maxNodesForVolumes));
    for (const Value& labels : places) {
      const Value& host = labels["kubernetes.io/hostname"];
      const Symbol name = host.isNull() ? freshName(**user) : host.symbol();
      const auto known = std::ranges::find(nodes_, ObjectKey{Kind::Node, {}, name}, &Object::name);
      Object& node = known == nodes_.end() ? nodes_.emplace_back(bareNode(name)) : *known;
      node = NodeSynthesis{setup_, **user, cluster_, limits_}.fitted(node);
      node = node.with({"metadata", "labels"}, merged(node.labels(), labels));
    }
  }

  /// Returns a name for a new node: an unused one that the pod asks for, or else "node-N".
  Symbol freshName(const Object& pod) const {
    const auto isFree = [&](Symbol name) {
      return std::ranges::none_of(nodes_, [&](const Object& one) { return one.name.name == name; });
    };
    const NodeSynthesis synthesis{setup_, pod, {}, limits_};
    for (const Symbol name : synthesis.wantedNames()) {
      if (isFree(name) &&
          synthesis.acceptingPlugins(bareNode(name)) > synthesis.acceptingPlugins(bareNode("?")))
        return name;
    }
    for (std::size_t i = 1;; ++i) {
      if (const Symbol name = "node-" + std::to_string(i); isFree(name)) return name;
    }
  }

  /// Returns, for each node, how many plugins reject the pod there.
  std::vector<std::ptrdiff_t> rejectionCounts(const Object& pod) const {
    const Snapshot cluster = snapshotOf(cluster_);
    const NodeVerdicts nodeVerdicts(*setup_.profileOf(pod), pod, cluster);
    std::vector<std::ptrdiff_t> counts;
    counts.reserve(nodes_.size());
    for (const Object& node : nodes_)
      counts.push_back(std::ranges::count_if(nodeVerdicts.on(node.manifest), std::not_fn(passes)));
    return counts;
  }

  /// Adds a node that is made to suit the pod, unless `wanted` of the existing nodes already suit
  /// it at least as well.
  void addNodeIfNeeded(const Object& pod, std::ptrdiff_t wanted) {
    if (std::ranges::count(rejectionCounts(pod), 0) >= wanted) return;
    const Object node =
        NodeSynthesis{setup_, pod, cluster_, limits_}.fitted(bareNode(freshName(pod)));
    nodes_.push_back(node);
    cluster_.push_back(node);
    const std::vector<std::ptrdiff_t> counts = rejectionCounts(pod);
    if (std::ranges::count_if(counts, [&](auto one) { return one <= counts.back(); }) <= wanted)
      return;
    nodes_.pop_back();
    cluster_.pop_back();
  }

  /// Adds nodes for a group of equivalent pods, and places the pods one by one so that the later
  /// ones see the earlier ones. It stops at the first pod that no node can be made to fit.
  void addNodesFor(const std::vector<const Object*>& replicas) {
    const bool isDaemon = controllerOf(*replicas.front()).starts_with("DaemonSet/");
    addNodeIfNeeded(*replicas.front(), 1);
    if (replicas.size() > 1 || isDaemon) addNodeIfNeeded(*replicas.front(), 2);
    for (const Object* pod : replicas) {
      if (limits_.isExpired()) return;
      addNodeIfNeeded(*pod, 1);
      const std::vector<std::ptrdiff_t> counts = rejectionCounts(*pod);
      const auto fit = std::ranges::find(counts, 0);
      if (fit == counts.end()) return;
      const Object& node = nodes_[static_cast<std::size_t>(fit - counts.begin())];
      cluster_.push_back(pod->with({"spec", "nodeName"}, node.name.name));
    }
  }

  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  /// A copy of the world with the DaemonSets' pods and the implied namespaces. pending_ points into
  /// it.
  World implied_;
  std::vector<const Object*> pending_;
  std::vector<Object> assigned_;

  Value allocatable_;
  std::set<Symbol> keys_;
  std::vector<Object> nodes_;
  /// The cluster so far: the new nodes, the assigned pods, the pending pods that have a node,
  /// and all other objects.
  std::vector<Object> cluster_;
};

}  // namespace

std::vector<std::string> addSyntheticNodes(World& world, std::span<const Object> daemons,
                                           const SchedulerSetup& setup,
                                           const search::Limits& limits) {
  const std::vector<Object> nodes = NodeSetBuilder(world, daemons, setup, limits).run();

  world.objects.insert(world.objects.begin(), nodes.begin(), nodes.end());
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const Object& node : nodes) names.push_back(node.name.name.text());
  return names;
}

}  // namespace schedcheck
