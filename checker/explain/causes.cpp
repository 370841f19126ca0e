#include "checker/explain/causes.hpp"

#include <fmt/format.h>

#include "checker/changes/storage_objects.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/dependents.hpp"
#include "model/api/pod_requests.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The phrases that need no more than the rule's name. "{}" stands for the pod's claims.
const std::map<std::string, std::string>& phrasesByRule() {
  static const std::map<std::string, std::string> phrases{
      {"cordoned", "it is cordoned"},
      {"other-node", "the pod names another node"},
      {"added-affinity", "it does not match the addedAffinity of the scheduler's profile"},
      {"conflicting-names", "the pod's node affinity asks for several node names at once"},
      {"no-slot", "it has as many pods as it allows"},
      {"feature-missing", "it does not declare a feature that the pod needs"},
      {"claim-missing", "a claim of the pod does not exist ({})"},
      {"claim-unresolved", "a claim of the pod does not exist yet, or is being deleted ({})"},
      {"claim-lost", "a claim of the pod has lost its volume ({})"},
      {"claim-terminating", "a claim of the pod is being deleted ({})"},
      {"foreign-claim", "a claim of the pod belongs to another pod ({})"},
      {"claim-unbound", "a claim of the pod has yet to be bound ({})"},
      {"claim-in-use", "another pod uses a ReadWriteOncePod claim of the pod ({})"},
      {"disk-in-use", "another pod on it uses the same disk"},
      {"volume-missing", "the volume of a claim does not exist ({})"},
      {"volume-node-affinity", "it cannot reach the volume of a claim ({})"},
      {"volume-zone", "it is not in the zone of a claim's volume ({})"},
      {"other-node-selected", "a volume is being provisioned for another node ({})"},
      {"no-volume", "no volume can be found or provisioned for it ({})"},
      {"volume-limit", "it can attach no more volumes ({})"},
      {"class-missing", "the DeviceClass of a claim does not exist ({})"},
      {"no-devices", "it has no free devices that suit the pod's claims ({})"},
      {"claim-elsewhere", "the devices of a claim are allocated on another node ({})"}};
  return phrases;
}

Symbol domainOf(const Object& node, Symbol topologyKey) {
  return topologyKey.empty() ? node.name.name : node.labels()[topologyKey].symbol();
}

/// Spells a requirement of a node selector as kubectl does.
std::string requirementText(const Value& requirement) {
  const std::string values = join(textsOf(requirement["values"]), ",");
  return requirement["key"].text() + " " + requirement["operator"].text() +
         (values.empty() ? "" : " (" + values + ")");
}

std::string selectorText(const Value& selector) {
  std::vector<std::string> parts =
      mapToVector(selector["matchExpressions"].items(), requirementText);
  for (const auto& [key, value] : selector["matchLabels"].entries())
    parts.push_back(key.text() + "=" + value.text());
  return quote(join(parts, ","));
}

}  // namespace

bool hasClaims(const Object& pod) {
  return !claimsNamedBy(pod).empty() || !dependentsOf(pod).empty();
}

Causes::Causes(const Profile& profile, const Object& pod, const Snapshot& cluster,
               const std::vector<const Object*>& objects,
               const std::vector<const Object*>& nominated)
    : profile_(profile), pod_(pod), cluster_(cluster), nominated_(nominated) {
  std::vector<const Object*> pods = nominated;
  for (const Object* object : objects) {
    if (object->is(Kind::Node)) nodes_[object->name.name] = object;
    if (object->is(Kind::Pod)) pods.push_back(object);
  }
  std::erase_if(pods, [&](const Object* one) { return !nodes_.contains(one->node); });
  for (const Object* other : pods) podsByNode_[other->node].push_back(other);
  for (const auto& [key, type, related] : relationsOf(pod, pods)) {
    if (type != PodRelation::Type::Conflict) continue;
    for (const Object* other : related) {
      if (conflictsWith(*other, key.empty() ? "NodePorts" : "InterPodAffinity"))
        conflicts_[key][domainOf(*nodes_.at(other->node), key)].push_back(other);
    }
  }
}

Status Causes::statusOf(PluginId plugin, const Object& pod, const Snapshot& cluster,
                        const Value& node) const {
  const auto cycle = profile_.plugins[plugin]->beginCycle(pod, cluster);
  if (node.isNull()) return cycle->run(ExtensionPoint::PreEnqueue, {});
  const auto [status, nodes] =
      profile_.runs(plugin, ExtensionPoint::PreFilter) ? cycle->preFilter() : PreFilterResult{};
  if (!status.ok()) return status.code == Code::Skip ? Status{} : status;
  return cycle->run(ExtensionPoint::Filter, node);
}

