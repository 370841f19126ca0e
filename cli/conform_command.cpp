// `conform` and `serve`, and what other commands need of a target.
#include <algorithm>
#include <iostream>

#include "cli/inputs.hpp"
#include "cli/known_failures.hpp"
#include "cli/output_folder.hpp"
#include "cli/redaction/remote_reports.hpp"
#include "conformance/adapter/adapter_target.hpp"
#include "conformance/live/live_target.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/reference/reference_target.hpp"
#include "model/scenario/node_arrival.hpp"

namespace schedcheck {
namespace {

using namespace conformance;

struct Subject {
  std::unique_ptr<Target> target;
  /// The release that a real kube-scheduler says it is.
  std::string version = {};
};

Subject subjectFrom(const Arguments& arguments) {
  if (!arguments.adapter.empty())
    return {adapterTarget(arguments.adapter, arguments.timeoutSeconds)};
  if (arguments.target.empty() && arguments.kubeBin.empty())
    throw InputError("conform needs a target: --kube-bin DIR, --target FILE or --adapter CMD");
  const TargetSpec spec = arguments.target.empty()
                              ? kubeScheduler(arguments.kubeBin, arguments.featureGates)
                              : readTarget(arguments.target);
  return {liveTarget(spec, locateBinaries(arguments.kubeBin, arguments.etcd)), spec.version};
}

std::vector<Scenario> select(std::vector<Scenario> cases, const Selection& selection) {
  std::erase_if(cases, [&](const Scenario& one) { return !selection.takes(one); });
  if (cases.empty())
    throw InputError("no case matches the filters; `list cases` shows those that are built in");
  std::vector<Scenario> own;
  for (std::size_t i = 0; i < selection.shard.shareOf(cases.size()); ++i)
    own.push_back(std::move(cases[selection.shard.item(i)]));
  return own;
}

ConformReport runAll(const Arguments& arguments, const Console& console,
                     const std::vector<Scenario>& cases, const Selection& selection) {
  ProgressLine progress(console);
  std::size_t done = 0;
  const std::size_t total =
      arguments.random ? selection.shard.shareOf(*arguments.random) : cases.size();
  const auto onResult = [&](const CaseResult& result) {
    progress.show(fmt::format("{} of {}: {}", ++done, total, result.scenario.name));
  };
  const InterruptScope scope;
  try {
    const auto [target, version] = subjectFrom(arguments);
    if (!arguments.random) return runCases(*target, cases, onResult);
    Arguments chosen = arguments;
    if (!version.empty() && chosen.releases.empty() && chosen.defects.empty() &&
        chosen.baselineOf.empty())
      chosen.releases = {"1." + std::to_string(minorOf(version))};
    return runRandom(*target, oneRelease("conform", chosen, console), selection, *arguments.random,
                     arguments.seed, onResult);
  } catch (const Interrupted&) {
    return {.target = "a target that was still starting", .isInterrupted = true};
  }
}

void keepEvidence(const ConformReport& report, const Arguments& arguments) {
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
  std::set<std::string> names;
  for (const Scenario& one : cases) names.insert(one.name);
  const bool hasList = !arguments.known.empty() || !arguments.writeKnown.empty();
  if (hasList && !arguments.files.empty()) {
    for (const Scenario& one : builtInCases()) names.insert(one.name);
  }
  if (!arguments.random) cases = select(std::move(cases), selection);
  const auto [known, earlier] = readKnownLists(arguments);
  prepareOutputs(arguments, console);

  ConformReport report = runAll(arguments, console, cases, selection);
  report.shard = arguments.shard;
  for (CaseResult& result : report.results) {
    if (!arguments.files.empty()) redaction::redactReport(result);
  }
  applyKnownFailures(known, names, report);
  publish(report, arguments, console);
  keepEvidence(report, arguments);
  if (!arguments.writeKnown.empty() && !report.isInterrupted)
    writeWhole(arguments.writeKnown, knownFailuresOf(report, earlier, names));
  return exitCodeOf(report.conclusion());
}

int runServe(const Arguments& arguments, const Console& console) {
  serve(*referenceTarget(oneRelease("serve", arguments, console), readPlugins(arguments)), std::cin,
        console.out);
  return 0;
}

Confirmer confirmerFrom(const Arguments& arguments) {
  if (!arguments.confirm) return [](Findings& /*report*/) {};
  return [spec = kubeScheduler(arguments.kubeBin, arguments.featureGates),
          binaries = locateBinaries(arguments.kubeBin, arguments.etcd)](Findings& report) {
    const InterruptScope scope;
    // Without the default admission plugins, and with them.
    std::array<std::unique_ptr<Target>, 2> targets;
    try {
      for (auto* some : {&report.findings, &report.notes}) {
        for (Finding& finding : *some) {
          if (!finding.confirmable) continue;
          TargetSpec wanted = spec;
          wanted.hasAdmission = countReadyArrivals(finding.scenario) == 0;
          std::unique_ptr<Target>& target = targets.at(wanted.hasAdmission ? 1 : 0);
          if (!target) target = liveTarget(wanted, binaries);
          confirm(*target, finding);
          if (!wanted.hasAdmission)
            finding.confirmation += ", if its API server does not taint new nodes";
        }
      }
    } catch (const InputError& error) {
      report.limit({{Limitation::Kind::ConfirmationFailed, "", {error.what()}}});
    } catch (const Interrupted&) {
      report.limit({{Limitation::Kind::ConfirmationFailed, "", {"it was interrupted"}}});
    }
  };
}

}  // namespace schedcheck
