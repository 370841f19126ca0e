#include "cli/commands.hpp"

#include <fmt/format.h>

#include <map>
#include <ostream>
#include <utility>

#include "checker/across.hpp"
#include "cli/output.hpp"
#include "cli/report.hpp"
#include "model/json.hpp"

namespace schedcheck {
namespace {

using Clock = search::Limits::Clock;

/// Without --release, --defect goes over its baseline.
std::optional<Release> baselineFrom(const Arguments& arguments) {
  if (!arguments.releases.empty() || (arguments.baselineOf.empty() && arguments.defects.empty()))
    return std::nullopt;
  const std::string& id =
      arguments.baselineOf.empty() ? arguments.defects.front() : arguments.baselineOf;
  return Release::baselineOf(findDefect(id)).withGates(arguments.featureGates);
}

/// Among several releases, a gate is set in those that have it.
std::vector<Release> releasesFrom(const Arguments& arguments, const Console& console) {
  std::vector<Release> releases;
  if (const auto baseline = baselineFrom(arguments)) {
    releases.push_back(*baseline);
  } else {
    const auto names =
        expandReleases(arguments.releases.empty() ? defaultRelease : join(arguments.releases));
    std::map<std::string, std::vector<std::string>> lacking;
    for (const std::string& name : names) {
      std::vector<std::string> passedOver;
      releases.push_back(Release::named(name).withGates(arguments.featureGates, &passedOver));
      for (const std::string& setting : passedOver) lacking[setting].push_back(name);
    }
    for (const auto& [setting, where] : lacking) {
      if (where.size() == names.size()) Release::named(where.back()).withGates(setting);
      console.err << "schedcheck: " << setting << " cannot be set in " << join(where) << "\n";
    }
  }
  for (Release& release : releases) {
    for (const std::string& id : arguments.defects) release = release.with(findDefect(id));
  }
  return releases;
}

/// By the name of each release, the flags that select it again.
std::map<std::string, std::string> flagsFor(const std::vector<Release>& releases,
                                            const Arguments& arguments) {
  std::map<std::string, std::string> all;
  for (const Release& release : releases) {
    // All of these have been checked to be plain words.
    std::string& flags = all[release.name()];
    if (!arguments.releases.empty())
      flags += "--release " + release.name().substr(0, release.name().find(' ')) + " ";
    if (!arguments.baselineOf.empty()) flags += "--baseline-of " + arguments.baselineOf + " ";
    for (const std::string& id : arguments.defects) flags += "--defect " + id + " ";
    if (!release.gates().empty()) flags += "--feature-gates " + join(release.gates(), ",") + " ";
  }
  return all;
}

std::optional<PropertySet> propertiesFrom(const Arguments& arguments) {
  std::optional<PropertySet> set;
  for (const std::string& name : arguments.properties)
    set = set.value_or(0) | only(findProperty(name));
  return set;
}

search::Limits limitsFrom(const Arguments& arguments) {
  const std::chrono::duration<double> seconds(arguments.timeLimitSeconds);
  return {Clock::now() + std::chrono::duration_cast<Clock::duration>(seconds),
          arguments.memoryLimitBytes};
}

std::vector<Document> readAll(const std::vector<std::string>& paths) {
  std::vector<Document> all;
  for (const std::string& path : paths)
    std::ranges::move(readDocuments(path), std::back_inserter(all));
  return all;
}

std::vector<Document> readPlugins(const Arguments& arguments) {
  std::vector<Document> plugins = readAll(arguments.plugins);
  for (const Document& plugin : plugins) {
    requireOwnKind(plugin, "Plugin");
    declareKinds(plugin);
  }
  return plugins;
}

void prepareOutputs(const Arguments& arguments) {
  if (!arguments.out.empty()) prepareDirectory(arguments.out);
  if (!arguments.junit.empty())
    prepareDirectory(std::filesystem::absolute(arguments.junit).parent_path());
}

/// The report goes to the screen first, so that a file that cannot be written does not lose it.
template <class Report>
void publish(const Report& report, const Arguments& arguments, const Console& console,
             const std::vector<Release>& releases = {}) {
  const TextOptions options{arguments.out, flagsFor(releases, arguments), arguments.listChanges,
                            arguments.verbose};
  console.out << (arguments.json ? indentedJson(toValue(report)) + "\n" : toText(report, options))
              << std::flush;
  if (!arguments.junit.empty()) writeWhole(arguments.junit, toJUnit(report));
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

/// One line on a terminal, rewritten in place and cleared at the end.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console) : console_(console) {}

  void show(const search::Statistics& statistics) {
    if (!console_.interactive || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    console_.err << fmt::format("\r\x1b[K{} states, {} transitions, depth {}", statistics.states,
                                statistics.transitions, statistics.depth)
                 << std::flush;
  }

  void clear() const {
    if (console_.interactive) console_.err << "\r\x1b[K" << std::flush;
  }

 private:
  const Console& console_;
  Clock::time_point next_;
};

void save(const Scenario& scenario, const Arguments& arguments) {
  if (arguments.out.empty()) return;
  writeWhole(std::filesystem::path(arguments.out) / (scenario.name + ".json"),
             indentedJson(toValue(scenario)) + "\n");
}

/// Runs `check`, `fuzz` or `prove`, which is given the options of its search.
template <class Command>
int find(const Arguments& arguments, const Console& console, const std::vector<Release>& releases,
         const search::Limits& limits, const Command& command) {
  prepareOutputs(arguments);
  ProgressLine progress(console);
  const auto report =
      command(search::Options{arguments.threads, limits, [&](const search::Statistics& statistics) {
                                progress.show(statistics);
                              }});
  progress.clear();

  warnOfPassedOver(report.passedOver, console);
  publish(report, arguments, console, releases);
  for (const Finding& finding : report.findings) save(finding.scenario, arguments);
  for (const Finding& note : report.notes) save(note.scenario, arguments);
  return exitCodeOf(report.conclusion);
}

}  // namespace

int runCheck(const Arguments& arguments, const Console& console) {
  const search::Limits limits = limitsFrom(arguments);
  const std::vector<Release> releases = releasesFrom(arguments, console);
  CheckOptions options;
  options.plugins = readPlugins(arguments);
  options.properties = propertiesFrom(arguments);
  options.bound = arguments.changes;
  options.lag = arguments.lag.value_or(defaultLag);
  options.reductions = !arguments.noReductions;
  const World world = parseWorld(readAll(arguments.files));
  return find(arguments, console, releases, limits, [&](const search::Options& search) {
    options.search = search;
    return checkAcross(world, options, releases);
  });
}

int runFuzz(const Arguments& arguments, const Console& console) {
  const search::Limits limits = limitsFrom(arguments);
  const std::vector<Release> releases = releasesFrom(arguments, console);
  if (releases.size() > 1) throw InputError("fuzz takes one release");
  FuzzOptions options;
  options.release = releases.front();
  if (!arguments.defects.empty()) options.baseline = baselineFrom(arguments);
  options.plugins = readPlugins(arguments);
  if (!arguments.files.empty()) options.world = parseWorld(readAll(arguments.files));
  options.properties = propertiesFrom(arguments);
  options.seed = arguments.seed;
  options.runs = arguments.runs;
  options.steps = arguments.steps;
  options.keepGoing = arguments.keepGoing;
  return find(arguments, console, releases, limits, [&](const search::Options& search) {
    options.search = search;
    return fuzz(options);
  });
}

int runProve(const Arguments& arguments, const Console& console) {
  const search::Limits limits = limitsFrom(arguments);
  const std::vector<Release> releases = releasesFrom(arguments, console);
  if (releases.size() > 1) throw InputError("prove takes one release");
  ProveOptions options;
  options.release = releases.front();
  options.plugins = readPlugins(arguments);
  options.properties = propertiesFrom(arguments).value_or(provableProperties);
  options.bounds = arguments.bounds;
  options.failFast = arguments.failFast;
  options.threads = arguments.threads;
  options.limits = limits;
  std::vector<std::string> paths;
  for (const std::string& word : arguments.files) {
    // A word with no dot or slash names a file only if it is no in-tree plugin and the file is
    // there.
    const bool isName =
        word != "-" && word.find_first_of("./") == std::string::npos &&
        (std::ranges::count(defaultPluginNames(), word) > 0 || !std::filesystem::exists(word));
    (isName ? options.names : paths).push_back(word);
  }
  if (!arguments.config.empty())
    options.config = parseConfig(readDocuments(arguments.config).at(0));
  for (Document& document : readAll(paths)) {
    if (document.textOr("kind") != "KubeSchedulerConfiguration") {
      requireOwnKind(options.plugins.emplace_back(std::move(document)), "Plugin");
    } else if (std::exchange(options.config, parseConfig(document))) {
      document.fail("a second scheduler configuration");
    }
  }
  if (!arguments.smtlib.empty()) {
    prepareDirectory(arguments.smtlib);
    options.onQuery = [&](const std::string& name, const std::string& script) {
      writeWhole(std::filesystem::path(arguments.smtlib) / (name + ".smt2"), script);
    };
  }
  return find(arguments, console, releases, limits,
              [&](const search::Options& /*search*/) { return prove(options); });
}

int runHunt(const Arguments& arguments, const Console& console) {
  HuntOptions options{{},
                      propertiesFrom(arguments).value_or(defaultProperties),
                      arguments.changes,
                      arguments.threads,
                      limitsFrom(arguments)};
  std::vector<Defect> wanted;
  for (const std::string& id : arguments.defects) {
    if (std::ranges::count(wanted, id, &Defect::id) == 0) wanted.push_back(findDefect(id));
  }
  for (const std::string& path : arguments.worlds) {
    World& world = options.worlds.emplace_back(parseWorld(readDocuments(path)));
    if (world.name.empty()) world.name = path;
  }
  if (options.worlds.empty()) options.worlds = shippedWorlds();
  prepareOutputs(arguments);

  const HuntReport report = hunt(wanted.empty() ? defects() : wanted, std::move(options));
  publish(report, arguments, console);
  for (const HuntResult& result : report.results) {
    if (result.finding) save(result.finding->scenario, arguments);
  }
  return exitCodeOf(report.conclusion());
}

int runReplay(const Arguments& arguments, const Console& console) {
  const auto started = Clock::now();
  const std::vector<Release> releases = releasesFrom(arguments, console);
  const std::vector<Document> plugins = readPlugins(arguments);
  std::vector<Scenario> scenarios;
  for (const Document& document : readAll(arguments.files)) {
    Scenario& scenario = scenarios.emplace_back(parseScenario(document));
    scenario.plugins = combinePlugins(plugins, scenario.plugins);
    validate(scenario);
  }
  prepareOutputs(arguments);

  ReplayReport report;
  for (const Release& release : releases) report.releases.push_back(release.name());
  for (const Scenario& scenario : scenarios)
    report.results.push_back(replayAcross(scenario, releases));
  report.seconds = search::secondsSince(started);
  publish(report, arguments, console);
  return exitCodeOf(report.conclusion());
}

}  // namespace schedcheck
