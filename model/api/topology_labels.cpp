#include "model/api/topology_labels.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

bool isTopologyLabel(Symbol key) {
  return std::ranges::count(topologyLabels, key.text()) > 0;
}

bool namesTopologyLabel(const Value& value) {
  return isTopologyLabel(value.symbol()) || std::ranges::any_of(value.keys(), isTopologyLabel) ||
         std::ranges::any_of(value.items(), namesTopologyLabel);
}

}  // namespace

Object withTopologyLabelsOf(const Object& node, Object pod) {
  for (const Symbol key : topologyLabels) {
    if (node.labels().has(key)) pod = pod.with({"metadata", "labels", key}, node.labels()[key]);
  }
  return pod;
}

bool selectsByTopologyLabel(const Value& manifest) {
  static const Path selectors{"labelSelector", "selector", "matchLabelKeys", "mismatchLabelKeys"};
  return std::ranges::any_of(selectors,
                             [&](Symbol key) { return namesTopologyLabel(manifest[key]); }) ||
         std::ranges::any_of(manifest.items(), selectsByTopologyLabel);
}

}  // namespace schedcheck
