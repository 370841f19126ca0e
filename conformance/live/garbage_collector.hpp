// Deletes the objects that a scheduler has created, such as PodGroups. No controller manager runs
// beside the API server, so they would otherwise stay, and go on reserving resources.
//
// Listing every kind after each deletion would take most of a run's time. The API server's audit
// log says which few kinds have been written to.
#pragma once

#include <set>

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

class GarbageCollector {
 public:
  /// Creates the objects that the target needs, and records which objects exist then. The client
  /// must outlive the collector.
  GarbageCollector(ApiClient& api, std::filesystem::path writeLog,
                   const std::vector<Value>& needed);

  /// Deletes each object whose owners are all deleted pods, and then the objects that it owns.
  /// Objects that the case has created stay, as they do in the reference.
  void collectOrphans();

  /// Deletes every object that the cluster did not have at first, and recreates each needed object
  /// that has been modified. No scheduler may be running. Throws TargetError if an object cannot be
  /// deleted.
  void restore();

 private:
  /// The objects of one kind.
  using Collection = ApiClient::Resource;

  /// An object that the Target file lists.
  struct Needed {
    Value manifest;
    std::string path;
    /// The metadata of the stored object.
    Value metadata;
  };

  std::vector<Collection> allCollections();
  /// Returns the collections that have been written to since the last `restore`.
  std::vector<Collection> collections();
  std::vector<Value> madeByScheduler(const Collection& collection);
  void remove(const Collection& collection, const Value& metadata);
  Needed install(const Value& manifest);

  ApiClient& api_;
  std::filesystem::path auditLog_;
  std::size_t auditOffset_ = 0;
  std::map<std::string, Collection> written_;
  std::vector<Needed> needed_;
  /// The uids of the objects that existed before any scheduler ran.
  std::set<Symbol> original_;
};

}  // namespace schedcheck::conformance
