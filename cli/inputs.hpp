// What several commands make of their arguments: releases, input files and outputs.
#pragma once

#include <fmt/format.h>

#include <ostream>

#include "checker/check_releases.hpp"
#include "cli/atomic_write.hpp"
#include "cli/commands.hpp"
#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "conformance/remote/plugins.hpp"
#include "model/data/json.hpp"

namespace schedcheck {

/// Without --release, --defect goes over its baseline.
std::optional<Release> baselineFrom(const Arguments& arguments);
/// Among several releases, a gate is set in those that have it.
std::vector<Release> releasesFrom(const Arguments& arguments, const Console& console);
Release oneRelease(const std::string& command, const Arguments& arguments, const Console& console);
/// By the name of each release, the flags that select it again.
std::map<std::string, std::string> flagsFor(const std::vector<Release>& releases,
                                            const Arguments& arguments);

/// Paths may be folders. What is no manifest in one is passed over, with a line on `err`.
std::vector<Document> readAll(const std::vector<std::string>& paths, const Console& console,
                              const StreamingConsumer& taker = {},
                              const std::set<std::string>& ignored = {"KnownFailures"});
std::vector<Document> readPlugins(const Arguments& arguments);

/// The plugins of --adapter, if it is given. Their release and their samples fill in what the
/// arguments leave open.
std::optional<conformance::RemotePlugins> connect(Arguments& arguments);

/// Fails unless all outputs can be written, and warns of findings in --out that are not this run's.
void prepareOutputs(const Arguments& arguments, const Console& console);
/// Renames those whose file in --out is taken. It precedes the report, which names the files.
void nameFiles(const std::vector<Scenario*>& scenarios, const Arguments& arguments);
void save(const Scenario& scenario, const Arguments& arguments);

/// The report goes to the screen first, so that a file that cannot be written does not lose it.
template <class Report>
void publish(const Report& report, const Arguments& arguments, const Console& console,
             const std::vector<Release>& releases = {}) {
  const TextOptions options{arguments.out, flagsFor(releases, arguments), arguments.listChanges,
                            arguments.verbose};
  if (arguments.json) {
    console.out << indentedJson(toValue(report)) << "\n" << std::flush;
  } else {
    const std::string text = toText(report, options);
    console.out << (console.colour ? coloured(text) : text) << std::flush;
  }
  if (!arguments.junit.empty()) writeWhole(arguments.junit, toJUnit(report));
  if constexpr (requires { toHtml(report, options); }) {
    if (!arguments.html.empty()) writeWhole(arguments.html, toHtml(report, options));
  }
}

/// One line on a terminal, rewritten in place and cleared at the end.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console) : console_(console) {}
  ~ProgressLine();

  void show(const std::string& text);

 private:
  const Console& console_;
  search::Limits::Clock::time_point next_;
};

// conform_command.cpp
/// Does what --confirm asks for. The binaries are looked for at once, before a long search.
using Confirmer = std::function<void(Findings&)>;
Confirmer confirmerFrom(const Arguments& arguments);

}  // namespace schedcheck
