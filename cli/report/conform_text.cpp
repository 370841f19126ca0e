// The text reports of `conform` and `drift`, the two commands that test real code.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "conformance/process/log_excerpt.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck {
namespace {

using conformance::CaseResult;
using conformance::ConformReport;

constexpr std::size_t logLines = 8;
constexpr std::size_t crashLines = 16;

/// Explains a case that failed or was inconclusive, and ends with the target's log.
std::string detailOf(const CaseResult& result) {
  std::string text = explanationOf(result);
  const std::vector<std::string> crash = conformance::crashIn(result.log, crashLines);
  if (!crash.empty()) {
    text += "  The crash in the target's log:\n" + indented("    ", crash);
  } else if (result.savedFiles.empty() && !result.log.empty()) {
    text += "  The end of the target's log; --out DIR keeps all of it:\n" +
            indented("    ", conformance::lastLines(result.log, logLines));
  }
  for (const auto& [what, file] : result.savedFiles)
    text += "  " + printable(what) + ": " + printable(shellWord(file)) + "\n";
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

std::size_t columnOf(const CaseResult& result) {
  return result.isKnown ? tallyColumns.size() - 1 : toIndex(result.outcome);
}

std::string explanationOf(const CaseResult& result) {
  const Scenario& scenario = result.scenario;
  std::string text =
      scenario.description.empty() ? "" : "  " + printable(scenario.description) + "\n";
  if (!result.trace.empty()) text += "\n" + toText(result.trace) + "\n";
  text += "  " + printable(result.reason) + "\n";
  if (result.lostWakeup) {
    text += *result.lostWakeup
                ? "  A restart of the scheduler bound it: a wake-up was lost.\n"
                : "  A restart of the scheduler did not help, so no wake-up was lost.\n";
  }
  const Tags& tags = scenario.tags;
  if (!tags.releases.isNull())
    text += "  This is the behaviour of kube-scheduler " + printable(tags.releases.text()) +
            "; other schedulers need not have it.\n";
  for (const Document& id : tags.defects)
    text += "  It is known to catch " + describe(findDefect(id.text())) + ".\n";
  for (const Document& bug : tags.origin)
    text += "  It is modelled on " + printable(bug.text()) + ".\n";
  if (!result.knownReason.empty())
    text += "  It is a known failure: " + printable(result.knownReason) + "\n";
  return text;
}

Tallies talliesOf(const ConformReport& report, bool byCapability) {
  Tallies tallies;
  for (const CaseResult& result : report.results) {
    if (byCapability && !report.levels.contains(result.scenario.level)) continue;

    for (const std::string& name : byCapability ? conformance::needsOf(result.scenario)
                                                : std::set{nameOf(result.scenario.level)})
      ++tallies[name].at(columnOf(result));
  }
  return tallies;
}

std::string toText(const ConformReport& report, const TextOptions& options) {
  std::string text;
  for (const CaseResult& result : report.results) {
    const bool isUnexpected = !result.isKnown && result.isFailedOrUndecided();
    // If the target supports none of a few selected cases, the reasons are all there is to report.
    const bool isListed =
        options.verbose || (report.count(Outcome::Unsupported) == report.results.size() &&
                            report.results.size() <= logLines);
    if (!isUnexpected && !isListed) continue;
    text += fmt::format("{:<13}{}", result.isKnown ? "known" : nameOf(result.outcome),
                        printable(result.scenario.name));
    text += isUnexpected ? "\n" + detailOf(result)
                         : (result.reason.empty() ? "" : ": " + printable(result.reason)) + "\n";
  }
  if (!text.empty() && !text.ends_with("\n\n")) text += "\n";
  if (!report.random) text += summaryOf("Capability", talliesOf(report, true));
  return text + summaryOf("Level", talliesOf(report, false)) + conclusionOf(report);
}

std::string conclusionOf(const ConformReport& report) {
  std::string text = labelled("Target", {report.target}) + toText(report.shard);
  if (const auto& random = report.random) {
    text +=
        labelled("Reference",
                 {random->judgesOnlyPlacements
                      ? "the Filters of release " + random->release + ", in any order of pods"
                      : "release " + random->release}) +
        labelled(
            "Sampled",
            {fmt::format("{} from --seed {}", counted(report.results.size(), "scenario"),
                         random->seed),
             fmt::format("{} made an unschedulable pod feasible or requeued it",
                         random->changedVerdict),
             random->judgesOnlyPlacements
                 ? fmt::format("{} ended early, at an eviction that made room", random->endedEarly)
                 : fmt::format("{} matched the reference only with a race", random->racing)});
  }
  if (!report.unexercised.empty()) {
    text += labelled("Untested", {join(report.unexercised) +
                                  ": claimed, but each such case needs more than the target has"});
  }
  text += labelledEach("Stale", report.stale);
  if (report.isInterrupted) text += labelled("Limitation", {"the run was interrupted"});
  std::vector<std::string> verdict{nameOf(report.verdict())};
  for (std::size_t column = 0; column < tallyColumns.size(); ++column) {
    const auto total = std::ranges::count(report.results, column, columnOf);
    if (total > 0 || column == 0)
      verdict.push_back(fmt::format("{} {}", total, tallyColumns.at(column)));
  }
  verdict.push_back(fmt::format("{:.1f} s", report.seconds));
  return text + labelled("Verdict", verdict);
}

std::string toText(const conformance::DriftReport& report, const TextOptions& /*options*/) {
  constexpr const char* row = "{:<20} {:<12} {:>9} {:>10} {:>9} {:>9}\n";
  std::string text =
      fmt::format(row, "Plugin", "Outcome", "Cases", "Rejected", "Queue", "QueueSkip");
  std::string reasons;
  for (const conformance::Drift& one : report.results) {
    text += fmt::format(row, printable(one.plugin), nameOf(one.outcome), one.cases, one.rejections,
                        one.queues, one.skips);
    if (!one.reason.empty()) reasons += printable(one.plugin + ": " + one.reason) + "\n\n";
  }
  return text + "\n" + reasons + labelled("Release", {report.release}) +
         labelled("Verdict", {nameOf(report.verdict()), fmt::format("--seed {}", report.seed),
                              fmt::format("{:.1f} s", report.seconds)});
}

}  // namespace schedcheck
