#include "reference/releases/release_files.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <optional>

#include "model/data/document.hpp"
#include "support/algorithm.hpp"
#include "support/embedded.hpp"

namespace schedcheck {
namespace {

/// Applies one section of a file. `added` and `removed` are that section's words for yes and no.
void applySection(const Document& section, const std::string& added, const std::string& removed,
                  Conditions& conditions) {
  std::vector<std::string> words{added, removed};
  std::ranges::copy(conditionWords(), std::back_inserter(words));
  for (const Document& entry : section.map()) {
    entry.oneOf(words);
    if (entry.text() != removed) {
      conditions[entry.key] = entry.text() == added ? "" : entry.text();
    } else if (conditions.erase(entry.key) == 0) {
      entry.fail("the parent release does not have " + quote(entry.key));
    }
  }
}

/// Applies a file, or one entry of its `patches`.
void applyDifference(const Document& difference, ReleaseRow& row) {
  applySection(difference["gates"], "settable", "locked", row.gates);
  applySection(difference["features"], "present", "absent", row.features);
  applySection(difference["defects"], "present", "fixed", row.defects);
  applySection(difference["apiServer"], "present", "absent", row.apiServer);
  for (const Document& path : difference["newPodFields"].list())
    row.podFields.push_back(path.text());
  if (difference.has("defaultPlugins"))
    row.defaultPlugins = mapToVector(difference["defaultPlugins"].list(), &Document::text);
}

/// Adds the rows of one file. A minor release branches off before its parent's patches, so it
/// starts from the parent's first row.
void addRows(const Document& file, std::vector<ReleaseRow>& rows) {
  file.allowKeys({"version", "parent", "confirmed", "gates", "features", "defects", "apiServer",
                  "newPodFields", "defaultPlugins", "patches"});
  const auto parent = std::ranges::find(rows, file.textOr("parent"), &ReleaseRow::minorName);
  if (parent == rows.end() && !rows.empty()) file.fail("'parent' must name an older release");
  ReleaseRow row = rows.empty() ? ReleaseRow{} : *parent;
  const std::string& version = file.required("version").text();
  row.minor = std::stoi(version.substr(version.find('.') + 1));
  const int latest = std::stoi(version.substr(version.rfind('.') + 1));
  applyDifference(file, row);
  for (const Document& patch : file["patches"].map()) {
    patch.allowKeys({"features", "defects"});
    if (std::stoi(patch.key) > latest) patch.fail("this patch is later than " + version);
  }
  for (row.patch = file.has("patches") ? 0 : latest; row.patch <= latest; ++row.patch) {
    applyDifference(file["patches"][std::to_string(row.patch)], row);
    row.isLatestPatch = row.patch == latest;
    row.confirmed = row.isLatestPatch && file.required("confirmed").boolean();
    rows.push_back(row);
  }
}

}  // namespace

const std::vector<std::string>& conditionWords() {
  static const std::vector<std::string> words{"hints on", "hints off", "async on", "async off"};
  return words;
}

const std::vector<ReleaseRow>& patchRows() {
  static const std::vector<ReleaseRow> rows = [] {
    std::vector<ReleaseRow> all;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with("reference/releases/data/"))
        addRows(embeddedDocument(std::string(file.path)), all);
    }
    // The build embeds the files in the order of their names.
    assert(std::ranges::is_sorted(all, {}, &ReleaseRow::minor));
    return all;
  }();
  return rows;
}

const std::vector<ReleaseRow>& releaseRows() {
  static const std::vector<ReleaseRow> rows =
      filterToVector(patchRows(), std::mem_fn(&ReleaseRow::isLatestPatch));
  return rows;
}

std::string releasesWith(Conditions ReleaseRow::* section, const std::string& name,
                         const std::string& oldest) {
  const auto conditionIn = [&](const ReleaseRow& row) {
    const auto at = (row.*section).find(name);
    return at == (row.*section).end() ? std::nullopt : std::optional(at->second);
  };
  const auto& rows = patchRows();
  std::vector<std::string> ranges;
  for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
    const std::optional<std::string> condition = conditionIn(*first);
    end = std::find_if(first, rows.end(), [&](auto& row) { return conditionIn(row) != condition; });
    if (!condition) continue;
    const ReleaseRow& last = *std::prev(end);
    const bool startsAtMinor = first != rows.begin() && std::prev(first)->minor != first->minor &&
                               (last.isLatestPatch || last.minor != first->minor);
    std::string from = startsAtMinor ? first->minorName() : first->version();
    if (first == rows.begin()) from = oldest;
    const std::string to = end == rows.end() ? "" : last.name();
    ranges.push_back((from == to && !to.empty() ? from : from + ".." + to) +
                     (condition->empty() ? "" : " " + *condition));
  }
  return join(ranges);
}

}  // namespace schedcheck
