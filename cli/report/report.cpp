#include "cli/report/report.hpp"

#include <algorithm>

namespace schedcheck {

Conclusion ReplayReport::conclusion() const {
  if (std::ranges::count(results, Outcome::Fail, &ReplayResult::outcome) > 0)
    return Conclusion::Violated;
  const bool allPass =
      std::ranges::count(results, Outcome::Pass, &ReplayResult::outcome) == std::ssize(results);
  return allPass ? Conclusion::Holds : Conclusion::Inconclusive;
}

const char* nameOf(Conclusion conclusion) {
  return std::array{"holds", "violated", "inconclusive"}.at(number(conclusion));
}

const char* nameOf(Outcome outcome) {
  return std::array{"pass", "fail", "unsupported", "inconclusive"}.at(number(outcome));
}

const char* nameOf(Proof::Outcome outcome) {
  return std::array{"proved", "refuted", "unknown"}.at(number(outcome));
}

int exitCodeOf(Conclusion conclusion) {
  return std::array{0, 1, 3}.at(number(conclusion));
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
  const auto& [property, plugin, rule, change] = finding.diagnosis;
  return info(property).name +
         " violated: " + (plugin.empty() ? rule : plugin + " (" + rule + ")") +
         (change.empty() ? "" : ", " + change);
}

}  // namespace schedcheck
