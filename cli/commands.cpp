#include "cli/commands.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <ostream>
#include <utility>

#include "cli/inputs.hpp"
#include "cli/known_failures.hpp"
#include "cli/output_folder.hpp"
#include "cli/redaction/remote_reports.hpp"
#include "cli/report/timeline.hpp"
#include "conformance/cases/corpus.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/reference/replay_case.hpp"
#include "model/expression/watch.hpp"
#include "model/scheduler_config/acceptance.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

using Clock = search::Limits::Clock;

std::optional<PropertySet> propertiesFrom(const Arguments& arguments) {
  std::optional<PropertySet> set;
  for (const std::string& name : arguments.properties)
    set = set.value_or(0) | only(findProperty(name));
  return set;
}

search::Limits limitsFrom(const Arguments& arguments) {
  const std::chrono::duration<double> seconds(arguments.timeLimitSeconds);
  return search::Limits::ofCommand(std::chrono::duration_cast<Clock::duration>(seconds),
                                   arguments.memoryLimitBytes);
}

void warnOfPassedOver(const std::vector<std::string>& kinds, const Console& console) {
  std::map<std::string, int> counts;
  for (const std::string& kind : kinds) ++counts[kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} ({})", kind, count));
  if (parts.empty()) return;
  console.err << "schedcheck: passed over, since they play no part: " << printable(join(parts))
              << "\n";
}

/// The first signal ends the search, and a partial report follows. Another, once the user has had
/// time to see that, ends the process.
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

/// Fails unless kube-scheduler would start, in each release, with the inputs' configuration.
void requireAcceptedConfig(std::span<const Document> inputs, const std::vector<Document>& plugins,
                           std::span<const Release> releases) {
  std::vector<int> minors;
  for (const Release& release : releases) minors.push_back(release.minor());
  scheduler_config::requireAllAccepted(inputs, plugins, minors);
}

/// `declare` may add to the plugins.
World readWorld(const std::vector<std::string>& paths, const Console& console,
                const std::vector<Document>& plugins, std::span<const Release> releases,
                const std::function<void(const std::vector<Document>&)>& declare = {}) {
  WorldReader reader;
  const std::vector<Document> rest =
      readAll(paths, console, std::bind_front(&WorldReader::take, &reader),
              {"KnownFailures", "Scenario", "Target"});
  if (declare) declare(rest);
  requireAcceptedConfig(rest, plugins, releases);
  return reader.finish(rest);
}

/// From here on the world has no field that its plugins and the given ones cannot read.
void redact(World& world, const std::vector<Document>& plugins, std::span<const Release> releases) {
  redaction::Redactor(world, combinePlugins(plugins, world.plugins), releases).redact(world);
}

/// Runs the code that reads a command's input. False if the time limit was reached first.
bool readInTime(const search::Limits& limits, const std::function<void()>& read) {
  const ReadingDeadline deadline(limits.deadline);
  try {
    read();
    return true;
  } catch (const ReadingTimedOut&) {
    return false;
  }
}

/// The report of a run whose time ran out before it had read its input.
template <class Report>
Report timedOut(const Arguments& arguments, const std::vector<Release>& releases,
                const search::Limits& limits) {
  Report report;
  std::vector<std::string> names;
  names.reserve(releases.size());
  for (const Release& release : releases) names.push_back(release.name());
  report.release = join(names);
  report.limit({limitReached(search::Stop::TimeLimit, stage::reading)});
  report.statistics.stop = search::Stop::TimeLimit;
  report.seconds = arguments.timeLimitSeconds + search::secondsSince(limits.end);
  if constexpr (std::is_same_v<Report, ProveReport>) {
    report.bounds = arguments.bounds;
    Proof& proof = report.proofs.emplace_back();
    proof.name = "the input";
    proof.outcome = Proof::Outcome::Unknown;
    proof.limitations = report.limitations;
  } else {
    report.checked = propertiesFrom(arguments).value_or(defaultProperties);
  }
  if constexpr (std::is_same_v<Report, CheckReport>) {
    report.bound = arguments.changes.value_or(defaultBound);
    report.shard = arguments.shard;
  }
  if constexpr (std::is_same_v<Report, FuzzReport>) report.seed = arguments.seed;
  report.conclude({});
  return report;
}

