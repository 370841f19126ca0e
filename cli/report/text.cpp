#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

std::string blameOf(const std::vector<std::string>& ids, const std::string& indent = "") {
  std::string text = ids.empty() ? indent + "No known defect is responsible.\n" : "";
  for (const std::string& id : ids) text += indent + "Defect " + describe(findDefect(id)) + ".\n";
  return text;
}

/// "absent in 1.29..1.31; appears in 1.32..1.33 (B12); goes away in 1.34"
std::string historyOf(const std::vector<ReleaseOutcome>& standings, const char* absent) {
  std::vector<std::string> parts;
  for (auto first = standings.begin(); first != standings.end();) {
    const auto end = std::find_if(first, standings.end(), [&](const ReleaseOutcome& one) {
      return one.outcome != first->outcome || one.defects != first->defects;
    });
    const bool failedBefore =
        first != standings.begin() && std::prev(first)->outcome == Outcome::Fail;
    std::string verb = first->outcome == Outcome::Pass ? absent : nameOf(first->outcome);
    if (first->outcome == Outcome::Pass && failedBefore) verb = "goes away";
    if (first->outcome == Outcome::Fail) verb = failedBefore ? "stays" : "appears";
    std::vector<std::string> names;
    for (auto one = first; one != end; ++one)
      names.push_back(one->release.substr(0, one->release.find(' ')));
    const std::string range = names.front() + ".." + names.back();
    const bool runs = names.size() > 2 && std::ranges::count(names, idealRelease) == 0 &&
                      names.front() < names.back() && expandReleases(range) == names;
    parts.push_back(verb + " in " + (runs ? range : join(names)));
    if (first->outcome == Outcome::Fail)
      parts.back() +=
          " (" + (first->defects.empty() ? "no known defect" : join(first->defects)) + ")";
    first = end;
  }
  return join(parts, "; ");
}

/// What the story does not tell of the objects that a scenario creates.
std::string contentsOf(const Scenario& scenario) {
  std::string text;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create) continue;
    Value rest = change->body;
    for (const Path& told : std::vector<Path>{{"apiVersion"},
                                              {"kind"},
                                              {"metadata", "name"},
                                              {"metadata", "namespace"},
                                              {"metadata", "labels"},
                                              {"spec", "nodeName"},
                                              {"spec", "taints"}}) {
      rest = rest.with(told, {});
    }
    for (const Symbol part : {"metadata", "spec"}) {
      if (rest[part].size() == 0) rest = rest.with({part}, {});
    }
    if (rest.size() > 0)
      text += "      " + printable(change->target.text() + " " + compactJson(rest)) + "\n";
  }
  if (!scenario.config.body.isNull())
    text += "      config " + printable(compactJson(scenario.config.body)) + "\n";
  return text.empty() ? "" : "\n" + text;
}

std::string toText(const Finding& finding, const TextOptions& options) {
  if (finding.isKnown()) return "";
  return fmt::format(
      "{}{}, release {}\n\n{}\n{}\n{}\n", finding.excuse ? "note: " : "",
      printable(headline(finding)), finding.release,
      toText(finding.story) + (options.showsObjects ? contentsOf(finding.scenario) : ""),
      printable(finding.summary), remarksOn(finding, options));
}

std::string boundsOf(const CheckReport& report) {
  std::vector<std::string> bounds{
      fmt::format("up to {} of {} {}", report.bound, report.changes.size(),
                  report.derived ? "derived changes" : "listed changes")};
  if (!report.faults.empty()) bounds[0] += " or faults (" + join(report.faults) + ")";
  bounds.emplace_back("every interleaving");
  if (report.lagBound) {
    bounds.back() +=
        fmt::format(" in which a retry overtakes at most {} of the pod's patches and goroutines",
                    *report.lagBound);
  }
  if ((report.checked & only(Property::EventuallyScheduled)) != 0)
    bounds.emplace_back(
        "the pool flush counts as a fault unless no handler or goroutine is at work");
  return labelled("Bounds", bounds) + toText(report.shard);
}

std::string toText(const Part& part) {
  std::vector<std::string> facts{part.pod + (part.isAnew ? " as if new" : "")};
  if (!part.alike.empty()) facts[0] += fmt::format(" (and {} like it)", part.alike.size());
  if (part.placedBefore > 0)
    facts.push_back("with " + counted(part.placedBefore, "pending pod") + " placed first");
  facts.push_back(counted(part.changes, "change"));
  if (part.absentNodes + part.fixedNodes > 0) {
    const std::size_t first = facts.size();
    facts.insert(facts.end(), part.nodes.begin(), part.nodes.end());
    facts.insert(facts.end(), part.placedPods.begin(), part.placedPods.end());
    if (first < facts.size()) facts[first] = "watching " + facts[first];
    facts.push_back(fmt::format("{} fixed and {} left out", counted(part.fixedNodes, "more node"),
                                part.absentNodes));
  }
  facts.push_back(counted(part.states, "state"));
  return labelled("Part", facts);
}

