// The text reports of `check`, `fuzz`, `prove`, `hunt` and `replay`. A report prints its findings
// first, after a table of them for `check`, and ends with labelled lines that say what was covered,
// the last of which is the verdict.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <sstream>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// One sentence for each defect that is responsible for a failure, or one that says there is none.
std::vector<std::string> defectLines(const std::vector<std::string>& ids) {
  if (ids.empty()) return {"No known defect is responsible."};
  return mapToVector(ids,
                     [](const auto& id) { return "Defect " + describe(findDefect(id)) + "."; });
}

/// Says in which releases a failure occurs, such as "absent in 1.29..1.31; appears in 1.32..1.33
/// (B12); goes away in 1.34". `absent` is the word for releases that pass before any has failed.
std::string historyOf(const std::vector<ReleaseOutcome>& outcomes, const char* absent) {
  std::vector<std::string> phrases;
  for (auto first = outcomes.begin(); first != outcomes.end();) {
    const auto end = std::find_if(first, outcomes.end(), [&](const ReleaseOutcome& one) {
      return one.outcome != first->outcome || one.defects != first->defects;
    });
    const bool failedBefore =
        first != outcomes.begin() && std::prev(first)->outcome == Outcome::Fail;
    std::string verb = first->outcome == Outcome::Pass ? absent : nameOf(first->outcome);
    if (first->outcome == Outcome::Pass && failedBefore) verb = "goes away";
    if (first->outcome == Outcome::Fail) verb = failedBefore ? "stays" : "appears";
    std::vector<std::string> names;
    for (auto one = first; one != end; ++one)
      names.push_back(one->release.substr(0, one->release.find(' ')));
    phrases.push_back(verb + " in " + abbreviateReleases(names));
    if (first->outcome == Outcome::Fail)
      phrases.back() +=
          " (" + (first->defects.empty() ? "no known defect" : join(first->defects)) + ")";
    first = end;
  }
  return join(phrases, "; ");
}

std::string withReason(const std::string& release, const std::string& reason) {
  return reason.empty() ? release : release + " (" + reason + ")";
}

std::string releaseOf(const Report& report) {
  return labelled("Release", {withReason(report.release, report.releaseReason)});
}

std::string toText(const Finding& finding, const TextOptions& options) {
  if (finding.isKnown() || (finding.isCommon() && !options.verbose)) return "";
  return fmt::format("{}{}, release {}\n\n{}{}\n{}\n", finding.downgradeReason ? "note: " : "",
                     printable(headline(finding)), finding.release,
                     toText(finding.trace) +
                         (options.showsObjects ? contentsOf(finding.scenario) : "") +
                         (finding.trace.empty() ? "" : "\n"),
                     printable(finding.summary), indented("", annotationsOf(finding, options)));
}

std::string boundsOf(const CheckReport& report) {
  std::vector<std::string> bounds{
      fmt::format("up to {} of {} {}", report.bound, report.changes.size(),
                  report.derived ? "derived changes" : "listed changes")};
  if (!report.faults.empty()) bounds[0] += " or faults (" + join(report.faults) + ")";
  bounds.emplace_back("every interleaving");
  if (report.lagBound) {
    bounds.back() += fmt::format(
        " in which a pod is retried with at most {} of its status patches and goroutines "
        "outstanding",
        *report.lagBound);
    if (report.lagCountsWrites)
      bounds.back() += ", counting the unhandled updates of an object that plugins write";
  }
  if (report.delayBound) {
    bounds.push_back(fmt::format(
        "a run with several pending pods has at most {}, and one more for each change fewer",
        counted(static_cast<std::size_t>(*report.delayBound), "delay")));
  }
  if ((report.checked & only(Property::EventuallyScheduled)) != 0)
    bounds.emplace_back(
        "the periodic flush counts as a fault while an event handler or a goroutine is running");
  if (!report.isComplete && report.completedDelays) {
    bounds.push_back(
        fmt::format("the search was cut short, but has covered all runs with up to {} and {}",
                    counted(static_cast<std::size_t>(report.bound), "change"),
                    counted(static_cast<std::size_t>(*report.completedDelays), "delay")));
  }
  return labelled("Bounds", bounds) + toText(report.shard);
}

