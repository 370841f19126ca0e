// The kinds of API object that the model knows, as declared in kinds.yaml.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/type.hpp"

namespace schedcheck {

/// The position of a kind in kinds.yaml. Those that the code speaks of have a name.
enum class Kind : std::uint8_t {
  Node,
  Pod,
  Namespace,
  PriorityClass,
  PodDisruptionBudget,
  CSINode,
  StorageClass,
  PersistentVolume,
  PersistentVolumeClaim,
  VolumeAttachment,
};

struct KindInfo {
  Kind kind{};
  std::string name;
  std::string group;
  /// What plugin files call the list of all such objects.
  std::string collection;
  bool namespaced = false;
  TypePtr type;

  std::string apiVersion() const { return group.empty() ? "v1" : group + "/v1"; }
};

const std::vector<KindInfo>& kinds();
const KindInfo& info(Kind kind);
std::optional<Kind> findKind(const std::string& name);
std::vector<std::string> kindNames();

/// The types of kinds.yaml that have a name, the kinds among them.
const NamedTypes& namedTypes();

}  // namespace schedcheck