std::string scopeOf(const CheckReport& report) {
  std::string text = report.parts.empty() ? labelled("Pending pods", report.pendingPods) : "";
  for (const Part& part : report.parts) text += toText(part);
  for (const std::string& gap : textsOf(report.limitations, Limitation::Effect::Bounds))
    text += labelled("Left out", {gap});
  return text;
}

std::string findingsOf(const Findings& report, const TextOptions& options) {
  std::string text;
  if (!options.showsFindings) return text;
  for (const Finding& finding : report.findings) text += toText(finding, options);
  for (const Finding& note : report.notes) text += toText(note, options);
  return text;
}

std::string verdictOf(const Findings& report, const TextOptions& options,
                      const std::string& scope = "") {
  std::vector<std::string> exercised;
  std::vector<std::string> idle;
  for (const PropertyInfo& row : properties()) {
    if ((report.checked & only(row.property)) == 0) continue;
    ((report.exercised & only(row.property)) != 0 ? exercised : idle).push_back(row.name);
  }
  std::string text = labelled("Exercised", exercised) + labelled("Not exercised", idle);
  for (const std::string& remark : textsOf(report.limitations, Limitation::Effect::Assumes))
    text += labelled("Remark", {remark});
  for (const std::string& caveat : textsOf(report.limitations, Limitation::Effect::Blocks))
    text += labelled("Caveat", {caveat});
  std::vector<std::string> known;
  for (const Finding& note : report.notes) {
    if (note.isKnown()) known.push_back(note.diagnosis.id());
  }
  text += labelled("Known", known);
  for (const std::string& entry : report.stale) text += labelled("Stale", {entry});

  std::vector<std::string> verdict{nameOf(report.conclusion) + scope};
  if (!known.empty()) verdict.push_back("apart from " + counted(known.size(), "known finding"));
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

std::string toText(const Proof& proof) {
  std::string text =
      fmt::format("{}: {}{}\n", printable(proof.name), nameOf(proof.outcome),
                  std::array{"", ", over all arguments", ", with the configured arguments"}.at(
                      number(proof.arguments)));
  text += labelled("  Met", proof.met) + labelled("  Vacuous", proof.vacuous);
  for (const Registration& one : proof.idle) {
    text += labelled("  Advice", {fmt::format("{} ({}) can never help: without it, no more is lost",
                                              one.event.text(), one.place.text())});
  }
  return text + "\n";
}

}  // namespace

std::string remarksOn(const Finding& finding, const TextOptions& options) {
  std::string text = finding.detail.empty() ? blameOf(finding.defects) : "";
  std::istringstream detail(finding.detail);
  for (std::string line; std::getline(detail >> std::ws, line);)
    text += "    " + printable(line) + "\n";
  if (!finding.remedy.empty()) text += printable(finding.remedy) + "\n";
  if (!finding.hidden.empty())
    text += printable(finding.hidden) + ", so this scenario has them off.\n";
  if (!finding.standings.empty())
    text += "Releases: " + historyOf(finding.standings, "absent") + ".\n";
  if (finding.excuse)
    text += "This does not fail the check: " + printable(toText(*finding.excuse)) + ".\n";
  if (!finding.replayedFor.empty())
    text += "It recurs on the whole input, for " + printable(finding.replayedFor) + ".\n";
  if (!finding.alsoSeenFor.empty()) {
    text += "The parts for " + printable(joinTruncated(finding.alsoSeenFor)) +
            " have this kind too; --pod NAME shows and replays each.\n";
  }
  if (finding.workloads.size() > 1)
    text += "Workloads: " +
            printable(joinTruncated({finding.workloads.begin(), finding.workloads.end()})) + ".\n";
  if (finding.confirmed)
    text += (*finding.confirmed ? "Confirmed: " : "Not confirmed: ") +
            printable(finding.confirmation) + ".\n";
  else if (finding.confirmable)
    text += "It needs no race: a real kube-scheduler can confirm it.\n";
  if (!options.outDirectory.empty()) {
    const auto path =
        std::filesystem::path(options.outDirectory) / (finding.scenario.name + ".json");
    const auto flags = options.replayFlags.find(finding.release);
    text += "Replay it: schedcheck replay " +
            (flags != options.replayFlags.end() ? flags->second
                                                : "--defect " + finding.defects.at(0) + " ") +
            printable(shellWord(path.string())) + "\n";
  }
  return text + "Id: " + printable(finding.diagnosis.id()) + "\n";
}

std::string toText(std::span<const TraceLine> story) {
  std::string text;
  for (std::size_t i = 0; i < story.size(); ++i) {
    if (story[i].repeats && (i == 0 || !story[i - 1].repeats))
      text += "      and then, for ever:\n";
    text += fmt::format("{:>4}  {}\n", i + 1, printable(story[i].step));
    for (const std::string& effect : story[i].effects)
      text += "          " + printable(effect) + "\n";
  }
  return text;
}

