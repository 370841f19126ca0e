#include "checker/explain/causes.hpp"

#include <fmt/format.h>

#include "checker/changes/storage_objects.hpp"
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
      {"affinity", "its topology domain has no pod that the pod's affinity asks for"},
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
    for (const Object* other : related)
      conflicts_[key][domainOf(*nodes_.at(other->node), key)].push_back(other);
  }
}

/// The plugin is asked about each taint alone.
std::string Causes::taintOn(PluginId plugin, const Object& node) const {
  const auto cycle = profile_.plugins[plugin]->beginCycle(pod_, cluster_);
  std::vector<std::string> taints;
  for (const Value& taint : node.spec()["taints"].items()) {
    const Value alone = node.manifest.with({"spec", "taints"}, Value::list({taint}));
    if (cycle->run(ExtensionPoint::Filter, alone).ok()) continue;
    const std::string& value = taint["value"].text();
    taints.push_back(taint["key"].text() + (value.empty() ? "" : "=" + value) + ":" +
                     taint["effect"].text());
  }
  return "the pod does not tolerate its taint " + join(taints, " or ");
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

Cause Causes::resourcesOn(PluginId plugin, Symbol rule, const Object& node) const {
  Cause cause;
  Value used;
  const auto here = podsByNode_.find(node.name.name);
  if (rule == "insufficient" && here != podsByNode_.end()) {
    for (const Object* other : here->second) {
      used = plusRequests(used, other->manifest);
      if (std::ranges::count(nominated_, other) > 0) cause.pods.push_back(other);
    }
  }
  // The plugin may be configured to ignore a resource, so it is asked about a node that lacks no
  // other.
  const Value requests = podRequests(pod_.manifest);
  const auto isIgnored = [&](Symbol name) {
    Value::Entries plenty{{"pods", Value::count(1'000'000)}};
    for (const Symbol other : requests.keys())
      plenty.emplace_back(other, Value::count(other == name ? 0 : std::int64_t{1} << 50U));
    const Value only = node.manifest.with({"status", "allocatable"}, Value::map(plenty));
    return profile_.plugins[plugin]
        ->beginCycle(pod_, cluster_)
        ->run(ExtensionPoint::Filter, only)
        .ok();
  };
  std::vector<std::string> lacking;
  for (const auto& [name, amount] : requests.entries()) {
    if (amount.number() > Number{} &&
        amount.number() + used[name].number() > node.status()["allocatable"][name].number() &&
        !(isExtendedResource(name) && isIgnored(name)))
      lacking.push_back(
          fmt::format("{} for a request of {}", name.text(),
                      amount.text().empty() ? formatQuantity(amount.number()) : amount.text()));
  }
  cause.text =
      fmt::format("it has too little {} {}{}", rule == "insufficient" ? "free" : "allocatable",
                  lacking.empty() ? "room" : join(lacking, " and "),
                  cause.pods.empty() ? "" : ", counting the pods nominated to it");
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

std::string Causes::claimsOf(const std::string& plugin, Symbol rule) const {
  std::vector<ObjectKey> claims = claimsNamedBy(pod_);
  std::ranges::copy(dependentsOf(pod_), std::back_inserter(claims));
  std::erase_if(claims, [&](const ObjectKey& claim) {
    const auto isSame = [&](const Value& one) { return Object(one).name == claim; };
    return (claim.kind == Kind::PersistentVolumeClaim) == (plugin == "DynamicResources") ||
           (rule == "claim-missing" &&
            std::ranges::any_of(cluster_.all(claim.kind).items(), isSame));
  });
  return join(mapToVector(claims, &ObjectKey::text));
}

Cause Causes::of(PluginId plugin, Symbol rule, Symbol name) const {
  const std::string& owner = profile_.nameOf(plugin);
  const std::string& id = rule.text();
  if (std::ranges::count(defaultPluginNames(), owner) == 0) return {"its rule " + quote(id)};
  if (const auto phrase = phrasesByRule().find(id); phrase != phrasesByRule().end())
    return {fmt::format(fmt::runtime(phrase->second), claimsOf(owner, rule))};
  if (id == "gated") {
    const auto gates = mapToVector(pod_.spec()["schedulingGates"].items(),
                                   [](const Value& gate) { return gate["name"].text(); });
    return {"it has the scheduling gate " + join(gates, " and ")};
  }
  if (name.empty()) return {"its rule " + quote(id)};
  const Object& node = *nodes_.at(name);
  if (id == "untolerated") return {taintOn(plugin, node)};
  if (owner == "NodeAffinity") return {selectorOn(node)};
  if (owner == "NodeResourcesFit") return resourcesOn(plugin, rule, node);
  if (id.ends_with("key-missing")) return {missingKeysOn(node)};
  if (id.ends_with("anti-affinity") || id == "port-in-use")
    return conflictOn(node, id == "port-in-use");
  if (id == "skew") {
    std::vector<std::string> constraints;
    for (const Value& one : pod_.spec()["topologySpreadConstraints"].items()) {
      if (one["whenUnsatisfiable"].text() == "ScheduleAnyway") continue;
      constraints.push_back(fmt::format(" of {} over {}", one["maxSkew"].number().whole(),
                                        one["topologyKey"].text()));
    }
    return {"the pod would exceed the maxSkew" + join(constraints, " or")};
  }
  if (id == outsideNodeSet) return {"it is not among the nodes that the plugin's PreFilter allows"};
  return {"its rule " + quote(id)};
}

}  // namespace schedcheck
