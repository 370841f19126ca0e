#include "checker/check_world.hpp"

#include "checker/changes/complete_world.hpp"
#include "checker/findings/attribution.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// Lists the pending pods in the report, with a limitation for each that needs what is not
/// modelled.
void notePendingPods(const World& world, const IterativeDeepening& deepening, CheckReport& report) {
  for (const RevisionId id : deepening.environment.pendingPods())
    report.pendingPods.push_back(deepening.testbed.revisions[id].name.text());
  report.limit(unmodelledIn(world, deepening.testbed.scheduler.setup()));
}

/// Whether the violation is an idle nomination in a run where the environment wrote a nomination. A
/// derived change can restore a nomination of the input at any time, even when no victim is
/// terminating, and that is not the scheduler's fault.
///
/// This cannot be a rule about all violations after such a write. The write is derived precisely to
/// find the wake-ups that are lost around a nomination, and those are real. Nor can the property
/// make the exception, because a state does not record who wrote a nomination.
bool isOfDerivedNomination(const RevisionStore& revisions, const ViolationId& violationId,
                           const Trace& trace) {
  return violationId.rule == "idle-nomination" &&
         std::ranges::any_of(trace.steps, [&](const TraceStep& traceStep) {
           const Write& write = traceStep.input.write;
           return !traceStep.input.step && write.before != RevisionId::None &&
                  write.after != RevisionId::None &&
                  revisions[write.before].nominatedNode != revisions[write.after].nominatedNode;
         });
}

/// A search starts the plugins among the samples, whereas a scenario creates those afterwards. So a
/// plugin that learns only at its start does not repeat a violation, and fails in another way when
/// the objects are merely created.
std::optional<Finding> findingOfCreations(const Testbed& testbed, const Trace& trace,
                                          const ViolationId& violationId,
                                          const search::Limits& limits) {
  Scenario scenario = toScenario(testbed, trace, false, violationId.property);
  std::erase_if(scenario.steps, [](const ScenarioStep& step) {
    const auto* change = std::get_if<Change>(&step);
    return change == nullptr || change->verb != Change::Verb::Create;
  });
  return makeFinding(testbed.scheduler.setup().release, std::move(scenario),
                     Property::PluginBehaves, violationId.plugin, {limits});
}

/// Replays and shrinks the counterexamples in parallel.
std::vector<Finding> findingsOf(const IterativeDeepening& deepening, const CheckOptions& options,
                                const CounterexampleFilter& filter, CheckReport& report) {
  const search::Limits shrinking = withGrace(options.search.limits);
  const auto runs = deepening.counterexamples(options);
  std::vector<std::optional<Finding>> replayed(runs.size());
  std::vector<std::string> late(runs.size());
  std::atomic<bool> hasUnstableAnswers = false;
  // Liveness violations sort last and take longest to shrink, so the jobs run in reverse order.
  search::forEachInParallel(replayed.size(), options.search.threads, [&](std::size_t job) {
    const std::size_t i = replayed.size() - 1 - job;
    const auto& [violationId, run] = *std::next(runs.begin(), static_cast<int>(i));
    if ((report.derived &&
         isOfDerivedNomination(deepening.testbed.revisions, violationId, *run.trace)) ||
        (filter && !filter(deepening.testbed, violationId, run)))
      return;
    if (shrinking.isOver()) {
      late[i] = violationId.id();
      return;
    }
    try {
      replayed[i] = makeFinding(deepening.testbed, *run.trace, violationId,
                                {.limits = shrinking, .keepsFields = options.keepsFields})
                        .value();
      std::tie(replayed[i]->workload, replayed[i]->workloads) =
          std::pair(run.workload, run.workloads);
    } catch (const NoReplay&) {
      if (!deepening.testbed.scheduler.setup().hasOutOfProcessPlugin) throw;
      replayed[i] = findingOfCreations(deepening.testbed, *run.trace, violationId, shrinking);
      if (!replayed[i]) hasUnstableAnswers = true;
    }
  });
  std::vector<Finding> findings;
  for (std::optional<Finding>& finding : replayed) {
    if (!finding || std::ranges::count(findings, finding->violationId, &Finding::violationId) > 0)
      continue;
    if (isAdvice(finding->violationId.property) || finding->violationId.rule == freesBoundPodClause)
      finding->downgradeReason = {Limitation::Kind::Advice};
    findings.push_back(std::move(*finding));
  }
  std::erase(late, "");
  if (!late.empty()) report.limit({limitReached(search::Stop::TimeLimit, stage::replay, late)});
  if (hasUnstableAnswers) report.limit({{Limitation::Kind::UnstableAnswers}});
  return findings;
}

/// Downgrades the findings that are the release's fault to notes. Such a finding may hide one with
/// the same id that is the plugins' fault, because only one counterexample is kept for each id. So
/// if any finding is downgraded, the release is also searched without its defects.
void downgradeReleaseFindings(const World& world, const CheckOptions& options,
                              std::vector<Finding>& findings, CheckReport& report) {
  const Attribution attribution(options.release, world, options.plugins);
  std::vector<Finding*> downgraded;
  for (Finding& finding : findings) {
    if (finding.downgradeReason) continue;
    finding.downgradeReason = attribution.downgradeReasonFor(finding);
    if (finding.downgradeReason) downgraded.push_back(&finding);
  }
  if (downgraded.empty()) return;
  CheckOptions again = options;
  again.delays = report.delayBound.value_or(allDelays);
  const IterativeDeepening deepening(world, attribution.defectFree(), again, report.bound);
  if (report.isComplete) deepening.noteLimit(report);
  const auto runs = deepening.counterexamples(options);
  for (Finding* finding : downgraded) {
    const auto own = runs.find(finding->violationId);
    if (own == runs.end()) continue;
    Finding other = makeFinding(deepening.testbed, *own->second.trace, own->first,
                                {.limits = withGrace(options.search.limits),
                                 .keepsFields = options.keepsFields})
                        .value();
    if (attribution.carriesOver(other)) *finding = std::move(other);
    std::tie(finding->workload, finding->workloads) =
        std::pair(own->second.workload, own->second.workloads);
    finding->downgradeReason.reset();
  }
}

}  // namespace

WorldResult checkWorld(World world, const SchedulerSetup& setup, const CheckOptions& options,
                       int bound, const CounterexampleFilter& filter) {
  WorldResult result;
  CheckReport& report = result.report;
  report.bound = bound;
  report.derived = !world.changes;
  report.limit(completeWorld(world, setup, options.search.limits));
  for (const Change& change : world.changes.value_or(std::vector<Change>()))
    report.changes.push_back(change.text());

  const IterativeDeepening deepening(world, setup, options, bound);
  report.delayBound = deepening.delayBound;
  report.lagBound = deepening.lagBound;
  report.lagCountsWrites = deepening.environment.facts().actedOn != 0;
  report.statistics = deepening.racing.statistics;
  result.coverage = deepening.racing.coverage;
  deepening.noteLimit(report);
  notePendingPods(world, deepening, report);

  result.findings = findingsOf(deepening, options, filter, report);
  if (!options.plugins.empty() || (!setup.invariants.empty() && options.excusesCommonFaults))
    downgradeReleaseFindings(world, options, result.findings, report);
  search::forEachInParallel(result.findings.size(), options.search.threads, [&](std::size_t i) {
    result.findings[i].defects = responsibleDefects(options.release, result.findings[i]);
  });
  return result;
}

}  // namespace schedcheck
