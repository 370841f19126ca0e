#include "cli/field_places.hpp"

#include "model/api/workload_kinds.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Unlike Document's own lookup, this accepts a parent of any shape.
const Document* childOf(const Document* parent, const char* key) {
  return parent != nullptr && parent->isMap() && parent->has(key) ? &(*parent)[key] : nullptr;
}

std::string textAt(const Document* parent, const char* key) {
  const Document* child = childOf(parent, key);
  return child == nullptr ? "" : child->scalar;
}

/// Returns the first pod spec in the document, which is a mapping with containers.
const Document* podSpecIn(const Document& document) {
  if (childOf(&document, "containers") != nullptr) return &document;
  for (const Document& child : document.children) {
    if (child.key == "metadata" || child.key == "status") continue;
    if (const Document* spec = podSpecIn(child)) return spec;
  }
  return nullptr;
}

}  // namespace

void FieldPlaces::note(const Document& manifest, const std::string& impliedKind) {
  const Document* spec = podSpecIn(manifest);
  if (spec == nullptr) return;
  std::map<std::string, std::string> places;
  const auto add = [&](const Document* parent, const char* key, const char* as) {
    if (const Document* field = childOf(parent, key))
      places.try_emplace(as, field->keyPlace().text());
  };
  // A preference is the cause of no finding.
  const Document* affinity = childOf(spec, "affinity");
  for (const char* key : {"podAntiAffinity", "podAffinity", "nodeAffinity"}) {
    if (childOf(childOf(affinity, key), "requiredDuringSchedulingIgnoredDuringExecution") !=
        nullptr)
      add(affinity, key, key);
  }
  const auto isStrict = [](const Document& one) {
    return textAt(&one, "whenUnsatisfiable") == "DoNotSchedule";
  };
  if (const char* key = "topologySpreadConstraints";
      std::ranges::any_of((*spec)[key].children, isStrict))
    add(spec, key, key);
  add(spec, "nodeSelector", "nodeSelector");
  // Most pods of a dump are assigned and have no constraint, and no finding is about those.
  if (places.empty() && childOf(spec, "nodeName") != nullptr) return;
  for (const char* key : {"tolerations", "schedulingGates", "volumes", "resourceClaims"})
    add(spec, key, key);
  add(childOf(&manifest, "spec"), "volumeClaimTemplates", "volumes");
  for (const char* key : {"priorityClassName", "priority"}) add(spec, key, "priority");
  for (const Document& container : (*spec)["containers"].children) {
    for (const char* key : {"ports", "resources"}) add(&container, key, key);
  }
  places[""] = manifest.place.text();

  const Document* metadata = childOf(&manifest, "metadata");
  std::string kind = impliedKind.empty() ? textAt(&manifest, "kind") : impliedKind;
  // The pods of a CronJob belong to a Job of its name.
  if (kind == "CronJob") kind = "Job";
  const std::string name = childOf(metadata, "name") != nullptr
                               ? textAt(metadata, "name")
                               : textAt(metadata, "generateName") + "generated";
  const std::string space = textAt(metadata, "namespace");
  places_[workloadText(kind, space.empty() ? "default" : space, name)] = std::move(places);
}

std::optional<Assessment::Location> FieldPlaces::find(const std::string& owner,
                                                      const Path& field) const {
  auto object = places_.find(owner);
  // A Kustomization may have given the object its namespace.
  if (object == places_.end())
    object = places_.find(owner.substr(0, owner.find('/') + 1) + basenameOf(owner));
  if (object == places_.end()) return std::nullopt;
  const auto place = object->second.find(field.empty() ? "" : field.back().text());
  if (place == object->second.end()) return Assessment::Location{object->second.at(""), {}};
  return Assessment::Location{place->second, field};
}

std::vector<Assessment::Location> FieldPlaces::of(const Assessment& assessment,
                                                  const std::set<std::string>& workloads) const {
  std::vector<Assessment::Location> locations;
  for (const std::string& owner : assessment.owners) {
    const auto location = find(owner, assessment.field);
    if (location && locations.empty()) locations.push_back(*location);
  }
  for (const std::string& workload : workloads) {
    if (std::ranges::count(assessment.owners, workload) > 0) continue;
    const auto location = find(workload, assessment.field);
    // A workload without the field is only the victim of another's constraint.
    if (location && location->field == assessment.field) appendUnique(locations, *location);
  }
  return locations;
}

std::vector<Assessment::Location> placeOfInvariant(const Finding& finding) {
  std::vector<Document> owners = finding.scenario.plugins;
  owners.push_back(finding.scenario.config.invariants);
  for (const Document& owner : owners) {
    for (const Document& one : owner["invariants"].list()) {
      if (one["name"].text() == finding.violationId.rule) return {{one.place.text(), {}}};
    }
  }
  return {};
}

}  // namespace schedcheck
