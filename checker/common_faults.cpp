#include "checker/common_faults.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

std::vector<Finding> findingsOfBarePod(const CheckOptions& options, int bound) {
  // It takes one change to make such a pod unschedulable, which the input's pods may be already.
  // More than three would take longer than many a check.
  constexpr int mostChanges = 3;
  CheckOptions bare;
  bare.release = options.release;
  bare.bound = std::clamp(bound, defaultBound, mostChanges);
  bare.lag = options.lag;
  bare.assessesFindings = false;
  bare.search.threads = options.search.threads;
  bare.search.limits = withGrace(options.search.limits);
  return check(parseWorld(parseDocuments("bare-pod.yaml",
                                         "{apiVersion: v1, kind: Pod, metadata: {name: bare}, "
                                         "spec: {containers: [{name: app, image: app}]}}")),
               bare)
      .findings;
}

/// The defects that a bare pod meets, and its findings that no known defect explains.
struct CommonFaults {
  std::set<std::string> defects;
  std::set<ViolationId> unexplained;

  bool explain(const Finding& finding) const {
    const auto isCommon = [&](const std::string& id) { return defects.contains(id); };
    return finding.defects.empty() ? unexplained.contains(finding.violationId)
                                   : std::ranges::all_of(finding.defects, isCommon);
  }
};

/// A search keeps one counterexample for each id, so one that a common fault causes may hide
/// another that the input does. This searches again without those faults.
void uncoverHiddenFindings(const World& world, CheckOptions options, const CommonFaults& common,
                           std::vector<Finding>& findings, CheckReport& report) {
  const Release release = options.release;
  options.release = release.without({common.defects.begin(), common.defects.end()});
  options.excusesCommonFaults = options.assessesFindings = false;
  options.properties = 0;
  options.delays = report.delayBound ? report.delayBound : options.delays;
  for (const Finding& finding : findings) {
    if (finding.isCommon()) *options.properties |= only(finding.violationId.property);
  }
  CheckReport again = check(world, options);
  report.isComplete &= again.isComplete;
  // The first search has exercised the properties, perhaps only through those faults.
  std::erase_if(again.limitations, [](const Limitation& one) {
    return !one.blocksVerdict() || one.kind == Limitation::Kind::PropertyNotExercised;
  });
  report.limit(again.limitations);
  for (Finding& other : again.findings) {
    // The first search was complete, so the release has no run with an id that it has not found.
    const auto hiding = std::ranges::find(findings, other.violationId, &Finding::violationId);
    if (hiding == findings.end() || !hiding->isCommon() || common.explain(other)) continue;
    const Scenario& scenario = other.scenario;
    if (!reproduces(SchedulerSetup(release, scenario.config, scenario.plugins), scenario,
                    other.violationId)) {
      report.limit({{Limitation::Kind::HiddenByCommonFault, other.violationId.id()}});
      continue;
    }
    other.release = release.name();
    other.tracedOn = release;
    *hiding = std::move(other);
  }
}

}  // namespace

void excuseCommonFaults(const World& world, const CheckOptions& options,
                        std::vector<Finding>& findings, CheckReport& report) {
  const auto counts = [](const Finding& one) { return !one.downgradeReason; };
  if (std::ranges::none_of(findings, counts)) return;
  CommonFaults common;
  for (const Finding& one : findingsOfBarePod(options, report.bound)) {
    common.defects.insert(one.defects.begin(), one.defects.end());
    if (one.defects.empty()) common.unexplained.insert(one.violationId);
  }
  for (Finding& finding : findings) {
    if (counts(finding) && common.explain(finding))
      finding.downgradeReason = {Limitation::Kind::CommonFault};
  }
  const auto fails = [&](const Finding& one) {
    return counts(one) && !std::ranges::all_of(one.workloads, [&](const std::string& workload) {
             return options.isKnown(one.violationId, workload);
           });
  };
  if (!report.isBlocked() && std::ranges::none_of(findings, fails) &&
      std::ranges::any_of(findings, &Finding::isCommon))
    uncoverHiddenFindings(world, options, common, findings, report);
}

}  // namespace schedcheck
