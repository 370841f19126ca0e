// `list`: the releases, defects, properties and plugins that the program knows.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "cli/commands.hpp"
#include "model/json.hpp"
#include "properties/property.hpp"
#include "reference/plugin_file.hpp"
#include "reference/profile.hpp"

namespace schedcheck {
namespace {

using Rows = std::vector<Value>;

Rows releaseList() {
  Rows rows;
  for (const ReleaseRow& row : releaseRows()) {
    const Release release = Release::named(row.name);
    std::vector<Value> ids;
    for (const Defect& defect : defects()) {
      if (release.hasDefect(defect.id)) ids.emplace_back(defect.id);
    }
    rows.push_back(Value::map({{"name", row.name},
                               {"description", row.description},
                               {"default", row.name == defaultRelease},
                               {"defects", Value::list(ids)}}));
  }
  return rows;
}

Rows defectList() {
  Rows rows;
  for (const Defect& defect : defects()) {
    std::vector<Value> numbers;
    numbers.reserve(defect.upstream.size());
    for (const int one : defect.upstream) numbers.push_back(Value::count(one));
    std::string releases = fmt::format("1.{}", defect.firstMinor);
    if (defect.lastMinor != defect.firstMinor) releases += fmt::format("..1.{}", defect.lastMinor);
    if (defect.lastMinor == 0) releases = "none";
    rows.push_back(Value::map({{"name", defect.id},
                               {"description", defect.title},
                               {"releases", releases},
                               {"upstream", Value::list(numbers)}}));
  }
  return rows;
}

Rows propertyList() {
  Rows rows;
  for (const PropertyInfo& row : properties()) {
    rows.push_back(
        Value::map({{"name", row.name}, {"description", row.statement}, {"witness", row.witness}}));
  }
  return rows;
}

Rows pluginList() {
  const Release release = Release::named(defaultRelease);
  Rows rows;
  for (const std::string& name : defaultPluginNames()) {
    for (const Document& file : inTreePluginFiles()) {
      if (file["name"].text() != name) continue;
      const PluginPtr plugin = loadPlugin(file, {}, release);
      std::vector<Value> events;
      for (const Registration& one : plugin->registrations()) events.emplace_back(one.event.text());
      rows.push_back(Value::map({{"name", name},
                                 {"description", file["description"].text()},
                                 {"events", Value::list(events)}}));
    }
  }
  return rows;
}

std::string toText(const Rows& rows) {
  std::size_t width = 0;
  for (const Value& row : rows) width = std::max(width, row["name"].text().size());
  std::string text;
  for (const Value& row : rows) {
    text += fmt::format("{:<{}}  ", row["name"].text(), width);
    if (row.has("releases")) text += fmt::format("{:<12}", row["releases"].text());
    text += row["description"].text();
    if (row["upstream"].size() > 0) text += " (#" + compactJson(row["upstream"].items()[0]) + ")";
    text += row["default"].truth() ? " (the default)\n" : "\n";
  }
  return text;
}

}  // namespace

int runList(const Arguments& arguments, const Console& console) {
  const std::map<std::string, Rows (*)()> topics{{"releases", releaseList},
                                                 {"defects", defectList},
                                                 {"properties", propertyList},
                                                 {"plugins", pluginList}};
  const Rows rows = topics.at(arguments.topic)();
  console.out << (arguments.json
                      ? indentedJson(Value::map({{arguments.topic, Value::list(rows)}})) + "\n"
                      : toText(rows));
  return 0;
}

}  // namespace schedcheck