/// A relation only says which pods may conflict. The plugin decides, on a node with that pod alone.
bool Causes::conflictsWith(const Object& other, const std::string& plugin) const {
  const auto found = std::ranges::find(profile_.plugins, plugin, &Plugin::name);
  if (found == profile_.plugins.end()) return false;
  const Object& node = *nodes_.at(other.node);
  Objects objects{node, other};
  for (const Value& space : cluster_.all(Kind::Namespace).items()) {
    if (nameOf(space) == other.name.ns || nameOf(space) == pod_.name.ns)
      objects.emplace_back(space);
  }
  return !statusOf(static_cast<PluginId>(found - profile_.plugins.begin()),
                   pod_.with({"spec", "affinity", "podAffinity"}, {}), snapshotOf(objects),
                   node.manifest)
              .ok();
}

/// The plugin is asked about each taint alone.
std::string Causes::taintOn(PluginId plugin, const Object& node) const {
  const auto cycle = profile_.plugins[plugin]->beginCycle(pod_, cluster_);
  std::vector<std::string> taints;
  for (const Value& taint : node.spec()["taints"].items()) {
    const Value alone = node.manifest.with({"spec", "taints"}, Value::list({taint}));
    if (cycle->run(ExtensionPoint::Filter, alone).ok()) continue;
    taints.push_back(taintText(taint));
  }
  return "the pod does not tolerate its taint " + join(taints, " and ");
}

std::string Causes::selectorOn(const Object& node) const {
  std::vector<std::string> labels;
  for (const auto& [key, value] : pod_.spec()["nodeSelector"].entries()) {
    if (node.labels()[key] != value) labels.push_back(key.text() + "=" + value.text());
  }
  if (!labels.empty()) return "it lacks " + join(labels, " and ") + " of the pod's nodeSelector";
  std::vector<std::string> terms;
  for (const Value& term : pod_.manifest.at(nodeAffinityTermsPath()).items()) {
    const Value all = term["matchExpressions"].concatenated(term["matchFields"].items());
    terms.push_back(join(mapToVector(all.items(), requirementText), " and "));
  }
  return "it does not match the pod's node affinity, " + join(terms, ", or ");
}

Cause Causes::resourcesOn(PluginId plugin, const Object& node) const {
  const Value requests = podRequests(pod_.manifest);
  // The plugin may be configured to ignore a resource, so it is asked about a node that lacks no
  // other.
  const auto isIgnored = [&](Symbol name) {
    Value::Entries plenty{{"pods", Value::count(1'000'000)}};
    for (const Symbol other : requests.keys())
      plenty.emplace_back(other, Value::count(other == name ? 0 : std::int64_t{1} << 50U));
    const Value only = node.manifest.with({"status", "allocatable"}, Value::map(plenty));
    return statusOf(plugin, pod_, cluster_, only).ok();
  };
  const auto lackingBeside = [&](const Value& used) {
    std::vector<std::string> lacking;
    for (const auto& [name, amount] : requests.entries()) {
      if (amount.number() > Number{} &&
          amount.number() + used[name].number() > node.status()["allocatable"][name].number() &&
          !(isExtendedResource(name) && isIgnored(name)))
        lacking.push_back(name.text() + " for a request of " + formatQuantity(amount.number()));
    }
    return join(lacking, " and ");
  };
  if (const std::string lacking = lackingBeside({}); !lacking.empty())
    return {"it has too little allocatable " + lacking};
  Cause cause;
  Value used;
  if (const auto here = podsByNode_.find(node.name.name); here != podsByNode_.end()) {
    for (const Object* other : here->second) {
      used = plusRequests(used, other->manifest);
      if (std::ranges::count(nominated_, other) > 0) cause.pods.push_back(other);
    }
  }
  const std::string lacking = lackingBeside(used);
  cause.text = "it has too little free " + (lacking.empty() ? "room" : lacking) +
               (cause.pods.empty() ? "" : ", counting the pods nominated to it");
  return cause;
}

std::string Causes::missingKeysOn(const Object& node) const {
  std::vector<std::string> keys;
  for (const Symbol key : topologyKeysOf(pod_)) {
    if (!node.labels().has(key)) appendUnique(keys, key.text());
  }
  return "it lacks the topology label " + join(keys, " and ");
}

Cause Causes::conflictOn(const Object& node, bool isOfPorts) const {
  Cause cause{isOfPorts ? "another pod on it has the host port" : "anti-affinity with a pod"};
  std::vector<std::string> keys;
  for (const auto& [key, domains] : conflicts_) {
    const auto here = domains.find(domainOf(node, key));
    if (key.empty() != isOfPorts || here == domains.end() || here->first.empty()) continue;
    keys.push_back(key.text());
    std::ranges::copy(here->second, std::back_inserter(cause.pods));
  }
  if (!isOfPorts && !keys.empty()) cause.text += " that has the same " + join(keys, " or ");
  return cause;
}

