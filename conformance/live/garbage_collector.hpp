// Deletes the objects that a scheduler has created, such as PodGroups. No controller manager runs
// beside the API server, so they would otherwise stay, and go on reserving resources.
#pragma once

#include <set>

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

class GarbageCollector {
 public:
  /// Creates the objects that the target needs, and records which objects exist then. The client
  /// must outlive the collector.
  GarbageCollector(ApiClient& api, const std::vector<Value>& needed);

  /// Deletes each object whose owners are all deleted pods, and then the objects that it owns.
  /// Objects that the case has created stay, as they do in the reference.
  void collectOrphans();

  /// Deletes every object that the cluster did not have at first, and recreates each needed object
  /// that has been modified. No scheduler may be running. Throws TargetError if an object cannot be
  /// deleted.
  void restore();

 private:
  /// The objects of one kind.
  struct Collection {
    ApiClient::Resource resource;
    bool isBuiltIn = false;
  };

  /// An object that the Target file lists.
  struct Needed {
    Value manifest;
    std::string path;
    /// The metadata of the stored object.
    Value metadata;
  };

  std::vector<std::string> groupVersions();
  void addCollections(const std::string& prefix, bool isBuiltIn, std::vector<Collection>& all);
  std::vector<Collection> collections();
  std::vector<Value> madeByScheduler(const Collection& collection);
  void remove(const Collection& collection, const Value& metadata);
  Needed install(const Value& manifest);

  ApiClient& api_;
  std::vector<std::string> builtInGroupVersions_;
  std::vector<Collection> builtIn_;
  std::vector<Needed> needed_;
  /// The uids of the objects that existed before any scheduler ran.
  std::set<Symbol> original_;
};

}  // namespace schedcheck::conformance
