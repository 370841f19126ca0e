// A World is the input of a search: an initial cluster, a scheduler configuration, and the changes
// and faults that may happen. WorldReader builds one from a user's files.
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

/// An injected fault: an API call that fails, or a timer that fires early.
enum class Fault : std::uint8_t { Bind, Eviction, PermitTimeout, UnschedulableFlush, Relist };

const std::vector<std::string>& faultNames();

/// A part of the input that the model does not cover. It is reported as a limitation.
struct UnknownInput {
  /// The object that has the part, such as "Pod/shop/db-0".
  std::string object;
  /// A description such as "the field spec.foo".
  std::string what;
  /// The part can create pods or affect their scheduling, so the verdict cannot be `holds`.
  bool affectsPods = false;
};

struct World {
  std::string name;
  SchedulerConfig config;
  /// Plugin documents that come with the world.
  std::vector<Document> plugins;
  /// The initial objects, as an API server stores them. Each pending pod among them may be created
  /// at any moment of a run.
  std::vector<Object> objects;
  /// The changes that may happen. If this is nullopt, the checker derives them from what the
  /// plugins read.
  std::optional<std::vector<Change>> changes;
  /// A relist is left out unless the world asks for it.
  std::vector<Fault> faults{Fault::Bind, Fault::Eviction, Fault::PermitTimeout,
                            Fault::UnschedulableFlush};
  /// How many changes and faults a run may have, unless the command line says otherwise.
  std::optional<int> bound;
  /// The names of the properties to check. If the list is empty, all properties are checked.
  std::vector<Document> properties;
  /// The kind of each manifest that was skipped because the model does not know it.
  std::vector<std::string> skippedKinds;
  std::vector<UnknownInput> unknown;
  /// The LimitRanges, by namespace. They have already been applied to the pods and templates of the
  /// input.
  std::map<Symbol, std::vector<Value>> limitRanges;
  /// The minReplicas of each workload's autoscaler, by Workload::text.
  std::map<std::string, int> leastReplicas;
  /// The workloads that the checker has yet to expand into pods.
  std::vector<Workload> workloads;
  /// The objects that the checker has generated from the workloads.
  std::set<ObjectKey> generated;
  /// The input was a World or a Scenario document, which is explored exactly as written.
  bool isWritten = false;
  /// The input has nodes or pods from a dump of a cluster.
  bool isDump = false;
  /// A node that a change creates has the not-ready taint at first, as with default admission.
  bool taintsNewNodes = false;
  /// The frozen objects. No change to them is derived, and no pod is added to a frozen node.
  std::set<ObjectKey> frozen;
};

constexpr int maxBound = 100;

/// The limit on the objects of an input. Upstream supports 5,000 nodes and 150,000 pods.
constexpr std::size_t maxObjects = 200'000;

class ApiReader;
struct Parsed;

/// Builds one world from manifests, Lists, a KubeSchedulerConfiguration, Plugin documents, and at
/// most one World or Scenario. Of a scenario it takes the objects that the first steps create.
class WorldReader {
 public:
  WorldReader();
  ~WorldReader();

  /// A StreamingConsumer. It takes the built-in kinds and workloads, whose meaning no later file
  /// can change.
  bool take(const Document& document, const std::string& impliedKind);
  /// The versions that the nodes which it has taken so far report. A node without one adds "".
  std::set<std::string> kubeletVersions() const;
  /// Adds the documents that `take` left, and returns the world. `completesPodLevel` is passed on
  /// to Admission.
  World finish(std::span<const Document> documents, bool completesPodLevel = true);

 private:
  /// Where an object or a workload was read, and its index in the world.
  struct Seen {
    SourceLocation place;
    std::size_t index = 0;
    /// Whether it comes from a dump of a cluster.
    bool isStored = false;

    /// Resolves two objects with the same name, and returns whether `other` replaces this one. A
    /// manifest replaces an object from a dump. Two manifests or two stored objects are an error.
    bool isReplacedBy(const Seen& other, const std::string& name);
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
  /// This is set while the objects of a World are added, which are not decoded strictly or
  /// admitted.
  bool isInWorld_ = false;
  std::size_t count_ = 0;
  std::map<ObjectKey, Seen> objects_;
  std::map<std::string, Seen> workloads_;
  std::optional<SourceLocation> configPlace_;
  std::optional<SourceLocation> worldPlace_;
};

std::vector<Object> priorityClassesIn(const World& world);
World parseWorld(std::span<const Document> documents);

}  // namespace schedcheck
