// `list`: the releases, defects, properties, plugins, cases and capabilities that the program
// knows. Each topic is a list of rows with at least a name and a description. --json prints the
// rows whole, and the text is one line for each.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "cli/commands.hpp"
#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"
#include "properties/property.hpp"
#include "reference/framework/profile.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Rows = std::vector<Value>;

/// The patch releases that --release accepts for the release's minor version.
std::vector<std::string> patchesOf(const Release& release) {
  return mapToVector(
      filterToVector(patchRows(),
                     [&](const ReleaseRow& row) { return row.minor == release.minor(); }),
      &ReleaseRow::version);
}

Value releaseRow(const std::string& name, const std::string& description, bool confirmed) {
  const Release release = Release::named(name);
  std::vector<std::string> on;
  Value gates = Value::map({});
  for (const FeatureRow& row : features()) {
    if (release.has(row.feature)) on.push_back(row.name);
    if (release.isAmong(row.gated)) gates = gates.with({row.name}, release.has(row.feature));
  }
  return Value::map({{"name", name},
                     {"description", description},
                     {"default", name == defaultRelease()},
                     {"confirmed", confirmed},
                     {"patches", strings(patchesOf(release))},
                     {"featureGates", gates},
                     {"features", strings(on)},
                     {"defects", strings(release.defectIds())}});
}

Rows releaseList() {
  Rows rows;
  for (const ReleaseRow& row : releaseRows()) {
    const std::string description = fmt::format(
        "kube-scheduler {}, with {} defects{}{}", row.version(),
        Release::named(row.name()).defectIds().size(),
        patchesOf(Release::named(row.name())).size() > 1 ? "; its earlier patches are modelled too"
                                                         : "",
        row.confirmed ? "" : "; modelled from its source alone, not confirmed by a binary");
    rows.push_back(releaseRow(row.name(), description, row.confirmed));
  }
  rows.push_back(releaseRow(
      idealRelease,
      fmt::format("{0} with every defect off; any release has this form, as in {0}-ideal",
                  defaultRelease()),
      false));
  return rows;
}

Rows defectList() {
  return mapToVector(defects(), [](const Defect& defect) {
    return Value::map({{"name", defect.id},
                       {"description", defect.title},
                       {"releases", releasesOf(defect)},
                       {"needs", defect.needs},
                       {"upstream", upstreamOf(defect)}});
  });
}

Rows propertyList() {
  return mapToVector(properties(), [](const PropertyInfo& row) {
    return Value::map(
        {{"name", row.name}, {"description", row.statement}, {"witness", row.premise}});
  });
}

Rows pluginList() {
  const Release release = Release::named(defaultRelease());
  Rows rows;
  for (const std::string& name : defaultPluginNames()) {
    for (const Document& file : inTreePluginFiles()) {
      if (file["name"].text() != name) continue;
      const Value events = listOf(loadPlugin(file, {}, release)->registrations(),
                                  [](const Registration& one) { return one.event.text(); });
      rows.push_back(Value::map(
          {{"name", name}, {"description", file["description"].text()}, {"events", events}}));
    }
  }
  return rows;
}

Rows caseList() {
  return mapToVector(conformance::builtInCases(), tagsOf);
}

Rows capabilityList() {
  return mapToVector(conformance::capabilityRows().list(),
                     [](const Document& row) { return row.value(); });
}

std::string toText(const Rows& rows) {
  std::size_t width = 0;
  for (const Value& row : rows) width = std::max(width, row["name"].text().size());
  std::string text;
  for (const Value& row : rows) {
    text += fmt::format("{:<{}}  {}", row["name"].text(), width, row["description"].text());
    if (row.has("releases")) text += " [" + row["releases"].text() + "]";
    if (row["upstream"].size() > 0) text += " (#" + compactJson(row["upstream"].items()[0]) + ")";
    text += row["default"].truth() ? " (the default)\n" : "\n";
  }
  return text;
}

}  // namespace

int runList(const Arguments& arguments, const Console& console) {
  const std::map<std::string, Rows (*)()> topics{
      {"releases", releaseList}, {"defects", defectList}, {"properties", propertyList},
      {"plugins", pluginList},   {"cases", caseList},     {"capabilities", capabilityList}};
  const Rows rows = topics.at(arguments.topic)();
  console.out << (arguments.json
                      ? indentedJson(Value::map({{arguments.topic, Value::list(rows)}})) + "\n"
                      : toText(rows));
  return 0;
}

}  // namespace schedcheck
