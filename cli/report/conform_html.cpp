// The HTML report of `conform`: a table of outcomes by capability, each failure with its steps and
// logs, and the cases of each capability. It is one file with no script.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "conformance/process/log_excerpt.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck {
namespace {

using conformance::CaseResult;
using conformance::ConformReport;
using Element = pugi::xml_node;

constexpr std::size_t linesOfLog = 200;
/// The style sheet's class for each of `tallyColumns`.
constexpr std::array<const char*, tallyColumns.size()> classes{"good", "bad", "quiet", "warn",
                                                               "warn"};
/// The heading of the cases that need no capability.
constexpr const char* noCapability = "any scheduler";

Element add(Element parent, const char* tag, const std::string& text = "",
            const std::vector<std::pair<const char*, std::string>>& attributes = {}) {
  Element element = parent.append_child(tag);
  for (const auto& [name, value] : attributes) element.append_attribute(name) = value.c_str();
  element.text() = text.c_str();
  return element;
}

void addOutcome(Element parent, const CaseResult& result) {
  const std::size_t column = columnOf(result);
  add(parent, "span", tallyColumns.at(column),
      {{"class", fmt::format("tag {}", classes.at(column))}});
}

void addLog(Element parent, const std::string& title, const std::string& log) {
  if (log.empty()) return;
  std::vector<std::string> lines = conformance::crashIn(log, linesOfLog);
  const Element details = add(parent, "details");
  add(details, "summary", printable(title) + (lines.empty() ? ", last lines" : ", from the crash"));
  if (lines.empty()) lines = conformance::lastLines(log, linesOfLog);
  add(details, "pre", indented("", lines));
}

/// For each capability, the positions of the results that need it. Cases of a level that the target
/// lacks are left out.
using Groups = std::map<std::string, std::vector<std::size_t>>;

Groups groupsOf(const ConformReport& report) {
  Groups groups;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const Scenario& scenario = report.results[i].scenario;
    if (!report.levels.contains(scenario.level)) continue;
    const conformance::Capabilities needs = conformance::needsOf(scenario);
    if (needs.empty() || report.random) groups[noCapability].push_back(i);
    for (const std::string& need : report.random ? conformance::Capabilities() : needs)
      groups[need].push_back(i);
  }
  return groups;
}

std::string idOf(const std::string& capability) {
  return "needs-" + boost::replace_all_copy(capability, " ", "-");
}

void addMatrix(Element parent, const ConformReport& report, const Groups& groups) {
  const Element matrix = add(add(parent, "div", "", {{"class", "scrolls"}}), "table");
  const Element head = add(add(matrix, "thead"), "tr");
  add(head, "th", "Capability");
  for (const char* column : tallyColumns) add(head, "th", column);
  const Element body = add(matrix, "tbody");
  for (const auto& [capability, positions] : groups) {
    const Element row = add(body, "tr");
    add(add(row, "th"), "a", capability, {{"href", "#" + idOf(capability)}});
    for (std::size_t column = 0; column < tallyColumns.size(); ++column) {
      const auto count = std::ranges::count(
          positions, column, [&](std::size_t i) { return columnOf(report.results[i]); });
      add(row, "td", count == 0 ? "-" : std::to_string(count),
          {{"class", count == 0 ? "quiet" : classes.at(column)}});
    }
  }
}

void addFailures(Element parent, const ConformReport& report, bool areKnown) {
  bool hasHeading = false;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    const CaseResult& result = report.results[i];
    if (!result.isFailedOrUndecided() || result.isKnown != areKnown) continue;
    if (!std::exchange(hasHeading, true))
      add(parent, "h2", areKnown ? "Known failures" : "Failed and inconclusive cases");
    const Element section = add(parent, "section", "", {{"id", fmt::format("case-{}", i)}});
    addOutcome(add(section, "h3", printable(result.scenario.name) + " "), result);
    add(section, "pre", explanationOf(result));
    addLog(section, "The target's log", result.log);
    for (const auto& [name, log] : result.companionLogs) addLog(section, "The log of " + name, log);
  }
}

void addCases(Element parent, const ConformReport& report, const Groups& groups) {
  for (const auto& [capability, positions] : groups) {
    add(parent, "h2", capability, {{"id", idOf(capability)}});
    const Element list = add(parent, "ul");
    for (const std::size_t i : positions) {
      const CaseResult& result = report.results[i];
      const Element item = add(list, "li");
      addOutcome(item, result);
      add(item, "span", " ");
      const std::string name = printable(result.scenario.name);
      if (result.isFailedOrUndecided()) {
        add(item, "a", name, {{"href", fmt::format("#case-{}", i)}});
      } else {
        add(item, "b", name);
      }
      add(item, "span",
          " " + printable(result.reason.empty() ? result.scenario.description : result.reason),
          {{"class", "quiet"}});
    }
  }
}

}  // namespace

std::string toHtml(const ConformReport& report, const TextOptions& /*options*/) {
  pugi::xml_document document;
  const Element header = add(document, "header");
  add(header, "h1", "schedcheck conform: " + printable(report.target));
  const Verdict verdict = report.verdict();
  const char* failing = verdict == Verdict::Violated ? "bad" : "warn";
  add(header, "p", nameOf(verdict),
      {{"id", "verdict"}, {"class", verdict == Verdict::Holds ? "good" : failing}});
  add(header, "p", programVersion, {{"class", "quiet"}});
  const Element body = add(document, "div", "", {{"id", "cases"}, {"role", "main"}});
  const Groups groups = groupsOf(report);
  add(body, "pre", conclusionOf(report));
  addMatrix(body, report, groups);
  addFailures(body, report, false);
  addFailures(body, report, true);
  addCases(body, report, groups);

  std::ostringstream markup;
  document.save(
      markup, "",
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  std::string page(embeddedText("cli/report/page/cases.html"));
  boost::replace_first(page, "/*STYLE*/", embeddedText("cli/report/page/page.css"));
  boost::replace_first(page, "/*BODY*/", markup.str());
  return page;
}

}  // namespace schedcheck
