#include "reference/releases/defect.hpp"

#include <algorithm>
#include <limits>

#include "model/data/document.hpp"
#include "reference/releases/release_files.hpp"

namespace schedcheck {
namespace {

/// Joins the modelled releases that have the defect to the older ones that `earlier` names.
std::string releasesText(const std::string& id, const std::string& earlier) {
  if (earlier.empty()) return releasesWith(&ReleaseRow::defects, id);
  if (!earlier.ends_with("..")) return earlier;
  return releasesWith(&ReleaseRow::defects, id, earlier.substr(0, earlier.find("..")));
}

}  // namespace

const std::vector<Defect>& defects() {
  static const std::vector<Defect> rows = [] {
    const Document file = embeddedDocument("reference/releases/defects.yaml");
    std::vector<Defect> all;
    for (const Document& entry : file.map()) {
      entry.allowKeys(
          {"title", "upstream", "earlier", "needs", "baseline", "altersFilter", "fix", "hidden"});
      all.push_back({entry.key,
                     entry.required("title").text(),
                     {},
                     releasesText(entry.key, entry.textOr("earlier")),
                     entry.textOr("needs")});
      all.back().baseline = entry.textOr("baseline", all.back().baseline);
      all.back().altersFilter = entry.has("altersFilter") && entry["altersFilter"].boolean();
      for (const Document& issue : entry["upstream"].list()) {
        all.back().upstream.push_back(
            static_cast<int>(issue.integer(1, std::numeric_limits<int>::max())));
      }
    }
    return all;
  }();
  return rows;
}

const Defect& findDefect(const std::string& id) {
  const auto at = std::ranges::find(defects(), id, &Defect::id);
  if (at != defects().end()) return *at;
  std::vector<std::string> known;
  for (const Defect& defect : defects()) known.push_back(defect.id);
  throw InputError(unknownNameMessage("defect", id, known));
}

}  // namespace schedcheck
