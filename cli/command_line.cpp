// Declares the commands and their flags with CLI11, which also generates --help from them. It runs
// the chosen command, and turns an exception into a message and an exit code.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <thread>

#include "checker/check.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/output_folder.hpp"
#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "model/data/input_paths.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr int badInput = 2;
constexpr const char* exitCodes =
    "Exit codes: 0 holds, 1 violated, 2 bad usage or input, 3 inconclusive.";

constexpr const char* exitCodesOfExplain =
    "Exit codes: 0 every pod has an answer, 2 bad usage or input, 3 some answer is unknown.";

/// The examples with which the command's --help ends.
std::string examplesOf(const std::string& command) {
  static const Document all = embeddedDocument("cli/help_examples.yaml");
  std::string text = "Examples:\n";
  for (const Document& example : all.required(command).map())
    text += "  # " + example.key + "\n  " + example.text() + "\n";
  return text;
}

/// Adds a flag that can be repeated, and that takes exactly one value each time.
CLI::Option* addRepeatable(CLI::App& command, const std::string& flag,
                           std::vector<std::string>& values, const std::string& type,
                           const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false)->type_name(type);
}

void addOutputOptions(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print the report as one JSON object");
  command.add_option("--junit", arguments.junit, "Also write the report as JUnit XML")
      ->type_name("FILE");
}

void addHtml(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--html", arguments.html,
                  "Also write the report as one HTML page, with a timeline of each finding")
      ->type_name("FILE");
}

std::array<CLI::Option*, 2> addKnown(CLI::App& command, Arguments& arguments,
                                     const std::string& help) {
  return {command.add_option("--known", arguments.known, help)->type_name("FILE"),
          command
              .add_option("--write-known", arguments.writeKnown,
                          "Write this run's failures as a list for --known, or update such a list")
              ->type_name("FILE")};
}

void addReleaseOptions(CLI::App& command, Arguments& arguments) {
  const bool takesList = command.get_name() == "check" || command.get_name() == "replay";
  CLI::Option* release = addRepeatable(
      command, "--release", arguments.releases, takesList ? "LIST" : "RELEASE",
      takesList ? "The kube-scheduler releases to model, such as 1.36.3 or 1.25,1.29..1.34 "
                  "(default: the nodes', or else the newest)"
                : "The kube-scheduler release to model, such as 1.36.3");
  command
      .add_option("--feature-gates", arguments.featureGates,
                  "Set feature gates, such as SchedulerQueueingHints=true")
      ->type_name("LIST");
  addRepeatable(command, "--defect", arguments.defects, "ID",
                "Turn on a defect (see `list defects`); without --release, add it to its baseline");
  command
      .add_option(
          "--baseline-of", arguments.baselineOf,
          "Model this defect's baseline: all that it needs in order to show, but not the defect")
      ->type_name("ID")
      ->excludes(release);
}

void addSchedulerOptions(CLI::App& command, Arguments& arguments) {
  addReleaseOptions(command, arguments);
  addRepeatable(command, "--plugin", arguments.plugins, "FILE", "Add a plugin file of your own");
}

void addThreadsAndTime(CLI::App& command, Arguments& arguments) {
  command.add_option("--threads", arguments.threads, "The number of threads (default: all cores)")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--time-limit", arguments.timeLimitSeconds,
                  "Give up after this many seconds (default 300)")
      ->check(CLI::Range(0.0, 1e8));
}

void addSearchOptions(CLI::App& command, Arguments& arguments) {
  addRepeatable(command, "--property", arguments.properties, "NAME", "Check only this property");
  command
      .add_option("--out", arguments.out,
                  "Write a replayable scenario for each finding to this folder")
      ->type_name("DIR");
  addThreadsAndTime(command, arguments);
  command
      .add_option("--memory-limit", arguments.memoryLimitBytes,
                  "Give up when the process uses this much memory (default 4GiB)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  addOutputOptions(command, arguments);
  addHtml(command, arguments);
}

void addBound(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--changes", arguments.changes,
                  "The most cluster changes and injected faults in one run (default: the World's "
                  "bound, or 2)")
      ->check(CLI::Range(0, maxBound));
}