/// Reads the plugins and the configuration that `prove` is given.
void readProofInput(const Arguments& arguments, const Console& console, ProveOptions& options) {
  options.plugins = readPlugins(arguments);
  std::vector<std::string> paths;
  for (const std::string& word : arguments.files) {
    // A word with no dot or slash names a file only if it is no in-tree plugin and the file is
    // there.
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
  if (configs.size() > 1) configs[1].fail("a second scheduler configuration");
  requireAcceptedConfig(configs, options.plugins, {&options.release, 1});
  World world;
  world.config = parseConfig(configs.front());
  redact(world, options.plugins, {&options.release, 1});
  options.config = world.config;
}

/// Runs `check`, `fuzz` or `prove`, which is given the options of its search.
template <class Command>
int find(const Arguments& arguments, const Console& console, const std::vector<Release>& releases,
         const search::Limits& limits, const KnownLists& known, const Command& command) {
  prepareOutputs(arguments, console);
  const Confirmer confirm = confirmerFrom(arguments);
  const conformance::InterruptScope scope(onSignal);
  auto report = [&] {
    ProgressLine progress(console);
    return command(search::Options{arguments.threads, limits, [&](const search::Statistics& now) {
                                     progress.show(
                                         fmt::format("{} states, {} transitions, depth {}",
                                                     now.states, now.transitions, now.depth));
                                   }});
  }();
  if (!search::isInterrupted()) confirm(report);
  const Sought sought = arguments.pods.empty() ? soughtBy(report) : neverSought;
  const std::string list = knownFailuresOf(report, known.earlier, sought);
  applyKnownFailures(known.given, sought, report);

  std::vector<Scenario*> scenarios;
  for (auto* some : {&report.findings, &report.notes}) {
    for (Finding& finding : *some) scenarios.push_back(&finding.scenario);
  }
  nameFiles(scenarios, arguments);

  warnOfPassedOver(textsOf(report.limitations, Limitation::Effect::Ignores), console);
  publish(report, arguments, console, releases);
  for (const Scenario* scenario : scenarios) save(*scenario, arguments);
  if (!arguments.writeKnown.empty() && !search::isInterrupted())
    writeWhole(arguments.writeKnown, list);
  return exitCodeOf(report.conclusion);
}

}  // namespace

int runCheck(const Arguments& given, const Console& console) {
  const search::Limits limits = limitsFrom(given);
  Arguments arguments = given;
  const auto remote = connect(arguments);
  if (arguments.files.empty())
    throw InputError("check needs files, such as `kubectl get nodes,pods -A -o yaml` writes");
  const std::vector<Release> releases = releasesFrom(arguments, console);
  CheckOptions options;
  options.properties = propertiesFrom(arguments);
  options.bound = arguments.changes;
  options.lag = arguments.lag.value_or(defaultLag);
  options.reductions = arguments.reductions;
  options.shard = arguments.shard;
  options.pods = arguments.pods;
  options.whole = arguments.whole;
  const KnownLists known = readKnownLists(arguments);
  options.isKnown = [&](const ViolationId& diagnosis, const std::string& workload) {
    return covers(known.given, diagnosis.id(), workload);
  };
  World world;
  // A remote plugin has to be shown whole objects, so its report is redacted instead of its input.
  std::optional<redaction::UnreadTexts> unread;
  const bool isRead = readInTime(limits, [&] {
    options.plugins = readPlugins(arguments);
    const auto declare = [&](const std::vector<Document>& inputs) {
      if (remote) std::ranges::move(remote->declare(inputs), std::back_inserter(options.plugins));
    };
    world = readWorld(arguments.files, console, options.plugins, releases, declare);
    if (!remote) return redact(world, options.plugins, releases);
    std::erase(world.passedOver, "CustomResourceDefinition");
    unread.emplace(world, combinePlugins(options.plugins, world.plugins), releases);
  });
  return find(arguments, console, releases, limits, known, [&](const search::Options& search) {
    if (!isRead) return timedOut<CheckReport>(arguments, releases, limits);
    options.search = search;
    const auto run = [&] {
      // After an interrupt, findings get three seconds.
      const search::Limits last{.deadline = limits.end, .grace = std::chrono::seconds(4)};
      const EvaluationWatch watch([last] { return last.isExpired(); });
      return checkReleases(world, options, releases);
    };
    if (!remote) return run();
    CheckReport report = remote->untilHabitsAreKnown(run);
    redaction::redactReport(report, unread.value(), releases, *remote, limits);
    return report;
  });
}

