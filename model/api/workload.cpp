#include "model/api/workload.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <limits>

#include "model/api/workload_kinds.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Sets the pod's owner reference. A Deployment owns its pods through a ReplicaSet, and a CronJob
/// through a Job.
Object withOwner(const Object& pod, const Workload& workload) {
  std::string kind = workload.kind;
  std::string name = workload.pod.name.name.text();
  if (workload.isBuiltIn() && kind == "CronJob") kind = "Job";
  if (workload.isBuiltIn() && kind == "Deployment") {
    kind = "ReplicaSet";
    name = replicaSetOf(workload).name.name.text();
  }
  return pod.with({"metadata", "ownerReferences"},
                  Value::list({Value::map({{"apiVersion", workload.apiVersion},
                                           {"kind", kind},
                                           {"name", name},
                                           {"uid", name},
                                           {"controller", true}})}));
}

Symbol claimName(const Object& claim, const Object& pod) {
  return claim.name.name.text() + "-" + pod.name.name.text();
}

Object withClaims(const Workload& workload, const Object& pod) {
  const auto given = pod.spec()["volumes"].items();
  std::vector<Value> volumes(given.begin(), given.end());
  for (const Object& claim : workload.claims) {
    std::erase_if(volumes, [&](const Value& one) { return one["name"] == claim.name.name; });
    volumes.push_back(Value::map(
        {{"name", claim.name.name},
         {"persistentVolumeClaim", Value::map({{"claimName", claimName(claim, pod)}})}}));
  }
  return volumes.empty() ? pod : pod.with({"spec", "volumes"}, Value::list(std::move(volumes)));
}

}  // namespace

std::string Workload::text() const {
  return workloadText(kind, pod.name.ns, pod.name.name.text());
}

bool Workload::isBuiltIn() const {
  return isKubernetesGroup(groupOf(apiVersion));
}

int IntOrPercent::of(int replicas, bool roundsUp) const {
  if (!isPercent) return amount;
  const std::int64_t share = ((std::int64_t{amount} * replicas) + (roundsUp ? 99 : 0)) / 100;
  return static_cast<int>(std::min<std::int64_t>(share, std::numeric_limits<int>::max()));
}

std::string controllerOf(const Object& pod, bool throughReplicaSet) {
  return controllerIn(pod.manifest["metadata"], pod.name.ns, throughReplicaSet);
}

Object podOf(const Workload& workload, int ordinal) {
  const int size = std::max(workload.groupSize, 1);
  const auto filled = [&](std::string text) {
    boost::replace_all(text, "{pod}", workload.podName);
    boost::replace_all(text, "{index}", std::to_string(ordinal));
    boost::replace_all(text, "{group}", std::to_string(ordinal / size));
    boost::replace_all(text, "{member}", std::to_string(ordinal % size));
    boost::replace_all(text, "{member+1}", std::to_string((ordinal % size) + 1));
    return text;
  };
  Object pod = workload.pod.with({"metadata", "name"}, filled(workload.podName));
  for (const auto& [key, pattern] : workload.podLabels.entries())
    pod = pod.with({"metadata", "labels", key}, filled(pattern.text()));
  return withOwner(withClaims(workload, pod), workload);
}

Object withDaemonTolerations(const Object& pod) {
  Value tolerations = pod.spec()["tolerations"];
  for (const std::string key : {"not-ready", "unreachable", "disk-pressure", "memory-pressure",
                                "pid-pressure", "unschedulable", "network-unavailable"}) {
    if (key == "network-unavailable" && !pod.spec()["hostNetwork"].truth()) continue;
    const bool evicts = key == "not-ready" || key == "unreachable";
    const Value toleration = Value::map({{"key", "node.kubernetes.io/" + key},
                                         {"operator", "Exists"},
                                         {"effect", evicts ? "NoExecute" : "NoSchedule"}});
    // The controller replaces a toleration that differs only in tolerationSeconds.
    tolerations = replacedOrAppended(tolerations, toleration, [&](const Value& other) {
      return other.with({"tolerationSeconds"}, {}) == toleration;
    });
  }
  return pod.with({"spec", "tolerations"}, tolerations);
}

Object daemonOf(const Workload& workload, Symbol node) {
  Object pod = withDaemonTolerations(withOwner(workload.pod, workload));
  if (node.empty()) return pod;
  // The controller has already evaluated the template's node affinity, and replaces it with the
  // node's name.
  const Value pin =
      Value::map({{"key", "metadata.name"}, {"operator", "In"}, {"values", Value::list({node})}});
  return pod.with({"metadata", "name"}, pod.name.name.text() + "-" + node.text())
      .with(nodeAffinityTermsPath(),
            Value::list({Value::map({{"matchFields", Value::list({pin})}})}));
}

std::pair<Symbol, Object> withoutNodePin(const Object& pod) {
  const auto terms = pod.manifest.at(nodeAffinityTermsPath()).items();
  if (!controllerOf(pod).starts_with("DaemonSet/") || terms.size() != 1 ||
      terms[0]["matchFields"].size() != 1 || terms[0].has("matchExpressions"))
    return {{}, pod};
  return {terms[0]["matchFields"].items()[0]["values"].items()[0].symbol(),
          pod.with({"spec", "affinity", "nodeAffinity"}, {})};
}

std::vector<Object> claimsOf(const Workload& workload, const Object& pod) {
  return mapToVector(workload.claims, [&](const Object& claim) {
    return claim.with({"metadata", "name"}, claimName(claim, pod));
  });
}

Object replicaSetOf(const Workload& deployment) {
  const ObjectKey& name = deployment.pod.name;
  const Value& hash = deployment.pod.labels()["pod-template-hash"];
  return blankObject(
             {findKind("ReplicaSet").value(), name.ns, name.name.text() + "-" + hash.text()})
      .with({"spec", "selector"},
            deployment.selector.with({"matchLabels", "pod-template-hash"}, hash));
}

}  // namespace schedcheck
