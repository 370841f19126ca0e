// Reads the objects that stand outside a World or a Scenario. One that an API server has stored is
// taken as it is. Any other is a manifest, and is decoded, validated and admitted as a new object.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/api_server/admission.hpp"
#include "model/api_server/stored.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

/// What the model makes of one document.
struct Parsed {
  std::optional<Object> object = {};
  std::vector<Workload> workloads = {};
  /// It is of a kind that plays a part, even if it has yielded no object and no workload.
  bool isRead = false;
  /// The object is a pod or a claim that has yet to be admitted.
  bool isNew = false;
  /// A flaw in a new pod's resources. It stands unless the defaults of a LimitRange remove it.
  std::optional<InputError> resourceFlaw = {};
};

/// Reads a document as a World has it, with no more checks than the model needs. `kind` is the
/// model's kind of this name, if it has one.
Parsed parseAsWritten(const Document& document, std::optional<Kind> kind, const std::string& name);

/// Whether the kind is a RuntimeClass or a LimitRange.
bool configuresAdmission(const ApiType& kind);

class ApiReader {
 public:
  /// The arguments are those of `parseAsWritten`.
  Parsed read(const Document& document, std::optional<Kind> kind, const std::string& name);

  /// Has `admit` take the object and the templates that `read` has returned, under the names that
  /// they have by now.
  void expect(const Parsed& parsed, const SourceLocation& place);

  /// Admits the new pods and claims and all templates, and adds to `world.unknown`.
  void admit(World& world);

 private:
  struct Arrival {
    SourceLocation place;
    std::optional<InputError> resourceFlaw;
  };

  struct Policy {
    Value content;
    SourceLocation place;
    bool isStored = false;
  };

  struct Mention {
    std::string firstObject;
    std::string lastObject;
    std::size_t objects = 0;
  };

  Parsed readStored(const Document& document, std::optional<Kind> kind, const std::string& name);
  Parsed readManifest(const Document& document, std::optional<Kind> kind, const ApiType& type);
  void addPolicy(const Document& document, const ApiType& type, const Value& content);
  void admitObject(Object& object, const Arrival& arrival, const Admission& admission);
  void admitTemplate(Workload& workload, const Admission& admission);
  void noteRuntimeClass(const std::string& object, const Admitted& admitted);
  void note(const std::string& object, const UnknownPart& part);

  std::map<ObjectKey, Arrival> arrivals_;
  /// The templates to admit, by workload and role.
  std::set<std::string> templates_;
  /// By kind, namespace and name.
  std::map<std::tuple<std::string, Symbol, Symbol>, Policy> policies_;
  /// A dump can have the same unknown field in each of its pods, so each is reported once.
  std::map<std::pair<std::string, bool>, Mention> unknown_;
};

}  // namespace schedcheck
