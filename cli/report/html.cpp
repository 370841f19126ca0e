// The HTML report: one self-contained file. It is page/page.html with the style sheet, the script
// and the report's data pasted in. The script, page/page.js, draws the data in the browser.
#include <boost/algorithm/string/replace.hpp>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "cli/report/timeline.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

/// The page's data for one finding. The script inserts strings as text, so markup in them is
/// harmless, but a browser would still obey a character that reverses the direction of a line. The
/// strings are therefore made printable, except in the scenario, which has to replay as it is.
Value entryOf(const Finding& finding, const TextOptions& options) {
  return transformStrings(Value::record({{"headline", headline(finding)},
                                         {"summary", finding.summary},
                                         {"release", finding.release},
                                         {"note", finding.downgradeReason
                                                      ? Value(toText(*finding.downgradeReason))
                                                      : Value()},
                                         {"annotations", strings(annotationsOf(finding, options))},
                                         {"releases", releaseOutcomesOf(finding.releaseOutcomes)},
                                         {"trace", traceOf(finding.trace)},
                                         {"timeline", timelineOf(finding)}}),
                          printable)
      .with({"scenario"}, toValue(finding.scenario));
}

template <class CommandReport>
std::string pageOf(const char* command, const CommandReport& report, Verdict conclusion,
                   TextOptions options, std::vector<Value> entries) {
  options.showsFindings = false;
  std::string data = compactJson(Value::map({{"command", command},
                                             {"inputs", printable(joinTruncated(options.inputs))},
                                             {"version", programVersion},
                                             {"verdict", nameOf(conclusion)},
                                             {"summary", toText(report, options)},
                                             {"findings", Value::list(std::move(entries))}}));
  // The data stands in a script element, which no text can close once each `<` is escaped.
  boost::replace_all(data, "<", "\\u003c");
  std::string page(embeddedText("cli/report/page/page.html"));
  boost::replace_first(page, "/*STYLE*/", embeddedText("cli/report/page/page.css"));
  boost::replace_first(page, "/*SCRIPT*/", embeddedText("cli/report/page/page.js"));
  boost::replace_first(page, "/*DATA*/", data);
  return page;
}

template <class CommandReport>
std::string pageOf(const char* command, const CommandReport& report, const TextOptions& options) {
  std::vector<Value> entries;
  for (const Finding& finding : findingsAndNotes(report))
    entries.push_back(entryOf(finding, options));
  return pageOf(command, report, report.verdict, options, std::move(entries));
}

}  // namespace

std::string toHtml(const CheckReport& report, const TextOptions& options) {
  return pageOf("check", report, options);
}

std::string toHtml(const FuzzReport& report, const TextOptions& options) {
  return pageOf("fuzz", report, options);
}

std::string toHtml(const ProveReport& report, const TextOptions& options) {
  return pageOf("prove", report, options);
}

std::string toHtml(const HuntReport& report, const TextOptions& options) {
  std::vector<Value> entries;
  for (const HuntResult& result : report.results) {
    if (!result.finding) continue;
    entries.push_back(entryOf(*result.finding, options)
                          .with({"headline"}, result.defect.id + ", " + headline(*result.finding)));
  }
  return pageOf("hunt", report, report.verdict(), options, std::move(entries));
}

std::string toHtml(const ReplayReport& report, const TextOptions& options) {
  std::vector<Value> entries;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const ReplayResult& result = report.results[i];
    const Value responsible =
        listOf(result.defects, [](const std::string& id) { return describe(findDefect(id)); });
    entries.push_back(transformStrings(
        Value::record(
            {{"headline", std::string(nameOf(result.outcome)) + ": " + result.name},
             {"summary", result.reason},
             {"release", result.release},
             {"note", result.outcome == Outcome::Pass ? Value("the scenario passes") : Value()},
             {"annotations", responsible},
             {"releases", releaseOutcomesOf(result.releaseOutcomes)},
             {"trace", traceOf(result.trace)},
             {"timeline", report.timelines.at(i)}}),
        printable));
  }
  return pageOf("replay", report, report.verdict(), options, std::move(entries));
}

}  // namespace schedcheck
