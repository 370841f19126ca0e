#include "checker/changes/exclusions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/changes/objects.hpp"
#include "model/api_server/field_edit.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

Exclusions::Exclusions(const SchedulerSetup& setup, const std::vector<Object>& objects)
    : objects_(objects) {
  for (const Document& plugin : setup.pluginFiles) {
    for (const Document& given : plugin["exclude"].list()) {
      const std::string& name = given.required("kind").text();
      const std::optional<Kind> kind = findKind(name);
      if (!kind) throw InputError("cannot exclude changes of " + quote(name) + ": no such kind");
      Entry entry{plugin["name"].text(), *kind, Change::Verb::Patch, {}};
      if (given.has("verb"))
        entry.verb = static_cast<Change::Verb>(
            given["verb"].oneOf({"create", "patch", "terminate", "delete"}));
      for (const Document& step : given["field"].list()) entry.field.emplace_back(step.text());
      entries_.push_back(std::move(entry));
    }
  }
}

/// A patch that undoes another leaves the sample as it is, but names the field.
bool Exclusions::touches(const Change& change, const Path& field) const {
  const auto named = field.empty() ? std::span<const Symbol>()
                                   : change.body.at({field.begin(), field.end() - 1}).keys();
  if (field.empty() || std::ranges::count(named, field.back()) > 0) return true;
  const Object* before = findObject(objects_, change.target);
  const std::optional<Object> after = applyChange(change, before).after;
  return before != nullptr && after &&
         valueAt(before->manifest, field) != valueAt(after->manifest, field);
}

bool Exclusions::exclude(const Change& change) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return entry.kind == change.target.kind && entry.verb == change.verb &&
           touches(change, entry.field);
  });
}

Limitations Exclusions::limitations() const {
  Limitations all;
  for (const auto& [plugin, kind, verb, field] : entries_) {
    const char* noun =
        std::array{"creation", "update", "termination", "deletion"}.at(toIndex(verb));
    all.push_back({Limitation::Kind::ExcludedChange,
                   plugin,
                   {fmt::format("any {} of {}a {}", noun,
                                field.empty() ? "" : pathText(field) + " in ", info(kind).name)}});
  }
  return all;
}

}  // namespace schedcheck
