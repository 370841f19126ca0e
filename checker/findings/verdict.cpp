#include "checker/findings/verdict.hpp"

#include <algorithm>

#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {

void Report::conclude(std::vector<Finding> all) {
  sortAndName(all);
  for (Finding& finding : all)
    (finding.downgradeReason ? notes : findings).push_back(std::move(finding));
  verdict = computeVerdict();
}

Verdict Report::computeVerdict() const {
  if (!findings.empty() || (isStaleAFailure && !stale.empty())) return Verdict::Violated;
  return isBlocked() ? Verdict::Inconclusive : Verdict::Holds;
}

bool Report::isBlocked() const {
  return std::ranges::any_of(limitations, &Limitation::blocksVerdict);
}

void Report::limit(const Limitations& more) {
  for (const Limitation& one : more) {
    if (one.effect() == Limitation::Effect::Ignores || std::ranges::count(limitations, one) == 0)
      limitations.push_back(one);
  }
}

search::Limits withGrace(const search::Limits& limits) {
  return limits.withAtLeast(std::chrono::seconds(10));
}

PropertySet propertiesFor(const std::vector<Document>& listed, bool hasPlugins) {
  return findProperties(listed) | (hasPlugins && listed.empty() ? pluginProperties : 0);
}

std::vector<Document> pluginsUnderTest(const std::vector<Document>& given, const World& world) {
  return world.changes ? given : combinePlugins(given, world.plugins);
}

}  // namespace schedcheck
