#include "model/api/workload_kinds.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "model/api/kind.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

const Value& workloadTable() {
  static const Value table = embeddedDocument("model/api/workloads.yaml").value();
  return table;
}

const Value& entryFor(const Value& entries, const std::string& group, const std::string& kind) {
  static const Value none;
  for (const Value& entry : entries.items()) {
    if (entry["group"].text() == group &&
        (!entry.has("kinds") || std::ranges::count(entry["kinds"].items(), kind, &Value::text) > 0))
      return entry;
  }
  return none;
}

}  // namespace

const Value& workloadKind(const std::string& group, const std::string& kind) {
  return entryFor(workloadTable()["workloads"], group, kind);
}

const Value& otherKind(const std::string& group, const std::string& kind) {
  return entryFor(workloadTable()["others"], group, kind);
}

const Value& podFields() {
  return workloadTable()["podFields"];
}

bool isKubernetesGroup(const std::string& group) {
  return group.find('.') == std::string::npos || group.ends_with(".k8s.io");
}

bool isBuiltInWorkload(const Document& manifest, const std::string& kind) {
  const auto isIt = [&](const Value& name) { return boost::iequals(name.text(), kind); };
  return isKubernetesGroup(groupOf(manifest.textOr("apiVersion"))) &&
         std::ranges::any_of(workloadTable()["workloads"].items(), [&](const Value& entry) {
           return isKubernetesGroup(entry["group"].text()) &&
                  std::ranges::any_of(entry["kinds"].items(), isIt);
         });
}

bool isPodTemplate(const Document& document) {
  return document.isMap() && document["spec"].isMap() && document["spec"]["containers"].isList();
}

bool differsByPod(const std::string& pattern) {
  return std::ranges::any_of(std::array{"{pod}", "{index}", "{group}", "{member"},
                             [&](const char* part) { return boost::contains(pattern, part); });
}

const std::vector<Symbol>& labelsThatDifferByPod() {
  static const std::vector<Symbol> keys = [] {
    std::vector<Symbol> all;
    const auto add = [&](const Value& owner) {
      for (const auto& [key, pattern] : owner["labels"].entries()) {
        if (differsByPod(pattern.text())) appendUnique(all, key);
      }
    };
    for (const Value& entry : workloadTable()["workloads"].items()) {
      add(entry);
      std::ranges::for_each(entry["templates"].items(), add);
    }
    return all;
  }();
  return keys;
}

std::string workloadText(const std::string& kind, Symbol ns, const std::string& name) {
  return kind + "/" + (ns == "default" ? "" : ns.text() + "/") + name;
}

std::string controllerIn(const Value& metadata, Symbol ns, bool throughReplicaSet) {
  for (const Value& owner : metadata["ownerReferences"].items()) {
    if (!owner["controller"].truth()) continue;
    const std::string& name = owner["name"].text();
    const std::string suffix = "-" + metadata["labels"]["pod-template-hash"].text();
    if (throughReplicaSet && owner["kind"].text() == "ReplicaSet" && name.ends_with(suffix))
      return workloadText("Deployment", ns, name.substr(0, name.size() - suffix.size()));
    return workloadText(owner["kind"].text(), ns, name);
  }
  return "";
}

}  // namespace schedcheck
