// A world: a cluster to explore, and what may happen to it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/change.hpp"
#include "model/config.hpp"

namespace schedcheck {

/// Something that goes wrong, or comes early, through no change to the cluster.
enum class Fault : std::uint8_t { Bind, Eviction, PermitTimeout, PoolFlush };

const std::vector<std::string>& faultNames();

struct World {
  std::string name;
  Config config;
  /// Plugin documents that come with the world.
  std::vector<Document> plugins;
  /// As stored by an API server. The pending pods among them arrive at any moment.
  std::vector<Object> objects;
  /// None means that the checker derives them.
  std::optional<std::vector<Change>> changes;
  std::vector<Fault> faults{Fault::Bind, Fault::Eviction, Fault::PermitTimeout, Fault::PoolFlush};
  /// How many changes and faults a run may have, unless the command line says otherwise.
  std::optional<int> bound;
  /// The names of the only properties that make sense in it; none means all.
  std::vector<Document> properties;
  /// The kind of each manifest that the model does not know.
  std::vector<std::string> passedOver;
};

constexpr int maxBound = 100;

/// Builds one world from manifests, Lists, a KubeSchedulerConfiguration, Plugin documents, and at
/// most one World or Scenario. Of a scenario it takes the objects that the first steps create.
World parseWorld(std::span<const Document> documents);

}  // namespace schedcheck
