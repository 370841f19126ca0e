#include "checker/verdict.hpp"

#include <algorithm>

namespace schedcheck {

void Findings::conclude(std::vector<Finding> all) {
  sortAndName(all);
  for (Finding& finding : all)
    (finding.excuse.empty() ? findings : notes).push_back(std::move(finding));
  conclusion = drawConclusion();
}

Conclusion Findings::drawConclusion() const {
  if (!findings.empty() || !stale.empty()) return Conclusion::Violated;
  return caveats.empty() ? Conclusion::Holds : Conclusion::Inconclusive;
}

std::string limitText(search::Stop stop) {
  if (search::isInterrupted()) return "the run was interrupted";
  return stop == search::Stop::TimeLimit ? "the time limit was reached"
                                         : "the memory limit was reached";
}

search::Limits withGrace(const search::Limits& limits) {
  return limits.withAtLeast(std::chrono::seconds(10));
}

void noteVacuity(PropertySet exercised, PropertySet askedFor, const std::vector<Document>& plugins,
                 const std::set<std::string>& rejectors, std::vector<std::string>& caveats) {
  if (askedFor == 0 && (exercised & only(Property::VerdictSound)) == 0)
    caveats.emplace_back("no pod was ever attempted");
  for (const PropertyInfo& row : properties()) {
    if ((askedFor & ~exercised & only(row.property)) != 0)
      caveats.push_back(row.name + " was not exercised: in no run " + row.witness);
  }
  for (const Document& plugin : plugins) {
    const std::string& name = plugin["name"].text();
    if (!rejectors.contains(name))
      caveats.push_back(name + " never parked a pod, so its hints were not exercised");
  }
}

}  // namespace schedcheck
