#include "model/pod_sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/lists.hpp"
#include "model/workload_kinds.hpp"

namespace schedcheck {
namespace {

/// Adds those of the words that the document has, as a key or as an item of a list.
void findWords(const Document& document, const Value& words, bool inLists,
               std::vector<std::string>& found) {
  for (const Document& child : document.children) {
    const bool isItem = document.shape == Document::Shape::List;
    const std::string& word = isItem ? child.scalar : child.key;
    if ((inLists || !isItem) && std::ranges::count(words.items(), word, &Value::text) > 0)
      addOnce(found, word);
    findWords(child, words, inLists, found);
  }
}

/// What of a manifest that is no workload shows that it creates or steers pods.
std::vector<std::string> signsOfPods(const Document& manifest, const std::string& group,
                                     const std::string& kind) {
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
  const std::int64_t least = std::clamp<std::int64_t>(spec["minReplicas"].number().whole(), 1,
                                                      std::numeric_limits<int>::max());
  world.leastReplicas[workloadText(target["kind"].text(), space, target["name"].text())] =
      static_cast<int>(least);
}

}  // namespace

void notePodSources(const Document& manifest, const std::string& kind,
                    std::span<const Workload> workloads, World& world) {
  const std::string group = groupOf(manifest.textOr("apiVersion"));
  const std::string ownKind = manifest.textOr("kind", kind);
  const Value metadata = manifest["metadata"].value();
  const Symbol space = metadata.has("namespace") ? metadata["namespace"].symbol() : "default";
  if (group == "autoscaling" && ownKind == "HorizontalPodAutoscaler")
    noteAutoscaler(manifest, space, world);
  // What a stored resource has done to pods shows in the pods of the dump.
  if (manifest["metadata"].shape == Document::Shape::Map && isStored(manifest)) return;
  std::vector<std::string> signs;
  if (workloads.empty()) {
    signs = signsOfPods(manifest, group, ownKind);
  } else if (!workloads.front().isBuiltIn()) {
    findWords(manifest, workloadKind(group, ownKind)["unmodelled"], false, signs);
    for (std::string& word : signs) word = "it has " + quote(word);
  }
  const std::string& name = metadata["name"].text();
  for (const std::string& sign : signs)
    world.unknown.push_back(
        {name.empty() ? ownKind : workloadText(ownKind, space, name), sign, true});
}

}  // namespace schedcheck
