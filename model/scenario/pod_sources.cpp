#include "model/scenario/pod_sources.hpp"

#include <algorithm>
#include <functional>

#include "model/api/workload_kinds.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Adds those of the words that the document has, as a key or as an item of a list.
void findWords(const Document& document, const Value& words, bool inLists,
               std::vector<std::string>& found) {
  for (const Document& child : document.children) {
    const bool isItem = document.shape == Document::Shape::List;
    const std::string& word = isItem ? child.scalar : child.key;
    if ((inLists || !isItem) && std::ranges::count(words.items(), word, &Value::text) > 0)
      appendUnique(found, word);
    findWords(child, words, inLists, found);
  }
}

bool holdsTemplate(const Document& document) {
  return isPodTemplate(document) || std::ranges::any_of(document.children, holdsTemplate);
}

/// Adds the keys outside the pod templates for which the test holds. It is given the parent too.
void findBesideTemplates(const Document& document,
                         const std::function<bool(const Document&, const Document&)>& test,
                         std::vector<std::string>& found) {
  for (const Document& child : document.children) {
    if (isPodTemplate(child) || child.key == "volumeClaimTemplates") continue;
    if (test(child, document)) {
      appendUnique(found, child.key);
    } else {
      findBesideTemplates(child, test, found);
    }
  }
}

/// What a custom resource with the entry of workloads.yaml says of pods beyond its templates.
std::vector<std::string> signsBesideTemplates(const Document& manifest, const Value& entry) {
  std::vector<std::string> words;
  findWords(manifest, entry["unmodelled"], false, words);
  const auto isPodField = [&](const Document& field, const Document& parent) {
    const bool isRead = field.key == "replicas" && holdsTemplate(parent);
    return entry.isNull() && !isRead &&
           std::ranges::count(podFields().items(), field.key, &Value::text) > 0;
  };
  findBesideTemplates(manifest["spec"], isPodField, words);
  for (std::string& word : words) word = "it has " + quote(word);
  std::vector<std::string> broken;
  const auto isBroken = [](const Document& field, const Document& /*parent*/) {
    return (field.key == "template" || field.key == "leaderTemplate" ||
            field.key == "workerTemplate") &&
           field.shape == Document::Shape::Map && !holdsTemplate(field);
  };
  findBesideTemplates(manifest["spec"], isBroken, broken);
  for (const std::string& key : broken)
    words.push_back("a " + quote(key) + " has no spec.containers");
  if (words.empty() && !holdsTemplate(manifest["spec"]))
    words.emplace_back("it has no pod template");
  return words;
}

/// A chart often has its scheduler's configuration in a ConfigMap, where it is only text.
bool configuresDefaultScheduler(const Document& configMap) {
  return std::ranges::any_of(configMap["data"].children, [](const Document& file) {
    const auto has = [&](const char* part) { return file.scalar.find(part) != std::string::npos; };
    return has("kind: KubeSchedulerConfiguration") &&
           (has("default-scheduler") || !has("schedulerName"));
  });
}

/// What of a manifest that is no workload shows that it creates or steers pods.
std::vector<std::string> signsOfPods(const Document& manifest, const std::string& group,
                                     const std::string& kind) {
  if (group.empty() && kind == "ConfigMap" && configuresDefaultScheduler(manifest))
    return {"it holds a scheduler configuration, which counts only as a file of its own"};
  const Value& entry = otherKind(group, kind);
  if (!entry.isNull() && !entry.has("when")) return {"that is what its kind is for"};
  std::vector<std::string> words;
  for (const Document& section : manifest.map()) {
    if (section.key == "metadata" || section.key == "status") continue;
    if (std::ranges::count(entry["when"].items(), section.key, &Value::text) > 0)
      words.push_back(section.key);
    if (!entry.isNull()) findWords(section, entry["when"], true, words);
    if (entry.isNull() && !isKubernetesGroup(group)) findWords(section, podFields(), false, words);
  }
  for (std::string& word : words) word = "it has " + quote(word);
  return words;
}

void noteAutoscaler(const Document& manifest, Symbol space, World& world) {
  const Value spec = manifest["spec"].value();
  const Value& target = spec["scaleTargetRef"];
  const Value& given = spec.has("minReplicas") ? spec["minReplicas"] : spec["minReplicaCount"];
  const std::int64_t least =
      std::clamp<std::int64_t>(given.number().whole(), 1, std::numeric_limits<int>::max());
  const std::string kind = target.has("kind") ? target["kind"].text() : "Deployment";
  world.leastReplicas[workloadText(kind, space, target["name"].text())] = static_cast<int>(least);
}

}  // namespace

void notePodSources(const Document& manifest, const std::string& kind,
                    std::span<const Workload> workloads, World& world) {
  const std::string group = groupOf(manifest.textOr("apiVersion"));
  const std::string ownKind = manifest.textOr("kind", kind);
  const Value metadata = manifest["metadata"].value();
  const Symbol space = metadata.has("namespace") ? metadata["namespace"].symbol() : "default";
  if ((group == "autoscaling" && ownKind == "HorizontalPodAutoscaler") ||
      (group == "keda.sh" && ownKind == "ScaledObject"))
    noteAutoscaler(manifest, space, world);
  // What a stored resource has done to pods shows in the pods of the dump.
  if (manifest["metadata"].shape == Document::Shape::Map && isStored(manifest)) return;
  std::vector<std::string> signs;
  const Value& entry = workloadKind(group, ownKind);
  if (!isKubernetesGroup(group) && (!workloads.empty() || !entry.isNull())) {
    signs = signsBesideTemplates(manifest, entry);
  } else if (workloads.empty()) {
    signs = signsOfPods(manifest, group, ownKind);
  }
  const std::string& name = metadata["name"].text();
  for (const std::string& sign : signs)
    world.unknown.push_back(
        {name.empty() ? ownKind : workloadText(ownKind, space, name), sign, true});
}

}  // namespace schedcheck
