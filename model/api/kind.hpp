// The kinds of API object that the model knows: those of kinds.yaml, and those that plugin files
// declare. Like a Symbol, a declared kind keeps its number for the life of the process.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/data/type.hpp"

namespace schedcheck {

/// The position of a kind in kinds.yaml, or after those. Those that the code speaks of have a name.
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

/// Built-in kinds, custom kinds and private copies together.
constexpr std::size_t maxKinds = 120;

/// How a plugin's private copy of a kind follows its original.
enum class CacheSource : std::uint8_t {
  /// Through a listener of its own. A copy of Pod has the placed pods.
  Placed,
  /// The same, but with the pending pods too.
  Listener,
  /// It is the informer's own store.
  Informer,
};

struct KindInfo {
  Kind kind{};
  std::string name;
  std::string apiVersion;
  /// What plugin files call the list of all such objects.
  std::string collection;
  bool namespaced = false;
  TypePtr type;
  /// Set if this is no kind of an API server, but a plugin's private copy of that one.
  std::optional<Kind> copyOf = {};
  /// Where a plugin file first declared it.
  SourceLocation place = {};
  CacheSource following = CacheSource::Placed;
  /// What the kind's CustomResourceDefinition says, if it has one; see crd.hpp.
  std::string plural = {};
  Value schema = {};
};

std::span<const KindInfo> builtInKinds();
/// Every kind has a number below it.
std::size_t kindCount();
const KindInfo& info(Kind kind);
bool isCustom(Kind kind);
/// The kind itself, unless it is a private copy.
inline Kind originalOf(Kind kind) {
  return info(kind).copyOf.value_or(kind);
}
std::optional<Kind> findKind(const std::string& name);
std::vector<std::string> kindNames();

/// The part of an apiVersion before the slash.
std::string groupOf(const std::string& apiVersion);

/// Makes the `kinds` and the `copies` of a Plugin document known, which has to precede the reading
/// of manifests of those kinds, and returns them as that file sees them. Several files may declare
/// one kind, each with the fields that it reads, as long as they do not contradict each other.
std::vector<KindInfo> declareKinds(const Document& plugin);

/// A private copy for a plugin that has no file to declare it in.
Kind declareCopy(Kind original, const std::string& plugin, CacheSource following);

/// The types of kinds.yaml that have a name, the kinds among them.
const NamedTypes& namedTypes();

}  // namespace schedcheck