std::string toText(const SliceSummary& slice) {
  std::vector<std::string> facts{slice.pod + (slice.isTreatedAsNew ? " as if newly created" : "")};
  if (!slice.equivalentPods.empty())
    facts[0] += " (and " + counted(slice.equivalentPods.size(), "equivalent pod") + ")";
  if (slice.assignedBefore > 0)
    facts.push_back("with " + counted(slice.assignedBefore, "pending pod") + " assigned first");
  facts.push_back(counted(slice.changes, "change"));
  if (slice.absentNodes + slice.frozenNodes > 0) {
    const std::size_t first = facts.size();
    facts.insert(facts.end(), slice.nodes.begin(), slice.nodes.end());
    facts.insert(facts.end(), slice.assignedPods.begin(), slice.assignedPods.end());
    if (first < facts.size()) facts[first] = "mutable: " + facts[first];
    facts.push_back(fmt::format("{} frozen and {} left out",
                                counted(slice.frozenNodes, "more node"), slice.absentNodes));
  }
  facts.push_back(counted(slice.states, "state"));
  return labelled("Slice", facts);
}

/// The lines that say which pods and nodes were explored, and which were left out.
std::string scopeOf(const CheckReport& report, bool verbose) {
  constexpr std::size_t maxSlicesShown = 3;
  std::string text = report.slices.empty() ? labelled("Pending pods", report.pendingPods) : "";
  if (report.slices.size() > maxSlicesShown && !verbose) {
    text += labelled("Slices", {fmt::format("{} for {}", report.slices.size(),
                                            joinTruncated(report.pendingPods, 3)),
                                "which --verbose lists"});
  } else {
    for (const SliceSummary& slice : report.slices) text += toText(slice);
  }
  return text + labelledEach("Left out", textsOf(report.limitations, Limitation::Effect::Bounds));
}

/// The verdict, and a row for each finding.
std::string overviewOf(const CheckReport& report) {
  if (report.findings.empty()) return "";
  std::vector<std::vector<std::string>> rows{{"Severity", "Finding", "Where"}};
  for (const Finding& finding : report.findings) {
    const Assessment assessment = finding.assessment.value_or(Assessment{});
    const auto& places = assessment.locations;
    const std::string more =
        places.size() > 1 ? fmt::format(" and {} more", places.size() - 1) : "";
    rows.push_back({nameOf(assessment.severity), printable(finding.violationId.id()),
                    printable(places.empty() ? finding.workload : places.front().place + more)});
  }
  return fmt::format("{}: {}\n\n{}\n", nameOf(report.verdict),
                     counted(report.findings.size(), "finding"), table(rows));
}

/// The line that sums up the faults which any pod meets.
std::string commonFaultsOf(const Report& report) {
  std::set<std::string> defects;
  for (const Finding& note : report.notes) {
    if (note.isCommon()) defects.insert(note.defects.begin(), note.defects.end());
  }
  if (std::ranges::none_of(report.notes, &Finding::isCommon)) return "";
  return labelled("Not counted",
                  {"faults of the release that any pod can meet" +
                   (defects.empty() ? "" : " (" + join({defects.begin(), defects.end()}) + ")") +
                   "; see --all-findings"});
}

std::string findingsOf(const Report& report, const TextOptions& options) {
  if (!options.showsFindings) return "";
  std::string text;
  for (const Finding& finding : findingsAndNotes(report)) text += toText(finding, options);
  return text;
}

/// The findings in full if they fit on a screen, and otherwise only the first.
std::string briefly(const Report& report, const TextOptions& options) {
  constexpr std::ptrdiff_t maxLines = 60;
  constexpr std::size_t maxSteps = 12;
  std::string all = findingsOf(report, options);
  if (options.verbose || report.findings.size() < 2 || std::ranges::count(all, '\n') <= maxLines)
    return all;
  Finding first = report.findings.front();
  if (first.trace.size() > maxSteps) first.trace.clear();
  return toText(first, options) +
         "--verbose shows every finding with its steps, and --html lets you step through them.\n\n";
}

