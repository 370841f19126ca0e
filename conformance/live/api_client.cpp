#include "conformance/live/api_client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "conformance/cases/target.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

constexpr int notFound = 404;
constexpr int tooManyRequests = 429;
/// How long a new CustomResourceDefinition may take to be served.
constexpr double discoverySeconds = 10;

/// Percent-encodes a name from a user's file, so that it stays one segment of the path.
std::string segment(const std::string& text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded += std::isalnum(byte) != 0 || letter == '-' ? std::string(1, letter)
                                                        : fmt::format("%{:02X}", byte);
  }
  return "/" + encoded;
}

Value checked(const std::string& method, const std::string& path, Reply reply) {
  if (reply.ok()) return parseJson(path, std::move(reply.body));
  const bool isStatus = reply.body.starts_with("{");
  throw TargetError(
      fmt::format("the API server refused {} {}: {}", method, path,
                  isStatus ? parseJson(path, reply.body)["message"].text() : reply.body));
}

Value labelsAndAnnotations(const Value& manifest) {
  const Value& metadata = manifest["metadata"];
  return Value::map({{"metadata", Value::record({{"labels", metadata["labels"]},
                                                 {"annotations", metadata["annotations"]}})}});
}

const std::vector<Path>& referencePaths() {
  static const std::vector<Path> paths{
      {"metadata", "ownerReferences"}, {"spec", "claimRef"}, {"status", "reservedFor"}};
  return paths;
}

}  // namespace

std::string ApiClient::Resource::path(Symbol ns, Symbol name) const {
  const std::string scope = namespaced && !ns.empty() ? "/namespaces" + segment(ns.text()) : "";
  return prefix + scope + "/" + plural + (name.empty() ? "" : segment(name.text()));
}

std::string ApiClient::pathOf(const ObjectKey& pod) {
  return Resource{"/api/v1", "pods", true}.path(pod.ns, pod.name);
}

Value ApiClient::call(const std::string& method, const std::string& path, const Value& body) {
  return checked(method, path, http_.send(method, path, body.isNull() ? "" : compactJson(body)));
}

/// The server answers "too many requests" while it fills a kind's watch cache, so this retries.
Value ApiClient::find(const std::string& path, const std::string& accept) {
  Reply reply;
  const auto isServed = [&] {
    reply = http_.send("GET", path, "", accept);
    return reply.status != tooManyRequests;
  };
  const bool isAnswered = await(discoverySeconds, isServed, 0.05) && reply.status != 0;
  return isAnswered && !reply.ok() ? Value() : checked("GET", path, std::move(reply));
}

std::vector<Value> ApiClient::listMetadata(const std::string& path) {
  const Value list = find(
      path, "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json");
  std::vector<Value> all;
  for (const Value& item : list["items"].items()) all.push_back(item["metadata"]);
  return all;
}

const ApiClient::Resource& ApiClient::resourceOf(const std::string& apiVersion,
                                                 const std::string& kind) {
  const std::pair key(apiVersion, kind);
  const std::string group = groupOf(apiVersion);
  const std::string prefix =
      apiVersion.find('/') == std::string::npos
          ? "/api" + segment(apiVersion)
          : "/apis" + segment(group) + segment(apiVersion.substr(group.size() + 1));
  const auto discover = [&] {
    if (resources_.contains(key) || !answers(prefix)) return resources_.contains(key);
    const Value rows = call("GET", prefix)["resources"];
    for (const Value& row : rows.items()) {
      const std::string& plural = row["name"].text();
      if (row["kind"].text() != kind || plural.find('/') != std::string::npos) continue;
      const auto isStatus = [&](const Value& other) {
        return other["name"].text() == plural + "/status";
      };
      resources_[key] = {prefix, plural, row["namespaced"].truth(),
                         std::ranges::any_of(rows.items(), isStatus)};
    }
    return resources_.contains(key);
  };
  if (!await(discoverySeconds, discover, 0.05))
    throw TargetError("the API server has no kind " + kind + " in " + apiVersion,
                      Outcome::Unsupported);
  return resources_.at(key);
}

std::vector<Object> ApiClient::list(Kind kind) {
  const Value items = call("GET", resourceOf(kind).path({}))["items"];
  std::vector<Object> objects;
  for (const Value& item : items.items())
    objects.emplace_back(item.with({"kind"}, info(kind).name));
  return objects;
}

/// Translates the uids by which an object refers to others, because the server assigns its own.
Value ApiClient::withRealUids(Value manifest) const {
  const auto translated = [&](const Value& reference) {
    const auto real = uids_.find(reference["uid"].symbol());
    return real == uids_.end() ? reference : reference.with({"uid"}, real->second);
  };
  for (const Path& path : referencePaths()) {
    const Value references = manifest.at(path);
    if (references.size() > 0)
      manifest = manifest.with(path, references.isMap() ? translated(references)
                                                        : listOf(references.items(), translated));
  }
  return manifest;
}

/// Updates the objects that were created with a reference to one that came only later.
void ApiClient::repairReferences() {
  for (auto& [name, references] : references_) {
    const Value real = withRealUids(references);
    const Resource& resource = resourceOf(name.kind);
    if (real != references && answers(resource.path(name.ns, name.name))) patch(name, real);
    references = real;
  }
}

