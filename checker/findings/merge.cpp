// One bug of the scheduler often has several ids, as when a hint misses both a deletion and a
// change of labels. To the owner of a workload that is one problem.
#include <algorithm>
#include <tuple>
#include <utility>

#include "checker/findings/finding.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The least is the one to show. Nothing here depends on the length of a scenario, so a harmless
/// edit of the input leaves the choice as it is.
auto rankOf(const Finding& finding) {
  const Assessment assessment = finding.assessment.value_or(Assessment{});
  return std::tuple(-static_cast<int>(assessment.severity), finding.race,
                    finding.violationId.property, finding.violationId.change != "Pod deleted",
                    finding.violationId);
}

void absorb(Finding& shown, Finding other) {
  shown.mergedIds.push_back(other.violationId);
  std::ranges::move(other.mergedIds, std::back_inserter(shown.mergedIds));
  std::ranges::sort(shown.mergedIds);
  shown.workloads.merge(other.workloads);
  if (!shown.assessment || !other.assessment) return;
  for (const Assessment::Location& location : other.assessment->locations)
    appendUnique(shown.assessment->locations, location);
}

}  // namespace

void mergeByCause(std::vector<Finding>& findings) {
  for (Finding& finding : std::exchange(findings, {})) {
    const auto same = std::ranges::find(findings, finding.defects, &Finding::defects);
    if (finding.defects.empty() || same == findings.end()) {
      findings.push_back(std::move(finding));
      continue;
    }
    if (rankOf(finding) < rankOf(*same)) std::swap(finding, *same);
    absorb(*same, std::move(finding));
  }
}

}  // namespace schedcheck
