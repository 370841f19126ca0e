#include "model/api/validation.hpp"

#include <algorithm>
#include <utility>

#include "model/api/crd.hpp"

namespace schedcheck {
namespace {

/// The field at fault and the cause; an empty cause if all is well.
using Complaint = std::pair<std::string, std::string>;

Complaint requirementFlaw(const Value& requirement) {
  const std::string& operation = requirement["operator"].text();
  const auto values = requirement["values"].items();
  if (!requirement.has("key")) return {"key", "is missing"};
  if (operation.empty()) return {"operator", "is missing"};
  if ((operation == "In" || operation == "NotIn") && values.empty()) {
    return {"values", "the operator " + operation + " needs at least one value"};
  }
  if ((operation == "Exists" || operation == "DoesNotExist") && !values.empty()) {
    return {"values", "the operator " + operation + " takes no values"};
  }
  if ((operation == "Gt" || operation == "Lt") && values.size() != 1) {
    return {"values", "the operator " + operation + " takes exactly one value"};
  }
  return {};
}

Complaint nodeTermFlaw(const Value& term) {
  for (const Value& field : term["matchFields"].items()) {
    const std::string& operation = field["operator"].text();
    if (field["key"].text() != "metadata.name" || field["values"].size() != 1 ||
        (operation != "In" && operation != "NotIn")) {
      return {"matchFields", "only metadata.name can be matched, with In or NotIn and one value"};
    }
  }
  return {};
}

Complaint tolerationFlaw(const Value& toleration) {
  const bool exists = toleration["operator"].text() == "Exists";
  if (!toleration.has("key") && !exists) return {"operator", "must be Exists when there is no key"};
  if (toleration.has("value") && exists) return {"value", "the operator Exists takes no value"};
  return {};
}

Complaint missingField(const Value& value, const std::vector<std::string>& fields) {
  for (const std::string& field : fields) {
    if (!value.has(field)) return {field, "is missing"};
  }
  return {};
}

Complaint spreadFlaw(const Value& constraint) {
  for (const char* field : {"maxSkew", "minDomains"}) {
    if (constraint.has(field) && constraint[field].number() < Number::of(1)) {
      return {field, "must be at least 1"};
    }
  }
  return missingField(constraint, {"maxSkew", "topologyKey", "whenUnsatisfiable"});
}

Complaint portFlaw(const Value& port) {
  for (const char* field : {"containerPort", "hostPort"}) {
    if (port[field].number() < Number{} || port[field].number() > Number::of(65535)) {
      return {field, "is not a port number"};
    }
  }
  return {};
}

Complaint priorityFlaw(const Value& owner, const char* field) {
  if (std::in_range<std::int32_t>(owner[field].number().whole())) return {};
  return {field, "must fit in 32 bits"};
}

Complaint flawIn(const Value& value, const std::string& type) {
  static const std::string required = ".requiredDuringSchedulingIgnoredDuringExecution";
  if (type == "NodeRequirement" || type == "LabelSelector.matchExpressions[]") {
    return requirementFlaw(value);
  }
  if (type == "NodeAffinity" + required) return missingField(value, {"nodeSelectorTerms"});
  if (type == "NodeAffinity" + required + ".nodeSelectorTerms[]") return nodeTermFlaw(value);
  if (type == "PodAffinity" + required + "[]") return missingField(value, {"topologyKey"});
  if (type == "SpreadConstraint") return spreadFlaw(value);
  if (type == "Container.ports[]") return portFlaw(value);
  if (type == "Pod.spec.tolerations[]") return tolerationFlaw(value);
  if (type == "Pod.spec.schedulingGates[]") return missingField(value, {"name"});
  if (type == "Node.spec.taints[]") return missingField(value, {"key", "effect"});
  if (type == "Pod.spec" && value.has("nodeName") && value.has("schedulingGates")) {
    return {"nodeName", "a pod with scheduling gates cannot have a node"};
  }
  if (type == "Pod.spec") return priorityFlaw(value, "priority");
  if (type == "PriorityClass") return priorityFlaw(value, "value");
  return {};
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

const Document& FieldError::locate(const Document& root) const {
  const Document* at = &root;
  for (const std::string& step : path) {
    const bool list = at->shape == Document::Shape::List;
    // A default may have added to a list, and a null stands for an empty mapping.
    if (list ? std::stoul(step) >= at->children.size() : at->shape != Document::Shape::Map) break;
    const Document& next = list ? at->children[std::stoul(step)] : (*at)[step];
    if (next.isNull()) break;
    at = &next;
  }
  return *at;
}

std::optional<FieldError> findFieldError(const Value& value, const Type& type) {
  const bool list = type.shape == Type::Shape::List;
  if (value.isNull() || (!list && type.shape != Type::Shape::Struct)) return std::nullopt;
  if (auto [field, cause] = flawIn(value, type.name); !cause.empty())
    return FieldError{{field}, cause};
  for (std::size_t i = 0; i < value.size(); ++i) {
    const TypePtr inner = list ? type.element : type.field(value.keys()[i]);
    if (auto flaw = inner ? findFieldError(value.items()[i], *inner) : std::nullopt) {
      flaw->path.insert(flaw->path.begin(), list ? std::to_string(i) : value.keys()[i].text());
      return flaw;
    }
  }
  return std::nullopt;
}

std::optional<FieldError> findFieldError(const Object& object) {
  const KindInfo& kind = info(object.name.kind);
  if (auto flaw = findSchemaFlaw(object.manifest, kind.schema)) return flaw;
  return findFieldError(object.manifest, *kind.type);
}

}  // namespace schedcheck
