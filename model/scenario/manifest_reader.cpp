#include "model/scenario/manifest_reader.hpp"

#include <algorithm>

#include "model/api/defaults.hpp"
#include "model/api_server/decoding.hpp"
#include "model/api_server/limit_range.hpp"
#include "model/api_server/rules.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

/// Returns the text of a field of `metadata`, or "" if the metadata is malformed.
std::string metadataText(const Document& document, const std::string& key) {
  const Document& metadata = document["metadata"];
  return metadata.isMap() ? metadata[key].scalar : "";
}

/// Returns a name for messages, such as "Deployment/shop/web".
std::string describeObject(const Document& document, const std::string& kind) {
  const std::string ns = metadataText(document, "namespace");
  std::string name = metadataText(document, "name");
  if (name.empty()) name = metadataText(document, "generateName");
  return kind + (ns.empty() || ns == "default" ? "" : "/" + ns) + (name.empty() ? "" : "/" + name);
}

void requireApiVersion(const Document& document, const ApiType& type, const std::string& what) {
  // The items of a PodList repeat neither their kind nor their version.
  if (!document.has("kind") || document["apiVersion"].scalar == type.apiVersion) return;
  if (!document.has("apiVersion"))
    document.fail(what + ": apiVersion is missing; that of a " + type.name + " is " +
                  type.apiVersion);
  document["apiVersion"].fail(what + ": a " + type.name + " has apiVersion " + type.apiVersion);
}

bool isOfRequestOrLimit(const FieldError& error) {
  const Symbol list = error.path.size() > 4 ? error.path[1] : "";
  return (list == "containers" || list == "initContainers") &&
         (error.path[4] == "requests" || error.path[4] == "limits");
}

/// Returns whether a hand-written pod stands for one that is already in the cluster, because it has
/// fields that only admission or a kubelet would set.
bool isAdmittedAlready(const Value& pod) {
  return (pod["spec"].has("priority") && pod["spec"].has("nodeName")) || pod["status"].size() > 0;
}

/// Returns whether the error is only a missing selector in a Kustomize base. Many projects publish
/// a base that gets both its selector and its labels from Kustomize.
bool isLeftToKustomize(const FieldError& error, const Value& manifest) {
  const Value& spec = manifest["spec"];
  return error.path == std::vector<std::string>{"spec", "selector"} && !spec.has("selector") &&
         !spec["template"]["metadata"].has("labels") && manifest["kind"].text() != "Job";
}

/// Validates the pod templates of a custom resource. Its controller may fill in what a template
/// omits, so missing fields are not errors.
void checkCustomTemplates(const Document& document, std::span<const Workload> workloads) {
  for (const Document* one : podTemplatesIn(document)) {
    const auto workload = std::ranges::find_if(workloads, [&](const Workload& other) {
      return other.place.line == one->place.line && other.place.column == one->place.column;
    });
    if (workload == workloads.end()) continue;
    const std::string what = workload->text() + ", in its template";
    // Some kinds put fields of their own beside the template's.
    Document pod = *one;
    std::erase_if(pod.children, [](const Document& child) {
      return child.key != "metadata" && child.key != "spec";
    });
    decodeStrictly(pod, apiStruct("PodTemplateSpec"), what);
    if (const auto error = findNewFieldError(nullptr, withDefaults(workload->pod)))
      throw error->toInputError(pod, what);
  }
}

}  // namespace

Parsed parseAsWritten(const Document& document, std::optional<Kind> kind, const std::string& name) {
  Parsed parsed{.workloads = parseWorkloads(document, name)};
  if (kind) parsed.object = parseObject(document, *kind);
  parsed.isRead = kind || !parsed.workloads.empty();
  return parsed;
}

bool configuresAdmission(const ApiType& kind) {
  return kind.name == "RuntimeClass" || kind.name == "LimitRange";
}

