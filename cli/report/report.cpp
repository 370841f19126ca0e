#include "cli/report/report.hpp"

#include <algorithm>

namespace schedcheck {

Verdict ReplayReport::verdict() const {
  if (std::ranges::count(results, Outcome::Fail, &ReplayResult::outcome) > 0)
    return Verdict::Violated;
  const bool allPass =
      std::ranges::count(results, Outcome::Pass, &ReplayResult::outcome) == std::ssize(results);
  return allPass ? Verdict::Holds : Verdict::Inconclusive;
}

const char* nameOf(Verdict verdict) {
  return std::array{"holds", "violated", "inconclusive"}.at(toIndex(verdict));
}

const char* nameOf(Outcome outcome) {
  return std::array{"pass", "fail", "unsupported", "inconclusive"}.at(toIndex(outcome));
}

const char* nameOf(ProofResult::Outcome outcome) {
  return std::array{"proved", "refuted", "unknown"}.at(toIndex(outcome));
}

const char* nameOf(Assessment::Severity severity) {
  return std::array{"low", "medium", "high"}.at(toIndex(severity));
}

int exitCodeOf(Verdict verdict) {
  return std::array{0, 1, 3}.at(toIndex(verdict));
}

std::string whyMissed(const HuntResult& result) {
  const search::Stop stop = result.statistics.stop;
  return stop == search::Stop::Complete
             ? "no world has a violation that goes away without the defect"
             : toText(limitReached(stop, ""));
}

std::string releasesOf(const Defect& defect) {
  return defect.releases.empty() ? "none" : defect.releases;
}

std::string describe(const Defect& defect) {
  return defect.id +
         (defect.upstream.empty() ? "" : " (#" + std::to_string(defect.upstream[0]) + ")") + ": " +
         defect.title;
}

std::string headline(const Finding& finding) {
  const auto& [property, plugin, rule, change] = finding.violationId;
  return info(property).name +
         " violated: " + (plugin.empty() ? rule : plugin + " (" + rule + ")") +
         (change.empty() ? "" : ", " + change);
}

}  // namespace schedcheck
