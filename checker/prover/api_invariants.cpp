#include "checker/prover/api_invariants.hpp"

#include <algorithm>
#include <set>

#include "support/algorithm.hpp"

namespace schedcheck::prover {
namespace {

void collectStructs(const TypePtr& type, NamedTypes& all) {
  if (type->element) collectStructs(type->element, all);
  if (type->shape == Type::Shape::Struct) all[type->name] = type;
  for (const auto& [name, inner] : type->fields) collectStructs(inner, all);
}

}  // namespace

const ApiInvariants& ApiInvariants::get() {
  static const ApiInvariants one;
  return one;
}

ApiInvariants::ApiInvariants() : module_(Type::of(Type::Shape::Any)) {
  const Document file = embeddedDocument("checker/prover/api_invariants.yaml");
  module_.define(file["functions"]);
  module_.link();
  NamedTypes structs;
  for (const auto& [name, type] : namedTypes()) collectStructs(type, structs);
  const TypePtr truth = Type::of(Type::Shape::Bool);
  using enum ApiRule::Enforced;
  for (const auto& [section, enforced] :
       {std::pair{"everywhere", Everywhere}, {"valid", InBuiltInKinds}, {"portable", Nowhere}}) {
    for (const Document& rule : file[section].map()) {
      const std::size_t slash = std::min(rule.key.find('/'), rule.key.size());
      const std::string type = rule.key.substr(0, slash);
      // A key is "Type" or "Type/dotted.path".
      const auto names = splitOn(rule.key.substr(std::min(slash + 1, rule.key.size())), '.');
      const Path field = slash == rule.key.size() ? Path() : Path(names.begin(), names.end());
      rules_[type].push_back(
          {field, module_.compile(rule, {{{"self", structs.at(type)}}, truth, false}), enforced});
    }
  }
  for (const Document& key : file["keyed"].map()) keys_[structs.at(key.key)->name] = key.text();
  for (const Document& kind : file["fixed"].map()) {
    for (const Document& path : kind.list()) immutable_.insert(kind.key + "." + path.text());
  }
  const auto relation = [&](const Document& text, const TypePtr& kind) -> const Expr* {
    if (text.isNull()) return nullptr;
    return &conditions_.emplace_back(
        module_.compile(text, {{{"old", kind}, {"new", kind}}, truth, false}));
  };
  for (const Document& entry : file["restricted"].map()) {
    const std::size_t dot = entry.key.find('.');
    restricted_[entry.key] = {{entry.key.substr(dot + 1)},
                              entry.textOr("needs"),
                              relation(entry["only"], namedTypes().at(entry.key.substr(0, dot)))};
  }
  const TypePtr pod = info(Kind::Pod).type;
  for (const Document& entry : file["podUpdates"].list()) {
    AllowedUpdate& update = podUpdates_.emplace_back(AllowedUpdate{{}, entry.textOr("needs")});
    for (const Document& path : entry["parts"].list()) update.paths.push_back(path.text());
    update.constraint = relation(entry["only"], pod);
    update.preference = relation(entry["prefer"], pod);
  }
}

const std::vector<ApiRule>& ApiInvariants::rulesFor(const Type& type) const {
  static const std::vector<ApiRule> none;
  const auto at = rules_.find(type.name);
  return at == rules_.end() ? none : at->second;
}

Symbol ApiInvariants::keyOf(const Type& item) const {
  const auto at = keys_.find(item.name);
  return at == keys_.end() ? Symbol() : at->second;
}

std::vector<AllowedUpdate> ApiInvariants::updatesOf(const KindInfo& kind) const {
  if (kind.kind == Kind::Pod) return podUpdates_;
  static const std::set<std::string> identity{"apiVersion", "kind", "metadata.name",
                                              "metadata.namespace", "metadata.uid"};
  std::vector<AllowedUpdate> updates;
  const auto add = [&](const std::string& path) {
    if (identity.contains(path) || immutable_.contains(kind.name + "." + path)) return;
    const auto restricted = restricted_.find(kind.name + "." + path);
    updates.push_back(restricted == restricted_.end() ? AllowedUpdate{{path}} : restricted->second);
  };
  for (const auto& [name, type] : kind.type->fields) {
    if (immutable_.contains(kind.name + "." + name.text())) continue;
    if (type->fields.empty()) add(name.text());
    for (const auto& [inner, itsType] : type->fields) add(name.text() + "." + inner.text());
  }
  return updates;
}

}  // namespace schedcheck::prover
