// The command line's grammar, and what becomes of errors.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <thread>

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace schedcheck {
namespace {

constexpr int badInput = 2;

CLI::Option* addRepeatable(CLI::App& command, const std::string& flag,
                           std::vector<std::string>& values, const std::string& type,
                           const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false)->type_name(type);
}

void addCommonOptions(CLI::App& command, Arguments& arguments) {
  CLI::Option* release =
      command.add_option("--release", arguments.release, "The scheduler to play (default 1.34)")
          ->type_name("NAME");
  command
      .add_option("--feature-gates", arguments.featureGates,
                  "Such as SchedulerAsyncPreemption=false")
      ->type_name("LIST");
  addRepeatable(command, "--defect", arguments.defects, "ID",
                "Turn a defect on; without --release, over its baseline");
  command
      .add_option("--baseline-of", arguments.baselineOf,
                  "What a defect needs in order to show, without it")
      ->type_name("ID")
      ->excludes(release);
  addRepeatable(command, "--plugin", arguments.plugins, "FILE", "Add a plugin file of your own");
  command.add_flag("--json", arguments.json, "Print the report as one JSON object");
  command.add_option("--junit", arguments.junit, "Also write it as JUnit XML")->type_name("FILE");
}

void addSearchOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--changes", arguments.changes,
                  "How many changes and faults a run may have (default 2)")
      ->check(CLI::Range(0, maxBound));
  command
      .add_option("--lag", arguments.lag,
                  "How many of its own patches and goroutines a retry may overtake (default 1)")
      ->check(CLI::Range(0, maxBound));
  addRepeatable(command, "--property", arguments.properties, "NAME", "Check only this property");
  command.add_option("--out", arguments.out, "Write one scenario per finding here")
      ->type_name("DIR");
  command.add_flag("--list-changes", arguments.listChanges, "List the changes that were tried");
  command.add_option("--threads", arguments.threads, "Default: all cores")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--time-limit", arguments.timeLimitSeconds,
                  "Give up after this many seconds (default 300)")
      ->check(CLI::Range(0.0, 1e8));
  command
      .add_option("--memory-limit", arguments.memoryLimitBytes,
                  "Give up at this size (default 4GiB)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command.add_flag("--no-reductions", arguments.noReductions, "Keep every step apart");
}

}  // namespace

int runProgram(std::vector<std::string> words, const Console& console) {
  Arguments arguments;
  arguments.threads = std::max(1U, std::thread::hardware_concurrency());
  CLI::App app("A model checker for the queue and the framework of kube-scheduler.", "schedcheck");
  app.require_subcommand(1);
  app.footer("Exit codes: 0 holds, 1 violated, 2 bad usage or input, 3 inconclusive.");

  CLI::App& check =
      *app.add_subcommand("check", "Explore every interleaving of changes to a cluster");
  check
      .add_option("files", arguments.files,
                  "Manifests, a scheduler configuration or a World; - is stdin")
      ->required();
  addCommonOptions(check, arguments);
  addSearchOptions(check, arguments);

  CLI::App& replay = *app.add_subcommand("replay", "Run scenarios on the reference, step by step");
  replay.add_option("scenarios", arguments.files, "Scenario files; - is stdin")->required();
  addCommonOptions(replay, arguments);
  replay.add_flag("--verbose", arguments.verbose, "Also show the steps of scenarios that pass");

  CLI::App& list = *app.add_subcommand("list", "Show what the program knows");
  list.add_option("topic", arguments.topic)
      ->required()
      ->check(CLI::IsMember({"releases", "defects", "properties", "plugins"}));
  list.add_flag("--json", arguments.json, "Print one JSON object");

  try {
    std::ranges::reverse(words);
    app.parse(words);
    const auto run = check.parsed() ? runCheck : runReplay;
    const int code = list.parsed() ? runList(arguments, console) : run(arguments, console);
    if (!console.out.flush()) throw InputError("standard output: cannot write");
    return code;
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.err) == 0 ? 0 : badInput;
  } catch (const InputError& error) {
    console.err << "schedcheck: " << printable(error.what()) << "\n";
    return badInput;
  } catch (const std::bad_alloc&) {
    console.err << "schedcheck: out of memory\n";
  } catch (const std::exception& error) {
    console.err << "schedcheck: internal error: " << printable(error.what()) << "\n";
  }
  return exitCodeOf(Conclusion::Inconclusive);
}

}  // namespace schedcheck
