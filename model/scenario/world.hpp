// A world: a cluster to explore, and what may happen to it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/api/workload.hpp"
#include "model/api_server/change.hpp"
#include "model/framework/scheduler_config.hpp"

namespace schedcheck {

/// Something that goes wrong, or comes early, through no change to the cluster.
enum class Fault : std::uint8_t { Bind, Eviction, PermitTimeout, PoolFlush };

const std::vector<std::string>& faultNames();

/// A part of the input that the model does not follow.
struct UnknownInput {
  /// "Pod/shop/db-0"
  std::string object;
  /// "the field spec.foo"
  std::string what;
  /// It can create pods or steer them, so a run that leaves it out cannot hold.
  bool affectsPods = false;
};

struct World {
  std::string name;
  SchedulerConfig config;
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
  std::vector<UnknownInput> unknown;
  /// By namespace. The pods and the templates of the input have been through them already.
  std::map<Symbol, std::vector<Value>> limitRanges;
  /// By workload, the minReplicas of its HorizontalPodAutoscaler.
  std::map<std::string, int> leastReplicas;
  /// Until the checker has turned them into pods.
  std::vector<Workload> workloads;
  /// The pods that it has made of them.
  std::set<ObjectKey> made;
  /// It is a World or a Scenario, which is explored as it stands.
  bool isWritten = false;
  /// A node that a change creates has the not-ready taint at first, as with default admission.
  bool taintsNewNodes = false;
  /// No change to these is derived, and no pod is added to them.
  std::set<ObjectKey> fixed;
};

constexpr int maxBound = 100;

/// Upstream supports 5,000 nodes and 150,000 pods.
constexpr std::size_t maxObjects = 200'000;

class ApiReader;
struct Parsed;

/// Builds one world from manifests, Lists, a KubeSchedulerConfiguration, Plugin documents, and at
/// most one World or Scenario. Of a scenario it takes the objects that the first steps create.
class WorldReader {
 public:
  WorldReader();
  ~WorldReader();

  /// A Taker. It takes the built-in kinds and the workloads, whose meaning no later file changes.
  bool take(const Document& document, const std::string& impliedKind);
  /// With all that was not taken.
  World finish(std::span<const Document> documents);

 private:
  struct Seen {
    SourceLocation place;
    std::size_t index = 0;
    /// It comes from an API server.
    bool isStored = false;

    /// A manifest takes the place of what a dump has. Any other namesake is an error.
    bool givesWayTo(const Seen& other, const std::string& name);
  };

  void add(const Document& document, const std::string& impliedKind = "");
  void addManifest(const Document& document, std::optional<Kind> kind, const std::string& name);
  void addParsed(Parsed& parsed, const Document& document);
  void addWorkload(const Workload& workload, const SourceLocation& place);
  void addObject(Object object, const SourceLocation& place, bool isStored = false);
  void count(const SourceLocation& place);
  void setConfig(const Document& document);
  void addHeader(const Document& document);
  void addWorld(const Document& document);
  void addScenario(const Document& document);
  void requireAccepted(const Change& patch) const;
  void resolve(std::vector<Change>& changes, std::span<const Object> classes);

  World world_;
  std::unique_ptr<ApiReader> api_;
  /// The objects of a World are being added, which are taken as they are written.
  bool isInWorld_ = false;
  std::size_t count_ = 0;
  std::map<ObjectKey, Seen> objects_;
  std::map<std::string, Seen> workloads_;
  std::optional<SourceLocation> configPlace_;
  std::optional<SourceLocation> worldPlace_;
};

World parseWorld(std::span<const Document> documents);

}  // namespace schedcheck
