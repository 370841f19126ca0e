#include "checker/examine.hpp"

#include "checker/campaign.hpp"
#include "checker/conduct.hpp"
#include "checker/derive.hpp"
#include "checker/search/parallel.hpp"

namespace schedcheck {
namespace {

void noteGaps(const Campaign& campaign, CheckReport& report) {
  const Scheduler& scheduler = campaign.testbed.scheduler;
  campaign.noteLimit(report);
  for (const RevId id : campaign.environment.pendingPods()) {
    const Revision& pod = scheduler.catalog()[id];
    report.pendingPods.push_back(pod.name.text());
    const auto names = unmodelledFor(scheduler.framework().profileOf(id), pod);
    if (!names.empty())
      report.caveats.push_back(pod.name.text() + " needs what is not modelled: " + join(names));
  }
  if (campaign.whole.someVictimOrdersUntried) report.caveats.emplace_back(tooManyVictimOrders);
}

std::vector<Finding> findingsOf(const Campaign& campaign, const CheckOptions& options,
                                const Sieve& sieve, CheckReport& report) {
  const search::Limits shrinking = withGrace(options.search.limits);
  const auto witnesses = campaign.witnesses();
  std::vector<std::optional<Finding>> replayed(witnesses.size());
  std::atomic<bool> isFickle = false;
  // Starvation comes last and takes longest, so it is started first.
  search::forEachInParallel(replayed.size(), options.search.threads, [&](std::size_t job) {
    const std::size_t i = replayed.size() - 1 - job;
    const auto& [diagnosis, execution] = *std::next(witnesses.begin(), static_cast<int>(i));
    if (sieve && !sieve(campaign.testbed, *execution, diagnosis, campaign.calm.contains(diagnosis)))
      return;
    try {
      replayed[i] = makeFinding(campaign.testbed, *execution, diagnosis, {shrinking}).value();
    } catch (const NoReplay&) {
      if (!campaign.testbed.scheduler.setup().hasOpaquePlugin) throw;
      isFickle = true;
    }
  });
  std::vector<Finding> findings;
  for (std::optional<Finding>& finding : replayed) {
    if (!finding) continue;
    if (isAdvice(finding->diagnosis.property)) finding->excuse = "it is advice";
    findings.push_back(std::move(*finding));
  }
  if (isFickle) {
    report.caveats.emplace_back(
        "a violation did not come up again, so a plugin's answers depend on what it was asked "
        "before; it may need a Reset or a Settle hook");
  }
  return findings;
}

}  // namespace

Examination examine(World world, const Setup& setup, const CheckOptions& options, int bound,
                    const Sieve& sieve) {
  Examination result;
  CheckReport& report = result.report;
  report.bound = bound;
  report.passedOver = completeWorld(world, setup, options.search.limits);
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    report.changes.push_back(change.text());
    if (!options.search.limits.isLate()) rehearse(setup, world.objects, change);
  }

  const Campaign campaign(world, setup, options, bound);
  report.lagBound = campaign.lagBound;
  report.statistics = campaign.whole.statistics;
  report.exercised = campaign.whole.exercised;
  result.rejectors = campaign.whole.rejectors;
  result.lifted = campaign.whole.lifted;
  noteGaps(campaign, report);

  result.findings = findingsOf(campaign, options, sieve, report);
  if (!options.plugins.empty()) excuseRelease(world, options, result.findings, report);
  search::forEachInParallel(result.findings.size(), options.search.threads, [&](std::size_t i) {
    result.findings[i].defects = blame(options.release, result.findings[i]);
  });
  return result;
}

}  // namespace schedcheck
