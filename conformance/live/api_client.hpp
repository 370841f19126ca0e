// A scenario's changes, as calls to a real API server.
#pragma once

#include <map>
#include <vector>

#include "conformance/live/http.hpp"
#include "model/change.hpp"

namespace schedcheck::conformance {

class ApiClient {
 public:
  ApiClient(int port, const std::filesystem::path& certificate, const std::string& token)
      : http_(port, certificate, token) {}

  bool answers(const std::string& path) { return http_.send("GET", path).ok(); }
  /// A Setback unless it succeeds. Threads may call it.
  Value call(const std::string& method, const std::string& path, const Value& body = {});
  std::vector<Object> list(Kind kind);

  /// Creates an object of any kind that the server has or is about to have. `clear` leaves it.
  void install(const Value& manifest);
  void apply(const Change& change);
  /// Undoes all that `apply` has done.
  void clear();

  static std::string pathOf(const Name& pod);

 private:
  struct Resource {
    std::string prefix;
    std::string plural;
    bool namespaced = false;
    bool hasStatus = false;

    std::string path(Symbol space, Symbol name = {}) const;
  };

  const Resource& resourceOf(const std::string& apiVersion, const std::string& kind);
  const Resource& resourceOf(Kind kind) {
    return resourceOf(info(kind).apiVersion, info(kind).name);
  }
  Value withRealOwners(const Value& manifest) const;
  void create(const Resource& resource, const Value& manifest);
  void patch(const Name& name, const Value& merge);
  void remove(const Name& name);

  HttpsClient http_;
  std::map<std::pair<std::string, std::string>, Resource> resources_;
  std::vector<Name> created_;
  std::map<Symbol, Symbol> uids_;
  /// The namespaces that were there before the case, each with its metadata then.
  std::map<Name, Value> borrowed_;
};

}  // namespace schedcheck::conformance