/// The last lines of a report: the properties, the limitations, the known findings and the verdict.
/// `qualifier` is appended to the verdict's word.
std::string closingLines(const Report& report, const TextOptions& options,
                         const std::string& qualifier = "") {
  std::vector<std::string> exercised;
  std::vector<std::string> unexercised;
  for (const PropertyInfo& row : propertyRowsIn(report.checked))
    ((report.exercised & only(row.property)) != 0 ? exercised : unexercised).push_back(row.name);
  std::vector<std::string> known;
  for (const Finding& note : report.notes) {
    if (note.isKnown()) known.push_back(note.violationId.id());
  }
  const std::string text =
      labelled("Exercised", exercised) + labelled("Not exercised", unexercised) +
      labelledEach("Warning", textsOf(report.limitations, Limitation::Effect::Assumes)) +
      labelledEach("Limitation", textsOf(report.limitations, Limitation::Effect::Blocks)) +
      commonFaultsOf(report) + labelled("Known", known) + labelledEach("Stale", report.stale);

  std::vector<std::string> verdict{nameOf(report.verdict) + qualifier};
  if (!known.empty()) verdict.push_back("apart from " + counted(known.size(), "known finding"));
  if (report.verdict == Verdict::Holds && std::ranges::any_of(report.notes, &Finding::isCommon))
    verdict.emplace_back("apart from faults of the release that any pod can meet");
  if (!report.stale.empty()) verdict.emplace_back("the list of known failures is stale");
  if (!report.findings.empty()) {
    verdict.push_back(counted(report.findings.size(), "finding"));
    verdict.push_back(fmt::format(
        "{} confirmable", std::ranges::count(report.findings, true, &Finding::confirmable)));
    if (std::ranges::any_of(report.findings,
                            [](const Finding& one) { return one.confirmed.has_value(); }))
      verdict.push_back(fmt::format(
          "{} confirmed",
          std::ranges::count(report.findings, std::optional(true), &Finding::confirmed)));
    if (options.outDirectory.empty()) verdict.back() += "; --out DIR writes their scenarios";
  }
  return text + labelled("Verdict", verdict);
}

std::string toText(const ProofResult& proof) {
  std::string text =
      fmt::format("{}: {}{}\n", printable(proof.name), nameOf(proof.outcome),
                  std::array{"", ", over all arguments", ", with the configured arguments"}.at(
                      toIndex(proof.arguments)));
  text += labelled("  Met", proof.met) + labelled("  Vacuous", proof.vacuous);
  for (const Registration& one : proof.neverHelps) {
    text += labelled(
        "  Advice",
        {fmt::format("the registration for {} ({}) is not needed: removing it loses no wake-up",
                     one.event.text(), one.place.text())});
  }
  return text + "\n";
}

}  // namespace

std::string contentsOf(const Scenario& scenario) {
  std::string text;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create) continue;
    Value rest = change->body;
    for (const Path& shownInTrace : std::vector<Path>{{"apiVersion"},
                                                      {"kind"},
                                                      {"metadata", "name"},
                                                      {"metadata", "namespace"},
                                                      {"metadata", "labels"},
                                                      {"spec", "nodeName"},
                                                      {"spec", "taints"}}) {
      rest = rest.with(shownInTrace, {});
    }
    for (const Symbol section : {"metadata", "spec"}) {
      if (rest[section].size() == 0) rest = rest.with({section}, {});
    }
    if (rest.size() > 0)
      text += "      " + printable(change->target.text() + " " + compactJson(rest)) + "\n";
  }
  if (!scenario.config.body.isNull())
    text += "      config " + printable(compactJson(scenario.config.body)) + "\n";
  return text.empty() ? "" : "\n" + text;
}

