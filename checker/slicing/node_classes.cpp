#include "checker/slicing/node_classes.hpp"

#include <algorithm>

#include "checker/changes/plugin_reads.hpp"
#include "model/api/dependents.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// What one plugin reads of nodes and of assigned pods.
struct PluginView {
  FieldUses ofNode;
  FieldUses ofPod;
  bool isTested = false;
  /// The plugin may depend on a node's identity, so every node is a class of its own. That is
  /// assumed if it runs out of process, compares node names, or reads objects that could name a
  /// node.
  bool tellsNodesApart = false;
  /// By the name of a node: what it reads of the volumes and devices that are tied to that node.
  std::map<Symbol, std::multiset<std::string>> ofStorage = {};
};

/// Returns the values that are read from the object, as text. The name of its node is masked
/// wherever it occurs, so that a hostname label does not make every node unique.
std::string readValuesText(const FieldUses& uses, const Object& object, Symbol node) {
  std::string text = compactJson(valuesRead(object, uses));
  const std::string name = compactJson(node);
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at))
    text.replace(at, name.size(), "$");
  return text;
}

void collectNodesNamed(const Value& value, const std::map<Symbol, Symbol>& nodes,
                       std::set<Symbol>& found) {
  if (const auto node = nodes.find(value.symbol()); node != nodes.end()) found.insert(node->second);
  for (const Value& item : value.items()) collectNodesNamed(item, nodes, found);
}

/// An object is tied to a node if it mentions the node's name or hostname, as a local volume and a
/// ResourceSlice do. A volume that is bound to another pod's claim does not count.
void addStorageViews(const PodContext& context, const PluginReads& reads, PluginView& pluginView) {
  if (!context.pod.spec().has("volumes") && !context.pod.spec().has("resourceClaims")) return;
  std::map<Symbol, Symbol> nodes;
  for (const Object& node : context.objects) {
    if (!node.is(Kind::Node)) continue;
    nodes[node.name.name] = node.name.name;
    nodes[node.labels()["kubernetes.io/hostname"].symbol()] = node.name.name;
  }
  nodes.erase(Symbol());
  for (const auto& [kind, allUses] : reads.ofKind) {
    if (!isStorageOrDevice(kind)) continue;
    FieldUses uses = allUses;
    std::erase_if(uses, [](const auto& use) {
      return use.first == Path{"metadata", "name"} || use.first == Path{"metadata", "uid"};
    });
    for (const Object& object : context.objects) {
      if (!object.is(kind) ||
          (object.spec().has("claimRef") && !reads.lookedUp.contains(claimOf(object))))
        continue;
      std::set<Symbol> tied;
      collectNodesNamed(object.manifest, nodes, tied);
      for (const Symbol node : tied)
        pluginView.ofStorage[node].insert(info(kind).name + readValuesText(uses, object, node));
    }
  }
}

PluginView pluginViewOf(const Plugin& plugin, const PodContext& context, const Snapshot& others,
                        bool isTested) {
  PluginReads reads;
  addReads(plugin, context.pod, others, Depth::Everything, reads);
  PluginView pluginView{reads.of(Kind::Node), reads.of(Kind::Pod), isTested};
  pluginView.ofPod.erase({"metadata", "uid"});
  addStorageViews(context, reads, pluginView);
  if (!isTested) return pluginView;
  pluginView.tellsNodesApart =
      plugin.isOutOfProcess() ||
      std::ranges::any_of(reads.ofKind,
                          [](const auto& one) { return one.first > Kind::Namespace; }) ||
      !nodeNamesIn(reads).empty();
  // The keys that the plugin looks up in a map can depend on nodes and pods, and `others` has none
  // of those. So every map that it reads counts as read whole.
  for (FieldUses* uses : {&pluginView.ofNode, &pluginView.ofPod}) {
    for (auto& [pattern, use] : *uses) use.isWhole |= use.type->shape == Type::Shape::Map;
  }
  return pluginView;
}

