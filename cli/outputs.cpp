#include "cli/outputs.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/output_folder.hpp"

namespace schedcheck {
namespace {

/// For each release name, the flags that select that release again in a `replay` command.
std::map<std::string, std::string> flagsFor(const std::vector<Release>& releases,
                                            const Arguments& arguments) {
  std::map<std::string, std::string> all;
  for (const Release& release : releases) {
    // Only the adapter's command needs quoting. The other values are names that were validated.
    std::string& flags = all[release.name()];
    // The default changes with each new release, so it is spelled out too.
    if (!arguments.releases.empty() || !arguments.selectsRelease())
      flags += "--release " + release.name().substr(0, release.name().find(' ')) + " ";
    if (!arguments.baselineOf.empty()) flags += "--baseline-of " + arguments.baselineOf + " ";
    for (const std::string& id : arguments.defects) flags += "--defect " + id + " ";
    if (!release.gates().empty()) flags += "--feature-gates " + join(release.gates(), ",") + " ";
    if (!arguments.adapter.empty())
      flags += "--adapter " + printable(shellWord(arguments.adapter)) + " ";
  }
  return all;
}

}  // namespace

TextOptions textOptionsFrom(const Arguments& arguments, const std::vector<Release>& releases) {
  return {.outDirectory = arguments.out,
          .replayFlags = flagsFor(releases, arguments),
          .listChanges = arguments.listChanges,
          .verbose = arguments.verbose,
          .inputs = arguments.files};
}

void prepareOutputs(const Arguments& arguments, const Console& console) {
  if (!arguments.out.empty()) {
    prepareDirectory(arguments.out);
    if (const std::vector<std::string> others = findingsIn(arguments.out); !others.empty()) {
      console.err << "schedcheck: these files in " << printable(arguments.out)
                  << " are not from this run: " << printable(joinTruncated(others)) << "\n";
    }
  }
  // Unlike the other outputs, the file of --fix may be an input: the plugin's own file.
  if (!arguments.fix.empty()) {
    if (arguments.fix == "-")
      throw InputError("-: cannot write: standard output is used for the report");
    prepareFile(arguments.fix);
    std::error_code ignored;
    if (std::filesystem::equivalent(arguments.fix, arguments.config, ignored))
      throw InputError(arguments.fix + ": cannot write: it is also the configuration");
  }
  std::vector<std::string> taken = arguments.files;
  taken.insert(taken.end(), arguments.plugins.begin(), arguments.plugins.end());
  taken.insert(taken.end(), arguments.worlds.begin(), arguments.worlds.end());
  taken.insert(taken.end(), {arguments.config, arguments.target, arguments.fix});
  for (const std::string* output :
       {&arguments.writeKnown, &arguments.junit, &arguments.html, &arguments.sarif}) {
    // --write-known may overwrite the file of --known, but the outputs after it may not.
    if (output == &arguments.junit) taken.push_back(arguments.known);
    const std::string& file = *output;
    if (file.empty()) continue;
    if (file == "-") throw InputError("-: cannot write: standard output is used for the report");
    prepareFile(file);
    const auto isSame = [&](const std::string& other) {
      std::error_code ignored;
      return !std::filesystem::is_other(file, ignored) &&
             (file == other || std::filesystem::equivalent(file, other, ignored));
    };
    if (std::ranges::any_of(taken, isSame))
      throw InputError(file + ": cannot write: it is also an input, or another output");
    taken.push_back(file);
  }
}

void assignFreeNames(const std::vector<Scenario*>& scenarios, const Arguments& arguments) {
  if (arguments.out.empty()) return;
  std::vector<std::string> names;
  for (Scenario* scenario : scenarios)
    scenario->name = names.emplace_back(freeName(arguments.out, scenario->name, ".json", names));
}

void save(const Scenario& scenario, const Arguments& arguments) {
  if (arguments.out.empty()) return;
  addToFolder(arguments.out, scenario.name, ".json", indentedJson(toValue(scenario)) + "\n");
}

ProgressLine::ProgressLine(const Console& console, std::chrono::milliseconds logPeriod)
    : console_(console), period_(console.interactive ? std::chrono::milliseconds(100) : logPeriod) {
  if (!console.interactive) next_ = search::Limits::Clock::now() + period_;
}

ProgressLine::~ProgressLine() {
  if (console_.interactive) console_.err << "\r\x1b[K" << std::flush;
}

void ProgressLine::show(const std::string& text) {
  const auto now = search::Limits::Clock::now();
  if (now < next_) return;
  next_ = now + period_;
  console_.err << (console_.interactive ? "\r\x1b[K" + printable(text)
                                        : "schedcheck: " + printable(text) + " so far\n")
               << std::flush;
}

}  // namespace schedcheck
