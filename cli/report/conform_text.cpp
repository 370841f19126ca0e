// The report of `conform`, for a reader.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck {
namespace {

using conformance::CaseResult;
using conformance::ConformReport;

constexpr std::size_t logLines = 8;

std::string detailOf(const CaseResult& result, const ConformReport& report,
                     const TextOptions& options) {
  const Scenario& scenario = result.scenario;
  std::string text =
      scenario.description.empty() ? "" : "  " + printable(scenario.description) + "\n";
  if (!result.story.empty()) text += "\n" + toText(result.story) + "\n";
  text += "  " + printable(result.reason) + "\n";
  if (result.lostWakeup) {
    text += *result.lostWakeup
                ? "  A restart of the scheduler bound it: a wake-up was lost.\n"
                : "  A restart of the scheduler did not help, so no wake-up was lost.\n";
  }
  const Tags& tags = scenario.tags;
  if (!tags.releases.isNull())
    text += "  This is the behaviour of kube-scheduler " + printable(tags.releases.text()) +
            ", and no contract.\n";
  for (const Document& id : tags.defects)
    text += "  It is known to catch " + describe(findDefect(id.text())) + ".\n";
  const auto file = [&](const char* extension) {
    return printable(shellWord(fileFor(options.outDirectory, scenario.name, extension)));
  };
  if (options.outDirectory.empty()) {
    if (!result.log.empty()) text += "  The end of the target's log; --out DIR keeps all of it:\n";
    for (const std::string& line : conformance::lastLines(result.log, logLines))
      text += "    " + printable(line) + "\n";
  } else {
    if (report.random) text += "  The scenario: " + file(".json") + "\n";
    if (!result.log.empty()) text += "  The target's log: " + file(".log") + "\n";
  }
  return text + "\n";
}

std::string summaryOf(const std::string& heading, const Tallies& tallies) {
  if (tallies.empty()) return "";
  std::vector<std::vector<std::string>> rows{{heading}};
  std::ranges::copy(tallyColumns, std::back_inserter(rows[0]));
  for (const auto& [name, counts] : tallies) {
    rows.push_back({name});
    for (const std::size_t count : counts)
      rows.back().push_back(count == 0 ? "-" : std::to_string(count));
  }
  return table(rows) + "\n";
}

}  // namespace

Tallies talliesOf(const ConformReport& report, bool byCapability) {
  Tallies tallies;
  for (const CaseResult& result : report.results) {
    if (byCapability && !report.levels.contains(result.scenario.level)) continue;
    const std::size_t column = result.isKnown ? tallyColumns.size() - 1 : number(result.outcome);
    for (const std::string& name : byCapability ? conformance::needsOf(result.scenario)
                                                : std::set{nameOf(result.scenario.level)})
      ++tallies[name].at(column);
  }
  return tallies;
}

std::string toText(const ConformReport& report, const TextOptions& options) {
  std::string text;
  for (const CaseResult& result : report.results) {
    const bool isNews = !result.isKnown && (result.outcome == Outcome::Fail ||
                                            result.outcome == Outcome::Inconclusive);
    const bool isListed =
        options.verbose || (report.count(Outcome::Unsupported) == report.results.size() &&
                            report.results.size() <= logLines);
    if (!isNews && !isListed) continue;
    text += fmt::format("{:<13}{}", result.isKnown ? "known" : nameOf(result.outcome),
                        printable(result.scenario.name));
    text += isNews ? "\n" + detailOf(result, report, options)
                   : (result.reason.empty() ? "" : ": " + printable(result.reason)) + "\n";
  }
  if (!text.empty() && !text.ends_with("\n\n")) text += "\n";
  if (!report.random) text += summaryOf("Capability", talliesOf(report, true));
  text += summaryOf("Level", talliesOf(report, false)) + labelled("Target", {report.target}) +
          toText(report.shard);
  if (const auto& random = report.random) {
    text += labelled("Reference", {"release " + random->release}) +
            labelled("Sampled",
                     {fmt::format("{} from --seed {}", counted(report.results.size(), "scenario"),
                                  random->seed),
                      fmt::format("{} parked a pod and then changed its verdict", random->freeing),
                      fmt::format("{} went as only a race allows", random->racing)});
  }
  for (const std::string& entry : report.stale) text += labelled("Stale", {entry});
  if (report.isInterrupted) text += labelled("Caveat", {"the run was interrupted"});
  std::vector<std::string> verdict{nameOf(report.conclusion())};
  for (std::size_t column = 0; column < tallyColumns.size(); ++column) {
    std::size_t total = 0;
    for (const auto& [level, counts] : talliesOf(report, false)) total += counts.at(column);
    if (total > 0 || column == 0)
      verdict.push_back(fmt::format("{} {}", total, tallyColumns.at(column)));
  }
  verdict.push_back(fmt::format("{:.1f} s", report.seconds));
  return text + labelled("Verdict", verdict);
}

}  // namespace schedcheck
