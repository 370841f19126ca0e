// The commands that run the reference: `check`, `fuzz`, `prove`, `hunt` and `replay`. Each reads
// its input, drops the fields that no plugin reads (see redaction/redactor.hpp), calls the checker,
// and publishes the report.
#include "cli/commands.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <ostream>
#include <utility>

#include "checker/check_releases.hpp"
#include "cli/confirm.hpp"
#include "cli/inputs.hpp"
#include "cli/known_failures.hpp"
#include "cli/output_folder.hpp"
#include "cli/outputs.hpp"
#include "cli/redaction/remote_reports.hpp"
#include "cli/report/timeline.hpp"
#include "cli/world_input.hpp"
#include "conformance/cases/corpus.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/reference/replay_case.hpp"
#include "model/expression/watch.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

using Clock = search::Limits::Clock;

/// The properties that --property names, or none if the flag is not given.
std::optional<PropertySet> propertiesFrom(const Arguments& arguments) {
  std::optional<PropertySet> set;
  for (const std::string& name : arguments.properties)
    set = set.value_or(0) | only(findProperty(name));
  return set;
}

/// Prints one line that counts the objects of the input that were ignored, by their kind.
void warnOfIgnored(const std::vector<std::string>& kinds, const Console& console) {
  if (kinds.empty()) return;
  std::map<std::string, int> counts;
  for (const std::string& kind : kinds) ++counts[kind];
  const auto items = mapToVector(
      counts, [](const auto& one) { return fmt::format("{} ({})", one.first, one.second); });
  console.err << "schedcheck: ignored these objects, which do not affect the result: "
              << printable(join(items)) << "\n";
}

/// The first signal stops the search, and the command goes on to print a partial report. A further
/// signal kills the process, unless it comes within a second and so may be a repeat of the first.
void onSignal(int signal) {
  static std::atomic<Clock::time_point> first;
  if (!search::isInterrupted()) {
    first = Clock::now();
    search::interrupt();
  } else if (search::secondsSince(first) > 1) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
  }
}

/// Calls `read`, which reads a command's input. Returns false if the time limit interrupted it.
bool readInTime(const search::Limits& limits, const std::function<void()>& read) {
  const ReadingDeadline deadline(limits.deadline);
  try {
    read();
    return true;
  } catch (const ReadingTimedOut&) {
    return false;
  }
}

/// The time since the command began. `limits.end` is that moment plus the time limit.
double secondsUsed(const Arguments& arguments, const search::Limits& limits) {
  return arguments.timeLimitSeconds + search::secondsSince(limits.end);
}

/// The report of a run that reached its time limit while it was still reading its input.
template <class CommandReport>
CommandReport timedOut(const Arguments& arguments, const std::vector<Release>& releases,
                       const search::Limits& limits) {
  CommandReport report;
  report.release = join(mapToVector(releases, &Release::name));
  report.limit({limitReached(search::Stop::TimeLimit, stage::reading)});
  report.statistics.stop = search::Stop::TimeLimit;
  report.seconds = secondsUsed(arguments, limits);
  if constexpr (std::is_same_v<CommandReport, ProveReport>) {
    report.bounds = arguments.bounds;
    ProofResult& proof = report.proofs.emplace_back();
    proof.name = "the input";
    proof.outcome = ProofResult::Outcome::Unknown;
    proof.limitations = report.limitations;
  } else {
    report.checked = propertiesFrom(arguments).value_or(defaultProperties);
  }
  if constexpr (std::is_same_v<CommandReport, CheckReport>) {
    report.bound = arguments.changes.value_or(defaultBound);
    report.shard = arguments.shard;
  }
  if constexpr (std::is_same_v<CommandReport, FuzzReport>) report.seed = arguments.seed;
  report.conclude({});
  return report;
}

