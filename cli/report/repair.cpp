// The part of the report of `prove --fix` that is about the repair, as text and as JSON.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// A unified diff with one hunk. A repair edits one part of a file, so all that lies between the
/// first and the last difference is shown.
std::string diffOf(const Repair& repair) {
  if (repair.original == repair.repaired) return "";
  const auto linesOf = [](const std::string& text) {
    std::vector<std::string> lines = splitOn(text, '\n');
    if (lines.back().empty()) lines.pop_back();
    for (std::string& line : lines) line.erase(line.find_last_not_of('\r') + 1);
    return lines;
  };
  const std::vector<std::string> before = linesOf(repair.original);
  const std::vector<std::string> after = linesOf(repair.repaired);
  std::vector<std::string> lines;
  // A line of the original that comes again later has stayed, since a repair moves nothing.
  auto next = after.begin();
  for (auto line = before.begin(); line != before.end(); ++line) {
    const auto stays = std::find(next, after.end(), *line);
    const bool isKept =
        stays != after.end() && (stays == next || std::next(line) == before.end() ||
                                 std::find(stays, after.end(), *std::next(line)) != after.end());
    for (; isKept && next != stays; ++next) lines.push_back("+" + *next);
    lines.push_back((isKept ? " " : "-") + *line);
    if (isKept) ++next;
  }
  for (; next != after.end(); ++next) lines.push_back("+" + *next);
  constexpr std::ptrdiff_t context = 3;
  const auto differs = [](const std::string& line) { return line[0] != ' '; };
  const auto keptLast = std::find_if(lines.rbegin(), lines.rend(), differs) - lines.rbegin();
  lines.erase(lines.end() - std::max<std::ptrdiff_t>(keptLast - context, 0), lines.end());
  const auto first =
      std::max<std::ptrdiff_t>(std::ranges::find_if(lines, differs) - lines.begin() - context, 0);
  lines.erase(lines.begin(), lines.begin() + first);
  const auto countWithout = [&](char sign) {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line[0] != sign; });
  };
  return indented("", {"--- " + repair.originalName, "+++ " + repair.repairedName,
                       fmt::format("@@ -{0},{1} +{0},{2} @@", first + 1, countWithout('+'),
                                   countWithout('-'))}) +
         indented("", lines);
}

/// What no hint can repair, and what would.
std::vector<std::string> obstaclesIn(const ProveReport& report, const Repair& repair) {
  std::vector<std::string> lines;
  for (const WakeupGap& gap : repair.withoutEvent) {
    const std::string fields = join({gap.fields.begin(), gap.fields.end()}, " and ");
    lines.push_back(fmt::format("release {} sends the pod no event for \"{}{}\"", report.release,
                                gap.change, fields.empty() ? "" : " in " + fields));
  }
  if (!lines.empty()) {
    lines = {"No hint can help where " + join(lines, "; ") +
             ". Either the scheduler has to send one, or "
             "the plugin has to watch those objects itself and activate the pod, as 'copies' with "
             "'activate' does."};
  }
  for (const std::string& cache : repair.silentCaches) {
    lines.push_back(
        "No hint can help while the cache " + quote(cache) +
        " lags behind the event. Its own handler has to activate the pod: add 'activate' "
        "to it under 'copies', and run `check`.");
  }
  if (repair.waitsWithoutActivation) {
    lines.emplace_back(
        "No hint can help a pod that waits for other pending pods, since it gets no events about "
        "them. Permit has to activate those: add 'activate', and run `check`.");
  }
  const auto isOfRule = [](const Finding& one) {
    return !dependsOnHistory(one.violationId.property);
  };
  if (std::ranges::any_of(report.findings, isOfRule))
    lines.emplace_back(
        "No hint can help where a rule breaks a contract of the framework. Change that rule.");
  return lines;
}

const Change& lastChangeOf(const Scenario& scenario) {
  return std::get<Change>(scenario.steps.back());
}

}  // namespace

std::string repairText(const Repair& repair) {
  std::string text = diffOf(repair);
  if (!text.empty()) text += "\n";
  for (const Repair::Hint& hint : repair.hints) {
    const char* basis = std::array{"is derived from the rules",
                                   "tests in part only whether a field that the rules read has "
                                   "changed, as it cannot see the other objects",
                                   "always queues, as no narrower one could be derived"}
                            .at(toIndex(hint.basis));
    text += fmt::format("{} {}: its hint {}.\n", hint.isReplacement ? "Widened" : "Added",
                        printable(hint.event.text()), basis);
  }
  if (repair.needless) {
    text += "\nA needless wake-up remains. Among these objects, \"" +
            printable(lastChangeOf(*repair.needless).text()) +
            "\" requeues the pod, which the plugin still rejects everywhere:\n";
    for (const ScenarioStep& step :
         std::span(repair.needless->steps).first(repair.needless->steps.size() - 1))
      text += "      " + printable(std::get<Change>(step).text()) + "\n";
    text += contentsOf(*repair.needless);
  } else if (repair.isProved && !repair.hints.empty()) {
    text += "No needless wake-up was found for them in a small cluster.\n";
  }
  if (!repair.go.empty()) text += "\nThe registrations and hints in Go:\n\n" + repair.go;
  if (!repair.whyNoGo.empty())
    text += "\nThere is no Go, since it cannot express " + printable(repair.whyNoGo) + ".\n";
  return text + "\n";
}

std::string repairOutcomeOf(const ProveReport& report, const Repair& repair) {
  std::string outcome =
      repair.isProved ? "written to " + repair.repairedName
                      : repair.repairedName + " was not written, since the result is not proved";
  if (repair.isProved && repair.hints.empty()) outcome += ", unchanged";
  if (repair.isProved && !repair.withoutEvent.empty())
    outcome += "; its hints are proved for the changes that have an event";
  return labelledEach("Not repaired", obstaclesIn(report, repair)) + labelled("Repair", {outcome});
}

Value repairValue(const ProveReport& report, const Repair& repair) {
  const Value hints = listOf(repair.hints, [](const Repair::Hint& hint) {
    return Value::record({{"resource", hint.event.resource()},
                          {"actions", strings(hint.event.actionNames())},
                          {"queue", Value::textOrNull(hint.queue)},
                          {"basis", std::array{"rule", "fields", "always"}.at(toIndex(hint.basis))},
                          {"replaces", hint.isReplacement}});
  });
  return Value::record({{"file", repair.repairedName},
                        {"written", repair.isProved},
                        {"diff", diffOf(repair)},
                        {"hints", hints},
                        {"obstacles", strings(obstaclesIn(report, repair))},
                        {"needless", repair.needless ? toValue(*repair.needless) : Value()},
                        {"go", Value::textOrNull(repair.go)}});
}

}  // namespace schedcheck