int runFuzz(const Arguments& arguments, const Console& console) {
  const search::Limits limits = limitsFrom(arguments);
  const std::vector<Release> releases{oneRelease("fuzz", arguments, console)};
  FuzzOptions options;
  options.release = releases.front();
  if (!arguments.defects.empty()) options.baseline = baselineFrom(arguments);
  const bool isRead = readInTime(limits, [&] {
    options.plugins = readPlugins(arguments);
    if (arguments.files.empty()) return;
    options.world = readWorld(arguments.files, console, options.plugins, releases);
    redact(*options.world, options.plugins, releases);
  });
  options.properties = propertiesFrom(arguments);
  options.seed = arguments.seed;
  options.runs = arguments.runs;
  options.steps = arguments.steps;
  options.keepGoing = arguments.keepGoing;
  return find(arguments, console, releases, limits, readKnownLists(arguments),
              [&](const search::Options& search) {
                options.search = search;
                return isRead ? fuzz(options) : timedOut<FuzzReport>(arguments, releases, limits);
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
  options.threads = arguments.threads;
  options.limits = limits;
  const bool isRead = readInTime(limits, [&] { readProofInput(arguments, console, options); });
  if (!arguments.smtlib.empty()) {
    prepareDirectory(arguments.smtlib);
    options.onQuery = [&](const std::string& name, const std::string& script) {
      addToFolder(arguments.smtlib, name, ".smt2", script);
    };
  }
  return find(arguments, console, releases, limits, readKnownLists(arguments),
              [&](const search::Options& /*search*/) {
                return isRead ? prove(options) : timedOut<ProveReport>(arguments, releases, limits);
              });
}

int runHunt(const Arguments& arguments, const Console& console) {
  HuntOptions options{{},
                      propertiesFrom(arguments).value_or(defaultProperties),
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
      std::vector<Release> releases;
      releases.reserve(wanted.size());
      for (const Defect& defect : wanted)
        releases.push_back(Release::baselineOf(defect).with(defect));
      World& world = options.worlds.emplace_back(readWorld({path}, console, {}, releases));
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
    report.seconds = arguments.timeLimitSeconds + search::secondsSince(options.limits.deadline);
    for (const Defect& defect : wanted) {
      report.results.push_back({defect, std::nullopt, "", {}});
      report.results.back().statistics.stop = search::Stop::TimeLimit;
    }
  }
  std::vector<Scenario*> scenarios;
  for (HuntResult& result : report.results) {
    if (result.finding) scenarios.push_back(&result.finding->scenario);
  }
  nameFiles(scenarios, arguments);
  publish(report, arguments, console);
  for (const Scenario* scenario : scenarios) save(*scenario, arguments);
  return exitCodeOf(report.conclusion());
}

int runReplay(const Arguments& given, const Console& console) {
  const auto started = Clock::now();
  Arguments arguments = given;
  const auto remote = connect(arguments);
  const std::vector<Release> releases = releasesFrom(arguments, console);
  std::vector<Document> plugins = readPlugins(arguments);
  const std::vector<Document> inputs = readAll(arguments.files, console);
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
  for (const Release& release : releases) report.releases.push_back(release.name());
  for (const Scenario& scenario : scenarios) {
    report.results.push_back(replayReleases(releases, [&](const Release& release) {
      return remote ? conformance::replayCase(release, scenario, *remote)
                    : conformance::replayCase(release, scenario);
    }));
    if (remote) redaction::redactReport(report.results.back(), scenario, releases, *remote);
    if (arguments.html.empty()) continue;
    const auto release = std::ranges::find(releases, report.results.back().release, &Release::name);
    const bool isOwn = !remote && scenario.level == Level::Cluster && release != releases.end();
    report.timelines.push_back(isOwn ? timelineOf(*release, scenario) : Value());
  }
  report.seconds = search::secondsSince(started);
  publish(report, arguments, console);
  return exitCodeOf(report.conclusion());
}

}  // namespace schedcheck