/// Reads the plugins and the configuration that `prove` is given.
void readProofInput(const Arguments& arguments, const Console& console, ProveOptions& options) {
  options.plugins = readPlugins(arguments);
  std::vector<std::string> paths;
  for (const std::string& word : arguments.files) {
    // A word with no dot or slash is the name of a plugin. It is a path only if there is such a
    // file and no in-tree plugin has that name.
    const bool isName =
        word != "-" && word.find_first_of("./") == std::string::npos &&
        (std::ranges::count(defaultPluginNames(), word) > 0 || !std::filesystem::exists(word));
    (isName ? options.names : paths).push_back(word);
  }
  std::vector<Document> configs;
  if (!arguments.config.empty()) {
    configs.push_back(readDocuments(arguments.config).at(0));
    configs.back().required("kind").oneOf({"KubeSchedulerConfiguration"});
  }
  for (Document& document : readAll(paths, console)) {
    if (document.textOr("kind") == "KubeSchedulerConfiguration") {
      configs.push_back(std::move(document));
    } else {
      requireOwnKind(options.plugins.emplace_back(std::move(document)), "Plugin");
    }
  }
  if (configs.empty()) return;
  if (configs.size() > 1) configs[1].fail("a second scheduler configuration; give only one");
  requireAcceptedConfig(configs, options.plugins, {&options.release, 1});
  World world;
  world.config = parseConfig(configs.front());
  redact(world, options.plugins, {&options.release, 1});
  options.config = world.config;
}

ProveReport fix(const ProveOptions& options, const std::string& file) {
  ProveReport report = repairHints(options, file);
  if (const Repair& repair = report.repair.value(); repair.isProved)
    writeAtomically(file, repair.repaired);
  return report;
}

/// Does what `check`, `fuzz` and `prove` have in common. It calls `command` with the search options
/// to get a report, confirms the findings, applies the known failures, and writes all outputs.
template <class Command>
int searchAndReport(const Arguments& arguments, const Console& console,
                    const std::vector<Release>& releases, const search::Limits& limits,
                    const KnownLists& known, const Command& command,
                    const conformance::RemotePlugins* remote = nullptr) {
  prepareOutputs(arguments, console);
  const Confirmer confirm = confirmerFrom(arguments, remote);
  const conformance::InterruptScope scope(onSignal);
  auto report = [&] {
    ProgressLine progress(console);
    return command(search::Options{arguments.threads, limits, [&](const search::Statistics& now) {
                                     progress.show(
                                         fmt::format("{} states, {} transitions, depth {}",
                                                     now.states, now.transitions, now.depth));
                                   }});
  }();
  noteChoiceOfRelease(arguments, report);
  if (!search::isInterrupted()) confirm(report);
  // A run with --pod leaves out other pods, so it cannot tell that a known finding is gone.
  const SearchedIds wasSearched = arguments.pods.empty() ? idsSearchedBy(report) : noIdSearched;
  const KnownFailures list = updatedKnownFailures(report, known.earlier, wasSearched);
  applyKnownFailures(known.given, wasSearched, report);
  // A list of known findings has every id, so the findings are merged only now.
  if constexpr (requires { report.mergesCauses; }) {
    if (report.mergesCauses) mergeByCause(report.findings);
  }

  std::vector<Scenario*> scenarios;
  for (Finding& finding : findingsAndNotes(report)) {
    // A release with other gates or defects has no name that --release would take.
    if (finding.release.find(' ') == std::string::npos) finding.scenario.release = finding.release;
    scenarios.push_back(&finding.scenario);
  }
  warnOfIgnored(textsOf(report.limitations, Limitation::Effect::Ignores), console);
  publish(report, arguments, console, scenarios, releases);
  if (!arguments.writeKnown.empty() && !search::isInterrupted())
    writeKnownFailures(arguments.writeKnown, list);
  return exitCodeOf(report.verdict);
}

}  // namespace

