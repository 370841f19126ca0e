// A scenario's changes, as calls to a real API server.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "conformance/live/http.hpp"
#include "model/api_server/change.hpp"

namespace schedcheck::conformance {

class ApiClient {
 public:
  struct Resource {
    std::string prefix;
    std::string plural;
    bool namespaced = false;
    bool hasStatus = false;

    std::string path(Symbol space, Symbol name = {}) const;
  };

  ApiClient(int port, const std::filesystem::path& certificate, const std::string& token)
      : http_(port, certificate, token) {}

  bool answers(const std::string& path) { return http_.send("GET", path).ok(); }
  /// A Setback unless it succeeds. Threads may call it.
  Value call(const std::string& method, const std::string& path, const Value& body = {});
  /// What the server has at the path; null if it has nothing there, or cannot serve it.
  Value find(const std::string& path);
  std::vector<Object> list(Kind kind);
  /// The metadata of each object in a collection; none if the server cannot serve it.
  std::vector<Value> listMetadata(const std::string& path);

  /// Creates an object of any kind that the server has or is about to have, and returns its path.
  /// `clear` leaves it.
  std::string install(const Value& manifest);
  /// Deletes the object at once, whatever finalizers it has. It need not exist.
  void remove(const std::string& path);
  void apply(const Change& change);
  /// Whether `apply` has created the object with this uid since the last `clear`.
  bool hasApplied(Symbol uid) const { return applied_.contains(uid); }
  /// Undoes all that `apply` has done.
  void clear();

  static std::string pathOf(const ObjectKey& pod);

 private:
  const Resource& resourceOf(const std::string& apiVersion, const std::string& kind);
  const Resource& resourceOf(Kind kind) {
    return resourceOf(info(kind).apiVersion, info(kind).name);
  }
  Value read(const std::string& path, const std::string& accept);
  Value withRealOwners(const Value& manifest) const;
  Value create(const Resource& resource, const Value& manifest);
  void patch(const ObjectKey& name, const Value& merge);

  HttpsClient http_;
  std::map<std::pair<std::string, std::string>, Resource> resources_;
  std::vector<ObjectKey> created_;
  std::set<Symbol> applied_;
  std::map<Symbol, Symbol> uids_;
  /// The namespaces that were there before the case, each with its metadata then.
  std::map<ObjectKey, Value> borrowed_;
};

}  // namespace schedcheck::conformance