std::string Causes::describeClaim(const ObjectKey& name, Symbol rule) const {
  const auto named = [&](Kind kind, Symbol space, Symbol wanted) {
    const auto all = cluster_.all(kind).items();
    const auto found = std::ranges::find_if(all, [&](const Value& one) {
      return nameOf(one) == wanted && one["metadata"]["namespace"].symbol() == space;
    });
    return found == all.end() ? Value() : *found;
  };
  const Value spec = named(name.kind, name.ns, name.name)["spec"];
  if (name.kind != Kind::PersistentVolumeClaim || spec.isNull()) return name.text();
  if (spec.has("volumeName")) return name.text() + ", whose volume is " + spec["volumeName"].text();
  if (rule != "claim-unbound" && rule != "no-volume") return name.text();
  const Symbol storageClass = spec["storageClassName"].symbol();
  if (storageClass.empty()) return name.text() + ", which has no StorageClass";
  return name.text() + ", whose StorageClass " +
         (named(Kind::StorageClass, {}, storageClass).isNull()
              ? storageClass.text() + " does not exist"
              : "is " + storageClass.text());
}

/// The plugin is asked about each claim alone. If none fails by itself, they do so together.
std::string Causes::claimsAtFault(PluginId plugin, Symbol rule, Symbol node) const {
  const Path list{"spec",
                  profile_.nameOf(plugin) == "DynamicResources" ? "resourceClaims" : "volumes"};
  std::vector<std::string> all;
  std::vector<std::string> atFault;
  for (const Value& item : pod_.manifest.at(list).items()) {
    const Object alone = pod_.with({"spec", "resourceClaims"}, {})
                             .with({"spec", "volumes"}, {})
                             .with(list, Value::list({item}));
    std::vector<ObjectKey> claims = claimsNamedBy(alone);
    if (claims.empty()) claims = dependentsOf(alone);
    if (claims.empty()) continue;
    all.push_back(describeClaim(claims.front(), rule));
    if (statusOf(plugin, alone, cluster_, node.empty() ? Value() : nodes_.at(node)->manifest)
            .rule == rule)
      atFault.push_back(all.back());
  }
  return join(atFault.empty() ? all : atFault, "; ");
}

Cause Causes::of(PluginId plugin, Symbol rule, Symbol name) const {
  const std::string& owner = profile_.nameOf(plugin);
  const std::string& id = rule.text();
  if (std::ranges::count(defaultPluginNames(), owner) == 0) return {"its rule " + quote(id)};
  if (const auto phrase = phrasesByRule().find(id); phrase != phrasesByRule().end())
    return {phrase->second.ends_with("({})")
                ? fmt::format(fmt::runtime(phrase->second), claimsAtFault(plugin, rule, name))
                : phrase->second};
  if (id == "gated") {
    const auto gates = mapToVector(pod_.spec()["schedulingGates"].items(),
                                   [](const Value& gate) { return gate["name"].text(); });
    return {"it has the scheduling gate " + join(gates, " and ")};
  }
  if (name.empty()) return {"its rule " + quote(id)};
  const Object& node = *nodes_.at(name);
  if (id == "untolerated") return {taintOn(plugin, node)};
  if (owner == "NodeAffinity") return {selectorOn(node)};
  if (owner == "NodeResourcesFit") return resourcesOn(plugin, node);
  if (id.ends_with("key-missing")) return {missingKeysOn(node)};
  if (id.ends_with("anti-affinity") || id == "port-in-use")
    return conflictOn(node, id == "port-in-use");
  if (id == "affinity") {
    const auto describe = [](const Value& term) {
      return fmt::format("with the same {} matches {}", term["topologyKey"].text(),
                         selectorText(term["labelSelector"]));
    };
    return {"the pod's affinity needs that a pod " +
            join(mapToVector(requiredTerms(pod_, "podAffinity"), describe), " and one ")};
  }
  if (id == "skew") {
    std::vector<std::string> constraints;
    for (const Value& one : strictSpreads(pod_)) {
      constraints.push_back(fmt::format(" of {} over {}", one["maxSkew"].number().whole(),
                                        one["topologyKey"].text()));
    }
    return {"the pod would exceed the maxSkew" + join(constraints, " or")};
  }
  if (id == outsideNodeSet) return {"it is not among the nodes that the plugin's PreFilter allows"};
  return {"its rule " + quote(id)};
}

}  // namespace schedcheck