/// Returns a key that is equal for the nodes of one class. `lenses` is indexed by PluginId. For
/// each set of the node's pods that look the same to the plugins, one is added to `distinctPods`.
std::string classKey(const NodeProfile& nodeProfile, const std::vector<PluginView>& pluginViews,
                     const PodContext& context, const SchedulerSetup& setup,
                     std::vector<const Object*>& distinctPods) {
  const Symbol node = nodeProfile.node->name.name;
  std::string key = nodeProfile.group;
  std::map<const Object*, std::string> views;
  for (const Object* pod : nodeProfile.pods)
    views[pod] = pod->name.ns == context.pod.name.ns ? "+" : "";
  for (std::size_t id = 0; id < pluginViews.size(); ++id) {
    const PluginView& pluginView = pluginViews[id];
    if (!pluginView.isTested && (nodeProfile.rejectors & only(static_cast<PluginId>(id))) == 0)
      continue;
    key += readValuesText(pluginView.ofNode, *nodeProfile.node, node) +
           (pluginView.tellsNodesApart ? node.text() : "");
    if (const auto tied = pluginView.ofStorage.find(node); tied != pluginView.ofStorage.end())
      key += join({tied->second.begin(), tied->second.end()});
    for (const Object* pod : nodeProfile.blockingPods)
      key += readValuesText(pluginView.ofPod, *pod, pod->node);
    if (!pluginView.isTested) continue;
    for (const Object* pod : nodeProfile.pods)
      views[pod] += pluginView.tellsNodesApart ? pod->name.text()
                                               : readValuesText(pluginView.ofPod, *pod, node);
  }
  std::multiset<std::string> all;
  for (const Object* pod : nodeProfile.pods) {
    if (!all.contains(views[pod])) appendUnique(distinctPods, pod);
    // A plugin under test may count pods, so with one the number of equal pods matters too.
    if (!all.contains(views[pod]) || !setup.pluginFiles.empty()) all.insert(views[pod]);
  }
  for (const std::string& view : all) key += "|" + view;
  return key;
}

}  // namespace

std::size_t changesToFeasible(const NodeProfile& nodeProfile) {
  return nodeProfile.resolvingLabels.empty() ? nodeProfile.rejectionCount : 1;
}

std::vector<const NodeProfile*> oneNodePerGroup(const std::vector<NodeProfile>& nodeProfiles,
                                                const Object& pod) {
  std::vector<const NodeProfile*> all = pointersTo(nodeProfiles);
  std::ranges::stable_sort(all, {}, [](const NodeProfile* nodeProfile) {
    return std::tuple(nodeProfile->rejectionCount, nodeProfile->resolvingLabels.empty(),
                      nodeProfile->hasTooManyBlockers, nodeProfile->spreadCount,
                      nodeProfile->blockingPods.size());
  });
  std::set<std::string> groups;
  std::erase_if(all, [&](const NodeProfile* nodeProfile) {
    return !groups.insert(nodeProfile->group).second;
  });
  std::set<std::string> verdicts;
  const auto repeats = std::ranges::stable_partition(all, [&](const NodeProfile* nodeProfile) {
    return verdicts.insert(nodeProfile->verdicts + nodeProfile->resolvingLabels).second;
  });
  const std::set<const NodeProfile*> repeated(repeats.begin(), repeats.end());
  std::ranges::stable_sort(all, {}, [&](const NodeProfile* nodeProfile) {
    return std::pair(changesToFeasible(*nodeProfile), repeated.contains(nodeProfile));
  });
  const auto chosen =
      std::ranges::find_if(all, [](const NodeProfile* one) { return !one->victims.empty(); });
  if (chosen == all.end()) return all;
  std::rotate(all.begin(), chosen, chosen + 1);
  std::erase_if(all, [&](const NodeProfile* nodeProfile) {
    const auto hasLowerPriority = [&](const Object* other) {
      return other->priority < pod.priority;
    };
    return nodeProfile->victims.empty() &&
           std::ranges::any_of(nodeProfile->blockingPods, hasLowerPriority);
  });
  return all;
}

std::vector<Representative> representativesOf(const PodContext& context,
                                              const std::vector<NodeProfile>& nodeProfiles,
                                              const SchedulerSetup& setup) {
  const Snapshot others(context.otherObjects());
  std::vector<PluginView> pluginViews;
  for (const PluginPtr& plugin : setup.profileOf(context.pod)->plugins)
    pluginViews.push_back(pluginViewOf(*plugin, context, others, isTested(setup, plugin->name())));
  std::vector<Representative> representatives;
  std::set<std::string> classes;
  for (const NodeProfile& nodeProfile : nodeProfiles) {
    Representative representative{&nodeProfile, nodeProfile.blockingPods};
    const std::string key = classKey(nodeProfile, pluginViews, context, setup, representative.pods);
    if (classes.insert(key).second) representatives.push_back(std::move(representative));
  }
  return representatives;
}

}  // namespace schedcheck
