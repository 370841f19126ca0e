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
#include "support/embedded.hpp"

namespace schedcheck {
namespace {

using namespace conformance;

/// A case on a `quiet` target mostly waits, so a core can serve several at once.
constexpr unsigned jobsPerCore = 7;
constexpr unsigned mostJobsByDefault = 16;

/// Returns nothing for an adapter.
std::optional<TargetSpec> specOf(const Arguments& arguments) {
  if (!arguments.adapter.empty()) return std::nullopt;
  if (!arguments.target.empty())
    return readTarget(arguments.target, {arguments.checkout, arguments.kubeBin});
  if (!arguments.kubeBin.empty()) return kubeScheduler(arguments.kubeBin, arguments.featureGates);
  throw InputError("conform needs a target: --kube-bin DIR, --target FILE or --adapter CMD");
}

unsigned jobsFor(const Arguments& arguments, const std::optional<TargetSpec>& spec) {
  if (arguments.jobs || !spec || !spec->isParallel) return arguments.jobs.value_or(1);
  return std::min(arguments.threads * (spec->hasBarrier ? 1 : jobsPerCore), mostJobsByDefault);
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

/// Returns the release with which --random compares the target. A scheduler that is not built from
/// kube-scheduler has none, unless a flag names one.
std::optional<Release> releaseFor(Arguments arguments, const std::optional<TargetSpec>& spec,
                                  const Console& console) {
  if (spec && !spec->hasBarrier && !arguments.selectsRelease()) return std::nullopt;
  const std::string version = spec ? spec->version : "";
  selectReleaseOf({version}, "the scheduler reports", arguments);
  const bool isKubeScheduler = spec && arguments.target.empty();
  if (!arguments.unmodelledVersion.empty() || (isKubeScheduler && !arguments.selectsRelease())) {
    throw InputError("the scheduler reports " +
                     (version.empty() ? "no version" : version + ", which is not modelled") +
                     "; say with --release which release to compare it with");
  }
  Release release = oneRelease("conform", arguments, console);
  // The report names both. It is worth a warning only if they differ.
  if (const std::string reason = releaseReasonOf(arguments);
      !reason.empty() && release.row().version() != version)
    console.err << "schedcheck: comparing with " << release.name() << ", since " << reason << "\n";
  return release;
}

/// Writes to --out the logs of a case that failed or was inconclusive. A random scenario is written
/// too, since it exists nowhere else.
void saveFailure(CaseResult& result, const Arguments& arguments) {
  if (arguments.out.empty() || !result.isFailedOrUndecided()) return;
  const auto add = [&](const std::string& what, const std::string& name, const char* extension,
                       const std::string& text) {
    if (text.empty()) return;
    result.savedFiles.emplace_back(
        what, fileFor(arguments.out, freeName(arguments.out, name, extension), extension));
    addToFolder(arguments.out, name, extension, text);
  };
  const std::string& name = result.scenario.name;
  if (arguments.random)
    add("The scenario", name, ".json", indentedJson(toValue(result.scenario)) + "\n");
  add("The target's log", name, ".log", result.log);
  for (const auto& [companion, log] : result.companionLogs)
    add("The log of " + companion, fmt::format("{}-{}", name, companion), ".log", log);
}

/// Tells of each case as it finishes. A terminal gets one line that is rewritten, and keeps only
/// the cases that went wrong. A real scheduler is slow, so a file gets a line for each case that it
/// ran.
class CaseProgress {
 public:
  CaseProgress(const Console& console, std::size_t total, bool isSlow)
      : console_(console), line_(console), total_(total), isSlow_(isSlow) {}

  void show(const CaseResult& result) {
    const std::string text =
        fmt::format("{} of {}: {} {}", ++done_, total_,
                    result.isKnown ? "known" : nameOf(result.outcome), result.scenario.name);
    const bool stays = console_.interactive ? result.isFailedOrUndecided() && !result.isKnown
                                            : result.outcome != Outcome::Unsupported;
    if (!isSlow_ || !stays) return line_.show(text);
    console_.err << (console_.interactive ? "\r\x1b[K" : "schedcheck: ") << printable(text) << "\n"
                 << std::flush;
  }

 private:
  const Console& console_;
  ProgressLine line_;
  std::size_t total_;
  bool isSlow_;
  std::size_t done_ = 0;
};

void dropUnknownCases(KnownFailures& list, const std::set<std::string>& names,
                      const Console& console) {
  std::erase_if(list, [&](const auto& entry) {
    if (names.contains(entry.first)) return false;
    console.err << printable(fmt::format(
                       "schedcheck: removing {}, which is not a built-in case; its reason was: {}",
                       quote(entry.first), entry.second.reason))
                << "\n";
    return true;
  });
}

ConformReport runAll(const Arguments& arguments, const Console& console,
                     const std::optional<TargetSpec>& spec, const std::vector<Scenario>& cases,
                     const Selection& selection, const KnownLists& known) {
  CaseProgress progress(
      console, arguments.random ? selection.shard.shareOf(*arguments.random) : cases.size(),
      spec.has_value());
  const auto onResult = [&](CaseResult& result) {
    if (!arguments.files.empty()) redaction::redactReport(result);
    saveFailure(result, arguments);
    markIfKnown(known.given, result);
    progress.show(result);
  };
  const auto start = [&] {
    return spec ? liveTarget(*spec, locateBinaries(arguments.kubeBin, arguments.etcd))
                : adapterTarget(arguments.adapter, arguments.timeoutSeconds);
  };
  const RunOptions options{onResult, jobsFor(arguments, spec), start, arguments.threads};
  std::set<std::string> listed;
  for (const KnownFailures* list : {&known.given, &known.earlier}) {
    for (const auto& [name, entry] : *list) listed.insert(name);
  }
  const InterruptScope scope;
  try {
    const std::unique_ptr<Target> target = start();
    if (!arguments.random) return runCases(*target, cases, options, listed);
    return runRandom(*target, releaseFor(arguments, spec, console), selection, *arguments.random,
                     arguments.seed, options);
  } catch (const Interrupted&) {
    return {.target = "a target that was still starting", .isInterrupted = true};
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
  if (!arguments.files.empty()) {
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with("corpus/scenarios/"))
        names.insert(std::filesystem::path(file.path).stem());
    }
  }
  if (!arguments.random) cases = selectCases(std::move(cases), selection);
  const std::optional<TargetSpec> spec = specOf(arguments);
  const KnownLists known = readKnownLists(
      arguments, spec && !arguments.random ? spec->knownFailures : std::vector<Document>());
  Arguments guarded = arguments;
  if (spec) {
    std::ranges::copy(spec->files, std::back_inserter(guarded.files));
    if (guarded.known.empty()) guarded.known = spec->knownFile;
  }
  prepareOutputs(guarded, console);

  ConformReport report = runAll(arguments, console, spec, cases, selection, known);
  report.shard = arguments.shard;
  report.stale = staleEntries(known.given, names, report);
  publish(report, arguments, console);
  if (!arguments.writeKnown.empty() && !report.isInterrupted) {
    KnownFailures list = updatedKnownFailures(report, known.earlier);
    // A run of the user's own files cannot tell that a case does not exist in another file.
    if (arguments.files.empty()) dropUnknownCases(list, names, console);
    writeKnownFailures(arguments.writeKnown, list);
  }
  return exitCodeOf(report.verdict());
}

int runServe(const Arguments& arguments, const Console& console) {
  serve(*referenceTarget(oneRelease("serve", arguments, console), readPlugins(arguments)), std::cin,
        console.out);
  return 0;
}

}  // namespace schedcheck
