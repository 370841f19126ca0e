#include "conformance/live/garbage_collector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/cases/target.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

/// How long a deletion may take. That of a CustomResourceDefinition is not immediate.
constexpr double removalSeconds = 10;

/// The API server creates some objects of its own after it is ready, such as its Lease.
bool isMadeByApiServer(const Value& metadata) {
  return std::ranges::any_of(metadata["managedFields"].items(), [](const Value& entry) {
    const std::string& manager = entry["manager"].text();
    return !entry.has("subresource") &&
           (manager == "kube-apiserver" || manager.starts_with("api-priority-and-fairness"));
  });
}

}  // namespace

GarbageCollector::GarbageCollector(ApiClient& api, std::filesystem::path writeLog,
                                   const std::vector<Value>& needed)
    : api_(api), auditLog_(std::move(writeLog)) {
  for (const Value& manifest : needed) {
    Needed one = install(manifest);
    // These two kinds are never recreated, since deleting one would delete other needed objects.
    const std::string& kind = manifest["kind"].text();
    if (kind != "CustomResourceDefinition" && kind != "Namespace")
      needed_.push_back(std::move(one));
  }
  // This reads the watch cache. There are some sixty kinds, and a consistent read of one that has
  // not changed can wait 0.1 s for a progress notification from etcd.
  for (const Collection& collection : allCollections()) {
    for (const Value& metadata : api_.listMetadata(collection.path({}) + "?resourceVersion=0"))
      original_.insert(metadata["uid"].symbol());
  }
}

GarbageCollector::Needed GarbageCollector::install(const Value& manifest) {
  const std::string path = api_.install(manifest);
  const Value metadata = api_.call("GET", path)["metadata"];
  original_.insert(metadata["uid"].symbol());
  return {manifest, path, metadata};
}

/// Covers every version of every group, since a kind need not be in the preferred version.
std::vector<GarbageCollector::Collection> GarbageCollector::allCollections() {
  std::vector<std::string> prefixes{"/api/v1"};
  const Value groups = api_.call("GET", "/apis")["groups"];
  for (const Value& group : groups.items()) {
    for (const Value& version : group["versions"].items())
      prefixes.push_back("/apis/" + version["groupVersion"].text());
  }
  std::vector<Collection> all;
  for (const std::string& prefix : prefixes) {
    const Value rows = api_.find(prefix)["resources"];
    for (const Value& row : rows.items()) {
      if (std::ranges::count(row["verbs"].items(), Value("delete")) > 0)
        all.push_back({prefix, row["name"].text(), true});
    }
  }
  return all;
}

std::vector<GarbageCollector::Collection> GarbageCollector::collections() {
  const std::string text = contentsOf(auditLog_, auditOffset_);
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos;
       start = end + 1) {
    auditOffset_ += end + 1 - start;
    const Value object = parseJson(auditLog_, text.substr(start, end - start))["objectRef"];
    if (!object.has("resource") || object.has("subresource")) continue;
    const std::string group =
        object.has("apiGroup") ? "/apis/" + object["apiGroup"].text() : "/api";
    const Collection collection{group + "/" + object["apiVersion"].text(),
                                object["resource"].text(), true};
    written_.try_emplace(collection.path({}), collection);
  }
  return mapToVector(written_, [](const auto& entry) { return entry.second; });
}

std::vector<Value> GarbageCollector::madeByScheduler(const Collection& collection) {
  std::vector<Value> found = api_.listMetadata(collection.path({}));
  std::erase_if(found, [&](const Value& metadata) {
    const Symbol uid = metadata["uid"].symbol();
    return original_.contains(uid) || api_.hasApplied(uid) || isMadeByApiServer(metadata);
  });
  return found;
}

void GarbageCollector::remove(const Collection& collection, const Value& metadata) {
  api_.remove(collection.path(metadata["namespace"].symbol(), metadata["name"].symbol()));
}

void GarbageCollector::collectOrphans() {
  std::vector<std::pair<Collection, Value>> dependents;
  for (const Collection& collection : collections()) {
    for (const Value& metadata : madeByScheduler(collection)) {
      if (metadata["ownerReferences"].size() > 0) dependents.emplace_back(collection, metadata);
    }
  }
  // The pods are listed last, so that an owner that is missing has been deleted, and is not just
  // newer than the list.
  std::set<Symbol> pods;
  for (const Value& metadata : api_.listMetadata("/api/v1/pods"))
    pods.insert(metadata["uid"].symbol());
  std::set<Symbol> collected;
  const auto isGone = [&](const Value& owner) {
    const Symbol uid = owner["uid"].symbol();
    return collected.contains(uid) || (owner["kind"].text() == "Pod" && !pods.contains(uid));
  };
  for (bool hasCollected = true; std::exchange(hasCollected, false);) {
    for (const auto& [collection, metadata] : dependents) {
      if (!std::ranges::all_of(metadata["ownerReferences"].items(), isGone) ||
          !collected.insert(metadata["uid"].symbol()).second)
        continue;
      remove(collection, metadata);
      hasCollected = true;
    }
  }
}

void GarbageCollector::restore() {
  for (const Collection& collection : collections()) {
    const auto isEmptied = [&] {
      const std::vector<Value> left = madeByScheduler(collection);
      for (const Value& metadata : left) remove(collection, metadata);
      return left.empty();
    };
    if (!await(removalSeconds, isEmptied))
      throw TargetError(
          fmt::format("the {} of an earlier case cannot be deleted", collection.plural));
  }
  written_.clear();
  for (Needed& one : needed_) {
    if (api_.find(one.path)["metadata"]["resourceVersion"] == one.metadata["resourceVersion"])
      continue;
    api_.remove(one.path);
    one = install(one.manifest);
  }
}

}  // namespace schedcheck::conformance
