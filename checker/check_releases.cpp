#include "checker/check_releases.hpp"

#include <algorithm>
#include <map>

#include "checker/search/time_sharing.hpp"

namespace schedcheck {
namespace {

ReleaseOutcome outcomeOn(const Finding& finding, const Release& release,
                         const CheckReport& report) {
  for (const auto* some : {&report.findings, &report.notes}) {
    const auto same = std::ranges::find(*some, finding.violationId, &Finding::violationId);
    if (same != some->end()) return {release.name(), Outcome::Fail, same->defects};
  }
  // The same lost wake-up can have another id on this release, if another plugin or rule rejects
  // the pod first.
  const Scenario& scenario = finding.scenario;
  if (!finding.race &&
      replay(SchedulerSetup(release, scenario.config, scenario.plugins), scenario).lostWakeup) {
    return {release.name(), Outcome::Fail, responsibleDefects(release, scenario)};
  }
  return {release.name(), report.isBlocked() ? Outcome::Inconclusive : Outcome::Pass};
}

/// Combines the reports, without their findings. The bounds are those of the last report, and the
/// totals and limitations are those of all.
CheckReport summed(const std::vector<CheckReport>& reports) {
  CheckReport all = reports.back();
  all.findings.clear();
  all.notes.clear();
  std::erase_if(all.limitations, std::mem_fn(&Limitation::blocksVerdict));
  all.statistics = {};
  all.seconds = 0;
  std::vector<std::string> names;
  for (const CheckReport& one : reports) {
    names.push_back(one.release);
    all.verdicts.emplace_back(one.release, one.verdict);
    for (Limitation limitation : one.limitations) {
      if (limitation.blocksVerdict())
        limitation.scope = one.release + (limitation.scope.empty() ? "" : ": " + limitation.scope);
      if (limitation.effect() != Limitation::Effect::Ignores) all.limit({limitation});
    }
    all.mergeSearches(one);
    all.exercised |= one.exercised;
    all.seconds += one.seconds;
  }
  all.release = join(names);
  return all;
}

}  // namespace

CheckReport checkReleases(const World& world, CheckOptions options,
                          std::span<const Release> releases) {
  std::vector<CheckReport> reports(releases.size());
  const search::Limits limits = options.search.limits;
  search::runSharingTime(releases.size(), limits, [&](std::size_t i, const search::Limits& share) {
    options.search.limits = share;
    options.release = releases[i];
    reports[i] = check(world, options);
    return !share.isExpired() || reports[i].isComplete;
  });
  if (reports.size() == 1) return std::move(reports.front());

  std::map<ViolationId, Finding> kinds;
  for (const CheckReport& report : reports) {
    for (const auto* some : {&report.findings, &report.notes}) {
      for (const Finding& finding : *some) {
        Finding& shown = kinds.try_emplace(finding.violationId, finding).first->second;
        std::set<std::string> workloads = shown.workloads;
        // The finding shown is one that is not known yet, then one that counts, then one without a
        // race. Among equals it is that of the later release.
        const auto rank = [&](const Finding& one) {
          return std::tuple(options.isKnown(one.violationId, one.workload),
                            one.downgradeReason.has_value(), one.race);
        };
        if (rank(finding) <= rank(shown)) shown = finding;
        workloads.insert(finding.workloads.begin(), finding.workloads.end());
        shown.workloads = std::move(workloads);
      }
    }
  }
  std::vector<Finding> findings;
  for (auto& [violationId, finding] : kinds) {
    for (std::size_t i = 0; i < releases.size(); ++i)
      finding.releaseOutcomes.push_back(outcomeOn(finding, releases[i], reports[i]));
    findings.push_back(std::move(finding));
  }
  CheckReport all = summed(reports);
  all.conclude(std::move(findings));
  return all;
}

ReplayResult replayReleases(std::span<const Release> releases,
                            const std::function<ReplayResult(const Release&)>& replayOn) {
  const auto severity = [](const ReplayResult& one) {
    return std::pair(one.outcome == Outcome::Fail, one.outcome != Outcome::Pass);
  };
  ReplayResult shown;
  std::vector<ReleaseOutcome> outcomes;
  for (const Release& release : releases) {
    ReplayResult result = replayOn(release);
    if (result.outcome == Outcome::Fail) {
      result.defects = responsibleDefects(
          release, [&](const Release& fixed) { return replayOn(fixed).outcome == Outcome::Pass; });
    }
    outcomes.push_back({release.name(), result.outcome, result.defects});
    if (severity(result) >= severity(shown)) shown = std::move(result);
  }
  if (releases.size() > 1) shown.releaseOutcomes = std::move(outcomes);
  return shown;
}

}  // namespace schedcheck
