// `conform` runs conformance cases or random scenarios on a target, which is a real scheduler or an
// adapter. `serve` is the other end: it offers the reference itself as an adapter.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "cli/inputs.hpp"
#include "cli/known_failures.hpp"
#include "cli/output_folder.hpp"
#include "cli/outputs.hpp"
#include "cli/redaction/remote_reports.hpp"
#include "conformance/adapter/adapter_target.hpp"
#include "conformance/live/live_target.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/reference/reference_target.hpp"

namespace schedcheck {
namespace {

using namespace conformance;

struct StartedTarget {
  std::unique_ptr<Target> target;
  /// The version that a real kube-scheduler reports. It is empty for other targets.
  std::string version = {};
};

StartedTarget startTarget(const Arguments& arguments) {
  if (!arguments.adapter.empty())
    return {adapterTarget(arguments.adapter, arguments.timeoutSeconds)};
  if (arguments.target.empty() && arguments.kubeBin.empty())
    throw InputError("conform needs a target: --kube-bin DIR, --target FILE or --adapter CMD");
  const TargetSpec spec = arguments.target.empty()
                              ? kubeScheduler(arguments.kubeBin, arguments.featureGates)
                              : readTarget(arguments.target);
  return {liveTarget(spec, locateBinaries(arguments.kubeBin, arguments.etcd)), spec.version};
}

/// Keeps the cases that match the filters and belong to this shard.
std::vector<Scenario> selectCases(std::vector<Scenario> cases, const Selection& selection) {
  std::erase_if(cases, [&](const Scenario& one) { return !selection.selects(one); });
  if (cases.empty())
    throw InputError("no case matches the filters; `list cases` shows those that are built in");
  std::vector<Scenario> own;
  for (std::size_t i = 0; i < selection.shard.shareOf(cases.size()); ++i)
    own.push_back(std::move(cases[selection.shard.item(i)]));
  return own;
}

ConformReport runAll(const Arguments& arguments, const Console& console,
                     const std::vector<Scenario>& cases, const Selection& selection,
                     const std::set<std::string>& knownFailures) {
  ProgressLine progress(console);
  std::size_t done = 0;
  const std::size_t total =
      arguments.random ? selection.shard.shareOf(*arguments.random) : cases.size();
  const auto onResult = [&](const CaseResult& result) {
    progress.show(fmt::format("{} of {}: {}", ++done, total, result.scenario.name));
  };
  const InterruptScope scope;
  try {
    const auto [target, version] = startTarget(arguments);
    if (!arguments.random) return runCases(*target, cases, onResult, knownFailures);
    Arguments chosen = arguments;
    selectReleaseOf({version}, "the scheduler reports", chosen);
    const bool isKubeScheduler = arguments.adapter.empty() && arguments.target.empty();
    if (!chosen.unmodelledVersion.empty() || (isKubeScheduler && !chosen.selectsRelease())) {
      throw InputError("the scheduler reports " +
                       (version.empty() ? "no version" : version + ", which is not modelled") +
                       "; say with --release which release to compare it with");
    }
    const Release release = oneRelease("conform", chosen, console);
    // The report names both. It is worth a warning only if they differ.
    if (const std::string reason = releaseReasonOf(chosen);
        !reason.empty() && release.row().version() != version)
      console.err << "schedcheck: comparing with " << release.name() << ", since " << reason
                  << "\n";
    return runRandom(*target, release, selection, *arguments.random, arguments.seed, onResult);
  } catch (const Interrupted&) {
    return {.target = "a target that was still starting", .isInterrupted = true};
  }
}

/// Writes to --out the target's log for each case that failed or was inconclusive. A random
/// scenario is written too, since it exists nowhere else.
void saveFailures(const ConformReport& report, const Arguments& arguments) {
  for (const CaseResult& result : report.results) {
    if (arguments.out.empty() || result.outcome == Outcome::Pass ||
        result.outcome == Outcome::Unsupported)
      continue;
    if (report.random) save(result.scenario, arguments);
    if (!result.log.empty()) addToFolder(arguments.out, result.scenario.name, ".log", result.log);
  }
}

}  // namespace

int runConform(const Arguments& arguments, const Console& console) {
  const Selection selection{arguments.filters, arguments.levels, arguments.labels, arguments.shard};
  std::vector<Scenario> cases = arguments.random          ? std::vector<Scenario>()
                                : arguments.files.empty() ? builtInCases()
                                                          : readCases(arguments.files);
  // An entry of the known failures is stale if it names none of these. The built-in cases count
  // even when they are not run, so that one list serves both kinds of run.
  std::set<std::string> names;
  for (const Scenario& one : cases) names.insert(one.name);
  const bool hasList = !arguments.known.empty() || !arguments.writeKnown.empty();
  if (hasList && !arguments.files.empty()) {
    for (const Scenario& one : builtInCases()) names.insert(one.name);
  }
  if (!arguments.random) cases = selectCases(std::move(cases), selection);
  const auto [known, earlier] = readKnownLists(arguments);
  prepareOutputs(arguments, console);

  std::set<std::string> listed;
  for (const KnownFailures* list : {&known, &earlier}) {
    for (const auto& [name, entry] : *list) listed.insert(name);
  }
  ConformReport report = runAll(arguments, console, cases, selection, listed);
  report.shard = arguments.shard;
  for (CaseResult& result : report.results) {
    if (!arguments.files.empty()) redaction::redactReport(result);
  }
  applyKnownFailures(known, names, report);
  publish(report, arguments, console);
  saveFailures(report, arguments);
  if (!arguments.writeKnown.empty() && !report.isInterrupted)
    writeAtomically(arguments.writeKnown, updatedKnownFailures(report, earlier, names));
  return exitCodeOf(report.verdict());
}

int runServe(const Arguments& arguments, const Console& console) {
  serve(*referenceTarget(oneRelease("serve", arguments, console), readPlugins(arguments)), std::cin,
        console.out);
  return 0;
}

}  // namespace schedcheck
