#include "checker/check_world.hpp"

#include "checker/changes/complete_world.hpp"
#include "checker/findings/attribution.hpp"
#include "checker/findings/plugin_contract.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

void noteGaps(const IterativeDeepening& campaign, CheckReport& report) {
  const Scheduler& scheduler = campaign.testbed.scheduler;
  campaign.noteLimit(report);
  for (const RevisionId id : campaign.environment.pendingPods()) {
    const Revision& pod = scheduler.revisions()[id];
    report.pendingPods.push_back(pod.name.text());
    const auto names = unmodelledFor(scheduler.framework().profileOf(id), pod);
    if (!names.empty()) report.limit({{Limitation::Kind::NotModelled, pod.name.text(), names}});
  }
}

/// A derived change can put back a nomination of the input at any time, also when no victim is
/// leaving. That such a nomination is idle is no fault of the scheduler.
bool isOfDerivedNomination(const RevisionStore& revisions, const ViolationId& diagnosis,
                           const Trace& execution) {
  return diagnosis.rule == "idle-nomination" &&
         std::ranges::any_of(execution.moves, [&](const TraceStep& move) {
           const Write& write = move.input.write;
           return !move.input.step && write.before != RevisionId::None &&
                  write.after != RevisionId::None &&
                  revisions[write.before].nominatedNode != revisions[write.after].nominatedNode;
         });
}

std::vector<Finding> findingsOf(const IterativeDeepening& campaign, const CheckOptions& options,
                                const CounterexampleFilter& sieve, CheckReport& report) {
  const search::Limits shrinking = withGrace(options.search.limits);
  const auto witnesses = campaign.witnesses(options);
  std::vector<std::optional<Finding>> replayed(witnesses.size());
  std::vector<std::string> late(witnesses.size());
  std::atomic<bool> isFickle = false;
  // Starvation comes last and takes longest, so it is started first.
  search::forEachInParallel(replayed.size(), options.search.threads, [&](std::size_t job) {
    const std::size_t i = replayed.size() - 1 - job;
    const auto& [diagnosis, run] = *std::next(witnesses.begin(), static_cast<int>(i));
    if ((report.derived &&
         isOfDerivedNomination(campaign.testbed.revisions, diagnosis, *run.execution)) ||
        (sieve && !sieve(campaign.testbed, diagnosis, run)))
      return;
    if (shrinking.isOver()) {
      late[i] = diagnosis.id();
      return;
    }
    try {
      replayed[i] = makeFinding(campaign.testbed, *run.execution, diagnosis, {shrinking}).value();
      std::tie(replayed[i]->workload, replayed[i]->workloads) =
          std::pair(run.workload, run.workloads);
    } catch (const NoReplay&) {
      if (!campaign.testbed.scheduler.setup().hasOutOfProcessPlugin) throw;
      isFickle = true;
    }
  });
  std::vector<Finding> findings;
  for (std::optional<Finding>& finding : replayed) {
    if (!finding) continue;
    if (isAdvice(finding->diagnosis.property)) finding->excuse = {Limitation::Kind::Advice};
    findings.push_back(std::move(*finding));
  }
  std::erase(late, "");
  if (!late.empty()) report.limit({limitReached(search::Stop::TimeLimit, stage::replay, late)});
  if (isFickle) report.limit({{Limitation::Kind::UnstableAnswers}});
  return findings;
}

/// A fault of the release may have stood in for one of the same kind that is the plugins'. So if
/// any finding is excused, the release is also searched without its defects.
void excuseRelease(const World& world, const CheckOptions& options, std::vector<Finding>& findings,
                   CheckReport& report) {
  const Attribution attribution(options.release, world, options.plugins);
  std::vector<Finding*> excused;
  for (Finding& finding : findings) {
    if (finding.excuse) continue;
    finding.excuse = attribution.excuseFor(finding);
    if (finding.excuse) excused.push_back(&finding);
  }
  if (excused.empty()) return;
  const IterativeDeepening campaign(world, attribution.flawless(), options, report.bound);
  if (report.isComplete) campaign.noteLimit(report);
  const auto witnesses = campaign.witnesses(options);
  for (Finding* finding : excused) {
    const auto own = witnesses.find(finding->diagnosis);
    if (own == witnesses.end()) continue;
    Finding other = makeFinding(campaign.testbed, *own->second.execution, own->first,
                                {withGrace(options.search.limits)})
                        .value();
    if (attribution.carriesOver(other)) *finding = std::move(other);
    std::tie(finding->workload, finding->workloads) =
        std::pair(own->second.workload, own->second.workloads);
    finding->excuse.reset();
  }
}

}  // namespace

WorldResult checkWorld(World world, const SchedulerSetup& setup, const CheckOptions& options,
                       int bound, const CounterexampleFilter& sieve) {
  WorldResult result;
  CheckReport& report = result.report;
  report.bound = bound;
  report.derived = !world.changes;
  report.limit(completeWorld(world, setup, options.search.limits));
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    report.changes.push_back(change.text());
    if (!options.search.limits.isExpired()) checkStaleState(setup, world.objects, change);
  }

  const IterativeDeepening campaign(world, setup, options, bound);
  report.lagBound = campaign.lagBound;
  report.statistics = campaign.whole.statistics;
  result.coverage = campaign.whole.coverage;
  noteGaps(campaign, report);

  result.findings = findingsOf(campaign, options, sieve, report);
  if (!options.plugins.empty()) excuseRelease(world, options, result.findings, report);
  search::forEachInParallel(result.findings.size(), options.search.threads, [&](std::size_t i) {
    result.findings[i].defects = blame(options.release, result.findings[i]);
  });
  return result;
}

}  // namespace schedcheck
