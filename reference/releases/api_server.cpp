#include "reference/releases/api_server.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "model/api/defaults.hpp"
#include "model/api/topology_labels.hpp"
#include "model/api_server/resources.hpp"
#include "model/api_server/updates.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

bool apiServerOf(const Release& release, const std::string& behaviour) {
  return release.row().apiServer.contains(behaviour);
}

/// Removes the field at the path. In a list, it removes the field from every item.
Value without(const Value& value, std::span<const Symbol> path) {
  if (path.empty()) return {};
  if (!value.isList()) {
    return value.has(path[0]) ? value.with({path[0]}, without(value[path[0]], path.subspan(1)))
                              : value;
  }
  std::vector<Value> items;
  for (const Value& item : value.items()) items.push_back(without(item, path));
  return Value::list(std::move(items));
}

Object withoutNewerFields(const Release& release, const Object& pod) {
  Value manifest = pod.manifest;
  for (const Path& path : droppedPodFields(release)) manifest = without(manifest, path);
  return manifest == pod.manifest ? pod : Object(manifest);
}

Object withPodLevel(const Object& pod, bool isComplete) {
  return pod.spec().has("resources") ? Object(withPodLevelDefaults(pod.manifest, isComplete)) : pod;
}

std::string whyReleaseRefusesResize(const Release& release, const Object& before,
                                    const Object& after) {
  if (!isResize(before, after) || allowsPodLevelResize(release)) return "";
  if (!allowsResize(release)) return std::string(releaseCannot) + "resize a pod";
  if (before.spec().has("resources") || after.spec().has("resources"))
    return std::string(releaseCannot) + "resize a pod that has spec.resources";
  const auto isAllowed = [](const Value& old, const Value& now) {
    return old["restartPolicy"].text() == "Always" ||
           equalIgnoringEmpty(old["resources"], now["resources"]);
  };
  return std::ranges::equal(before.spec()["initContainers"].items(),
                            after.spec()["initContainers"].items(), isAllowed)
             ? ""
             : std::string(releaseCannot) + "resize an init container that is no sidecar";
}

bool changesVolumeLimit(const Object& before, const Object& after) {
  return std::ranges::any_of(before.spec()["drivers"].items(), [&](const Value& old) {
    return std::ranges::any_of(after.spec()["drivers"].items(), [&](const Value& now) {
      return old["name"] == now["name"] &&
             !equalIgnoringEmpty(old["allocatable"], now["allocatable"]);
    });
  });
}

}  // namespace

std::vector<Path> droppedPodFields(const Release& release) {
  std::vector<Path> dropped;
  // A release's fields start with those of its parent, so the ones that it lacks come last.
  for (const std::string& dotted :
       releaseRows().back().podFields | std::views::drop(release.row().podFields.size())) {
    const std::vector<std::string> steps = splitOn(dotted, '.');
    dropped.emplace_back(steps.begin(), steps.end());
  }
  return dropped;
}

bool allowsResize(const Release& release) {
  return apiServerOf(release, "resizesPods");
}

bool allowsPodLevelResize(const Release& release) {
  return apiServerOf(release, "resizesAnyPod");
}

bool allowsNewVolumeLimit(const Release& release) {
  return apiServerOf(release, "changesVolumeLimits");
}

bool completesPodLevel(const Release& release) {
  return apiServerOf(release, "completesPodLevelResources");
}

Object storedBy(const Release& release, const Object& given) {
  if (!given.is(Kind::Pod)) return given;
  // An older API server may have stored the pod of a dump.
  const Object object =
      withPodLevel(given, completesPodLevel(release) && !given.manifest["metadata"].has("uid"));
  if (apiServerOf(release, "mergesSpreadLabelKeys")) return withoutNewerFields(release, object);
  // An older API server leaves matchLabelKeys of a spread constraint out of its selector.
  const Path spread{"spec", "topologySpreadConstraints"};
  const Object submitted = withoutNewerFields(release, asSubmitted(object));
  return asCreated(submitted).with(spread, submitted.manifest.at(spread));
}

ChangeResult applyChange(const Release& release, const Change& change, const Object* current) {
  ChangeResult result = applyChange(change, current);
  if (result.after && current != nullptr && current->is(Kind::CSINode) &&
      !allowsNewVolumeLimit(release) && changesVolumeLimit(*current, *result.after))
    return {std::nullopt, std::string(releaseCannot) + "change the volume limit of a driver"};
  if (!result.after || !result.after->is(Kind::Pod)) return result;
  if (current == nullptr) return {storedBy(release, *result.after), ""};
  Object after = withoutNewerFields(release, *result.after);
  if (isResize(*current, after)) after = withPodLevel(after, completesPodLevel(release));
  if (!after.node.empty() && !after.nominatedNode.empty() &&
      after.nominatedNode != current->nominatedNode && apiServerOf(release, "guardsNominations"))
    return {std::nullopt, "a bound pod cannot be nominated"};
  if (std::string cause = whyReleaseRefusesResize(release, *current, after); !cause.empty())
    return {std::nullopt, std::move(cause)};
  return {after, ""};
}

std::optional<std::vector<Object>> changed(std::vector<Object> objects, const Change& change,
                                           const Release& release) {
  const auto at = std::ranges::find(objects, change.target, &Object::name);
  const auto [after, refusal] = applyChange(release, change, at == objects.end() ? nullptr : &*at);
  if (!refusal.empty()) return std::nullopt;
  if (!after) {
    objects.erase(at);
  } else if (at == objects.end()) {
    objects.push_back(*after);
  } else {
    *at = *after;
  }
  return objects;
}

RevisionId withTopologyLabels(const RevisionStore& revisions, RevisionId object, ObjectSetId api) {
  const Revision& pod = revisions[object];
  if (pod.node.empty()) return object;
  const RevisionId node = revisions.lookUp(api, {Kind::Node, {}, pod.node});
  return revisions.revise(object, withTopologyLabelsOf(revisions[node], pod));
}

}  // namespace schedcheck
