// Implements parseWorkloads: finds the pod templates of a manifest, and works out how many pods
// each of them stands for.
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
    section[key].failWithKey(quote(section[key].scalar) + " is not a count");
  return static_cast<int>(whole);
}

IntOrPercent shareIn(const Document& section, const std::string& key, IntOrPercent otherwise) {
  if (!section.has(key)) return otherwise;
  const std::string& text = section[key].text();
  if (!text.ends_with('%')) return {countIn(section, key, 0), false};
  const auto percent = parseInteger(text.substr(0, text.size() - 1));
  if (!percent || percent->whole() < 0 || percent->whole() > largestCount)
    section[key].failWithKey(quote(text) + " is not a percentage");
  return {static_cast<int>(percent->whole()), true};
}

/// Returns whether Kueue manages the job. Kueue resumes a suspended job once there is quota.
bool isQueued(const Document& manifest) {
  return manifest["metadata"]["labels"].has("kueue.x-k8s.io/queue-name");
}

void markIdle(Workload& workload, const char* why) {
  workload.replicas = 0;
  workload.whyIdle = why;
}

/// Fills in the fields that all kinds have in common. `entry` is the kind's entry in
/// workloads.yaml.
Workload startWorkload(const Document& manifest, const std::string& kind,
                       const Document& podTemplate, const Value& entry) {
  const ObjectKey name = nameIn(manifest, Kind::Pod);
  const std::string what = workloadText(kind, name.ns, name.name.text());
  return {.kind = kind,
          .apiVersion = manifest.textOr("apiVersion"),
          .pod = parseObject(podTemplate, name, what + ", in its template")
                     .with({"metadata", "namespace"}, name.ns),
          .podName = "{name}-{index}",
          .podLabels = entry["labels"],
          .controller = controllerIn(
              typed(manifest["metadata"], *namedTypes().at("Metadata"), what), name.ns, false),
          .isKnown = !entry.isNull(),
          .isStored = isStored(manifest),
          .place = podTemplate.place};
}

void readJob(const Document& manifest, const Document& spec, Workload& job) {
  const Document& status = manifest["status"];
  const int parallelism = countIn(spec, "parallelism", 1);
  const int succeeded = countIn(status, "succeeded", 0);
  // If `completions` is not set, the first pod that succeeds ends the Job.
  const int left = spec.has("completions") ? countIn(spec, "completions", 1) - succeeded
                   : succeeded > 0         ? 0
                                           : parallelism;
  job.replicas = std::clamp(left, 0, parallelism);
  const bool isOver = std::ranges::any_of(status["conditions"].list(), [](const Document& one) {
    return one.textOr("status") == "True" && one.textOr("type") != "Suspended";
  });
  if (isOver || (job.replicas == 0 && succeeded > 0)) markIdle(job, "it is over");
  if ((spec["suspend"].isTrue() && !isQueued(manifest)) ||
      (job.kind == "CronJob" && manifest["spec"]["suspend"].isTrue()))
    markIdle(job, "it is suspended");
  if (spec["manualSelector"].isTrue()) job.podLabels = {};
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
          spec["paused"].isTrue(),
          kind == "StatefulSet" && spec.textOr("podManagementPolicy") != "Parallel"};
}

void readClaims(const Document& spec, Workload& set) {
  set.firstOrdinal = std::min(countIn(spec["ordinals"], "start", 0), 1'000'000'000);
  for (const Document& claim : spec["volumeClaimTemplates"].list()) {
    set.claims.push_back(parseObject(claim, Kind::PersistentVolumeClaim)
                             .with({"metadata", "namespace"}, set.pod.name.ns));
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

/// The chain of nodes from a resource's `spec` down to one of its pod templates.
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

/// Returns the innermost mapping around the template that has a scalar under the key, or null.
const Document* nearestWith(const Ancestry& ancestry, const std::string& key) {
  for (const Document* enclosing : ancestry | std::views::reverse | std::views::drop(1)) {
    if (enclosing->isMap() && (*enclosing)[key].isScalar()) return enclosing;
  }
  return nullptr;
}

int nearestCount(const Ancestry& ancestry, const std::string& key, int otherwise) {
  const Document* enclosing = nearestWith(ancestry, key);
  return enclosing == nullptr ? otherwise : countIn(*enclosing, key, otherwise);
}

/// Derives a template's role from its position. The role is "worker" below a list item of that
/// name, below the key Worker, and below the field workerTemplate.
std::string roleOf(const Ancestry& ancestry) {
  for (const Document* one : ancestry | std::views::reverse) {
    for (const char* key : {"name", "groupName"}) {
      if (one->key.empty() && one->isMap() && one->has(key)) return (*one)[key].scalar;
    }
    std::string role = one->key;
    for (const char* part : {"Pod", "Template", "Group", "Specs", "Spec"})
      boost::replace_all(role, part, "");
    if (!role.empty() && role != "spec" && role != "template") return boost::to_lower_copy(role);
  }
  return "";
}

bool isSuspended(const Ancestry& ancestry) {
  return std::ranges::any_of(ancestry, [](const Document* enclosing) {
    return enclosing->isMap() && ((*enclosing)["suspend"].scalar == "true" ||
                                  (*enclosing)["runPolicy"].value()["suspend"].truth());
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
  // A group with zero replicas still counts as one if an autoscaler can scale it up.
  const int mayGrow = std::min(nearestCount(ancestry, "maxReplicas", 0), 1);
  const std::int64_t groups = std::max(
      {nearestCount(ancestry, "replicas", 1), nearestCount(ancestry, "minReplicas", 0), mayGrow});
  workload.replicas = static_cast<int>(std::min(groups * workload.groupSize, largestCount));
  if (isSuspended(ancestry) && !isQueued(manifest)) markIdle(workload, "it is suspended");
  if (entry.has("scheduler") && !workload.pod.spec().has("schedulerName")) {
    workload.pod =
        workload.pod.with({"spec", "schedulerName"},
                          manifest["spec"].textOr("schedulerName", entry["scheduler"].text()));
  }
  for (const Document* enclosing : ancestry) {
    if (enclosing->isMap() && enclosing->has("volumeClaimTemplates"))
      readClaims(*enclosing, workload);
  }
  return workload;
}

std::vector<Workload> parseCustom(const Document& manifest, const std::string& kind) {
  const std::string group = groupOf(manifest.textOr("apiVersion"));
  const Value& entry = workloadKind(group, kind);
  // A kind that a plugin declares, such as a reservation, can have a template without creating
  // pods.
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
    // In an unknown kind, what looks like a template may be a pattern or a patch. The resource is
    // then treated as one that the model does not understand.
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
    if (workload.replicas == 0 && workload.whyIdle.empty())
      markIdle(workload, "it wants no replicas");
    if (manifest["metadata"].has("deletionTimestamp")) markIdle(workload, "it is being deleted");
  }
  return workloads;
}

}  // namespace schedcheck
