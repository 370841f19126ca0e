#include "checker/check.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/check_sliced.hpp"
#include "checker/common_faults.hpp"
#include "checker/findings/assessment.hpp"
#include "checker/findings/plugin_contract.hpp"
#include "checker/workloads/controllers.hpp"
#include "model/expression/watch.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// What an input without a pending pod contains instead, as a constant of `contents`.
const char* contentsOf(const World& world, const CheckOptions& options, bool hadWorkloads) {
  const auto has = [&](const auto& test) { return std::ranges::any_of(world.objects, test); };
  if (world.isWritten) return "";
  if (has([](const Object& one) { return one.isPending() && !one.terminating; }))
    return contents::foreignPods;
  if (has([](const Object& one) { return !one.node.empty(); }))
    return options.whole ? contents::assignedPods : contents::plainPods;
  if (hadWorkloads) return contents::emptyWorkloads;
  return world.objects.empty() && world.skippedKinds.empty() ? contents::configuration
                                                             : contents::otherObjects;
}

}  // namespace

void CheckReport::mergeSearches(const CheckReport& other) {
  completedBound = std::min(completedBound, other.completedBound);
  if (!other.isComplete)
    completedDelays =
        isComplete ? other.completedDelays : std::min(completedDelays, other.completedDelays);
  delayBound = std::max(delayBound, other.delayBound);
  lagBound = std::max(lagBound, other.lagBound);
  lagCountsWrites |= other.lagCountsWrites;
  isComplete &= other.isComplete;
  statistics.add(other.statistics);
}

CheckReport check(World world, const CheckOptions& options) {
  const auto started = search::Limits::Clock::now();
  const SchedulerSetup setup(options.release, world.config,
                             combinePlugins(options.plugins, world.plugins));
  const int bound = options.bound.value_or(world.bound.value_or(defaultBound));
  const std::vector<Document> tested = pluginsUnderTest(options.plugins, world);
  CheckOptions given = options;
  given.properties = options.properties.value_or(propertiesFor(world.properties, !tested.empty()));
  if (setup.hasOutOfProcessPlugin) *given.properties |= only(Property::PluginBehaves);
  if (!setup.invariants.empty() && !options.properties)
    *given.properties |= only(Property::Invariant);
  // What a Go plugin reads is found by experiment, on a scenario that has been shrunk.
  given.keepsFields = !world.isWritten && !setup.hasOutOfProcessPlugin;
  const bool mayExcuse =
      options.excusesCommonFaults && !world.isWritten && tested.empty() && setup.invariants.empty();
  const World original = mayExcuse ? world : World();
  WorldResult found;
  CheckReport& report = found.report;
  Limitations prepared = unmodelledInputOf(world);
  try {
    std::set<std::string> controllers;
    for (const Workload& workload : world.workloads) controllers.insert(workload.kind);
    std::ranges::move(runControllers(world, setup, options.search.limits),
                      std::back_inserter(prepared));
    found = checkSliced(world, setup, given, bound);
    // No plugin reads the workloads, but they are not ignored: their controllers have created pods.
    std::erase_if(report.limitations, [&](const Limitation& one) {
      return one.kind == Limitation::Kind::UnreadObject && controllers.contains(one.subject);
    });
    report.limit({found.coverage.limitations.begin(), found.coverage.limitations.end()});
    if (setup.hasOutOfProcessPlugin) found.coverage.exercised |= only(Property::PluginBehaves);
    if ((*given.properties & only(Property::Invariant)) != 0 && report.isComplete)
      report.limit(untestedInvariants(found.coverage, setup));
    if (!report.pendingPods.empty()) {
      report.limit(vacuityOf(found.coverage, options.properties.value_or(0), tested));
    } else if (report.isComplete) {
      report.limit(
          {{Limitation::Kind::NoPendingPod, contentsOf(world, options, !controllers.empty())}});
    }
  } catch (const RemoteLost&) {
    report.limit({{Limitation::Kind::AdapterLost}});
  } catch (const EvaluationTimedOut&) {
    report.limit({limitReached(search::Stop::TimeLimit, stage::search)});
  }
  report.limitations.insert(report.limitations.begin(), prepared.begin(), prepared.end());
  report.release = options.release.name();
  report.bound = bound;
  report.shard = options.shard;
  report.derived = !world.changes;
  report.checked = *given.properties;
  report.exercised = found.coverage.exercised & report.checked;
  for (const Fault fault : world.faults) report.faults.push_back(faultNames()[toIndex(fault)]);
  addContractViolations(setup, found.findings, report);
  if (mayExcuse) excuseCommonFaults(original, options, found.findings, report);
  for (Finding& finding : found.findings) finding.workloads.erase("");
  const search::Limits last = withGrace(options.search.limits);
  report.mergesCauses = mayExcuse;
  const std::size_t toAssess = options.assessesFindings ? found.findings.size() : 0;
  search::forEachInParallel(toAssess, options.search.threads, [&](std::size_t i) {
    Finding& finding = found.findings[i];
    finding.assessment = assess(
        finding, !setup.hasOutOfProcessPlugin && !finding.downgradeReason && !last.isExpired());
  });
  report.isStaleAFailure = false;
  report.conclude(std::move(found.findings));
  report.seconds = search::secondsSince(started);
  return std::move(report);
}

}  // namespace schedcheck
