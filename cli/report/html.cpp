// One page that needs nothing else: the files of cli/page, and the report as JSON inside them.
#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "cli/report/timeline.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

/// A browser shows markup as text, but would obey a character that turns the line around.
Value shown(const Value& value) {
  if (value.shape() == Value::Shape::String) return printable(value.text());
  if (value.isList()) return listOf(value.items(), shown);
  if (!value.isMap()) return value;
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = shown(item);
  return Value::map(std::move(entries));
}

Value entryOf(const Finding& finding, const TextOptions& options) {
  std::vector<std::string> remarks;
  std::istringstream lines(remarksOn(finding, options));
  for (std::string line; std::getline(lines, line);) remarks.push_back(line);
  return shown(Value::record({{"headline", headline(finding)},
                              {"summary", finding.summary},
                              {"release", finding.release},
                              {"note", finding.excuse ? Value(toText(*finding.excuse)) : Value()},
                              {"remarks", strings(remarks)},
                              {"trace", traceOf(finding.story)},
                              {"timeline", timelineOf(finding)}}))
      .with({"scenario"}, toValue(finding.scenario));
}

std::string pageOf(const char* command, Conclusion conclusion, const std::string& summary,
                   std::vector<Value> entries) {
  std::string data = compactJson(Value::map({{"command", command},
                                             {"version", programVersion},
                                             {"verdict", nameOf(conclusion)},
                                             {"summary", summary},
                                             {"findings", Value::list(std::move(entries))}}));
  // Only a `<` can end the script element that holds it.
  boost::replace_all(data, "<", "\\u003c");
  std::string page(embeddedText("cli/report/page/page.html"));
  boost::replace_first(page, "/*STYLE*/", embeddedText("cli/report/page/page.css"));
  boost::replace_first(page, "/*SCRIPT*/", embeddedText("cli/report/page/page.js"));
  boost::replace_first(page, "/*DATA*/", data);
  return page;
}

template <class Report>
std::string pageOf(const char* command, const Report& report, TextOptions options) {
  std::vector<Value> entries;
  for (const auto* some : {&report.findings, &report.notes}) {
    for (const Finding& finding : *some) entries.push_back(entryOf(finding, options));
  }
  options.showsFindings = false;
  return pageOf(command, report.conclusion, toText(report, options), std::move(entries));
}

}  // namespace

std::string toHtml(const CheckReport& report, TextOptions options) {
  return pageOf("check", report, std::move(options));
}

std::string toHtml(const FuzzReport& report, TextOptions options) {
  return pageOf("fuzz", report, std::move(options));
}

std::string toHtml(const ProveReport& report, TextOptions options) {
  return pageOf("prove", report, std::move(options));
}

std::string toHtml(const HuntReport& report, TextOptions options) {
  std::vector<Value> entries;
  for (const HuntResult& result : report.results) {
    if (!result.finding) continue;
    entries.push_back(entryOf(*result.finding, options)
                          .with({"headline"}, result.defect.id + ", " + headline(*result.finding)));
  }
  options.showsFindings = false;
  return pageOf("hunt", report.conclusion(), toText(report, options), std::move(entries));
}

std::string toHtml(const ReplayReport& report, TextOptions options) {
  std::vector<Value> entries;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const ReplayResult& result = report.results[i];
    const Value blamed =
        listOf(result.defects, [](const std::string& id) { return describe(findDefect(id)); });
    entries.push_back(shown(Value::record(
        {{"headline", std::string(nameOf(result.outcome)) + ": " + result.name},
         {"summary", result.reason},
         {"release", result.release},
         {"note", result.outcome == Outcome::Pass ? Value("the scenario passes") : Value()},
         {"remarks", blamed},
         {"trace", traceOf(result.story)},
         {"timeline", report.timelines.at(i)}})));
  }
  options.showsFindings = false;
  return pageOf("replay", report.conclusion(), toText(report, options), std::move(entries));
}

}  // namespace schedcheck
