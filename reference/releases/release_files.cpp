#include "reference/releases/release_files.hpp"

#include <algorithm>
#include <cassert>
#include <optional>

#include "model/data/document.hpp"
#include "support/embedded.hpp"

namespace schedcheck {
namespace {

/// Applies one section of a file. `added` and `removed` are that section's words for yes and no.
void applySection(const Document& section, const std::string& added, const std::string& removed,
                  Conditions& conditions) {
  for (const Document& entry : section.map()) {
    entry.oneOf({added, removed, "hints on", "hints off", "async on", "async off"});
    if (entry.text() != removed) {
      conditions[entry.key] = entry.text() == added ? "" : entry.text();
    } else if (conditions.erase(entry.key) == 0) {
      entry.fail("the parent release does not have " + quote(entry.key));
    }
  }
}

ReleaseRow parseRelease(const Document& file, const std::vector<ReleaseRow>& older) {
  file.allowKeys({"version", "parent", "confirmed", "gates", "features", "defects", "apiServer",
                  "newPodFields", "newDefaultPlugins"});
  const auto parent = std::ranges::find(older, file.textOr("parent"), &ReleaseRow::name);
  if (parent == older.end() && !older.empty()) file.fail("'parent' must name an older release");
  ReleaseRow row = older.empty() ? ReleaseRow{} : *parent;
  const std::string& version = file.required("version").text();
  row.minor = std::stoi(version.substr(version.find('.') + 1));
  row.patch = std::stoi(version.substr(version.rfind('.') + 1));
  row.confirmed = file.required("confirmed").boolean();
  applySection(file["gates"], "settable", "locked", row.gates);
  applySection(file["features"], "present", "absent", row.features);
  applySection(file["defects"], "present", "fixed", row.defects);
  applySection(file["apiServer"], "present", "absent", row.apiServer);
  for (const Document& path : file["newPodFields"].list()) row.podFields.push_back(path.text());
  for (const Document& name : file["newDefaultPlugins"].list())
    row.defaultPlugins.push_back(name.text());
  return row;
}

}  // namespace

const std::vector<ReleaseRow>& releaseRows() {
  static const std::vector<ReleaseRow> rows = [] {
    std::vector<ReleaseRow> all;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with("reference/releases/data/"))
        all.push_back(parseRelease(embeddedDocument(std::string(file.path)), all));
    }
    // The build embeds the files in the order of their names.
    assert(std::ranges::is_sorted(all, {}, &ReleaseRow::minor));
    return all;
  }();
  return rows;
}

std::string releasesWith(Conditions ReleaseRow::* section, const std::string& name,
                         const std::string& oldest) {
  const auto conditionIn = [&](const ReleaseRow& row) {
    const auto at = (row.*section).find(name);
    return at == (row.*section).end() ? std::nullopt : std::optional(at->second);
  };
  const auto& rows = releaseRows();
  std::vector<std::string> ranges;
  for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
    const std::optional<std::string> condition = conditionIn(*first);
    end = std::find_if(first, rows.end(), [&](auto& row) { return conditionIn(row) != condition; });
    if (!condition) continue;
    // A range lasts up to the release that ends it, and so covers any that has no file.
    const std::string from = first == rows.begin() ? oldest : first->name();
    const std::string to = end == rows.end() ? "" : "1." + std::to_string(end->minor - 1);
    ranges.push_back((from == to && !to.empty() ? from : from + ".." + to) +
                     (condition->empty() ? "" : " " + *condition));
  }
  return join(ranges);
}

}  // namespace schedcheck