void addReductions(CLI::App& command, Arguments& arguments) {
  command.add_flag_callback(
      "--no-reductions", [&] { arguments.reductions = Reductions::none(); },
      "Turn off all state-space reductions");
  const std::vector<std::string> names(reductionNames.begin(), reductionNames.end());
  const auto turnOff = [&arguments, names](const std::vector<std::string>& given) {
    for (const std::string& name : given) {
      const auto reduction = static_cast<Reduction>(std::ranges::find(names, name) - names.begin());
      arguments.reductions = arguments.reductions.without(reduction);
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--no-reduction", turnOff,
                                                     "Turn off this state-space reduction")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->type_name("NAME")
      ->check(CLI::IsMember(names));
}

void addShard(CLI::App& command, Arguments& arguments, const std::string& what) {
  const auto parse = [&](const std::string& text) {
    const std::vector<std::string> halves = CLI::detail::split(text, '/');
    const auto index = halves.size() == 2 ? parseInteger(halves[0]) : std::nullopt;
    const auto count = halves.size() == 2 ? parseInteger(halves[1]) : std::nullopt;
    if (!index || !count || index->whole() < 0 || index->whole() >= count->whole())
      throw CLI::ValidationError("--shard", quote(text) + " is not I/N with I from 0 to N-1");
    arguments.shard = {static_cast<std::size_t>(index->whole()),
                       static_cast<std::size_t>(count->whole())};
  };
  command
      .add_option_function<std::string>(
          "--shard", parse, "Run only shard I of N, counting from 0. Shards divide the " + what)
      ->type_name("I/N");
}

std::array<CLI::Option*, 2> addBinaries(CLI::App& command, Arguments& arguments) {
  return {command
              .add_option("--kube-bin", arguments.kubeBin,
                          "A folder with kube-scheduler and kube-apiserver")
              ->type_name("DIR"),
          command
              .add_option("--etcd", arguments.etcd,
                          "The etcd binary (default: the one in --kube-bin, or else on PATH)")
              ->type_name("FILE")};
}

void addConfirmOptions(CLI::App& command, Arguments& arguments) {
  CLI::Option* confirm = command.add_flag(
      "--confirm", arguments.confirm,
      "Run each confirmable finding on a real kube-scheduler, from --kube-bin or PATH");
  for (CLI::Option* option : addBinaries(command, arguments)) option->needs(confirm);
}

CLI::Option* addSeed(CLI::App& command, Arguments& arguments) {
  return command
      .add_option("--seed", arguments.seed, "The random seed; the same seed gives the same runs")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber.description(""));
}

CLI::Option* addAdapter(CLI::App& command, Arguments& arguments, const std::string& help) {
  CLI::Option* adapter = command.add_option("--adapter", arguments.adapter, help)->type_name("CMD");
  command
      .add_option("--timeout", arguments.timeoutSeconds,
                  "How many seconds to wait for each answer of the adapter")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 1e6))
      ->needs(adapter);
  return adapter;
}

constexpr const char* aboutRemote =
    "A shell command that serves real plugins; their release is the default for --release";
constexpr const char* aboutFiles =
    "Files or folders of manifests, a scheduler configuration or a World; - is stdin";
constexpr const char* aboutKnown = "A list of expected findings, which then do not fail the run";

void addExplainOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("files", arguments.files,
                  "A dump of a cluster, and its scheduler configuration if any; - is stdin")
      ->required();
  addRepeatable(command, "--pod", arguments.pods, "NAME",
                "Explain only this pod; NAME or NAMESPACE/NAME");
  addSchedulerOptions(command, arguments);
  command.add_flag("--verbose", arguments.verbose, "Show every cause, and the names of its nodes");
  command.add_flag("--json", arguments.json, "Print the report as one JSON object");
  command
      .add_option("--html", arguments.html,
                  "Also write the report as one HTML page, with a table of pods against nodes")
      ->type_name("FILE");
  addThreadsAndTime(command, arguments);
}

void addCheckOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("files", arguments.files, aboutFiles);
  addRepeatable(command, "--pod", arguments.pods, "NAME",
                "Check only this pod, as if it were newly created; NAME or NAMESPACE/NAME");
  command.add_flag("--whole", arguments.whole,
                   "Explore all nodes and pending pods together, without slicing a large input");
  addSchedulerOptions(command, arguments);
  addAdapter(command, arguments, aboutRemote);
  addBound(command, arguments);
  command
      .add_option("--lag", arguments.lag,
                  "Retry a pod only while at most this many of its status patches and goroutines "
                  "are outstanding (default 1)")
      ->check(CLI::Range(0, maxBound));
  command
      .add_option("--delays", arguments.delays,
                  "With invariants, or Go plugins that keep state: the most delays in a run with "
                  "several pending pods, or 'all' (default 4 minus --changes, and at least 1)")
      ->transform(CLI::Transformer(std::map<std::string, int>{{"all", allDelays}}).description(""))
      ->check(CLI::Range(allDelays, maxBound).description(""));
  command.add_flag("--all-findings", arguments.allFindings,
                   "Also fail on the faults of the release that any pod can meet");
  command.add_flag("--verbose", arguments.verbose,
                   "Show the steps of every finding, and every slice");
  command
      .add_option("--sarif", arguments.sarif, "Also write the findings as SARIF, for code scanning")
      ->type_name("FILE");
  command.add_flag("--list-changes", arguments.listChanges, "List the changes that were tried");
  addReductions(command, arguments);
  addShard(command, arguments, "runs, by pending pod and first change");
  addKnown(command, arguments, aboutKnown);
  addConfirmOptions(command, arguments);
  addSearchOptions(command, arguments);
}

void addReplayOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("scenarios", arguments.files, "Scenario files or folders; - is stdin")
      ->required();
  addSchedulerOptions(command, arguments);
  addAdapter(command, arguments, aboutRemote);
  addOutputOptions(command, arguments);
  addHtml(command, arguments);
  command.add_flag("--verbose", arguments.verbose, "Also show the steps of scenarios that pass");
}

void addFuzzOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("files", arguments.files,
                     std::string(aboutFiles) + ". Without files, random worlds are generated");
  addSchedulerOptions(command, arguments);
  addSeed(command, arguments);
  command.add_option("--runs", arguments.runs, "The number of random runs")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000'000));
  command.add_option("--steps", arguments.steps, "The most steps in one run")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  command.add_flag("--keep-going", arguments.keepGoing, "Do not stop at the first finding");
  addConfirmOptions(command, arguments);
  addSearchOptions(command, arguments);
}

void addHuntOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("defects,--defect", arguments.defects,
                  "The ids of the defects to look for (default: all)")
      ->type_name("ID");
  addRepeatable(command, "--world", arguments.worlds, "FILE",
                "Search this world instead of the built-in ones");
  addBound(command, arguments);
  addReductions(command, arguments);
  command.add_flag("--verbose", arguments.verbose, "Also show the steps of each finding");
  addSearchOptions(command, arguments);
}

void addProveOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("plugins", arguments.files,
                     "Names of in-tree plugins, or plugin files (default: all in-tree plugins)");
  addSchedulerOptions(command, arguments);
  command
      .add_option("--config", arguments.config,
                  "Prove only for the plugin arguments in this KubeSchedulerConfiguration")
      ->type_name("FILE");
  for (const prover::BoundInfo& bound : prover::boundInfos) {
    command.add_option(std::string("--") + bound.name, arguments.bounds.*bound.value, bound.help)
        ->capture_default_str()
        ->check(CLI::Range(bound.least, prover::largestBound));
  }
  command.add_flag("--fail-fast", arguments.failFast,
                   "Stop proving a plugin once a small cluster has refuted it");
  command
      .add_option("--smtlib", arguments.smtlib,
                  "Write each solver query to this folder, in SMT-LIB")
      ->type_name("DIR");
  addKnown(command, arguments, aboutKnown);
  addConfirmOptions(command, arguments);
  addSearchOptions(command, arguments);
  command
      .add_option("--fix", arguments.fix,
                  "Repair the plugin's registrations and hints, and write it to this file if it is "
                  "then proved")
      ->type_name("FILE")
      ->check([](const std::string& file) { return file.empty() ? "needs a file name" : ""; })
      ->excludes("--known", "--write-known", "--property");
}

