// A small client of a real kube-apiserver. It turns a scenario's changes into REST calls, finds
// each kind's path by discovery, and remembers what a case has created so that it can be undone.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "conformance/live/http.hpp"
#include "model/api_server/change.hpp"

namespace schedcheck::conformance {

class ApiClient {
 public:
  /// A kind's collection in the REST API, as discovery describes it.
  struct Resource {
    std::string prefix;
    std::string plural;
    bool namespaced = false;
    bool hasStatus = false;

    std::string path(Symbol ns, Symbol name = {}) const;
  };

  ApiClient(int port, const std::filesystem::path& certificate, const std::string& token)
      : http_(port, certificate, token) {}

  /// Returns true if a GET of the path succeeds.
  bool answers(const std::string& path) { return http_.send("GET", path).ok(); }
  bool has(const ObjectKey& name) {
    return answers(resourceOf(name.kind).path(name.ns, name.name));
  }
  /// Returns the server's reply, and throws TargetError if the call fails. It is thread-safe.
  Value call(const std::string& method, const std::string& path, const Value& body = {});
  /// Returns the object at the path, or null if the server has none there or cannot serve it.
  Value find(const std::string& path, const std::string& accept = "");
  std::vector<Object> list(Kind kind);
  /// Returns the metadata of each object in a collection, or nothing if the server cannot serve it.
  std::vector<Value> listMetadata(const std::string& path);

  /// Creates an object of any kind, and returns its path. It waits for a kind whose CRD is new.
  /// `clear` does not delete the object.
  std::string install(const Value& manifest);
  /// Deletes the object at once, whatever finalizers it has. It need not exist.
  void remove(const std::string& path);
  void apply(const Change& change);
  /// Returns true if `apply` has created the object with this uid since the last `clear`.
  bool hasApplied(Symbol uid) const { return applied_.contains(uid); }
  /// Deletes the objects that `apply` has created, and restores the namespaces that it has patched.
  void clear();

  static std::string pathOf(const ObjectKey& pod);

 private:
  const Resource& resourceOf(const std::string& apiVersion, const std::string& kind);
  const Resource& resourceOf(Kind kind) {
    return resourceOf(info(kind).apiVersion, info(kind).name);
  }
  Value withRealUids(Value manifest) const;
  void repairReferences();
  Value create(const Resource& resource, const Value& manifest);
  void patch(const ObjectKey& name, const Value& merge);

  HttpsClient http_;
  std::map<std::pair<std::string, std::string>, Resource> resources_;
  std::vector<ObjectKey> created_;
  std::set<Symbol> applied_;
  /// Maps the uid that a manifest states to the uid that the server has assigned.
  std::map<Symbol, Symbol> uids_;
  /// The references to other objects with which each volume and claim was created.
  std::map<ObjectKey, Value> references_;
  /// The namespaces that a case creates but that existed already, with their original labels and
  /// annotations.
  std::map<ObjectKey, Value> existingNamespaces_;
};

}  // namespace schedcheck::conformance