int runCheck(const Arguments& given, const Console& console) {
  const search::Limits limits = limitsFrom(given);
  Arguments arguments = given;
  const auto remote = connect(arguments);
  if (arguments.files.empty())
    throw InputError(
        "check needs files, such as the output of `kubectl get nodes,pods -A -o yaml`");
  ReleaseChoice choice(arguments, console);
  CheckOptions options;
  options.properties = propertiesFrom(arguments);
  options.bound = arguments.changes;
  options.lag = arguments.lag.value_or(defaultLag);
  options.delays = arguments.delays;
  options.reductions = arguments.reductions;
  options.shard = arguments.shard;
  options.pods = arguments.pods;
  options.whole = arguments.whole;
  // A user who switches a defect on wants to see it.
  options.excusesCommonFaults = !arguments.allFindings && arguments.defects.empty();
  const KnownLists known = readKnownLists(arguments);
  options.isKnown = [&](const ViolationId& violationId, const std::string& workload) {
    return covers(known.given, violationId.id(), workload);
  };
  World world;
  FieldPlaces places;
  // A remote plugin has to be shown whole objects, so its report is redacted instead of its input.
  std::optional<redaction::UnreadTexts> unread;
  const bool isRead = readInTime(limits, [&] {
    options.plugins = readPlugins(arguments);
    const auto declare = [&](const std::vector<Document>& inputs) {
      if (remote) std::ranges::move(remote->declare(inputs), std::back_inserter(options.plugins));
    };
    world = readWorld(arguments.files, console, options.plugins,
                      std::bind_front(&ReleaseChoice::forNodes, &choice), declare, &places);
    const std::vector<Release>& releases = choice.releases();
    if (!remote) return redact(world, options.plugins, releases);
    std::erase(world.skippedKinds, "CustomResourceDefinition");
    unread.emplace(world, combinePlugins(options.plugins, world.plugins), releases);
  });
  const std::vector<Release>& releases = choice.releases();
  return searchAndReport(
      arguments, console, releases, limits, known,
      [&](const search::Options& search) {
        if (!isRead) return timedOut<CheckReport>(arguments, releases, limits);
        options.search = search;
        const auto run = [&] {
          // This stops a plugin's expression that is still being evaluated when the command's time
          // is up. After an interrupt, findings are shrunk for three seconds, so it waits one
          // second longer.
          const search::Limits last{.deadline = limits.end, .grace = std::chrono::seconds(4)};
          const EvaluationWatch watch([last] { return last.isExpired(); });
          CheckReport report = checkReleases(world, options, releases);
          for (Finding& finding : findingsAndNotes(report)) {
            if (!finding.assessment) continue;
            finding.assessment->locations = finding.violationId.property == Property::Invariant
                                                ? placeOfInvariant(finding)
                                                : places.of(*finding.assessment, finding.workloads);
          }
          return report;
        };
        if (!remote) return run();
        CheckReport report = remote->untilTraitsAreKnown(run);
        redaction::redactReport(report, unread.value(), releases, *remote, limits);
        return report;
      },
      remote ? &*remote : nullptr);
}

int runFuzz(const Arguments& given, const Console& console) {
  Arguments arguments = given;
  const search::Limits limits = limitsFrom(arguments);
  ReleaseChoice choice(arguments, console);
  FuzzOptions options;
  if (!arguments.defects.empty()) options.baseline = baselineFrom(arguments);
  const bool isRead = readInTime(limits, [&] {
    options.plugins = readPlugins(arguments);
    if (arguments.files.empty()) return;
    options.world = readWorld(arguments.files, console, options.plugins,
                              std::bind_front(&ReleaseChoice::forNodes, &choice));
    redact(*options.world, options.plugins, choice.releases());
  });
  const std::vector<Release>& releases = choice.releases();
  if (releases.size() > 1) throw InputError("fuzz takes one release");
  options.release = releases.front();
  options.properties = propertiesFrom(arguments);
  options.seed = arguments.seed;
  options.runs = arguments.runs;
  options.steps = arguments.steps;
  options.keepGoing = arguments.keepGoing;
  return searchAndReport(arguments, console, releases, limits, readKnownLists(arguments),
                         [&](const search::Options& search) {
                           options.search = search;
                           return isRead ? fuzz(options)
                                         : timedOut<FuzzReport>(arguments, releases, limits);
                         });
}

int runProve(const Arguments& arguments, const Console& console) {
  const search::Limits limits = limitsFrom(arguments);
  const std::vector<Release> releases{oneRelease("prove", arguments, console)};
  ProveOptions options;
  options.release = releases.front();
  options.properties = propertiesFrom(arguments).value_or(provableProperties);
  options.bounds = arguments.bounds;
  options.failFast = arguments.failFast;
  options.isExhaustive = !arguments.known.empty() || !arguments.writeKnown.empty();
  options.threads = arguments.threads;
  options.limits = limits;
  const bool isRead = readInTime(limits, [&] { readProofInput(arguments, console, options); });
  if (!arguments.smtlib.empty()) {
    prepareDirectory(arguments.smtlib);
    options.onQuery = [&](const std::string& name, const std::string& script) {
      addToFolder(arguments.smtlib, name, ".smt2", script);
    };
  }
  return searchAndReport(arguments, console, releases, limits, readKnownLists(arguments),
                         [&](const search::Options& /*search*/) {
                           if (!isRead) return timedOut<ProveReport>(arguments, releases, limits);
                           return arguments.fix.empty() ? prove(options)
                                                        : fix(options, arguments.fix);
                         });
}

