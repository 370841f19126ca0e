#include "cli/commands.hpp"

#include <fmt/format.h>

#include <map>
#include <ostream>

#include "cli/output.hpp"
#include "cli/report.hpp"
#include "model/json.hpp"

namespace schedcheck {
namespace {

using Clock = search::Limits::Clock;

Release releaseFrom(const Arguments& arguments) {
  Release release = Release::named(arguments.release.empty() ? defaultRelease : arguments.release);
  if (!arguments.baselineOf.empty()) {
    release = Release::baselineOf(findDefect(arguments.baselineOf));
  } else if (arguments.release.empty() && !arguments.defects.empty()) {
    release = Release::baselineOf(findDefect(arguments.defects.front()));
  }
  for (const std::string& id : arguments.defects) release = release.with(findDefect(id));
  return release.withGates(arguments.featureGates);
}

/// The flags that select the same release again. All of them have been checked to be plain words.
std::string releaseFlags(const Arguments& arguments) {
  std::string flags;
  const auto add = [&](const char* flag, std::string value) {
    std::erase_if(value, [](unsigned char letter) { return std::isspace(letter) != 0; });
    if (!value.empty()) flags += fmt::format("{} {} ", flag, value);
  };
  add("--release", arguments.release);
  add("--baseline-of", arguments.baselineOf);
  for (const std::string& id : arguments.defects) add("--defect", id);
  add("--feature-gates", arguments.featureGates);
  return flags;
}

std::vector<Document> readAll(const std::vector<std::string>& paths) {
  std::vector<Document> all;
  for (const std::string& path : paths)
    std::ranges::move(readDocuments(path), std::back_inserter(all));
  return all;
}

std::vector<Document> readPlugins(const Arguments& arguments) {
  std::vector<Document> plugins = readAll(arguments.plugins);
  for (const Document& plugin : plugins) requireOwnKind(plugin, "Plugin");
  return plugins;
}

void prepareOutputs(const Arguments& arguments) {
  if (!arguments.out.empty()) prepareDirectory(arguments.out);
  if (!arguments.junit.empty())
    prepareDirectory(std::filesystem::absolute(arguments.junit).parent_path());
}

/// The report goes to the screen first, so that a file that cannot be written does not lose it.
template <class Report>
void publish(const Report& report, const Arguments& arguments, const Console& console) {
  const TextOptions options{arguments.out, releaseFlags(arguments), arguments.listChanges,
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

}  // namespace

int runCheck(const Arguments& arguments, const Console& console) {
  CheckOptions options;
  options.search.limits = {
      Clock::now() + std::chrono::duration_cast<Clock::duration>(
                         std::chrono::duration<double>(arguments.timeLimitSeconds)),
      arguments.memoryLimitBytes};
  options.search.threads = arguments.threads;
  options.release = releaseFrom(arguments);
  options.plugins = readPlugins(arguments);
  options.bound = arguments.changes;
  options.lag = arguments.lag.value_or(defaultLag);
  options.reductions = !arguments.noReductions;
  for (const std::string& name : arguments.properties) {
    options.properties = options.properties.value_or(0) | only(findProperty(name));
  }
  World world = parseWorld(readAll(arguments.files));
  prepareOutputs(arguments);

  ProgressLine progress(console);
  options.search.progress = [&](const search::Statistics& statistics) {
    progress.show(statistics);
  };
  const CheckReport report = check(std::move(world), options);
  progress.clear();

  warnOfPassedOver(report.passedOver, console);
  publish(report, arguments, console);
  for (const auto* findings : {&report.findings, &report.notes}) {
    for (const Finding& finding : *findings) {
      if (arguments.out.empty()) break;
      writeWhole(std::filesystem::path(arguments.out) / (finding.scenario.name + ".json"),
                 indentedJson(toValue(finding.scenario)) + "\n");
    }
  }
  return exitCodeOf(report.conclusion);
}

int runReplay(const Arguments& arguments, const Console& console) {
  const auto started = Clock::now();
  const Release release = releaseFrom(arguments);
  const std::vector<Document> plugins = readPlugins(arguments);
  std::vector<Scenario> scenarios;
  for (const Document& document : readAll(arguments.files)) {
    validate(scenarios.emplace_back(parseScenario(document)));
  }
  prepareOutputs(arguments);

  ReplayReport report{release.name(), {}, 0};
  for (const Scenario& scenario : scenarios) {
    const Setup setup(release, scenario.config, combinePlugins(plugins, scenario.plugins));
    report.results.push_back(replay(setup, scenario));
  }
  report.seconds = std::chrono::duration<double>(Clock::now() - started).count();
  publish(report, arguments, console);
  return exitCodeOf(report.conclusion());
}

}  // namespace schedcheck
