#include "model/api/crd.hpp"

#include <algorithm>

#include "model/data/json.hpp"

namespace schedcheck {
namespace {

constexpr const char* intOrString = "x-kubernetes-int-or-string";
constexpr const char* keepsUnknown = "x-kubernetes-preserve-unknown-fields";

/// Returns the schema without descriptions and the keywords that are not applied. This keeps
/// scenarios small, since each one embeds the schema.
Value trimmed(const Document& schema) {
  if (!schema.isMap()) return Value::map({{keepsUnknown, true}});
  Value kept = Value::map({});
  for (const char* key : {"type", "format", "required", "enum", "default", "minimum", "maximum",
                          intOrString, keepsUnknown})
    kept = kept.with({key}, schema[key].value());
  if (schema.has("pattern")) kept = kept.with({"format"}, "pattern");
  for (const char* key : {"items", "additionalProperties"}) {
    if (schema.has(key)) kept = kept.with({key}, trimmed(schema[key]));
  }
  for (const Document& field : schema["properties"].map())
    kept = kept.with({"properties", field.key}, trimmed(field));
  return kept;
}

std::optional<Number> limitOf(const Value& limit) {
  if (limit.isNull()) return std::nullopt;
  return limit.shape() == Value::Shape::Number ? limit.number() : parseQuantity(limit.text());
}

bool hasType(const Value& value, const Value& schema) {
  const std::string& type = schema["type"].text();
  const bool isNumber = value.shape() == Value::Shape::Number;
  const bool isInteger = isNumber && value.number().isWhole();
  const bool isString = value.shape() == Value::Shape::String;
  if (isIntOrString(schema)) return isInteger || isString;
  return type.empty() || (type == "object" && value.isMap()) ||
         (type == "array" && value.isList()) || (type == "string" && isString) ||
         (type == "integer" && isInteger) || (type == "number" && isNumber) ||
         (type == "boolean" && value.shape() == Value::Shape::Bool);
}

/// Checks a value against its schema, without descending into its children.
std::optional<FieldError> shallowSchemaError(const Value& value, const Value& schema) {
  if (!hasType(value, schema)) {
    const std::string type = isIntOrString(schema) ? "integer or string" : schema["type"].text();
    return FieldError{{}, "must be of type " + type + ", as its CRD says"};
  }
  if (schema.has("enum") && std::ranges::count(schema["enum"].items(), value) == 0)
    return FieldError{{}, "must be one of " + compactJson(schema["enum"])};
  if (value.shape() == Value::Shape::Number) {
    const Number number = value.number();
    if (number < limitOf(schema["minimum"]).value_or(number) ||
        number > limitOf(schema["maximum"]).value_or(number) ||
        (schema["format"].text() == "int32" && !std::in_range<std::int32_t>(number.whole())))
      return FieldError{{}, "is outside the range that its CRD gives"};
  }
  for (const Value& name : schema["required"].items()) {
    if (!value.has(name.symbol()) && !schemaWithin(schema, name.symbol()).has("default"))
      return FieldError{{name.text()}, "is missing"};
  }
  return std::nullopt;
}

std::optional<FieldError> firstSchemaError(const Value& value, const Value& schema) {
  if (auto error = shallowSchemaError(value, schema)) return error;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const std::string step = value.isMap() ? value.keys()[i].text() : std::to_string(i);
    const Value& inner = schemaWithin(schema, value.isMap() ? value.keys()[i] : Symbol());
    if (inner.isNull() && schema.has("properties") && !schema[keepsUnknown].truth())
      return FieldError{{step}, "is not in the schema of its CRD"};
    if (auto error = inner.isNull() ? std::nullopt : firstSchemaError(value.items()[i], inner))
      return error->under({step});
  }
  return std::nullopt;
}

}  // namespace

bool isCrd(const Document& manifest) {
  return manifest.isMap() && manifest["kind"].scalar == "CustomResourceDefinition";
}

Value kindEntryOf(const Document& crd, const std::string& apiVersion) {
  const Document& spec = crd.required("spec");
  for (const Document& version : spec.required("versions").list()) {
    const std::string name = spec.required("group").text() + "/" + version.required("name").text();
    const bool isStored = version["storage"].isTrue();
    if (apiVersion.empty() ? !isStored : name != apiVersion) continue;
    Value schema = trimmed(version.required("schema").required("openAPIV3Schema"));
    // An API server validates these fields by its own rules, whatever the CRD says.
    for (const char* key : {"apiVersion", "kind", "metadata"}) {
      if (schema.has("properties")) schema = schema.with({"properties", key}, Value::map({}));
    }
    return Value::map({{"apiVersion", name},
                       {"namespaced", spec.required("scope").oneOf({"Cluster", "Namespaced"}) == 1},
                       {"plural", spec.required("names").required("plural").text()},
                       {"schema", schema}});
  }
  spec["versions"].fail(apiVersion.empty() ? "no version is marked for storage"
                                           : "a sample is of " + quote(apiVersion) +
                                                 ", which is none of these versions");
}

const Value& schemaWithin(const Value& schema, Symbol key) {
  if (schema.has("items")) return schema["items"];
  return schema["properties"].has(key) ? schema["properties"][key] : schema["additionalProperties"];
}

bool isIntOrString(const Value& schema) {
  return schema[intOrString].truth();
}

Value leastValueOf(const Value& schema) {
  const std::string& type = schema["type"].text();
  if (schema.has("default")) return schema["default"];
  if (schema["enum"].size() > 0) return schema["enum"].items()[0];
  if (type == "integer" || type == "number" || isIntOrString(schema))
    return limitOf(schema["minimum"]).value_or(Number{}).ceiling();
  if (type == "boolean") return false;
  if (type == "array") return Value::list({});
  if (type == "string")
    return schema["format"].text() == "date-time" ? "1970-01-01T00:00:00Z" : "other";
  Value object = Value::map({});
  for (const Value& name : schema["required"].items())
    object = object.with({name.symbol()}, leastValueOf(schemaWithin(schema, name.symbol())));
  return object;
}

Value withSchemaDefaults(const Value& value, const Value& schema) {
  if (value.isList() && schema.has("items")) {
    return listOf(value.items(),
                  [&](const Value& item) { return withSchemaDefaults(item, schema["items"]); });
  }
  if (!value.isMap() || schema.isNull()) return value;
  Value result = value;
  for (const auto& [key, field] : schema["properties"].entries()) {
    if (!result.has(key)) result = result.with({key}, field["default"]);
  }
  for (const auto& [key, item] : result.entries())
    result = result.with({key}, withSchemaDefaults(item, schemaWithin(schema, key)));
  return result;
}

std::optional<FieldError> findSchemaError(const Value& manifest, const Value& schema) {
  return schema.isNull() ? std::nullopt : firstSchemaError(manifest, schema);
}

}  // namespace schedcheck