int runHunt(const Arguments& arguments, const Console& console) {
  HuntOptions options{{},
                      propertiesFrom(arguments).value_or(HuntOptions().properties),
                      arguments.changes,
                      arguments.threads,
                      limitsFrom(arguments),
                      arguments.reductions};
  std::vector<Defect> wanted;
  for (const std::string& id : arguments.defects) {
    if (std::ranges::count(wanted, id, &Defect::id) == 0) wanted.push_back(findDefect(id));
  }
  if (wanted.empty()) wanted = defects();
  const bool isRead = readInTime(options.limits, [&] {
    for (const std::string& path : arguments.worlds) {
      std::vector<Release> releases = mapToVector(
          wanted, [](const Defect& defect) { return Release::baselineOf(defect).with(defect); });
      World& world = options.worlds.emplace_back(
          readWorld({path}, console, {}, [&](const auto& /*versions*/) { return releases; }));
      if (world.name.empty()) world.name = path;
      redact(world, {}, releases);
    }
  });
  if (arguments.worlds.empty()) options.worlds = shippedWorlds();
  prepareOutputs(arguments, console);

  const conformance::InterruptScope scope(onSignal);
  HuntReport report;
  if (isRead) {
    report = hunt(wanted, std::move(options));
  } else {
    report.seconds = secondsUsed(arguments, options.limits);
    for (const Defect& defect : wanted)
      report.results.push_back({defect, std::nullopt, "", {.stop = search::Stop::TimeLimit}});
  }
  std::vector<Scenario*> scenarios;
  for (HuntResult& result : report.results) {
    if (result.finding) scenarios.push_back(&result.finding->scenario);
  }
  publish(report, arguments, console, scenarios);
  return exitCodeOf(report.verdict());
}

int runReplay(const Arguments& given, const Console& console) {
  const auto started = Clock::now();
  Arguments arguments = given;
  const auto remote = connect(arguments);
  std::vector<Document> plugins = readPlugins(arguments);
  const std::vector<Document> inputs = readAll(arguments.files, console);
  selectReleasesOfScenarios(inputs, arguments);
  const std::vector<Release> releases = releasesFrom(arguments, console);
  if (remote) std::ranges::move(remote->declare(inputs), std::back_inserter(plugins));
  std::vector<Scenario> scenarios;
  for (const Document& document : inputs) {
    requireAcceptedConfig({&document, 1}, plugins, releases);
    Scenario& scenario = scenarios.emplace_back(conformance::parseCase(document));
    scenario.plugins = combinePlugins(plugins, scenario.plugins);
    if (!remote) redaction::Redactor(scenario, releases).redact(scenario);
  }
  prepareOutputs(arguments, console);

  ReplayReport report;
  report.releases = mapToVector(releases, &Release::name);
  report.releaseReason = releaseReasonOf(arguments);
  for (const Scenario& scenario : scenarios) {
    report.results.push_back(replayReleases(releases, [&](const Release& release) {
      return remote ? conformance::replayCase(release, scenario, *remote)
                    : conformance::replayCase(release, scenario);
    }));
    if (remote) redaction::redactReport(report.results.back(), scenario, releases, *remote);
    if (arguments.html.empty()) continue;
    const auto release = std::ranges::find(releases, report.results.back().release, &Release::name);
    const bool hasTimeline =
        !remote && scenario.level == Level::Cluster && release != releases.end();
    report.timelines.push_back(hasTimeline ? timelineOf(*release, scenario) : Value());
  }
  report.seconds = search::secondsSince(started);
  publish(report, arguments, console);
  return exitCodeOf(report.verdict());
}

}  // namespace schedcheck
