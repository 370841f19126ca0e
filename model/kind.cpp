#include "model/kind.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

struct Schema {
  NamedTypes types;
  std::vector<KindInfo> kinds;
};

Schema load() {
  const Document file = embeddedDocument("model/kinds.yaml");
  Schema schema;
  for (const Document& entry : file["types"].map()) {
    schema.types[entry.key] = parseType(entry, entry.key, schema.types);
  }
  for (const Document& entry : file["kinds"].map()) {
    Type type = *parseType(entry["fields"], entry.key, schema.types);
    type.fields.insert(type.fields.begin(), {{"apiVersion", Type::of(Type::Shape::String)},
                                             {"kind", Type::of(Type::Shape::String)},
                                             {"metadata", schema.types.at("Metadata")}});
    schema.types[entry.key] = std::make_shared<const Type>(std::move(type));
    schema.kinds.push_back({static_cast<Kind>(schema.kinds.size()), entry.key,
                            entry.textOr("group"), entry["collection"].text(),
                            entry.has("namespaced"), schema.types[entry.key]});
  }
  return schema;
}

const Schema& schema() {
  static const Schema loaded = load();
  return loaded;
}

}  // namespace

const std::vector<KindInfo>& kinds() {
  return schema().kinds;
}

const KindInfo& info(Kind kind) {
  return kinds()[static_cast<std::size_t>(kind)];
}

std::optional<Kind> findKind(const std::string& name) {
  const auto at = std::ranges::find(kinds(), name, &KindInfo::name);
  return at == kinds().end() ? std::nullopt : std::optional(at->kind);
}

std::vector<std::string> kindNames() {
  std::vector<std::string> names;
  for (const KindInfo& kind : kinds()) names.push_back(kind.name);
  return names;
}

const NamedTypes& namedTypes() {
  return schema().types;
}

}  // namespace schedcheck
