#include "checker/workloads/synthetic_nodes.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/changes/node_synthesis.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/pod_requests.hpp"
#include "model/data/json.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

class NodeMaker {
 public:
  NodeMaker(World world, std::span<const Object> daemons, const SchedulerSetup& setup,
            const search::Limits& limits)
      : setup_(setup), limits_(limits), implied_(std::move(world)) {
    implied_.objects.insert(implied_.objects.end(), daemons.begin(), daemons.end());
    addImplied(implied_, setup);
    for (const Object& object : implied_.objects) {
      if (!object.is(Kind::Pod)) {
        rest_.push_back(object);
      } else if (awaitsScheduling(object, setup)) {
        pending_.push_back(&object);
      } else if (!object.node.empty() && !object.finished) {
        placed_.push_back(object);
      }
    }
    allocatable_ = Value::map({{"pods", Value::quantity(Number::of(std::max<std::int64_t>(
                                            110, std::ssize(pending_) + std::ssize(placed_))))}});
    for (const Object* pod : pending_) note(*pod);
    for (const Object& pod : placed_) note(pod);
  }

  std::vector<Object> run() {
    addNamedNodes();
    scene_ = rest_;
    scene_.insert(scene_.end(), nodes_.begin(), nodes_.end());
    scene_.insert(scene_.end(), placed_.begin(), placed_.end());
    const auto likeness = [](const Object& pod) { return likenessOf(pod, false); };
    for (const auto& alike : groupBy(pending_, likeness)) accommodate(alike);
    return std::move(nodes_);
  }

 private:
  /// Every node has room for all the pods together, so that only their constraints keep them apart.
  void note(const Object& pod) {
    allocatable_ = plusRequests(allocatable_, pod.manifest);
    std::ranges::copy(topologyKeysOf(pod), std::inserter(keys_, keys_.end()));
  }

  /// It is alone in its domain of every topology key.
  Object bareNode(Symbol name) const {
    Object node = blankObject({Kind::Node, {}, name}).with({"status", "allocatable"}, allocatable_);
    for (const Symbol key : keys_) node = node.with({"metadata", "labels", key}, name);
    return node;
  }

  /// The nodes that placed pods name, with the labels that those pods select.
  void addNamedNodes() {
    std::map<Symbol, Object> named;

    for (const Object& pod : placed_) {
      const auto [at, fresh] = named.try_emplace(pod.node);
      if (fresh) at->second = bareNode(pod.node);
      const Value affinity = withoutNodePin(pod).second.spec()["affinity"];
      const Value spec =
          Value::record({{"nodeSelector", pod.spec()["nodeSelector"]},
                         {"affinity", Value::record({{"nodeAffinity", affinity["nodeAffinity"]}})},
                         {"schedulerName", setup_.profiles.front().name}});
      if (!spec.has("nodeSelector") && spec["affinity"].size() == 0) continue;
      const Object chooser = blankObject(pod.name).with({"spec"}, spec);
      at->second = NodeSynthesis{setup_, chooser, {}, limits_}.repaired(at->second);
    }
    for (const auto& [name, node] : named) nodes_.push_back(node);
  }

  /// A new node has the name that the pod asks for, if it asks for one.
  Symbol freshName(const Object& pod) const {
    const auto isFree = [&](Symbol name) {
      return std::ranges::none_of(nodes_, [&](const Object& one) { return one.name.name == name; });
    };
    const NodeSynthesis synthesis{setup_, pod, {}, limits_};
    for (const Symbol name : synthesis.wantedNames()) {
      if (isFree(name) && synthesis.approval(bareNode(name)) > synthesis.approval(bareNode("?")))
        return name;
    }
    for (std::size_t i = 1;; ++i) {
      if (const Symbol name = "node-" + std::to_string(i); isFree(name)) return name;
    }
  }

  /// For each node, how many plugins reject the pod.
  std::vector<std::ptrdiff_t> objections(const Object& pod) const {
    const Snapshot cluster = snapshotOf(scene_);
    const NodeVerdicts panel(*setup_.profileOf(pod), pod, cluster);
    std::vector<std::ptrdiff_t> counts;
    counts.reserve(nodes_.size());
    for (const Object& node : nodes_)
      counts.push_back(std::ranges::count_if(panel.on(node.manifest), std::not_fn(passes)));
    return counts;
  }

  /// Adds a node unless `wanted` of those that are there suit the pod as well as a new one would.
  void offerNode(const Object& pod, std::ptrdiff_t wanted) {
    if (std::ranges::count(objections(pod), 0) >= wanted) return;
    const Object node =
        NodeSynthesis{setup_, pod, scene_, limits_}.repaired(bareNode(freshName(pod)));
    nodes_.push_back(node);
    scene_.push_back(node);
    const std::vector<std::ptrdiff_t> counts = objections(pod);
    if (std::ranges::count_if(counts, [&](auto one) { return one <= counts.back(); }) <= wanted)
      return;
    nodes_.pop_back();
    scene_.pop_back();
  }

  void accommodate(const std::vector<const Object*>& alike) {
    const bool isDaemon = controllerOf(*alike.front()).starts_with("DaemonSet/");
    offerNode(*alike.front(), 1);
    if (alike.size() > 1 || isDaemon) offerNode(*alike.front(), 2);
    for (const Object* pod : alike) {
      if (limits_.isExpired()) return;
      offerNode(*pod, 1);
      const std::vector<std::ptrdiff_t> counts = objections(*pod);
      const auto fit = std::ranges::find(counts, 0);
      if (fit == counts.end()) return;
      const Object& node = nodes_[static_cast<std::size_t>(fit - counts.begin())];
      scene_.push_back(pod->with({"spec", "nodeName"}, node.name.name));
    }
  }

  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  World implied_;
  std::vector<const Object*> pending_;
  std::vector<Object> placed_;
  std::vector<Object> rest_;
  Value allocatable_;
  std::set<Symbol> keys_;
  std::vector<Object> nodes_;
  /// All objects, with the pending pods as far as they have been placed.
  std::vector<Object> scene_;
};

}  // namespace

std::vector<std::string> makeUpNodes(World& world, std::span<const Object> daemons,
                                     const SchedulerSetup& setup, const search::Limits& limits) {
  const std::vector<Object> nodes = NodeMaker(world, daemons, setup, limits).run();

  world.objects.insert(world.objects.begin(), nodes.begin(), nodes.end());
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const Object& node : nodes) names.push_back(node.name.name.text());
  return names;
}

}  // namespace schedcheck