Parsed ApiReader::read(const Document& document, std::optional<Kind> kind,
                       const std::string& name) {
  if (isStored(document)) return readStored(document, kind, name);
  if (const ApiType* type = apiKindOf(document, name)) return readManifest(document, kind, *type);
  Parsed parsed = parseAsWritten(document, kind, name);
  if (!parsed.workloads.empty()) checkCustomTemplates(document, parsed.workloads);
  return parsed;
}

Parsed ApiReader::readStored(const Document& document, std::optional<Kind> kind,
                             const std::string& name) {
  const ApiType* type = apiKindOf(document, name);
  std::vector<UnknownPart> parts;
  std::optional<Parsed> parsed;
  const auto attempt = [&](const auto& parse) {
    try {
      parsed = parse();
    } catch (const InputError&) {
      parsed.reset();
    }
  };
  if (type != nullptr) parts = unknownFieldsOf(document, *type);
  // Most objects are readable as they are, and cleaning one needs a copy, so that is tried second.
  attempt([&] { return parseAsWritten(document, kind, name); });
  if (!parsed || (!parsed->isRead && !podTemplatesIn(document).empty())) {
    attempt([&] {
      Document copy = document;
      std::ranges::move(removeUnreadable(copy, kind ? info(*kind).type.get() : nullptr),
                        std::back_inserter(parts));
      return parseAsWritten(copy, kind, name);
    });
  }
  if (!parsed) {
    parts = {{"a " + name + " that cannot be read", true}};
    parsed = {.isRead = true};
  }
  if (type != nullptr && configuresAdmission(*type)) {
    addPolicy(document, *type, decodeLeniently(document, *type));
    parsed->isRead = true;
  }
  for (const UnknownPart& part : parsed->isRead ? parts : std::vector<UnknownPart>())
    note(describeObject(document, name), part);
  return std::move(*parsed);
}

Parsed ApiReader::readManifest(const Document& document, std::optional<Kind> kind,
                               const ApiType& type) {
  const std::string what = describeObject(document, type.name);
  // A misspelt field comes first, since it is the likely cause of a missing one.
  const Value content = decodeStrictly(document, type, what);
  Parsed parsed = parseAsWritten(document, kind, type.name);
  requireApiVersion(document, type, what);
  parsed.isRead = true;
  const bool isNewPod = type.name == "Pod" && !isAdmittedAlready(content);
  parsed.isNew = isNewPod || type.name == "PersistentVolumeClaim";
  for (const FieldError& error : validateManifest(content, type)) {
    if (isLeftToKustomize(error, content)) {
      note(what, {"its selector and the labels of its pods, which Kustomize would add", false});
      continue;
    }
    if (!isNewPod || !isOfRequestOrLimit(error)) throw error.toInputError(document, what);
    if (!parsed.resourceError) parsed.resourceError = error.toInputError(document, what);
  }
  if (configuresAdmission(type)) addPolicy(document, type, content);
  return parsed;
}

void ApiReader::addPolicy(const Document& document, const ApiType& type, const Value& content) {
  const Symbol given = content["metadata"]["namespace"].symbol();
  const Symbol ns = type.name != "LimitRange" ? "" : given.empty() ? "default" : given;
  const Policy policy{content, document.place, isStored(document)};
  const auto [first, isFirst] = policies_.try_emplace({type.name, ns, nameOf(content)}, policy);
  if (!isFirst && first->second.isStored == policy.isStored) {
    document.fail("duplicate object " + describeObject(document, type.name) + ", first given at " +
                  first->second.place.text());
  }
  if (!policy.isStored) first->second = policy;
}

void ApiReader::expect(const Parsed& parsed, const SourceLocation& place) {
  if (parsed.isNew) newObjects_[parsed.object.value().name] = {place, parsed.resourceError};
  for (const Workload& one : parsed.workloads) templates_.insert(one.text() + one.role);
}

