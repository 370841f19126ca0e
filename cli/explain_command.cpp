// The command `explain`.
#include "cli/outputs.hpp"
#include "cli/report/explanation.hpp"
#include "cli/world_input.hpp"
#include "conformance/cases/corpus.hpp"

namespace schedcheck {

int runExplain(const Arguments& given, const Console& console) {
  const auto started = search::Limits::Clock::now();
  Arguments arguments = given;
  ReleaseChoice choice(arguments, console);
  ExplainOptions options;
  options.plugins = readPlugins(arguments);
  World world = readWorld(arguments.files, console, options.plugins,
                          std::bind_front(&ReleaseChoice::forNodes, &choice));
  if (choice.releases().size() > 1) throw InputError("explain takes one release");
  options.release = choice.releases().front();
  options.pods = arguments.pods;
  options.lastRejectors = lastRejectorsIn(world);
  options.cases = conformance::builtInCases;
  options.search.threads = arguments.threads;
  options.search.limits = limitsFrom(arguments);
  redact(world, options.plugins, choice.releases());
  prepareOutputs(arguments, console);

  ExplainReport report = explain(std::move(world), options);
  noteChoiceOfRelease(arguments, report);
  report.seconds = search::secondsSince(started);
  publish(report, arguments, console);
  return exitCodeOf(report.verdict);
}

}  // namespace schedcheck
