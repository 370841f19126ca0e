#include "model/api/validation.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/api/crd.hpp"

namespace schedcheck {
namespace {

/// The name of the invalid field and the cause. The cause is empty if there is no error.
using FieldProblem = std::pair<std::string, std::string>;

FieldProblem requirementError(const Value& requirement) {
  const std::string& operation = requirement["operator"].text();

  if (!requirement.has("key")) return {"key", "is missing"};
  if (operation.empty()) return {"operator", "is missing"};
  return {"values", whyWrongValueCount(operation, requirement["values"].size())};
}

FieldProblem nodeTermError(const Value& term) {
  for (const Value& field : term["matchFields"].items()) {
    const std::string& operation = field["operator"].text();
    if (field["key"].text() != "metadata.name" || field["values"].size() != 1 ||
        (operation != "In" && operation != "NotIn")) {
      return {"matchFields", "only metadata.name can be matched, with In or NotIn and one value"};
    }
  }
  return {};
}

FieldProblem tolerationError(const Value& toleration) {
  const bool exists = toleration["operator"].text() == "Exists";
  if (!toleration.has("key") && !exists) return {"operator", "must be Exists when there is no key"};
  if (toleration.has("value") && exists) return {"value", "the operator Exists takes no value"};
  return {};
}

FieldProblem missingField(const Value& value, const std::vector<std::string>& fields) {
  for (const std::string& field : fields) {
    if (!value.has(field)) return {field, "is missing"};
  }
  return {};
}

FieldProblem spreadError(const Value& constraint) {
  for (const char* field : {"maxSkew", "minDomains"}) {
    if (constraint.has(field) && constraint[field].number() < Number::of(1)) {
      return {field, "must be at least 1"};
    }
  }
  return missingField(constraint, {"maxSkew", "topologyKey", "whenUnsatisfiable"});
}

FieldProblem portError(const Value& port) {
  for (const char* field : {"containerPort", "hostPort"}) {
    if (port[field].number() < Number{} || port[field].number() > Number::of(65535)) {
      return {field, "is not a port number"};
    }
  }
  return {};
}

FieldProblem priorityError(const Value& owner, const char* field) {
  if (std::in_range<std::int32_t>(owner[field].number().whole())) return {};
  return {field, "must fit in 32 bits"};
}

FieldProblem podSpecError(const Value& spec) {
  if (spec.has("nodeName") && spec.has("schedulingGates"))
    return {"nodeName", "a pod with scheduling gates cannot have a node"};
  return priorityError(spec, "priority");
}

/// Applies the check for the struct type of this name, if there is one.
FieldProblem checkStruct(const Value& value, const std::string& type) {
  static const std::string required = ".requiredDuringSchedulingIgnoredDuringExecution";
  static const std::map<std::string, FieldProblem (*)(const Value&)> checks{
      {"NodeRequirement", requirementError},
      {"LabelSelector.matchExpressions[]", requirementError},
      {"NodeAffinity" + required,
       [](const Value& selector) { return missingField(selector, {"nodeSelectorTerms"}); }},
      {"NodeAffinity" + required + ".nodeSelectorTerms[]", nodeTermError},
      {"PodAffinity" + required + "[]",
       [](const Value& term) { return missingField(term, {"topologyKey"}); }},
      {"SpreadConstraint", spreadError},
      {"Container.ports[]", portError},
      {"Pod.spec", podSpecError},
      {"Pod.spec.tolerations[]", tolerationError},
      {"Pod.spec.schedulingGates[]",
       [](const Value& gate) { return missingField(gate, {"name"}); }},
      {"Node.spec.taints[]",
       [](const Value& taint) { return missingField(taint, {"key", "effect"}); }},
      {"PriorityClass", [](const Value& object) { return priorityError(object, "value"); }}};
  const auto check = checks.find(type);
  return check == checks.end() ? FieldProblem() : check->second(value);
}

bool isIndex(const std::string& step) {
  return parseInteger(step).has_value();
}

}  // namespace

std::string FieldError::text() const {
  std::string where;
  for (const std::string& step : path) {
    where += isIndex(step) ? "[" + step + "]" : (where.empty() ? "" : ".") + step;
  }
  return where + (cause.starts_with("is ") || cause.starts_with("must ") ? " " : ": ") + cause;
}

FieldError FieldError::under(std::vector<std::string> prefix) const {
  prefix.insert(prefix.end(), path.begin(), path.end());
  return {std::move(prefix), cause};
}

const Document& FieldError::locate(const Document& root) const {
  const Document* at = &root;
  for (const std::string& step : path) {
    const bool list = at->isList();
    // The document may lack the field: a default may have added to a list, and null stands for an
    // empty mapping.
    if (list ? std::stoul(step) >= at->children.size() : !at->isMap()) break;
    const Document& next = list ? at->children[std::stoul(step)] : (*at)[step];
    if (next.isNull()) break;
    at = &next;
  }
  return *at;
}

std::optional<FieldError> findFieldError(const Value& value, const Type& type) {
  const bool list = type.shape == Type::Shape::List;
  if (value.isNull() || (!list && type.shape != Type::Shape::Struct)) return std::nullopt;
  if (auto [field, cause] = checkStruct(value, type.name); !cause.empty())
    return FieldError{{field}, cause};
  for (std::size_t i = 0; i < value.size(); ++i) {
    const TypePtr inner = list ? type.element : type.field(value.keys()[i]);
    if (auto error = inner ? findFieldError(value.items()[i], *inner) : std::nullopt)
      return error->under({list ? std::to_string(i) : value.keys()[i].text()});
  }
  return std::nullopt;
}

std::optional<FieldError> findFieldError(const Object& object) {
  const KindInfo& kind = info(object.name.kind);
  if (auto error = findSchemaError(object.manifest, kind.schema)) return error;
  return findFieldError(object.manifest, *kind.type);
}

std::string whyWrongValueCount(const std::string& operation, std::size_t count) {
  if ((operation == "In" || operation == "NotIn") && count == 0)
    return "the operator " + operation + " needs at least one value";
  if ((operation == "Exists" || operation == "DoesNotExist") && count != 0)
    return "the operator " + operation + " takes no values";
  if ((operation == "Gt" || operation == "Lt") && count != 1)
    return "the operator " + operation + " takes exactly one value";
  return "";
}

}  // namespace schedcheck