void ApiReader::admit(World& world, bool completesPodLevel) {
  Admission admission;
  admission.completesPodLevel = completesPodLevel;
  for (const auto& [key, policy] : policies_) {
    const auto& [kind, ns, name] = key;
    if (kind == "LimitRange") admission.limitRanges[ns].push_back(policy.content);
    if (kind == "RuntimeClass") admission.runtimeClasses[name] = policy.content;
  }
  admission.priorityClasses = priorityClassesIn(world);
  for (Object& object : world.objects) {
    if (const auto at = newObjects_.find(object.name); at != newObjects_.end())
      admitObject(object, at->second, admission);
  }
  for (Workload& workload : world.workloads) {
    if (templates_.contains(workload.text() + workload.role)) admitTemplate(workload, admission);
  }
  world.limitRanges = std::move(admission.limitRanges);
  for (const auto& [key, mention] : unknown_) {
    const std::string more =
        mention.objects == 1 ? "" : " (also in " + std::to_string(mention.objects - 1) + " more)";
    world.unknown.push_back({mention.firstObject, key.first + more, key.second});
  }
}

void ApiReader::admitObject(Object& object, const NewObject& newObject,
                            const Admission& admission) {
  ReadingDeadline::spend(100 + admission.priorityClasses.size());
  const std::span<const Value> ranges = rangesIn(admission.limitRanges, object.name.ns);
  if (newObject.resourceError && ranges.empty()) throw InputError(*newObject.resourceError);
  // A pending pod that states its priority keeps it, whatever the classes say.
  const Value given = object.spec();
  const bool keepsPriority = given.has("priority");
  if (keepsPriority && ranges.empty() && !given.has("runtimeClassName") &&
      !(object.is(Kind::Pod) && given.has("resources")))
    return;
  const auto withPriorityOf = [&](Object pod, const Value& spec) {
    for (const Symbol field : {"priority", "priorityClassName", "preemptionPolicy"})
      pod = keepsPriority ? pod.with({"spec", field}, spec[field]) : pod;
    return pod;
  };
  const Admitted admitted = object.is(Kind::Pod)
                                ? admission.admit(withPriorityOf(object, {}))
                                : Admitted{object, whyOutOfRange(object.manifest, ranges)};
  if (!admitted.refusal.empty())
    throw InputError(newObject.place, object.name.text() + ": " + admitted.refusal);
  noteRuntimeClass(object.name.text(), admitted);
  object = withPriorityOf(admitted.pod, given);
}

void ApiReader::admitTemplate(Workload& workload, const Admission& admission) {
  ReadingDeadline::spend(100 + admission.priorityClasses.size());
  const bool isDaemonSet = workload.kind == "DaemonSet" && workload.isBuiltIn();
  Admitted admitted =
      admission.admit(isDaemonSet ? withDaemonTolerations(workload.pod) : workload.pod);
  for (const Object& claim : workload.claims) {
    if (admitted.refusal.empty())
      admitted.refusal =
          whyOutOfRange(claim.manifest, rangesIn(admission.limitRanges, claim.name.ns));
  }
  workload.pod = admitted.pod;
  // A workload that creates no pods is never rejected by admission.
  if (workload.replicas == 0) return;
  noteRuntimeClass(workload.text(), admitted);
  if (admitted.refusal.empty()) return;
  const std::string cause = "an API server refuses its pods: " + admitted.refusal;
  if (!workload.isStored) throw InputError(workload.place, workload.text() + ": " + cause);
  note(workload.text(), {cause, true});
}

void ApiReader::noteRuntimeClass(const std::string& object, const Admitted& admitted) {
  if (!admitted.lacksRuntimeClass) return;
  const std::string& name = admitted.pod.spec()["runtimeClassName"].text();
  note(object, {"the RuntimeClass " + quote(name) + ", which is not in the input", true});
}

void ApiReader::note(const std::string& object, const UnknownPart& part) {
  Mention& mention = unknown_[{part.what, part.affectsPods}];
  if (mention.objects == 0) mention.firstObject = object;
  if (std::exchange(mention.lastObject, object) != object) ++mention.objects;
}

}  // namespace schedcheck
