#include "checker/changes/unchanged_fields.hpp"

#include <algorithm>

#include "checker/prover/mutability.hpp"

namespace schedcheck {
namespace {

std::map<Kind, FieldUses> mutableFieldsIn(const PluginReads& reads) {
  std::map<Kind, FieldUses> fields;
  for (const auto& [kind, uses] : reads.ofKind) {
    const bool isRead = reads.listedKinds.contains(kind) ||
                        std::ranges::count(reads.lookedUp, kind, &ObjectKey::kind) > 0;
    for (const auto& [pattern, use] : isRead ? uses : FieldUses()) {
      const bool isField = use.isWhole || (!use.type->element && use.type->fields.empty());
      if (isField && use.isMutable && std::ranges::count(pattern, Symbol(anyItem)) == 0 &&
          (kind != Kind::Pod || pattern[0] == "metadata" || pattern[0] == "status"))
        fields[kind][pattern] = use;
    }
  }
  return fields;
}

}  // namespace

std::vector<std::string> unchangedFields(const PluginReads& reads,
                                         const std::vector<Objects>& clusters,
                                         const std::vector<Change>& changes,
                                         const Release& release) {
  std::map<Kind, FieldUses> unchanged = mutableFieldsIn(reads);
  for (const Objects& objects : clusters) {
    for (const Change& change : changes) {
      const Object* current = findObject(objects, change.target);
      FieldUses& uses = unchanged[change.target.kind];
      const auto after = uses.empty() ? std::nullopt : admitted(release, change, current);
      std::erase_if(uses, [&](const auto& use) {
        return after && after->manifest.at(use.first) !=
                            (current == nullptr ? Value() : current->manifest.at(use.first));
      });
    }
  }
  std::vector<std::string> fields;
  for (const auto& [kind, uses] : unchanged) {
    for (const auto& [pattern, use] : uses)
      fields.push_back(info(kind).name + " " + pathText(pattern));
  }
  return fields;
}

}  // namespace schedcheck
