#include "checker/slicing/node_classes.hpp"

#include <algorithm>

#include "checker/changes/readers.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// What one plugin reads of nodes and of assigned pods.
struct Lens {
  FieldUses ofNode;
  FieldUses ofPod;
  /// It reads objects that can name a node, so no two nodes are the same to it.
  bool tellsNodesApart = false;
};

Lens lensOf(const Plugin& plugin, const PodContext& setting, const Snapshot& others,
            bool isTested) {
  ReadSet reads;
  addReads(plugin, setting.pod, others, Depth::Everything, reads);
  Lens lens{reads.of(Kind::Node), reads.of(Kind::Pod)};
  lens.ofPod.erase({"metadata", "uid"});
  if (!isTested) return lens;
  lens.tellsNodesApart =
      plugin.isOutOfProcess() ||
      std::ranges::any_of(reads.ofKind,
                          [](const auto& one) { return one.first > Kind::Namespace; }) ||
      !namesComparedIn(reads).empty();
  // Which keys it looks up can depend on nodes and pods, of which `others` has none.
  for (FieldUses* uses : {&lens.ofNode, &lens.ofPod}) {
    for (auto& [pattern, use] : *uses) use.isWhole |= use.type->shape == Type::Shape::Map;
  }
  return lens;
}

/// The name of the object's node is left out, also where a label repeats it.
std::string viewThrough(const FieldUses& uses, const Object& object, Symbol node) {
  std::string text = compactJson(readPart(object, uses));
  const std::string name = compactJson(node);
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at))
    text.replace(at, name.size(), "$");
  return text;
}

/// By plugin: whether it is under test, and what it reads.
using Lenses = std::vector<std::pair<bool, Lens>>;

/// What the plugins can tell of the site. One pod of each kind that they tell apart joins `unlike`.
std::string classOf(const Site& site, const Lenses& lenses, const PodContext& setting,
                    const SchedulerSetup& setup, std::vector<const Object*>& unlike) {
  const Symbol node = site.node->name.name;
  std::string key = site.kind;
  std::map<const Object*, std::string> views;
  for (const Object* pod : site.pods)
    views[pod] = pod->name.space == setting.pod.name.space ? "+" : "";
  for (std::size_t id = 0; id < lenses.size(); ++id) {
    const auto& [tested, lens] = lenses[id];
    if (!tested && (site.rejectors & only(static_cast<PluginId>(id))) == 0) continue;
    key += viewThrough(lens.ofNode, *site.node, node) + (lens.tellsNodesApart ? node.text() : "");
    for (const Object* pod : site.linchpins) key += viewThrough(lens.ofPod, *pod, pod->node);
    if (!tested) continue;
    for (const Object* pod : site.pods)
      views[pod] += lens.tellsNodesApart ? pod->name.text() : viewThrough(lens.ofPod, *pod, node);
  }
  std::multiset<std::string> all;
  for (const Object* pod : site.pods) {
    if (!all.contains(views[pod])) appendUnique(unlike, pod);
    if (!all.contains(views[pod]) || !setup.pluginFiles.empty()) all.insert(views[pod]);
  }
  for (const std::string& view : all) key += "|" + view;
  return key;
}

}  // namespace

std::vector<Representative> representativesOf(const PodContext& setting,
                                              const std::vector<Site>& sites,
                                              const SchedulerSetup& setup) {
  std::vector<const Object*> rest;
  for (const Object& object : setting.objects) {
    if (!object.is(Kind::Node) && !object.is(Kind::Pod)) rest.push_back(&object);
  }
  const Snapshot others(rest);
  Lenses lenses;
  for (const PluginPtr& plugin : setup.profileOf(setting.pod)->plugins) {
    const bool tested = isTested(setup, plugin->name());
    lenses.emplace_back(tested, lensOf(*plugin, setting, others, tested));
  }
  std::vector<Representative> representatives;
  std::set<std::string> classes;
  for (const Site& site : sites) {
    Representative representative{&site, site.linchpins};
    const std::string key = classOf(site, lenses, setting, setup, representative.pods);
    if (classes.insert(key).second) representatives.push_back(std::move(representative));
  }
  return representatives;
}

}  // namespace schedcheck
