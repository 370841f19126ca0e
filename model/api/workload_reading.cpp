// Reads the pod templates of a manifest, and how many pods each of them stands for.
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <limits>
#include <map>
#include <ranges>

#include "model/api/workload.hpp"
#include "model/api/workload_kinds.hpp"

namespace schedcheck {
namespace {

constexpr std::int64_t largestCount = std::numeric_limits<std::int32_t>::max();

int countIn(const Document& section, const std::string& key, int otherwise) {
  if (!section.has(key)) return otherwise;
  const Value count = typed(section[key], *Type::of(Type::Shape::Integer), key);
  const std::int64_t whole = count.number().whole();
  if (whole < 0 || whole > largestCount)
    section[key].fail(key + ": " + quote(section[key].scalar) + " is not a count");
  return static_cast<int>(whole);
}

IntOrPercent shareIn(const Document& section, const std::string& key, IntOrPercent otherwise) {
  if (!section.has(key)) return otherwise;
  const std::string& text = section[key].text();
  if (!text.ends_with('%')) return {countIn(section, key, 0), false};
  const auto percent = parseInteger(text.substr(0, text.size() - 1));
  if (!percent || percent->whole() < 0 || percent->whole() > largestCount)
    section[key].fail(key + ": " + quote(text) + " is not a percentage");
  return {static_cast<int>(percent->whole()), true};
}

bool isSet(const Document& section, const std::string& key) {
  return section.has(key) && section[key].boolean();
}

/// Kueue takes a suspended job, and lets it run once there is quota.
bool isQueued(const Document& manifest) {
  return manifest["metadata"]["labels"].has("kueue.x-k8s.io/queue-name");
}

void idle(Workload& workload, const char* why) {
  workload.replicas = 0;
  workload.whyIdle = why;
}

/// What all kinds have in common. `entry` is that of workloads.yaml.
Workload startWorkload(const Document& manifest, const std::string& kind,
                       const Document& podTemplate, const Value& entry) {
  const ObjectKey name = nameIn(manifest, Kind::Pod);
  const std::string what = workloadText(kind, name.space, name.name.text());
  Workload workload;
  workload.kind = kind;
  workload.apiVersion = manifest.textOr("apiVersion");
  workload.pod = parseObject(podTemplate, name, what + ", in its template")
                     .with({"metadata", "namespace"}, name.space);
  workload.podName = "{name}-{index}";
  workload.podLabels = entry["labels"];
  workload.controller = controllerIn(
      typed(manifest["metadata"], *namedTypes().at("Metadata"), what), name.space, false);
  workload.isKnown = !entry.isNull();
  workload.isStored = isStored(manifest);
  workload.place = podTemplate.place;
  return workload;
}

void readJob(const Document& manifest, const Document& spec, Workload& job) {
  const Document& status = manifest["status"];
  const int parallelism = countIn(spec, "parallelism", 1);
  const int succeeded = countIn(status, "succeeded", 0);
  // With no number of completions, the first success ends the work.
  const int left = spec.has("completions") ? countIn(spec, "completions", 1) - succeeded
                   : succeeded > 0         ? 0
                                           : parallelism;
  job.replicas = std::clamp(left, 0, parallelism);
  const bool isOver = std::ranges::any_of(status["conditions"].list(), [](const Document& one) {
    return one.textOr("status") == "True" && one.textOr("type") != "Suspended";
  });
  if (isOver || (job.replicas == 0 && succeeded > 0)) idle(job, "it is over");
  if ((isSet(spec, "suspend") && !isQueued(manifest)) ||
      (job.kind == "CronJob" && isSet(manifest["spec"], "suspend")))
    idle(job, "it is suspended");
  if (isSet(spec, "manualSelector")) job.podLabels = {};
  if (spec.textOr("completionMode") != "Indexed") return;
  job.firstOrdinal = 0;
  job.podLabels = job.podLabels.with({"batch.kubernetes.io/job-completion-index"}, "{index}");
}

UpdateStrategy strategyIn(const Document& spec, const std::string& kind) {
  using enum UpdateStrategy::Type;
  const bool isDeployment = kind == "Deployment";
  if (!isDeployment && kind != "StatefulSet" && kind != "DaemonSet") return {};
  const Document& section = spec[isDeployment ? "strategy" : "updateStrategy"];
  const std::string type = section.textOr("type");
  const Document& rolling = section["rollingUpdate"];
  const IntOrPercent quarter{25, true};
  return {type == "Recreate"   ? Recreate
          : type == "OnDelete" ? OnDelete
                               : RollingUpdate,
          shareIn(rolling, "maxSurge", isDeployment ? quarter : IntOrPercent{}),
          shareIn(rolling, "maxUnavailable", isDeployment ? quarter : IntOrPercent{1, false}),
          countIn(rolling, "partition", 0),
          isSet(spec, "paused"),
          kind == "StatefulSet" && spec.textOr("podManagementPolicy") != "Parallel"};
}

void readClaims(const Document& spec, Workload& set) {
  set.firstOrdinal = std::min(countIn(spec["ordinals"], "start", 0), 1'000'000'000);
  for (const Document& claim : spec["volumeClaimTemplates"].list()) {
    set.claims.push_back(parseObject(claim, Kind::PersistentVolumeClaim)
                             .with({"metadata", "namespace"}, set.pod.name.space));
  }
}

std::vector<Workload> parseBuiltIn(const Document& manifest, const std::string& kind) {
  static const std::map<std::string, std::string> versions{
      {"Deployment", "apps/v1"},      {"ReplicaSet", "apps/v1"}, {"StatefulSet", "apps/v1"},
      {"DaemonSet", "apps/v1"},       {"Job", "batch/v1"},       {"CronJob", "batch/v1"},
      {"ReplicationController", "v1"}};
  const auto& [name, version] = *std::ranges::find_if(
      versions, [&](const auto& one) { return boost::iequals(one.first, kind); });
  if (name != kind) manifest.fail("the kind " + quote(kind) + " is spelled " + name);
  if (const std::string group = groupOf(manifest.textOr("apiVersion"));
      group.ends_with(".k8s.io") && !isStored(manifest))
    manifest["apiVersion"].fail("a " + kind + " has apiVersion " + version);
  const Document& outer = manifest["spec"];
  const Document& spec = kind == "CronJob" ? outer["jobTemplate"]["spec"] : outer;
  if (!spec["template"].has("spec")) return {};

  Workload workload =
      startWorkload(manifest, kind, spec["template"], workloadKind(groupOf(version), kind));
  workload.apiVersion = version;
  workload.strategy = strategyIn(spec, kind);
  if (kind.ends_with("Job")) {
    readJob(manifest, spec, workload);
  } else {
    workload.replicas = countIn(spec, "replicas", 1);
  }
  if (kind == "Deployment")
    workload.selector = typed(spec["selector"], *namedTypes().at("LabelSelector"), workload.text());
  if (kind == "StatefulSet") readClaims(spec, workload);
  return {workload};
}

/// The documents from a resource's `spec` down to one of its pod templates.
using Ancestry = std::vector<const Document*>;

void findTemplates(const Document& document, Ancestry& ancestry, std::vector<Ancestry>& found) {
  ancestry.push_back(&document);
  if (isPodTemplate(document)) {
    found.push_back(ancestry);
  } else {
    for (const Document& child : document.children) findTemplates(child, ancestry, found);
  }
  ancestry.pop_back();
}

/// The nearest mapping around the template that has a single value under the key.
const Document* nearestWith(const Ancestry& ancestry, const std::string& key) {
  for (const Document* around : ancestry | std::views::reverse | std::views::drop(1)) {
    if (around->shape == Document::Shape::Map && (*around)[key].shape == Document::Shape::Scalar)
      return around;
  }
  return nullptr;
}

int nearestCount(const Ancestry& ancestry, const std::string& key, int otherwise) {
  const Document* around = nearestWith(ancestry, key);
  return around == nullptr ? otherwise : countIn(*around, key, otherwise);
}

/// "worker" for a list item of that name, for the key Worker and for the field workerTemplate.
std::string roleOf(const Ancestry& ancestry) {
  for (const Document* one : ancestry | std::views::reverse) {
    for (const char* key : {"name", "groupName"}) {
      if (one->key.empty() && one->shape == Document::Shape::Map && one->has(key))
        return (*one)[key].scalar;
    }
    std::string role = one->key;
    for (const char* part : {"Pod", "Template", "Group", "Specs", "Spec"})
      boost::replace_all(role, part, "");
    if (!role.empty() && role != "spec" && role != "template") return boost::to_lower_copy(role);
  }
  return "";
}

bool isSuspended(const Ancestry& ancestry) {
  return std::ranges::any_of(ancestry, [](const Document* around) {
    return around->shape == Document::Shape::Map &&
           ((*around)["suspend"].scalar == "true" ||
            (*around)["runPolicy"].value()["suspend"].truth());
  });
}

Workload parseCustom(const Document& manifest, const std::string& kind, const Ancestry& ancestry,
                     const Value& entry) {
  Workload workload = startWorkload(manifest, kind, *ancestry.back(), entry);
  Value own;
  for (const Document* one : ancestry) {
    if (entry["templates"].has(one->key)) own = entry["templates"][one->key];
  }
  workload.role = roleOf(ancestry);
  workload.firstOrdinal = 0;
  workload.strategy.type = UpdateStrategy::Type::Unknown;
  workload.groupSize =
      nearestCount(ancestry, own.has("size") ? own["size"].text() : "parallelism", 1);
  for (auto [key, pattern] : own["labels"].entries()) {
    if (own.has("after") && ancestry[ancestry.size() - 2]->has(own["after"].text())) {
      pattern = boost::replace_all_copy(pattern.text(), "{member}", "{member+1}");
      workload.groupSize = std::max(workload.groupSize - 1, 0);
    }
    workload.podLabels = workload.podLabels.with({key}, pattern);
  }
  // An autoscaler can raise a count of none.
  const int mayGrow = std::min(nearestCount(ancestry, "maxReplicas", 0), 1);
  const std::int64_t groups = std::max(
      {nearestCount(ancestry, "replicas", 1), nearestCount(ancestry, "minReplicas", 0), mayGrow});
  workload.replicas = static_cast<int>(std::min(groups * workload.groupSize, largestCount));
  if (isSuspended(ancestry) && !isQueued(manifest)) idle(workload, "it is suspended");
  if (entry.has("scheduler") && !workload.pod.spec().has("schedulerName")) {
    workload.pod =
        workload.pod.with({"spec", "schedulerName"},
                          manifest["spec"].textOr("schedulerName", entry["scheduler"].text()));
  }
  for (const Document* around : ancestry) {
    if (around->shape == Document::Shape::Map && around->has("volumeClaimTemplates"))
      readClaims(*around, workload);
  }
  return workload;
}

std::vector<Workload> parseCustom(const Document& manifest, const std::string& kind) {
  const std::string group = groupOf(manifest.textOr("apiVersion"));
  const Value& entry = workloadKind(group, kind);
  // A kind that a plugin declares, such as a reservation, can have a template and yet no pods.
  const auto declared = findKind(kind);
  if (isKubernetesGroup(group) || (entry.isNull() && !otherKind(group, kind).isNull()) ||
      (entry.isNull() && declared && groupOf(info(*declared).apiVersion) == group))
    return {};
  Ancestry ancestry;
  std::vector<Ancestry> templates;
  findTemplates(manifest["spec"], ancestry, templates);
  std::vector<Workload> workloads;
  std::set<std::string> roles;
  try {
    for (const Ancestry& one : templates) {
      Workload& workload = workloads.emplace_back(parseCustom(manifest, kind, one, entry));
      if (!roles.insert(workload.role).second) workload.role += std::to_string(workloads.size());
      if (templates.size() > 1) workload.podName = "{name}-{role}-{index}";
    }
  } catch (const InputError&) {
    if (!entry.isNull() && !isStored(manifest)) throw;
    // What looks like a template in an unknown kind may be a pattern or a patch. The resource then
    // counts as one that is not understood.
    return {};
  }
  return workloads;
}

}  // namespace

std::vector<Workload> parseWorkloads(const Document& manifest, const std::string& kind) {
  const std::string name = manifest.textOr("kind", kind);
  std::vector<Workload> workloads = isBuiltInWorkload(manifest, name) ? parseBuiltIn(manifest, name)
                                                                      : parseCustom(manifest, name);
  for (Workload& workload : workloads) {
    if (workload.replicas == 0 && workload.whyIdle.empty()) idle(workload, "it wants no replicas");
    if (manifest["metadata"].has("deletionTimestamp")) idle(workload, "it is being deleted");
  }
  return workloads;
}

}  // namespace schedcheck
