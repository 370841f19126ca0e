#include "checker/workloads/pod_constraints.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/api/pod_requests.hpp"
#include "model/api/workload.hpp"
#include "model/api/workload_kinds.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

/// Whether a term of `owner` may select the pod `other`. Namespace labels are not known here, so
/// any namespaceSelector is assumed to match.
bool maySelect(const Value& term, const Object& owner, const Object& other) {
  const bool isCovered = term.has("namespaceSelector") ||
                         (term.has("namespaces") ? std::ranges::count(term["namespaces"].items(),
                                                                      Value(other.name.ns)) > 0
                                                 : owner.name.ns == other.name.ns);
  return isCovered && selects(term["labelSelector"], other.labels());
}

std::set<Number> hostPortsOf(const Object& pod) {
  std::set<Number> ports;
  for (const Symbol list : {"containers", "initContainers"}) {
    for (const Value& container : pod.spec()[list].items()) {
      for (const Value& port : container["ports"].items()) {
        if (port["hostPort"].truth()) ports.insert(port["hostPort"].number());
      }
    }
  }
  return ports;
}

/// Whether this is one of the two tolerations that the API server adds to every pod.
bool isDefaultToleration(const Value& toleration) {
  const Symbol key = toleration["key"].symbol();
  return key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/unreachable";
}

}  // namespace

std::span<const Value> requiredTerms(const Object& pod, Symbol side) {
  static const Symbol required = "requiredDuringSchedulingIgnoredDuringExecution";
  return pod.spec()["affinity"][side][required].items();
}

std::vector<Value> strictSpreads(const Object& pod) {
  std::vector<Value> strict;
  for (const Value& one : pod.spec()["topologySpreadConstraints"].items()) {
    if (one["whenUnsatisfiable"].text() != "ScheduleAnyway") strict.push_back(one);
  }
  return strict;
}

std::vector<PodRelation> relationsOf(const Object& pod, std::span<const Object* const> others) {
  std::vector<PodRelation> relations;
  const auto add = [&](Symbol key, PodRelation::Type type, const auto& isRelated) {
    PodRelation relation{key, type, {}};
    std::ranges::copy_if(others, std::back_inserter(relation.pods),
                         [&](const Object* other) { return isRelated(*other); });
    if (!relation.pods.empty()) relations.push_back(std::move(relation));
  };
  const auto addTerms = [&](std::span<const Value> terms, PodRelation::Type type) {
    for (const Value& term : terms) {
      add(term["topologyKey"].symbol(), type,
          [&](const Object& other) { return maySelect(term, pod, other); });
    }
  };
  addTerms(requiredTerms(pod, "podAffinity"), PodRelation::Type::Affinity);
  addTerms(requiredTerms(pod, "podAntiAffinity"), PodRelation::Type::Conflict);
  addTerms(strictSpreads(pod), PodRelation::Type::Spread);
  if (const std::set<Number> ports = hostPortsOf(pod); !ports.empty()) {
    add({}, PodRelation::Type::Conflict, [&](const Object& other) {
      return std::ranges::any_of(hostPortsOf(other),
                                 [&](Number one) { return ports.contains(one); });
    });
  }
  std::map<Symbol, std::vector<const Object*>> conflicting;
  for (const Object* other : others) {
    for (const Value& term : requiredTerms(*other, "podAntiAffinity")) {
      if (maySelect(term, *other, pod)) conflicting[term["topologyKey"].symbol()].push_back(other);
    }
  }
  for (auto& [key, pods] : conflicting)
    relations.push_back({key, PodRelation::Type::Conflict, std::move(pods)});
  return relations;
}

std::vector<Symbol> topologyKeysOf(const Object& pod) {
  std::vector<Symbol> keys;
  for (const auto terms : {requiredTerms(pod, "podAffinity"), requiredTerms(pod, "podAntiAffinity"),
                           pod.spec()["topologySpreadConstraints"].items()}) {
    for (const Value& term : terms) keys.push_back(term["topologyKey"].symbol());
  }
  return keys;
}

bool selectsNamespace(const Object& pod, const Object& space) {
  const auto covers = [&](const Value& term) {
    return selects(term["namespaceSelector"], space.labels()) ||
           std::ranges::count(term["namespaces"].items(), Value(space.name.name)) > 0;
  };
  return std::ranges::any_of(requiredTerms(pod, "podAffinity"), covers) ||
         std::ranges::any_of(requiredTerms(pod, "podAntiAffinity"), covers);
}

bool hasConstraints(const Object& pod) {
  const Value& spec = pod.spec();
  return spec.has("nodeSelector") ||
         spec["affinity"]["nodeAffinity"].has("requiredDuringSchedulingIgnoredDuringExecution") ||
         !requiredTerms(pod, "podAffinity").empty() ||
         !requiredTerms(pod, "podAntiAffinity").empty() || !strictSpreads(pod).empty() ||
         !hostPortsOf(pod).empty() ||
         !std::ranges::all_of(spec["tolerations"].items(), isDefaultToleration) ||
         std::ranges::any_of(podRequests(pod.manifest).keys(), isExtendedResource);
}

std::string equivalenceKey(const Object& pod, bool withAnnotations) {
  const Value known = knownPart(withoutNodePin(pod).second.manifest, *info(Kind::Pod).type);
  Value labels = pod.labels();
  for (const Symbol own : labelsThatDifferByPod()) labels = labels.with({own}, {});
  // A service account token's volume has a random name, so volumes of which only the name is known
  // are dropped. A StatefulSet's claim is named after its pod, so that name is replaced.
  std::vector<Value> volumes;
  for (Value volume : known["spec"]["volumes"].items()) {
    const std::string& claim = volume["persistentVolumeClaim"]["claimName"].text();
    if (claim.ends_with("-" + pod.name.name.text()))
      volume = volume.with({"persistentVolumeClaim", "claimName"}, volume["name"]);
    if (volume.size() > 1) volumes.push_back(volume);
  }
  return compactJson(
      Value::list({pod.name.ns, controllerOf(pod), labels,
                   withAnnotations ? known["metadata"]["annotations"] : Value(),
                   known["spec"].with({"nodeName"}, {}).with({"volumes"}, Value::list(volumes))}));
}

}  // namespace schedcheck
