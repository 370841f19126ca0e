// Removes the objects that a scheduler has made, such as PodGroups. No controller manager runs
// beside the API server, so they would otherwise stay, and keep their share of the cluster.
#pragma once

#include <set>

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

class GarbageCollector {
 public:
  /// Creates the objects that the target needs, and records what the cluster has then. The client
  /// must outlive the collector.
  GarbageCollector(ApiClient& api, const std::vector<Value>& needed);

  /// Deletes each object whose owners are pods that are gone, and in turn the objects that it owns.
  /// The objects of a case stay, as they do in the reference.
  void collectOrphans();

  /// Deletes every object that the cluster did not have at first, and creates anew each needed
  /// object that has been written to. No scheduler may be running. A Setback if an object stays.
  void restore();

 private:
  /// All objects of one kind.
  struct Collection {
    ApiClient::Resource resource;
    bool isBuiltIn = false;
  };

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
  /// The uids of the objects that were there before any scheduler ran.
  std::set<Symbol> original_;
};

}  // namespace schedcheck::conformance
