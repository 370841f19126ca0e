// `drift` checks that the plugin files still describe the real plugins. It runs both on random
// clusters, the real ones through an adapter, and reports where their answers differ.
#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "cli/outputs.hpp"

namespace schedcheck {
int runDrift(const Arguments& given, const Console& console) {
  Arguments arguments = given;
  const conformance::RemotePlugins remote = connect(arguments).value();
  prepareOutputs(arguments, console);
  const conformance::DriftReport report = [&] {
    ProgressLine progress(console);
    return drift(remote, {oneRelease("drift", arguments, console), readPlugins(arguments),
                          arguments.cases, arguments.seed, [&](std::size_t done) {
                            progress.show(fmt::format("{} of {}", done, arguments.cases));
                          }});
  }();
  publish(report, arguments, console);
  for (const conformance::Drift& one : report.results) {
    if (one.scenario) save(*one.scenario, arguments);
  }
  return exitCodeOf(report.verdict());
}

}  // namespace schedcheck
