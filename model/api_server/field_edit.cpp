#include "model/api_server/field_edit.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "model/api/crd.hpp"
#include "model/api/pod_requests.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

std::optional<std::size_t> positionIn(const Value& list, Symbol step) {
  const auto position = list.isList() ? parseInteger(step.text()) : std::nullopt;
  if (!position || position->whole() < 0 || std::cmp_greater_equal(position->whole(), list.size()))
    return std::nullopt;
  return position->whole();
}

/// Changes the container's request by as much of `rest` as a resize allows, and subtracts that much
/// from `rest`.
Value resizedContainer(Value container, Symbol resource, Number& rest) {
  const Number least = resource == "cpu" ? Number{1} : Number::of(1 << 20);
  const Value request = container["resources"]["requests"][resource];
  const Value limit = container["resources"]["limits"][resource];
  if (request.number() < least || rest == Number{}) return container;
  Number amount = std::max(least, request.number() + rest);
  // A resize may not change the pod's QoS class, so a limit that equals the request moves with it.
  if (limit == request) {
    container = container.with({"resources", "limits", resource}, Value::quantity(amount));
  } else if (!limit.isNull() && amount >= limit.number()) {
    amount = request.number();
  }
  rest = rest - (amount - request.number());
  return container.with({"resources", "requests", resource}, Value::quantity(amount));
}

/// Returns the pod after a completed in-place resize that brings its request as close to `total` as
/// possible.
Value resized(Value pod, Symbol resource, Number total) {
  if ((resource != "cpu" && resource != "memory") || pod["spec"].has("resources")) return pod;
  Number rest = total - podRequests(pod)[resource].number();
  for (const auto& [list, statuses] : {std::pair{"containers", "containerStatuses"},
                                       {"initContainers", "initContainerStatuses"}}) {
    const bool areInit = Symbol(list) != "containers";
    const Value containers = listOf(pod["spec"][list].items(), [&](const Value& one) {
      return areInit && !one.has("restartPolicy") ? one : resizedContainer(one, resource, rest);
    });
    if (!equalIgnoringEmpty(containers, pod["spec"][list]))
      pod = pod.with({"spec", list}, containers).with({"status", statuses}, {});
  }
  return pod;
}

/// Returns the path with each `newItem` replaced by an index. The item is appended to the manifest
/// on first use, and `appended` remembers it for the other paths of the same edit.
Path withNewItems(const Path& path, Value& manifest, std::map<Path, Symbol>& appended) {
  Path resolved;
  for (const Symbol step : path) {
    if (step == newItem && !appended.contains(resolved)) {
      const Value list = valueAt(manifest, resolved);
      appended[resolved] = std::to_string(list.size());
      manifest = withValueAt(manifest, resolved, list.appended(Value::map({})));
    }
    resolved.push_back(step == newItem ? appended.at(resolved) : step);
  }
  return resolved;
}

/// Returns the field that an API server requires to be unique among the items of a list, if any.
Symbol uniqueFieldOf(Kind kind, Symbol list) {
  if (isCustom(kind)) return {};
  if (list == "taints") return "key";
  if (list == "conditions") return "type";
  return list == "drivers" ? "name" : "";
}

std::vector<Value> itemsMissingFrom(const Value& other, const Value& list) {
  std::vector<Value> items(list.items().begin(), list.items().end());
  for (const Value& item : other.items()) {
    if (const auto at = std::ranges::find(items, item); at != items.end()) items.erase(at);
  }
  return items;
}

}  // namespace

Path extended(Path path, Symbol step) {
  path.push_back(step);
  return path;
}

std::string pathText(const Path& path) {
  return join(mapToVector(path, &Symbol::text), ".");
}

Value valueAt(const Value& root, std::span<const Symbol> path) {
  if (path.empty()) return root;
  const auto position = positionIn(root, path[0]);
  return valueAt(position ? root.items()[*position] : root[path[0]], path.subspan(1));
}

