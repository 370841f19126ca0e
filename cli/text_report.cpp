#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/report.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t lineWidth = 100;

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// "Label:      one, two, three", wrapped under itself.
std::string labelled(const std::string& label, const std::vector<std::string>& items) {
  std::string line = fmt::format("{:<15}", label + ":");
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data() && line.size() + item.size() + 2 > lineWidth) {
      text += line + "\n";
      line.assign(15, ' ');
    }
    line += " " + printable(item) + (&item == &items.back() ? "" : ",");
  }
  return items.empty() ? "" : text + line + "\n";
}

/// So that the line can be pasted into a shell.
std::string shellWord(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("./_-").find(static_cast<char>(letter)) != std::string::npos;
  });
  if (plain) return word;
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string toText(const Finding& finding, const CheckReport& report, const TextOptions& options) {
  std::string text =
      fmt::format("{}{}, release {}\n\n{}\n{}\n",
                  finding.excuse.empty() ? "" : "note: ", printable(headline(finding)),
                  report.release, toText(finding.story), printable(finding.summary));
  if (!finding.excuse.empty()) text += "This does not fail the check: " + finding.excuse + ".\n";
  if (finding.confirmable) text += "It needs no race: a real kube-scheduler can confirm it.\n";
  if (!options.outDirectory.empty()) {
    const auto path =
        std::filesystem::path(options.outDirectory) / (finding.scenario.name + ".json");
    text += "Replay it: schedcheck replay " + options.replayFlags +
            printable(shellWord(path.string())) + "\n";
  }
  return text + "\n";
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
  return labelled("Bounds", bounds);
}

}  // namespace

std::string printable(const std::string& text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // UTF-8 has a second range of control characters, from C2 80 to C2 9F.
    const bool wide = byte == 0xc2 && (static_cast<unsigned char>(text[i + 1]) & 0xe0U) == 0x80;
    if (wide) ++i;
    const bool control = wide || byte < 0x20 || byte == 0x7f;
    result += control ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text[i]))
                      : std::string(1, text[i]);
  }
  return result;
}

std::string toText(std::span<const StoryLine> story) {
  std::string text;
  for (std::size_t i = 0; i < story.size(); ++i) {
    text += fmt::format("{:>4}  {}\n", i + 1, printable(story[i].step));
    for (const std::string& effect : story[i].effects)
      text += "          " + printable(effect) + "\n";
  }
  return text;
}

std::string toText(const CheckReport& report, const TextOptions& options) {
  std::string text;
  for (const Finding& finding : report.findings) text += toText(finding, report, options);
  for (const Finding& note : report.notes) text += toText(note, report, options);
  if (options.listChanges) {
    text += "Changes:\n";
    for (const std::string& change : report.changes) text += "  " + printable(change) + "\n";
    text += "\n";
  }
  std::vector<std::string> exercised;
  std::vector<std::string> idle;
  for (const PropertyInfo& row : properties()) {
    if ((report.checked & only(row.property)) == 0) continue;
    ((report.exercised & only(row.property)) != 0 ? exercised : idle).push_back(row.name);
  }
  const search::Statistics& statistics = report.statistics;
  text += labelled("Release", {report.release}) + labelled("Pending pods", report.pendingPods) +
          boundsOf(report) +
          labelled("Explored", {counted(statistics.states, "state"),
                                counted(statistics.transitions, "transition"),
                                fmt::format("depth {}", statistics.depth),
                                fmt::format("{:.1f} s", report.seconds)}) +
          labelled("Exercised", exercised) + labelled("Not exercised", idle);
  for (const std::string& caveat : report.caveats) text += labelled("Caveat", {caveat});

  std::vector<std::string> verdict{nameOf(report.conclusion)};
  if (!report.findings.empty()) {
    verdict.push_back(counted(report.findings.size(), "finding"));
    verdict.push_back(fmt::format(
        "{} confirmable", std::ranges::count(report.findings, true, &Finding::confirmable)));
    if (options.outDirectory.empty()) verdict.back() += "; --out DIR writes their scenarios";
  }
  return text + labelled("Verdict", verdict);
}

std::string toText(const ReplayReport& report, const TextOptions& options) {
  std::string text;
  for (const ReplayResult& result : report.results) {
    text += fmt::format("{:<13}{}\n", nameOf(result.outcome), printable(result.name));
    const bool tells =
        result.outcome == Outcome::Fail || options.verbose || report.results.size() == 1;
    if (tells && !result.story.empty()) text += "\n" + toText(result.story) + "\n";
    if (!result.reason.empty()) text += "  " + printable(result.reason) + "\n";
    if (result.lostWakeup)
      text += "  A restart of the scheduler would bind it: a wake-up was lost.\n";
    if (result.outcome == Outcome::Fail && !result.certain)
      text += "  Under other open choices it passes.\n";
    if (!result.reason.empty()) text += "\n";
  }
  const auto passed = std::ranges::count(report.results, Outcome::Pass, &ReplayResult::outcome);
  return text + fmt::format("{}: {} of {} passed on release {}, under every open choice\n",
                            nameOf(report.conclusion()), passed,
                            counted(report.results.size(), "scenario"), report.release);
}

}  // namespace schedcheck
