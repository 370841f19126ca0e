#include "model/scenario/pod_sources.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "model/api/workload_kinds.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// With `Everywhere`, a search looks at all nodes. With `BesideTemplates`, it skips pod templates
/// and claim templates, and does not look inside a node that matches.
enum class Search : std::uint8_t { Everywhere, BesideTemplates };
using NodeTest = std::function<bool(const Document& node, const Document& parent)>;

/// Returns the key of a node or, if the node is an item of a list, its text.
const std::string& wordOf(const Document& node, const Document& parent) {
  return parent.isList() ? node.scalar : node.key;
}

/// Adds to `found` the word of each node below `parent` that passes the test.
void findWords(const Document& parent, Search search, const NodeTest& test,
               std::vector<std::string>& found) {
  const bool isEverywhere = search == Search::Everywhere;
  for (const Document& child : parent.children) {
    if (!isEverywhere && (isPodTemplate(child) || child.key == "volumeClaimTemplates")) continue;
    const bool matches = test(child, parent);
    if (matches) appendUnique(found, wordOf(child, parent));
    if (isEverywhere || !matches) findWords(child, search, test, found);
  }
}

bool isListed(const std::string& word, const Value& words) {
  return std::ranges::count(words.items(), word, &Value::text) > 0;
}

NodeTest hasKeyIn(const Value& words) {
  return [words](const Document& node, const Document&) { return isListed(node.key, words); };
}

bool holdsTemplate(const Document& document) {
  return isPodTemplate(document) || std::ranges::any_of(document.children, holdsTemplate);
}

/// Returns the signs that a custom workload affects pods beyond its templates, each as part of a
/// message. `entry` is the kind's entry in workloads.yaml, or null.
std::vector<std::string> signsBesideTemplates(const Document& manifest, const Value& entry) {
  std::vector<std::string> words;
  findWords(manifest, Search::Everywhere, hasKeyIn(entry["unmodelled"]), words);
  const auto isPodField = [&](const Document& field, const Document& parent) {
    const bool isRead = field.key == "replicas" && holdsTemplate(parent);
    return entry.isNull() && !isRead && isListed(field.key, podFields());
  };
  findWords(manifest["spec"], Search::BesideTemplates, isPodField, words);
  for (std::string& word : words) word = "it has " + quote(word);
  std::vector<std::string> broken;
  const auto isBroken = [](const Document& field, const Document& /*parent*/) {
    return (field.key == "template" || field.key == "leaderTemplate" ||
            field.key == "workerTemplate") &&
           field.isMap() && !holdsTemplate(field);
  };
  findWords(manifest["spec"], Search::BesideTemplates, isBroken, broken);
  for (const std::string& key : broken)
    words.push_back("a " + quote(key) + " has no spec.containers");
  if (words.empty() && !holdsTemplate(manifest["spec"]))
    words.emplace_back("it has no pod template");
  return words;
}

/// Returns whether a ConfigMap holds a configuration for the default scheduler. A chart often ships
/// one this way, but there it is only text and is not read.
bool configuresDefaultScheduler(const Document& configMap) {
  return std::ranges::any_of(configMap["data"].children, [](const Document& file) {
    const auto has = [&](const char* part) { return file.scalar.find(part) != std::string::npos; };
    return has("kind: KubeSchedulerConfiguration") &&
           (has("default-scheduler") || !has("schedulerName"));
  });
}

/// Returns the signs that a manifest which is not a workload creates or affects pods, each as part
/// of a message.
std::vector<std::string> signsOfPods(const Document& manifest, const std::string& group,
                                     const std::string& kind) {
  if (group.empty() && kind == "ConfigMap" && configuresDefaultScheduler(manifest))
    return {"it holds a scheduler configuration, which counts only as a file of its own"};
  const Value& entry = otherKind(group, kind);
  if (!entry.isNull() && !entry.has("when")) return {"that is what its kind is for"};
  const auto isTrigger = [&](const Document& node, const Document& parent) {
    return isListed(wordOf(node, parent), entry["when"]);
  };
  std::vector<std::string> words;
  for (const Document& section : manifest.map()) {
    if (section.key == "metadata" || section.key == "status") continue;
    if (isListed(section.key, entry["when"])) words.push_back(section.key);
    if (!entry.isNull()) {
      findWords(section, Search::Everywhere, isTrigger, words);
    } else if (!isKubernetesGroup(group)) {
      findWords(section, Search::Everywhere, hasKeyIn(podFields()), words);
    }
  }
  for (std::string& word : words) word = "it has " + quote(word);
  return words;
}

void noteAutoscaler(const Document& manifest, Symbol ns, World& world) {
  const Value spec = manifest["spec"].value();
  const Value& target = spec["scaleTargetRef"];
  const Value& given = spec.has("minReplicas") ? spec["minReplicas"] : spec["minReplicaCount"];
  const std::int64_t least =
      std::clamp<std::int64_t>(given.number().whole(), 1, std::numeric_limits<int>::max());
  const std::string kind = target.has("kind") ? target["kind"].text() : "Deployment";
  world.leastReplicas[workloadText(kind, ns, target["name"].text())] = static_cast<int>(least);
}

}  // namespace

void notePodSources(const Document& manifest, const std::string& kind,
                    std::span<const Workload> workloads, World& world) {
  const std::string group = groupOf(manifest.textOr("apiVersion"));
  const std::string ownKind = manifest.textOr("kind", kind);
  const Value metadata = manifest["metadata"].value();
  const Symbol ns = metadata.has("namespace") ? metadata["namespace"].symbol() : "default";
  if ((group == "autoscaling" && ownKind == "HorizontalPodAutoscaler") ||
      (group == "keda.sh" && ownKind == "ScaledObject"))
    noteAutoscaler(manifest, ns, world);
  // The effect of a stored resource is already visible in the pods of the dump.
  if (manifest["metadata"].isMap() && isStored(manifest)) return;
  std::vector<std::string> signs;
  const Value& entry = workloadKind(group, ownKind);
  if (!isKubernetesGroup(group) && (!workloads.empty() || !entry.isNull())) {
    signs = signsBesideTemplates(manifest, entry);
  } else if (workloads.empty()) {
    signs = signsOfPods(manifest, group, ownKind);
  }
  const std::string& name = metadata["name"].text();
  for (const std::string& sign : signs)
    world.unknown.push_back({name.empty() ? ownKind : workloadText(ownKind, ns, name), sign, true});
}

}  // namespace schedcheck
