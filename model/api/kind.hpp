// The registry of API kinds: the built-in kinds of kinds.yaml, and the custom kinds that plugin
// files declare. Like a Symbol, a declared kind keeps its number for the life of the process.
//
// A plugin cache, which is a plugin's own copy of the objects of some kind and can lag behind the
// scheduler's, is registered as a kind of its own, named "Kind@plugin".
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/data/type.hpp"

namespace schedcheck {

/// The index of a kind in the registry. The built-in kinds come first, in the order of kinds.yaml.
/// Only those that the code refers to have an enumerator.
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
  CSIDriver,
  CSIStorageCapacity,
  DeviceClass,
  ResourceSlice,
  ResourceClaim,
  ResourceClaimTemplate,
};

/// Whether the kind is about volumes or devices.
constexpr bool isStorageOrDevice(Kind kind) {
  return kind >= Kind::CSINode && kind <= Kind::ResourceClaimTemplate;
}

/// The limit on built-in kinds, custom kinds and plugin caches together.
constexpr std::size_t maxKinds = 120;

/// How a plugin cache is kept up to date.
enum class CacheSource : std::uint8_t {
  /// The plugin's own event handler fills it. A cache of pods holds only assigned pods.
  AssignedPods,
  /// The plugin's own event handler fills it, and a cache of pods also holds pending pods.
  Listener,
  /// The plugin reads the informer's store directly, apart from the objects that it has assumed.
  Informer,
  /// The same, but the queue gets its events about this kind from the cache, and so also those for
  /// an object that the plugin assumes or restores.
  Relay,
  /// It starts empty, and only the plugin's effects fill it.
  Plugin,
  /// The same, but each attempt has its own, which its binding cycle keeps. This is CycleState.
  Cycle,
};

struct KindInfo {
  Kind kind{};
  std::string name;
  std::string apiVersion;
  /// The variable through which plugin files see all objects of this kind, such as "nodes".
  std::string collection;
  bool namespaced = false;
  TypePtr type;
  /// If this is a plugin cache and not a kind of the API, the kind whose objects it holds.
  std::optional<Kind> cacheOf = {};
  /// Where a plugin file first declared it.
  SourceLocation place = {};
  CacheSource cacheSource = CacheSource::AssignedPods;
  /// The plural and the schema come from the kind's CustomResourceDefinition, if it has one.
  std::string plural = {};
  Value schema = {};
};

std::span<const KindInfo> builtInKinds();
/// Returns the number of kinds that are registered so far.
std::size_t kindCount();
const KindInfo& info(Kind kind);
bool isCustom(Kind kind);
/// Returns the kind that a plugin cache holds. Any other kind is returned unchanged.
inline Kind originalOf(Kind kind) {
  return info(kind).cacheOf.value_or(kind);
}
/// Whether this is a plugin cache that no informer feeds.
inline bool isFilledByEffects(Kind kind) {
  return info(kind).cacheSource >= CacheSource::Plugin;
}
/// Returns the kind of this name. If a custom kind has the name of a built-in one, the group of
/// `apiVersion` decides, and without that the custom kind is meant.
std::optional<Kind> findKind(const std::string& name, const std::string& apiVersion = "");
std::vector<std::string> kindNames();

/// Returns the API group of an apiVersion, which is empty for the core group.
std::string groupOf(const std::string& apiVersion);

/// Registers the `kinds` and the plugin caches (`copies`) of a Plugin document, and returns them
/// with the fields that this document declares. It must be called before manifests of those kinds
/// are read. Several files may declare the same kind, each with the fields that it reads, as long
/// as they do not contradict each other. `sources` replaces the `source` of the caches that it
/// names.
std::vector<KindInfo> declareKinds(const Document& plugin,
                                   const std::map<std::string, const Document*>& sources = {});

/// Registers a plugin cache for a plugin that has no plugin file to declare it in.
Kind declarePluginCache(Kind original, const std::string& plugin, CacheSource cacheSource);

/// Returns the named types of kinds.yaml, including those of the kinds.
const NamedTypes& namedTypes();

}  // namespace schedcheck
