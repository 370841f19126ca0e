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

/// A namespace selector is taken to match.
bool mayPick(const Value& term, const Object& owner, const Object& other) {
  const bool isCovered = term.has("namespaceSelector") ||
                         (term.has("namespaces") ? std::ranges::count(term["namespaces"].items(),
                                                                      Value(other.name.space)) > 0
                                                 : owner.name.space == other.name.space);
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

/// The API server gives every pod these two.
bool isDefaultToleration(const Value& toleration) {
  const Symbol key = toleration["key"].symbol();
  return key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/unreachable";
}

}  // namespace

std::vector<Tie> tiesOf(const Object& pod, std::span<const Object* const> others) {
  std::vector<Tie> ties;
  const auto add = [&](Symbol key, Tie::Sort sort, const auto& isTied) {
    Tie tie{key, sort, {}};
    std::ranges::copy_if(others, std::back_inserter(tie.pods),
                         [&](const Object* other) { return isTied(*other); });
    if (!tie.pods.empty()) ties.push_back(std::move(tie));
  };
  const auto addTerms = [&](std::span<const Value> terms, Tie::Sort sort) {
    for (const Value& term : terms) {
      add(term["topologyKey"].symbol(), sort,
          [&](const Object& other) { return mayPick(term, pod, other); });
    }
  };
  addTerms(requiredTerms(pod, "podAffinity"), Tie::Sort::Attracts);
  addTerms(requiredTerms(pod, "podAntiAffinity"), Tie::Sort::Repels);
  addTerms(strictSpreads(pod), Tie::Sort::Counts);
  if (const std::set<Number> ports = hostPortsOf(pod); !ports.empty()) {
    add({}, Tie::Sort::Repels, [&](const Object& other) {
      return std::ranges::any_of(hostPortsOf(other),
                                 [&](Number one) { return ports.contains(one); });
    });
  }
  std::map<Symbol, std::vector<const Object*>> repellers;
  for (const Object* other : others) {
    for (const Value& term : requiredTerms(*other, "podAntiAffinity")) {
      if (mayPick(term, *other, pod)) repellers[term["topologyKey"].symbol()].push_back(other);
    }
  }
  for (auto& [key, pods] : repellers) ties.push_back({key, Tie::Sort::Repels, std::move(pods)});
  return ties;
}

std::vector<Symbol> topologyKeysOf(const Object& pod) {
  std::vector<Symbol> keys;
  for (const auto terms : {requiredTerms(pod, "podAffinity"), requiredTerms(pod, "podAntiAffinity"),
                           pod.spec()["topologySpreadConstraints"].items()}) {
    for (const Value& term : terms) keys.push_back(term["topologyKey"].symbol());
  }
  return keys;
}

bool looksInto(const Object& pod, const Object& space) {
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

std::string likenessOf(const Object& pod, bool withAnnotations) {
  const Value known = knownPart(withoutNodePin(pod).second.manifest, *info(Kind::Pod).type);
  Value labels = pod.labels();
  for (const Symbol own : labelsThatDifferByPod()) labels = labels.with({own}, {});
  // A token's volume has a random name, and a StatefulSet's claim that of its pod.
  std::vector<Value> volumes;
  for (Value volume : known["spec"]["volumes"].items()) {
    const std::string& claim = volume["persistentVolumeClaim"]["claimName"].text();
    if (claim.ends_with("-" + pod.name.name.text()))
      volume = volume.with({"persistentVolumeClaim", "claimName"}, volume["name"]);
    if (volume.size() > 1) volumes.push_back(volume);
  }
  return compactJson(
      Value::list({pod.name.space, controllerOf(pod), labels,
                   withAnnotations ? known["metadata"]["annotations"] : Value(),
                   known["spec"].with({"nodeName"}, {}).with({"volumes"}, Value::list(volumes))}));
}

}  // namespace schedcheck