void addConformOptions(CLI::App& command, Arguments& arguments) {
  CLI::Option* paths = command.add_option(
      "paths", arguments.files, "Scenario files or folders (default: the built-in cases)");
  const auto [kubeBin, etcd] = addBinaries(command, arguments);
  CLI::Option* target = command
                            .add_option("--target", arguments.target,
                                        "A Target file, which says how to run any scheduler that "
                                        "talks to an API server, or one of "
                                        "kai, volcano, volcano-agent and yunikorn")
                            ->type_name("FILE");
  command
      .add_option("--checkout", arguments.checkout,
                  "The source tree in which the target's scheduler was built")
      ->type_name("DIR")
      ->needs(target);
  command
      .add_option("--jobs", arguments.jobs,
                  "How many cases run side by side (default: 1, unless the target is `parallel`)")
      ->check(CLI::Range(1, 64));
  addAdapter(command, arguments, "A shell command that speaks the adapter protocol")
      ->excludes(kubeBin, etcd, target);
  CLI::Option* filter =
      addRepeatable(command, "--filter", arguments.filters, "TEXT",
                    "Run only the cases whose names contain this text or match this pattern");
  addRepeatable(command, "--level", arguments.levels, "LEVEL", "Run only the cases of this level")
      ->delimiter(',')
      ->check(CLI::IsMember(levelNames()));
  CLI::Option* label = addRepeatable(command, "--label", arguments.labels, "LABEL",
                                     "Run only the cases with this label")
                           ->delimiter(',')
                           ->check(CLI::IsMember(labelNames()));
  const auto [known, writeKnown] =
      addKnown(command, arguments, "A list of the cases that are expected to fail");
  CLI::Option* random =
      command
          .add_option("--random", arguments.random,
                      "Instead of cases, compare this many random scenarios with the reference")
          ->check(CLI::Range(1, 1'000'000))
          ->excludes(paths, filter, label, known, writeKnown);
  addSeed(command, arguments)->needs(random);
  addShard(command, arguments, "cases");
  addReleaseOptions(command, arguments);
  command
      .add_option(
          "--out", arguments.out,
          "Write the target's logs for each failure to this folder, and with --random its scenario")
      ->type_name("DIR");
  command.add_flag("--verbose", arguments.verbose, "List every case");
  addOutputOptions(command, arguments);
  command
      .add_option("--html", arguments.html,
                  "Also write the report as one HTML page of cases by capability")
      ->type_name("FILE");
}

void addDriftOptions(CLI::App& command, Arguments& arguments) {
  addAdapter(command, arguments, aboutRemote)->required();
  addSchedulerOptions(command, arguments);
  command
      .add_option("--cases", arguments.cases,
                  "The number of random clusters, each with a pod and a change")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000'000));
  addSeed(command, arguments);
  command.add_option("--out", arguments.out, "Write a scenario for each difference to this folder")
      ->type_name("DIR");
  addOutputOptions(command, arguments);
}

void addListOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("topic", arguments.topic, "What to list")
      ->required()
      ->check(
          CLI::IsMember({"releases", "defects", "properties", "plugins", "cases", "capabilities"}));
  command.add_flag("--json", arguments.json, "Print one JSON object");
}

void addCompletionOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("shell", arguments.topic, "The shell to complete for, or `man` for the man page")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish", "man"}));
}

std::vector<CommandHelp> describeCommands();

int runCompletion(const Arguments& arguments, const Console& console) {
  const std::vector<CommandHelp> all = describeCommands();
  console.out << (arguments.topic == "man" ? manPageOf(all) : completionOf(all, arguments.topic));
  return 0;
}

struct Command {
  const char* name;
  const char* purpose;
  void (*addOptions)(CLI::App&, Arguments&);
  int (*run)(const Arguments&, const Console&);
};

constexpr std::array<Command, 11> commands{
    {{"explain", "Say why each pending pod of a cluster is pending", addExplainOptions, runExplain},
     {"check", "Explore every interleaving of changes to a cluster", addCheckOptions, runCheck},
     {"replay", "Run scenarios on the reference scheduler, step by step", addReplayOptions,
      runReplay},
     {"fuzz", "Make long random runs, and shrink what fails", addFuzzOptions, runFuzz},
     {"hunt", "Rediscover the known bugs of kube-scheduler", addHuntOptions, runHunt},
     {"prove", "Prove or refute the queueing hints of plugins", addProveOptions, runProve},
     {"conform", "Run the conformance cases against a scheduler", addConformOptions, runConform},
     {"drift", "Compare plugin files with the real plugins", addDriftOptions, runDrift},
     {"serve", "Serve the reference scheduler as an adapter on stdin and stdout",
      addSchedulerOptions, runServe},
     {"list", "List the built-in releases, defects, properties, plugins or cases", addListOptions,
      runList},
     {"completion", "Print a script that completes commands and flags in a shell",
      addCompletionOptions, runCompletion}}};

