// The commands of the program. command_line.cpp parses the command line into Arguments, and calls
// one of the run functions below, which prints a report and returns the exit code.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "checker/prover/bounds.hpp"
#include "checker/reduction/reductions.hpp"
#include "support/shard.hpp"

namespace schedcheck {

/// The flags of all commands. Each command sets the ones that it has, and command_line.cpp has
/// their descriptions.
struct Arguments {
  std::vector<std::string> files;
  std::vector<std::string> releases;
  std::string featureGates;
  std::vector<std::string> defects;
  std::string baselineOf;
  std::vector<std::string> plugins;
  std::vector<std::string> properties;
  std::optional<int> changes;
  std::optional<int> lag;
  std::optional<int> delays;

  unsigned threads = 1;
  double timeLimitSeconds = 300;
  std::size_t memoryLimitBytes = std::size_t{4} << 30U;
  Reductions reductions = Reductions::all();
  Shard shard;
  bool listChanges = false;
  bool verbose = false;
  std::string out;
  std::string junit;
  std::string html;
  std::string known;
  std::string writeKnown;
  bool json = false;
  bool confirm = false;
  std::string kubeBin;
  std::string etcd;
  std::uint64_t seed = 1;
  std::string adapter;
  double timeoutSeconds = 10;

  std::vector<std::string> pods;

  // Only `check` has these flags.
  bool whole = false;
  bool allFindings = false;
  std::string sarif;
  // Only `hunt` has this flag.
  std::vector<std::string> worlds;
  // Only `prove` has these flags.
  prover::Bounds bounds;
  std::string config;
  std::string smtlib;
  std::string fix;
  bool failFast = false;
  // Only `fuzz` has these flags.
  std::size_t runs = 20000;
  std::size_t steps = 2000;
  bool keepGoing = false;
  // Only `drift` has this flag.
  std::size_t cases = 10'000;
  // Only `conform` has these flags.
  std::string target;
  std::string checkout;
  std::optional<unsigned> jobs;
  std::vector<std::string> filters;
  std::vector<std::string> levels;
  std::vector<std::string> labels;
  std::optional<std::size_t> random;
  // Only `list` and `completion` have this argument.
  std::string topic;

  /// Why the run has the release that it has, unless a flag names one.
  std::string releaseReason;
  /// The version that the input's nodes report, if its minor release is not modelled.
  std::string unmodelledVersion;

  /// Whether some flag says which scheduler to model, so that no default release applies.
  bool selectsRelease() const {
    return !releases.empty() || !defects.empty() || !baselineOf.empty();
  }
};

struct Console {
  std::ostream& out;
  std::ostream& err;
  /// Whether `err` is a terminal, where a progress line can be shown.
  bool interactive = false;
  /// Whether `out` is a terminal whose user wants colour.
  bool colour = false;
};

int runExplain(const Arguments& given, const Console& console);
int runCheck(const Arguments& given, const Console& console);
int runReplay(const Arguments& given, const Console& console);
int runHunt(const Arguments& arguments, const Console& console);
int runFuzz(const Arguments& given, const Console& console);
int runProve(const Arguments& arguments, const Console& console);
int runConform(const Arguments& arguments, const Console& console);
int runDrift(const Arguments& given, const Console& console);
int runServe(const Arguments& arguments, const Console& console);
int runList(const Arguments& arguments, const Console& console);

/// Runs the whole program and returns its exit code. `words` is the command line without the
/// program's name.
int runProgram(std::vector<std::string> words, const Console& console);

}  // namespace schedcheck
