#include "checker/changes/provisional_names.hpp"

#include <map>
#include <set>

#include "model/data/json.hpp"

namespace schedcheck {
namespace {

constexpr std::string_view provisionalPrefix = "unnamed-";

/// Replaces each string that is a key of `names`, at any depth of the value.
Value renamed(const Value& value, const std::map<Symbol, Symbol>& names) {
  if (value.isList())
    return listOf(value.items(), [&](const Value& item) { return renamed(item, names); });
  if (!value.isMap())
    return names.contains(value.symbol()) ? Value(names.at(value.symbol())) : value;
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = renamed(item, names);
  return Value::map(std::move(entries));
}

}  // namespace

Object withProvisionalName(const Object& object) {
  const Value nameless = object.manifest.with({"metadata", "name"}, {})
                             .with({"metadata", "uid"}, {})
                             .with({"spec", "nodeName"}, {});
  std::map<Symbol, Symbol> names;
  if (object.is(Kind::Node) && !object.name.name.empty()) names[object.name.name] = "";
  const Symbol name =
      std::string(provisionalPrefix) +
      std::to_string(std::hash<std::string>()(compactJson(renamed(nameless, names))));
  // A node's labels can repeat its name, as kubernetes.io/hostname does, so they are renamed too.
  for (auto& [old, next] : names) next = name;
  return Object(renamed(object.manifest, names)
                    .with({"metadata", "name"}, name)
                    .with({"metadata", "uid"}, {}));
}

void nameNewObjects(std::vector<Change>& changes, const Objects& objects) {
  std::set<Symbol> taken;
  for (const Object& object : objects) taken.insert(object.name.name);
  std::map<Symbol, Symbol> names;
  for (const Change& change : changes) {
    const auto& [kind, space, name] = change.target;
    const std::string stem = kind == Kind::Node  ? "new-node-"
                             : kind == Kind::Pod ? "new-pod-"
                                                 : "new-";
    for (int i = 1; name.text().starts_with(provisionalPrefix) && !names.contains(name); ++i) {
      if (taken.insert(stem + std::to_string(i)).second) names[name] = stem + std::to_string(i);
    }
  }
  for (Change& change : changes) {
    change.target.name = renamed(change.target.name, names).symbol();
    change.body = renamed(change.body, names);
    if (!change.edit) continue;
    change.edit->add = renamed(change.edit->add, names);
    change.edit->remove = renamed(change.edit->remove, names);
  }
}

}  // namespace schedcheck