Value withValueAt(const Value& root, std::span<const Symbol> path, const Value& value,
                  const Value& schema) {
  if (path.empty()) return value;
  if (valueAt(root, path) == value) return root;
  const Value& inner = schemaWithin(schema, path[0]);
  if (!root.isList()) {
    const Value base = root.isNull() ? leastValueOf(schema) : root;
    return base.with({path[0]}, withValueAt(base[path[0]], path.subspan(1), value, inner));
  }
  std::vector<Value> items(root.items().begin(), root.items().end());
  if (const auto position = positionIn(root, path[0]))
    items[*position] = withValueAt(items[*position], path.subspan(1), value, inner);
  std::erase(items, Value());
  return Value::list(std::move(items));
}

std::vector<Path> instancesOf(const Path& pattern, const Value& manifest) {
  std::vector<Path> paths{{}};
  for (const Symbol step : pattern) {
    std::vector<Path> longer;
    for (const Path& path : paths) {
      if (step != anyItem) longer.push_back(extended(path, step));
      for (std::size_t i = 0; step == anyItem && i < valueAt(manifest, path).size(); ++i)
        longer.push_back(extended(path, std::to_string(i)));
    }
    paths = std::move(longer);
  }
  return paths;
}

Object edited(const Object& object, const FieldEdit& edit) {
  Value manifest = object.manifest;
  const Value& schema = info(object.name.kind).schema;
  std::map<Path, Symbol> appended;
  std::vector<Path> removals;
  for (const auto& [path, value] : edit.fields) {
    if (path.front() == requestsField) {
      manifest = resized(manifest, path.back(), value.number());
      continue;
    }
    const Path resolved = withNewItems(path, manifest, appended);
    if (!value.isNull()) {
      manifest = withValueAt(manifest, resolved, value, schema);
    } else if (path.back() != newItem) {
      removals.push_back(resolved);
    }
  }
  // Removing an item moves those behind it, so the later ones go first.
  for (const Path& path : removals | std::views::reverse)
    manifest = withValueAt(manifest, path, {}, schema);
  return Object(manifest);
}

Change updateBetween(const Object& before, const Object& after) {
  const Value patch = mergePatch(before.manifest, after.manifest);
  Path path;
  while (patch.at(path).isMap() && patch.at(path).size() == 1)
    path.push_back(patch.at(path).keys()[0]);
  // When a parent loses its last field, the patch removes the whole parent, so the path continues
  // in the old revision.
  while (patch.at(path).isNull() && before.manifest.at(path).isMap() &&
         before.manifest.at(path).size() == 1)
    path.push_back(before.manifest.at(path).keys()[0]);
  const Value& old = before.manifest.at(path);
  const Value& now = after.manifest.at(path);
  if (!old.isList() && !now.isList()) return Change::patch(before.name, patch);
  const std::vector<Value> removed = itemsMissingFrom(now, old);
  const std::vector<Value> added = itemsMissingFrom(old, now);
  if (removed.size() > 1 || added.size() > 1 || removed.size() + added.size() == 0 ||
      (!added.empty() && std::ranges::count(old.items(), added[0]) > 0))
    return Change::patch(before.name, patch);
  return Change::editList(
      before.name,
      {path, removed.empty() ? Value() : removed[0], added.empty() ? Value() : added[0],
       removed.empty() ? uniqueFieldOf(before.name.kind, path.back()) : Symbol()});
}

Value presentValue(const Type& type, Symbol field) {
  switch (type.shape) {
    case Type::Shape::Bool: return true;
    case Type::Shape::Integer: return Number::of(1);
    case Type::Shape::Quantity: return Value::quantity(Number::of(1));
    case Type::Shape::String:
      if (field == "deletionTimestamp" || field == "startTime") return "1970-01-01T00:00:00Z";
      return type.allowed.empty() ? Value(otherText) : Value(type.allowed.front());
    case Type::Shape::List: return Value::list({presentValue(*type.element)});
    case Type::Shape::Map: return Value::map({{otherText, presentValue(*type.element)}});
    default: return Value::map({});
  }
}

}  // namespace schedcheck
