#include "checker/changes/proposal.hpp"

#include <algorithm>

#include "model/data/json.hpp"

namespace schedcheck {
namespace {

constexpr std::string_view workingPrefix = "unnamed-";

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

std::vector<Chosen> choose(const Proposal& proposal, const Effects& effects,
                           const search::Limits& limits) {
  std::vector<Chosen> tried;
  for (const Change& change : proposal.changes) {
    if (limits.isExpired()) break;
    if (std::optional<Effect> effect = effects.of(change))
      tried.push_back({change, std::move(*effect)});
  }
  const auto isIdle = [](const Chosen& one) { return one.effect.isIdle; };
  if (!proposal.keepsIdle && std::ranges::all_of(tried, isIdle)) return {};
  std::vector<Chosen> chosen;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < tried.size(); ++i) {
    const std::string& key = tried[i].effect.key;
    const bool isFirst = seen.insert(key).second;
    const bool isLast = i + 1 == tried.size() || tried[i + 1].effect.key != key;
    const bool isWanted =
        proposal.keepsIdle || !isIdle(tried[i]) || tried[i].change.verb != Change::Verb::Create;
    if (isWanted && (isFirst || proposal.keep == Proposal::Keep::All ||
                     (isLast && proposal.keep == Proposal::Keep::Thresholds)))
      chosen.push_back(tried[i]);
  }
  return chosen;
}

std::vector<const Object*> Stage::pendingPods() const {
  std::vector<const Object*> pods;
  for (const Object& object : objects) {
    if (awaitsScheduling(object, setup)) pods.push_back(&object);
  }
  return pods;
}

std::vector<const Object*> Stage::mutableNodes() const {
  std::vector<const Object*> nodes;
  for (const Object& object : objects) {
    if (object.is(Kind::Node) && !fixed.contains(object.name)) nodes.push_back(&object);
  }
  return nodes;
}

Object withWorkingName(const Object& object) {
  const Value nameless = object.manifest.with({"metadata", "name"}, {})
                             .with({"metadata", "uid"}, {})
                             .with({"spec", "nodeName"}, {});
  std::map<Symbol, Symbol> names;
  if (object.is(Kind::Node) && !object.name.name.empty()) names[object.name.name] = "";
  const Symbol name =
      std::string(workingPrefix) +
      std::to_string(std::hash<std::string>()(compactJson(renamed(nameless, names))));
  // A node's labels can repeat its name.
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
    for (int i = 1; name.text().starts_with(workingPrefix) && !names.contains(name); ++i) {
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
