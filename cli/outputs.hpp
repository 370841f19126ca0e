// Delivers a command's results where the arguments ask for them: the report on standard output and
// in the files of --junit and --html, the scenarios in --out, and progress on the terminal.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/atomic_write.hpp"
#include "cli/commands.hpp"
#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/json.hpp"

namespace schedcheck {

/// Fails unless every output can be written without overwriting an input or another output. It also
/// warns if --out holds files that could be mistaken for findings of this run.
void prepareOutputs(const Arguments& arguments, const Console& console);

/// Renames each scenario whose file in --out already exists, so that saving it overwrites nothing.
void assignFreeNames(const std::vector<Scenario*>& scenarios, const Arguments& arguments);

/// Writes the scenario to the folder of --out, if there is one.
void save(const Scenario& scenario, const Arguments& arguments);

/// `releases` are those that the report's `replay` commands have to be able to select again.
TextOptions textOptionsFrom(const Arguments& arguments, const std::vector<Release>& releases);

/// Prints the report, writes its JUnit and HTML files, and saves `scenarios`, which point into the
/// report. Printing comes first, so that a file that cannot be written does not lose the result.
template <class CommandReport>
void publish(const CommandReport& report, const Arguments& arguments, const Console& console,
             const std::vector<Scenario*>& scenarios = {},
             const std::vector<Release>& releases = {}) {
  // The report names the scenarios' files, so their names have to be final before it is printed.
  assignFreeNames(scenarios, arguments);
  const TextOptions options = textOptionsFrom(arguments, releases);
  if (arguments.json) {
    console.out << indentedJson(toValue(report)) << "\n" << std::flush;
  } else {
    const std::string text = toText(report, options);
    console.out << (console.colour ? coloured(text) : text) << std::flush;
  }
  if constexpr (requires { toJUnit(report); }) {
    if (!arguments.junit.empty()) writeAtomically(arguments.junit, toJUnit(report));
  }
  if constexpr (requires { toHtml(report, options); }) {
    if (!arguments.html.empty()) writeAtomically(arguments.html, toHtml(report, options));
  }
  if constexpr (requires { toSarif(report); }) {
    if (!arguments.sarif.empty()) writeAtomically(arguments.sarif, toSarif(report));
  }
  for (const Scenario* scenario : scenarios) save(*scenario, arguments);
}

/// Shows progress in one line of the terminal, which is rewritten at most ten times a second and is
/// cleared by the destructor. If standard error is no terminal, it prints a line every half minute.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console,
                        std::chrono::milliseconds logPeriod = std::chrono::seconds(30));
  ~ProgressLine();

  void show(const std::string& text);

 private:
  const Console& console_;
  std::chrono::milliseconds period_;
  search::Limits::Clock::time_point next_;
};

}  // namespace schedcheck
