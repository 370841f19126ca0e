// Reads the objects that are outside a World or a Scenario, as an API server would. A stored
// object, which comes from a dump, is taken as it is. Any other is a manifest, and is decoded,
// validated and admitted as a new object.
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

/// The result of reading one document.
struct Parsed {
  std::optional<Object> object = {};
  std::vector<Workload> workloads = {};
  /// The model uses documents of this kind, even if this one has yielded no object and no workload.
  bool isRead = false;
  /// The object is a pod or a claim that has yet to be admitted.
  bool isNew = false;
  /// An error in a new pod's resources. It is reported later, unless the defaults of a LimitRange
  /// resolve it.
  std::optional<InputError> resourceError = {};
};

/// Reads an object as it is read inside a World, with only the checks that the model needs. `name`
/// is the name of its kind, and `kind` is the model's kind of that name, if there is one.
Parsed parseAsWritten(const Document& document, std::optional<Kind> kind, const std::string& name);

/// Returns whether the kind is RuntimeClass or LimitRange.
bool configuresAdmission(const ApiType& kind);

/// Reads in two phases, because admission depends on objects that may come later in the input:
/// `read` and `expect` are called for each document, and `admit` once at the end.
class ApiReader {
 public:
  /// The arguments are those of `parseAsWritten`.
  Parsed read(const Document& document, std::optional<Kind> kind, const std::string& name);

  /// Registers the object and the templates that `read` returned for admission. It is a separate
  /// call because the caller may rename them first.
  void expect(const Parsed& parsed, const SourceLocation& place);

  /// Admits the new pods and claims and all templates, and adds to `world.unknown`.
  void admit(World& world, bool completesPodLevel);

 private:
  /// A new pod or claim that awaits admission.
  struct NewObject {
    SourceLocation place;
    std::optional<InputError> resourceError;
  };

  /// A RuntimeClass or a LimitRange.
  struct Policy {
    Value content;
    SourceLocation place;
    bool isStored = false;
  };

  /// The objects that have one particular unknown part.
  struct Mention {
    std::string firstObject;
    std::string lastObject;
    std::size_t objects = 0;
  };

  Parsed readStored(const Document& document, std::optional<Kind> kind, const std::string& name);
  Parsed readManifest(const Document& document, std::optional<Kind> kind, const ApiType& type);
  void addPolicy(const Document& document, const ApiType& type, const Value& content);
  void admitObject(Object& object, const NewObject& newObject, const Admission& admission);
  void admitTemplate(Workload& workload, const Admission& admission);
  void noteRuntimeClass(const std::string& object, const Admitted& admitted);
  void note(const std::string& object, const UnknownPart& part);

  std::map<ObjectKey, NewObject> newObjects_;
  /// The templates to admit, by workload and role.
  std::set<std::string> templates_;
  /// The policies, by kind, namespace and name.
  std::map<std::tuple<std::string, Symbol, Symbol>, Policy> policies_;
  /// A dump can have the same unknown field in each of its pods, so each is reported once.
  std::map<std::pair<std::string, bool>, Mention> unknown_;
};

}  // namespace schedcheck
