// `drift`, and its report as text.
#include "cli/inputs.hpp"
#include "cli/report/text_format.hpp"

namespace schedcheck {

std::string toText(const conformance::DriftReport& report, const TextOptions& /*options*/) {
  constexpr const char* row = "{:<20} {:<12} {:>9} {:>10} {:>9} {:>9}\n";
  std::string text =
      fmt::format(row, "Plugin", "Outcome", "Cases", "Rejected", "Queue", "QueueSkip");
  std::string reasons;
  for (const conformance::Drift& one : report.results) {
    text += fmt::format(row, printable(one.plugin), nameOf(one.outcome), one.cases, one.rejections,
                        one.queues, one.skips);
    if (!one.reason.empty()) reasons += printable(one.plugin + ": " + one.reason) + "\n\n";
  }
  return text + "\n" + reasons + labelled("Release", {report.release}) +
         labelled("Verdict", {nameOf(report.conclusion()), fmt::format("--seed {}", report.seed),
                              fmt::format("{:.1f} s", report.seconds)});
}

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
  return exitCodeOf(report.conclusion());
}

}  // namespace schedcheck