std::string toText(const Shard& shard) {
  if (shard.isWhole()) return "";
  return labelled("Shard",
                  {shard.text(), fmt::format("the verdict is for one part of {}", shard.count)});
}

std::string toText(const CheckReport& report, const TextOptions& options) {
  std::string text = findingsOf(report, options);
  if (options.listChanges) {
    text += "Changes:\n";
    for (const std::string& change : report.changes) text += "  " + printable(change) + "\n";
    text += "\n";
  }
  std::vector<std::string> releases;
  releases.reserve(report.verdicts.size());
  for (const auto& [release, conclusion] : report.verdicts)
    releases.push_back(release + " " + nameOf(conclusion));
  const search::Statistics& statistics = report.statistics;
  const bool isQualified = report.conclusion == Conclusion::Holds &&
                           !textsOf(report.limitations, Limitation::Effect::Bounds).empty();
  return text +
         (releases.empty() ? labelled("Release", {report.release})
                           : labelled("Releases", releases)) +
         scopeOf(report) + boundsOf(report) +
         labelled(
             "Explored",
             {counted(statistics.states, "state"), counted(statistics.transitions, "transition"),
              fmt::format("depth {}", statistics.depth), fmt::format("{:.1f} s", report.seconds)}) +
         verdictOf(report, options, isQualified ? " for what was explored" : "");
}

std::string toText(const FuzzReport& report, const TextOptions& options) {
  return findingsOf(report, options) + labelled("Release", {report.release}) +
         labelled(
             "Bounds",
             {fmt::format("{} from --seed {}", counted(report.runs, "random run"), report.seed),
              fmt::format("each with up to {}, {} and {}", counted(report.mostNodes, "node"),
                          counted(report.mostPods, "pod"),
                          counted(report.statistics.depth, "step"))}) +
         labelled("Sampled", {counted(report.statistics.transitions, "step"),
                              fmt::format("{:.1f} s", report.seconds)}) +
         verdictOf(report, options);
}

std::string toText(const ProveReport& report, TextOptions options) {
  options.showsObjects = true;
  std::string text = findingsOf(report, options);
  for (const Proof& proof : report.proofs) text += toText(proof);
  std::vector<std::string> bounds{"any one change"};
  for (const prover::BoundInfo& bound : prover::boundInfos) {
    const int most = report.bounds.*bound.value;
    bounds.push_back(fmt::format("{} {}", most, most == 1 ? bound.one : bound.several));
  }
  return text + labelled("Release", {report.release}) + labelled("Bounds", bounds) +
         labelled("Solved", {fmt::format("{} queries", report.queries),
                             fmt::format("{:.1f} s", report.seconds)}) +
         verdictOf(report, options);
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
    if (!finding) misses += defect.id + " was missed: " + missOf(result) + ".\n";
    rows.push_back({defect.id,
                    defect.upstream.empty() ? "-" : fmt::format("#{}", defect.upstream[0]),
                    releasesOf(defect), finding ? info(finding->diagnosis.property).name : "missed",
                    finding ? std::to_string(finding->scenario.steps.size()) : "-",
                    std::to_string(statistics.states)});
  }
  const auto found = std::ranges::count_if(
      report.results, [](const HuntResult& one) { return one.finding.has_value(); });
  return text + table(rows) + "\n" + misses +
         fmt::format("{}: {} of {} found in {:.1f} s\n", nameOf(report.conclusion()), found,
                     counted(report.results.size(), "defect"), report.seconds);
}

std::string toText(const ReplayReport& report, const TextOptions& options) {
  std::string text;
  for (const ReplayResult& result : report.results) {
    text += fmt::format("{:<13}{}\n", nameOf(result.outcome), printable(result.name));
    const bool several = !result.standings.empty();
    if (several && result.outcome != Outcome::Pass)
      text += "             " + historyOf(result.standings, "passes") + "\n";
    if (!options.showsFindings) continue;
    const bool tells = options.verbose || report.results.size() == 1 ||
                       (result.outcome == Outcome::Fail && !several);
    if (several && !tells) continue;
    if (several) text += "\nOn " + result.release + ":\n";
    if (tells && !result.story.empty()) text += "\n" + toText(result.story) + "\n";
    if (!result.reason.empty()) text += "  " + printable(result.reason) + "\n";
    if (result.lostWakeup)
      text += "  A restart of the scheduler would bind it: a wake-up was lost.\n";
    if (result.outcome == Outcome::Fail && !result.certain)
      text += "  Under other open choices it passes.\n";
    if (result.outcome == Outcome::Fail) text += blameOf(result.defects, "  ");
    if (!result.reason.empty()) text += "\n";
  }
  const auto passed = std::ranges::count(report.results, Outcome::Pass, &ReplayResult::outcome);
  return text + fmt::format("{}: {} of {} passed on {}, under every open choice\n",
                            nameOf(report.conclusion()), passed,
                            counted(report.results.size(), "scenario"),
                            report.releases.size() == 1
                                ? "release " + report.releases[0]
                                : "all " + counted(report.releases.size(), "release"));
}

}  // namespace schedcheck
