#include "model/api_server/schema.hpp"

#include "model/data/document.hpp"

namespace schedcheck {
namespace {

class ApiSchema {
 public:
  static const ApiSchema& get() {
    static const ApiSchema one;
    return one;
  }

  std::map<std::string, ApiType> types;
  std::vector<const ApiType*> kinds;

 private:
  ApiSchema() {
    using enum ApiType::Shape;
    for (const auto& [name, shape] : {std::pair{"any", Any},
                                      {"bool", Bool},
                                      {"int32", Int32},
                                      {"int64", Int64},
                                      {"quantity", Quantity},
                                      {"int-or-string", IntOrString},
                                      {"time", Time},
                                      {"string", String}})
      types[name] = {shape, name};
    const Document file = embeddedDocument("model/api_server/schema.json");
    for (const Document& one : file["enums"].map())
      types[one.key] = {.shape = String, .name = one.key, .choices = textsOf(one.value())};
    for (const Document& one : file["structs"].map()) types[one.key] = {Struct, one.key};
    for (const Document& one : file["structs"].map()) {
      for (const Document& field : one.map()) {
        const bool isPointer = field.text().starts_with('*');
        types[one.key].fields[field.key] = {
            field.key, &resolve(field.text().substr(isPointer ? 1 : 0)), isPointer};
      }
    }
    // Release 1.35 had this field in the place of schedulingGroup, and k8s.io/api has dropped it.
    types.at("PodSpec").fields["workloadRef"] = {"workloadRef", &types.at("any"), true};
    for (const Document& kind : file["kinds"].map()) {
      types.at(kind.key).apiVersion = kind.text();
      kinds.push_back(&types.at(kind.key));
    }
  }

  const ApiType& resolve(const std::string& notation) {
    using enum ApiType::Shape;
    if (notation.starts_with("[]"))
      types.try_emplace(notation, ApiType{List, notation, &resolve(notation.substr(2))});
    if (notation.starts_with("map "))
      types.try_emplace(notation, ApiType{Map, notation, &resolve(notation.substr(4))});
    return types.at(notation);
  }
};

}  // namespace

const ApiField* ApiType::field(const std::string& key) const {
  const auto at = fields.find(key);
  return at == fields.end() ? nullptr : &at->second;
}

const ApiType& apiStruct(const std::string& name) {
  return ApiSchema::get().types.at(name);
}

const std::vector<const ApiType*>& apiKinds() {
  return ApiSchema::get().kinds;
}

}  // namespace schedcheck