std::vector<std::string> annotationsOf(const Finding& finding, const TextOptions& options) {
  const std::ptrdiff_t maxLocations = options.verbose ? std::numeric_limits<int>::max() : 3;
  std::vector<std::string> lines =
      finding.detail.empty() ? defectLines(finding.defects) : std::vector<std::string>();
  std::istringstream detail(finding.detail);
  for (std::string line; std::getline(detail >> std::ws, line);) lines.push_back("    " + line);
  if (const auto& assessment = finding.assessment; assessment && !finding.downgradeReason) {
    lines.push_back(fmt::format("Severity: {}. Trigger: {}.", nameOf(assessment->severity),
                                assessment->trigger));
    for (const auto& [place, field] : assessment->locations | std::views::take(maxLocations)) {
      if (!field.empty())
        lines.push_back(place + ": it depends on this " + field.back().text() + ".");
    }
    if (!assessment->workaround.empty())
      lines.push_back("Workaround: " + assessment->workaround + ".");
  }
  if (!finding.suggestion.empty()) lines.push_back(finding.suggestion);
  if (!finding.hidden.empty())
    lines.push_back(finding.hidden + ", so this scenario disables the other plugins.");
  if (!finding.releaseOutcomes.empty())
    lines.push_back("Releases: " + historyOf(finding.releaseOutcomes, "absent") + ".");
  if (finding.downgradeReason)
    lines.push_back("This does not fail the check: " + toText(*finding.downgradeReason) + ".");
  if (!finding.replayedFor.empty()) {
    lines.push_back("It was found in a slice, and reproduced on the whole input for " +
                    finding.replayedFor + ".");
  }
  if (!finding.alsoSeenFor.empty()) {
    lines.push_back("The slices for " + joinTruncated(finding.alsoSeenFor) +
                    " have the same kind of violation; use --pod NAME to see and replay each.");
  }
  if (finding.workloads.size() > 1)
    lines.push_back(
        "Workloads: " + joinTruncated({finding.workloads.begin(), finding.workloads.end()}) + ".");
  if (finding.confirmed)
    lines.push_back((*finding.confirmed ? "Confirmed: " : "Not confirmed: ") +
                    finding.confirmation + ".");
  else if (finding.confirmable)
    lines.emplace_back("It needs no race: a real kube-scheduler can confirm it.");
  if (!options.outDirectory.empty()) {
    const auto path =
        std::filesystem::path(options.outDirectory) / (finding.scenario.name + ".json");
    // `hunt` passes no flags, since each of its findings runs on the baseline of its own defect.
    const auto flags = options.replayFlags.find(finding.release);
    lines.push_back("Replay it: schedcheck replay " +
                    (flags != options.replayFlags.end()
                         ? flags->second
                         : "--defect " + finding.defects.at(0) + " ") +
                    shellWord(path.string()));
  }
  if (!finding.mergedIds.empty()) {
    lines.push_back("The same cause has these ids too: " +
                    joinTruncated(mapToVector(finding.mergedIds, &ViolationId::id), 3) + ".");
  }
  lines.push_back("Id: " + finding.violationId.id());
  return lines;
}

std::string toText(std::span<const TraceLine> steps) {
  std::string text;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].repeats && (i == 0 || !steps[i - 1].repeats))
      text += "      and then, for ever:\n";
    text += fmt::format("{:>4}  {}\n", i + 1, printable(steps[i].step)) +
            indented("          ", steps[i].effects);
  }
  return text;
}

std::string toText(const Shard& shard) {
  if (shard.isWhole()) return "";
  return labelled("Shard", {shard.text(),
                            fmt::format("the verdict covers only one of {} shards", shard.count)});
}

std::string toText(const CheckReport& report, const TextOptions& options) {
  std::string text = options.showsFindings ? overviewOf(report) + briefly(report, options) : "";
  if (options.listChanges) text += "Changes:\n" + indented("  ", report.changes) + "\n";
  const std::vector<std::string> releases = mapToVector(
      report.verdicts, [](const auto& one) { return one.first + " " + nameOf(one.second); });
  const search::Statistics& statistics = report.statistics;
  const bool isQualified = report.verdict == Verdict::Holds &&
                           !textsOf(report.limitations, Limitation::Effect::Bounds).empty();
  return text + (releases.empty() ? releaseOf(report) : labelled("Releases", releases)) +
         scopeOf(report, options.verbose || !options.showsFindings) + boundsOf(report) +
         labelled(
             "Explored",
             {counted(statistics.states, "state"), counted(statistics.transitions, "transition"),
              fmt::format("depth {}", statistics.depth), fmt::format("{:.1f} s", report.seconds)}) +
         closingLines(report, options, isQualified ? " for what was explored" : "");
}

