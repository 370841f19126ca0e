#include "model/workload.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <limits>
#include <map>

namespace schedcheck {
namespace {

/// Stands for the hash of a template, which only has to be the same for all its pods.
constexpr const char* templateHash = "current";

const std::map<std::string, std::string>& workloadVersions() {
  static const std::map<std::string, std::string> versions{
      {"Deployment", "apps/v1"},      {"ReplicaSet", "apps/v1"}, {"StatefulSet", "apps/v1"},
      {"DaemonSet", "apps/v1"},       {"Job", "batch/v1"},       {"CronJob", "batch/v1"},
      {"ReplicationController", "v1"}};
  return versions;
}

const Path& nodeTermsPath() {
  static const Path path{"spec", "affinity", "nodeAffinity",
                         "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"};
  return path;
}

std::string workloadText(const std::string& kind, Symbol space, const std::string& name) {
  return kind + "/" + (space == "default" ? "" : space.text() + "/") + name;
}

std::string controllerIn(const Value& metadata, Symbol space, bool throughReplicaSet) {
  for (const Value& owner : metadata["ownerReferences"].items()) {
    if (!owner["controller"].truth()) continue;
    const std::string& name = owner["name"].text();
    const std::string suffix = "-" + metadata["labels"]["pod-template-hash"].text();
    if (throughReplicaSet && owner["kind"].text() == "ReplicaSet" && name.ends_with(suffix))
      return workloadText("Deployment", space, name.substr(0, name.size() - suffix.size()));
    return workloadText(owner["kind"].text(), space, name);
  }
  return "";
}

int countIn(const Document& section, const std::string& key, int otherwise) {
  if (!section.has(key)) return otherwise;
  const Value count = typed(section[key], *Type::of(Type::Shape::Integer), key);
  const std::int64_t whole = count.number().whole();
  if (whole < 0 || whole > std::numeric_limits<std::int32_t>::max())
    section[key].fail(key + ": " + quote(section[key].scalar) + " is not a count");
  return static_cast<int>(whole);
}

bool isSuspended(const Document& spec) {
  return spec.has("suspend") && spec["suspend"].boolean();
}

int podsOfJob(const Document& spec, const Document& status) {
  const bool isOver = std::ranges::any_of(status["conditions"].list(), [](const Document& one) {
    return one.textOr("status") == "True" && one.textOr("type") != "Suspended";
  });
  if (isOver || isSuspended(spec)) return 0;
  const int parallelism = countIn(spec, "parallelism", 1);
  const int succeeded = countIn(status, "succeeded", 0);
  // With no number of completions, the first success ends the work.
  if (!spec.has("completions")) return succeeded > 0 ? 0 : parallelism;
  return std::clamp(countIn(spec, "completions", 1) - succeeded, 0, parallelism);
}

Object ownedBy(const Object& pod, const std::string& kind, const std::string& name) {
  return pod.with({"metadata", "ownerReferences"},
                  Value::list({Value::map({{"apiVersion", workloadVersions().at(kind)},
                                           {"kind", kind},
                                           {"name", name},
                                           {"uid", name},
                                           {"controller", true}})}));
}

Object labelled(const Object& pod, const Value::Entries& labels) {
  return pod.with({"metadata", "labels"}, merged(pod.labels(), Value::map(labels)));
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
  return workloadText(kind, pod.name.space, pod.name.name.text());
}

std::vector<Workload> parseWorkloads(const Document& manifest, const std::string& kind) {
  const auto version = std::ranges::find_if(
      workloadVersions(), [&](const auto& one) { return boost::iequals(one.first, kind); });
  if (version == workloadVersions().end()) return {};
  const std::string group = groupOf(manifest.textOr("apiVersion", version->second));
  if (group != groupOf(version->second) && group != "extensions") return {};
  if (version->first != kind)
    manifest.fail("the kind " + quote(kind) + " is spelled " + version->first);
  const Document& outer = manifest["spec"];
  const Document& spec = kind == "CronJob" ? outer["jobTemplate"]["spec"] : outer;
  if (!spec["template"].has("spec")) return {};

  const Name name = nameIn(manifest, Kind::Pod);
  const std::string what = workloadText(kind, name.space, name.name.text());
  Workload workload;
  workload.kind = kind;
  workload.place = spec["template"].place;
  workload.isStored = isStored(manifest);
  workload.pod = parseObject(spec["template"], name, what + ", in its template")
                     .with({"metadata", "namespace"}, name.space);
  workload.controller = controllerIn(
      typed(manifest["metadata"], *namedTypes().at("Metadata"), what), name.space, false);
  if (kind.ends_with("Job")) {
    workload.replicas = isSuspended(outer) ? 0 : podsOfJob(spec, manifest["status"]);
    if (spec.textOr("completionMode") == "Indexed") workload.firstOrdinal = 0;
  } else {
    workload.replicas = countIn(spec, "replicas", 1);
  }
  if (manifest["metadata"].has("deletionTimestamp")) workload.replicas = 0;
  if (kind == "Deployment")
    workload.selector = typed(spec["selector"], *namedTypes().at("LabelSelector"), what);
  if (kind != "StatefulSet") return {workload};
  workload.firstOrdinal = std::min(countIn(spec["ordinals"], "start", 0), 1'000'000'000);
  for (const Document& claim : spec["volumeClaimTemplates"].list()) {
    workload.claims.push_back(parseObject(claim, Kind::PersistentVolumeClaim)
                                  .with({"metadata", "namespace"}, name.space));
  }
  return {workload};
}

std::string controllerOf(const Object& pod, bool throughReplicaSet) {
  return controllerIn(pod.manifest["metadata"], pod.name.space, throughReplicaSet);
}

Object podOf(const Workload& workload, int ordinal) {
  const std::string& owner = workload.pod.name.name.text();
  const std::string index = std::to_string(ordinal);
  const Object pod = workload.pod.with({"metadata", "name"}, owner + "-" + index);
  if (workload.kind == "Deployment") {
    return ownedBy(labelled(pod, {{"pod-template-hash", templateHash}}), "ReplicaSet",
                   owner + "-" + templateHash);
  }
  if (workload.kind == "StatefulSet") {
    const Object named = labelled(pod, {{"controller-revision-hash", templateHash},
                                        {"statefulset.kubernetes.io/pod-name", pod.name.name},
                                        {"apps.kubernetes.io/pod-index", index}});
    return ownedBy(withClaims(workload, named), workload.kind, owner);
  }
  if (!workload.kind.ends_with("Job")) return ownedBy(pod, workload.kind, owner);
  Value::Entries labels{{"job-name", owner}, {"batch.kubernetes.io/job-name", owner}};
  if (workload.firstOrdinal == 0)
    labels.emplace_back("batch.kubernetes.io/job-completion-index", index);
  return ownedBy(labelled(pod, labels), "Job", owner);
}

Object daemonOf(const Workload& workload, Symbol node) {
  Object pod = ownedBy(workload.pod, workload.kind, workload.pod.name.name.text());
  Value tolerations = pod.spec()["tolerations"];
  for (const std::string key : {"not-ready", "unreachable", "disk-pressure", "memory-pressure",
                                "pid-pressure", "unschedulable", "network-unavailable"}) {
    if (key == "network-unavailable" && !pod.spec()["hostNetwork"].truth()) continue;
    const bool evicts = key == "not-ready" || key == "unreachable";
    const Value toleration = Value::map({{"key", "node.kubernetes.io/" + key},
                                         {"operator", "Exists"},
                                         {"effect", evicts ? "NoExecute" : "NoSchedule"}});
    if (std::ranges::count(tolerations.items(), toleration) == 0)
      tolerations = tolerations.appended(toleration);
  }
  pod = pod.with({"spec", "tolerations"}, tolerations);
  if (node.empty()) return pod;
  // The controller has judged the template's terms already, and puts the node's name in their
  // place.
  const Value tie =
      Value::map({{"key", "metadata.name"}, {"operator", "In"}, {"values", Value::list({node})}});
  return pod.with({"metadata", "name"}, pod.name.name.text() + "-" + node.text())
      .with(nodeTermsPath(), Value::list({Value::map({{"matchFields", Value::list({tie})}})}));
}

std::pair<Symbol, Object> untied(const Object& pod) {
  const auto terms = pod.manifest.at(nodeTermsPath()).items();
  if (!controllerOf(pod).starts_with("DaemonSet/") || terms.size() != 1 ||
      terms[0]["matchFields"].size() != 1 || terms[0].has("matchExpressions"))
    return {{}, pod};
  return {terms[0]["matchFields"].items()[0]["values"].items()[0].symbol(),
          pod.with({"spec", "affinity", "nodeAffinity"}, {})};
}

std::vector<Object> claimsOf(const Workload& workload, const Object& pod) {
  std::vector<Object> claims;
  claims.reserve(workload.claims.size());
  for (const Object& claim : workload.claims)
    claims.push_back(claim.with({"metadata", "name"}, claimName(claim, pod)));
  return claims;
}

Object replicaSetOf(const Workload& deployment) {
  const Name& name = deployment.pod.name;
  return blankObject(
             {findKind("ReplicaSet").value(), name.space, name.name.text() + "-" + templateHash})
      .with({"spec", "selector"},
            deployment.selector.with({"matchLabels", "pod-template-hash"}, templateHash));
}

}  // namespace schedcheck