std::vector<CommandHelp> describeCommands() {
  return mapToVector(commands, [](const Command& command) {
    Arguments unused;
    CLI::App app(command.purpose, command.name);
    command.addOptions(app, unused);
    CommandHelp help{command.name, command.purpose, examplesOf(command.name), {}};
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_lnames().empty()) continue;
      help.flags.push_back({option->get_lnames().front(), option->get_description(),
                            option->get_items_expected_max() > 0});
    }
    return help;
  });
}

/// Removes what an earlier run wrote to this run's outputs. A run does this first, so that no stale
/// file is left however the run ends. It reads the raw values of the flags, because Arguments is
/// incomplete after a usage error. Any other value might name an input file, and is never removed.
void clearOutputs(const CLI::App& command) {
  std::vector<std::string> folders;
  std::vector<std::string> reports;
  std::vector<std::string> words = command.remaining();
  for (const CLI::Option* option : command.get_options()) {
    const std::string name = option->get_name();
    std::vector<std::string>& list = name == "--out" || name == "--smtlib" ? folders
                                     : name == "--junit" || name == "--html" || name == "--sarif"
                                         ? reports
                                         : words;
    list.insert(list.end(), option->results().begin(), option->results().end());
  }
  // The scenarios inside a folder are inputs only for these two commands. The others skip them.
  const bool readsScenarios = command.get_name() == "replay" || command.get_name() == "conform";
  std::vector<std::filesystem::path> inputs;
  for (const std::string& word : words) {
    std::error_code ignored;
    inputs.emplace_back(word == "-" ? "/dev/stdin" : word);
    if (readsScenarios && !folders.empty() && std::filesystem::is_directory(word, ignored))
      std::ranges::copy(filesAt(word), std::back_inserter(inputs));
  }
  for (const std::string& report : reports) clearReport(report, inputs);
  for (const std::string& folder : folders) {
    if (!folder.empty()) clearFolder(folder, inputs);
  }
}

int dispatch(CLI::App& app, std::vector<std::string> words, const Arguments& arguments,
             const Console& console) {
  try {
    std::ranges::reverse(words);  // CLI11 takes the words from the back.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error, console.out, console.err) == 0) return 0;
    for (const CLI::App* command : app.get_subcommands()) clearOutputs(*command);
    return badInput;
  }
  clearOutputs(*app.get_subcommands().front());
  return std::ranges::find(commands, app.get_subcommands().front()->get_name(), &Command::name)
      ->run(arguments, console);
}

}  // namespace

int runProgram(std::vector<std::string> words, const Console& console) {
  search::forgetInterrupt();
  Arguments arguments;
  arguments.threads = std::max(1U, std::thread::hardware_concurrency());
  CLI::App app("A model checker for the queue and the framework of kube-scheduler.", "schedcheck");
  app.require_subcommand(1);
  app.set_version_flag("--version", std::string("schedcheck ") + programVersion);
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.purpose);
    command.addOptions(subcommand, arguments);
    subcommand.footer(examplesOf(command.name) + "\n" +
                      (command.run == runExplain ? exitCodesOfExplain : exitCodes));
  }
  app.footer(examplesOf("schedcheck") + "\n" + exitCodes);

  try {
    const int code = dispatch(app, std::move(words), arguments, console);
    if (!console.out.flush())
      throw InputError("standard output: cannot write: the pipe is closed, or the disk is full");
    return code;
  } catch (const InputError& error) {
    console.err << "schedcheck: " << printable(error.what()) << "\n";
    return badInput;
  } catch (const std::bad_alloc&) {
    console.err << "schedcheck: out of memory; lower --memory-limit to get a partial report\n";
  } catch (const std::exception& error) {
    console.err << "schedcheck: internal error: " << printable(error.what()) << "\n";
  }
  return exitCodeOf(Verdict::Inconclusive);
}

}  // namespace schedcheck