std::string toText(const FuzzReport& report, const TextOptions& options) {
  return findingsOf(report, options) + releaseOf(report) +
         labelled(
             "Bounds",
             {fmt::format("{} from --seed {}", counted(report.runs, "random run"), report.seed),
              fmt::format("each with up to {}, {} and {}", counted(report.mostNodes, "node"),
                          counted(report.mostPods, "pod"),
                          counted(report.statistics.depth, "step"))}) +
         labelled("Sampled", {counted(report.statistics.transitions, "step"),
                              fmt::format("{:.1f} s", report.seconds)}) +
         closingLines(report, options);
}

std::string toText(const ProveReport& report, TextOptions options) {
  options.showsObjects = true;
  std::string text =
      (report.repair ? repairText(*report.repair) : "") + findingsOf(report, options);
  for (const ProofResult& proof : report.proofs) text += toText(proof);
  std::vector<std::string> bounds{"any one change"};
  for (const prover::BoundInfo& bound : prover::boundInfos) {
    const int most = report.bounds.*bound.value;
    bounds.push_back(fmt::format("{} {}", most, most == 1 ? bound.one : bound.several));
  }
  return text + releaseOf(report) + labelled("Bounds", bounds) +
         labelled("Solved", {fmt::format("{} queries", report.queries),
                             fmt::format("{:.1f} s", report.seconds)}) +
         (report.repair ? repairOutcomeOf(report, *report.repair) : "") +
         closingLines(report, options);
}

std::string toText(const HuntReport& report, const TextOptions& options) {
  std::string text;
  std::string misses;
  std::vector<std::vector<std::string>> rows{
      {"Defect", "Upstream", "Releases", "Property", "Steps", "States"}};
  for (const auto& result : report.results) {
    const auto& [defect, finding, world, statistics] = result;
    if (finding && options.showsFindings && (options.verbose || report.results.size() == 1))
      text += toText(*finding, options);
    if (!finding) misses += defect.id + " was missed: " + whyMissed(result) + ".\n";
    rows.push_back(
        {defect.id, defect.upstream.empty() ? "-" : fmt::format("#{}", defect.upstream[0]),
         releasesOf(defect), finding ? info(finding->violationId.property).name : "missed",
         finding ? std::to_string(finding->scenario.steps.size()) : "-",
         std::to_string(statistics.states)});
  }
  const auto found = std::ranges::count_if(
      report.results, [](const HuntResult& one) { return one.finding.has_value(); });
  return text + table(rows) + "\n" + misses +
         fmt::format("{}: {} of {} found in {:.1f} s\n", nameOf(report.verdict()), found,
                     counted(report.results.size(), "defect"), report.seconds);
}

std::string toText(const ReplayReport& report, const TextOptions& options) {
  std::string text;
  for (const ReplayResult& result : report.results) {
    text += fmt::format("{:<13}{}\n", nameOf(result.outcome), printable(result.name));
    const bool several = !result.releaseOutcomes.empty();
    if (several && result.outcome != Outcome::Pass)
      text += "             " + historyOf(result.releaseOutcomes, "passes") + "\n";
    if (!options.showsFindings) continue;
    const bool showsTrace = options.verbose || report.results.size() == 1 ||
                            (result.outcome == Outcome::Fail && !several);
    if (several && !showsTrace) continue;
    if (several) text += "\nOn " + result.release + ":\n";
    if (showsTrace && !result.trace.empty()) text += "\n" + toText(result.trace) + "\n";
    if (!result.reason.empty()) text += "  " + printable(result.reason) + "\n";
    if (result.lostWakeup)
      text += "  A restart of the scheduler would bind it: a wake-up was lost.\n";
    if (result.outcome == Outcome::Fail && !result.certain)
      text += "  It passes under other nondeterministic choices.\n";
    if (result.outcome == Outcome::Fail) text += indented("  ", defectLines(result.defects));
    if (!result.reason.empty()) text += "\n";
  }
  const auto passed = std::ranges::count(report.results, Outcome::Pass, &ReplayResult::outcome);
  return text + fmt::format("{}: {} of {} passed on {}, under every nondeterministic choice\n",
                            nameOf(report.verdict()), passed,
                            counted(report.results.size(), "scenario"),
                            report.releases.size() == 1
                                ? "release " + withReason(report.releases[0], report.releaseReason)
                                : "all " + counted(report.releases.size(), "release"));
}

}  // namespace schedcheck