/// Creates the object and returns its stored metadata. The server drops the status of a new object
/// unless it is a node, so the status is written by a second call.
Value ApiClient::create(const Resource& resource, const Value& manifest) {
  const Value& metadata = manifest["metadata"];
  const Symbol ns = metadata.has("namespace") ? metadata["namespace"].symbol() : "default";
  const Value stored = call("POST", resource.path(ns),
                            withRealUids(manifest).with({"metadata", "resourceVersion"}, {}));
  if (metadata.has("uid")) uids_[metadata["uid"].symbol()] = stored["metadata"]["uid"].symbol();
  if (resource.hasStatus && resource.plural != "nodes" &&
      !equalIgnoringEmpty(manifest["status"], {}) &&
      resource.plural != "customresourcedefinitions") {
    call("PATCH", resource.path(ns, metadata["name"].symbol()) + "/status",
         Value::map({{"status", withRealUids(manifest)["status"]}}));
  }
  return stored["metadata"];
}

std::string ApiClient::install(const Value& manifest) {
  const Resource& resource = resourceOf(manifest["apiVersion"].text(), manifest["kind"].text());
  const Value metadata = create(resource, manifest);
  return resource.path(metadata["namespace"].symbol(), metadata["name"].symbol());
}

/// Sends each part of a merge patch to the subresource that accepts it. A write to a node's status
/// also updates its metadata, so a node needs two updates only if the patch has both spec and
/// status.
void ApiClient::patch(const ObjectKey& name, const Value& merge) {
  const Resource& resource = resourceOf(name.kind);
  const std::string path = resource.path(name.ns, name.name);
  Value rest = merge;
  if (merge.has("status") && resource.hasStatus) {
    const bool isAll = !merge.has("spec") && name.kind == Kind::Node;
    call("PATCH", path + "/status", isAll ? merge : Value::map({{"status", merge["status"]}}));
    rest = isAll ? Value() : merge.with({"status"}, {});
  }
  if (name.kind == Kind::Pod &&
      (merge["spec"].has("containers") || merge["spec"].has("initContainers") ||
       merge["spec"].has("resources"))) {
    if (!answers(path + "/resize"))
      throw TargetError("the API server cannot resize a pod", Outcome::Unsupported);
    call("PATCH", path + "/resize", rest);
    rest = rest.with({"spec", "containers"}, {})
               .with({"spec", "initContainers"}, {})
               .with({"spec", "resources"}, {});
    if (rest["spec"].size() == 0) rest = rest.with({"spec"}, {});
  }
  if (rest.size() > 0) call("PATCH", path, rest);
}

/// Removes the finalizers too, since no controller runs that would. The exception is the finalizer
/// of a CustomResourceDefinition, which the server removes once the custom objects are deleted.
void ApiClient::remove(const std::string& path) {
  Reply reply = http_.send("DELETE", path + "?gracePeriodSeconds=0");
  if (reply.status == notFound) return;
  const Value left = checked("DELETE", path, std::move(reply));
  const std::string& kind = left["kind"].text();
  if (left["metadata"].has("finalizers") && kind != "CustomResourceDefinition")
    call("PATCH", path, Value::map({{"metadata", Value::map({{"finalizers", Value()}})}}));
  if (kind == "Namespace")
    call("PUT", path + "/finalize", blankObject({Kind::Namespace, {}, nameOf(left)}).manifest);
}

void ApiClient::apply(const Change& change) {
  const ObjectKey& name = change.target;
  const Resource& resource = resourceOf(name.kind);
  const std::string path = resource.path(name.ns, name.name);
  switch (change.verb) {
    case Change::Verb::Patch: return patch(name, withRealUids(change.body));
    case Change::Verb::Delete: return remove(path);
    case Change::Verb::Terminate: call("DELETE", path + "?gracePeriodSeconds=3600"); return;
    case Change::Verb::Create: break;
  }
  if (name.kind == Kind::Namespace && answers(path)) {
    existingNamespaces_.emplace(name, labelsAndAnnotations(call("GET", path)));
    return patch(name, labelsAndAnnotations(change.body));
  }
  created_.push_back(name);
  applied_.insert(create(resource, change.body)["uid"].symbol());
  if (change.body["metadata"].has("uid")) repairReferences();
  Value references;
  for (const Path& part : referencePaths()) {
    if (!change.body.at(part).isNull()) references = references.with(part, change.body.at(part));
  }
  if (!references.isNull() && mayTerminate(name.kind) && name.kind != Kind::Pod)
    references_[name] = withRealUids(references);
}

void ApiClient::clear() {
  for (const ObjectKey& name : created_ | std::views::reverse)
    remove(resourceOf(name.kind).path(name.ns, name.name));
  created_.clear();
  applied_.clear();
  uids_.clear();
  references_.clear();
  for (const auto& [name, earlier] : existingNamespaces_) {
    const Value now = call("GET", resourceOf(name.kind).path({}, name.name));
    patch(name, mergePatch(labelsAndAnnotations(now), earlier));
  }
  existingNamespaces_.clear();
}

}  // namespace schedcheck::conformance
