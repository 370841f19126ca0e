// The commands, each from its parsed arguments to its exit code.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "checker/explore/reductions.hpp"
#include "checker/prover/bounds.hpp"
#include "support/shard.hpp"

namespace schedcheck {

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
  /// For `check`.
  std::vector<std::string> pods;
  bool whole = false;
  /// For `hunt`.
  std::vector<std::string> worlds;
  /// For `prove`.
  prover::Bounds bounds;
  std::string config;
  std::string smtlib;
  bool failFast = false;
  /// For `fuzz`.
  std::uint64_t seed = 1;
  std::size_t runs = 20000;
  std::size_t steps = 2000;
  bool keepGoing = false;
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
  std::string adapter;
  double timeoutSeconds = 10;
  /// For `drift`.
  std::size_t cases = 10'000;
  /// For `conform`, and the first two for `--confirm` too.
  std::string kubeBin;
  std::string etcd;
  std::string target;
  std::vector<std::string> filters;
  std::vector<std::string> levels;
  std::vector<std::string> labels;
  std::optional<std::size_t> random;
  /// For `list`.
  std::string topic;
};

struct Console {
  std::ostream& out;
  std::ostream& err;
  /// Whether `err` is a terminal, where a progress line can be shown.
  bool interactive = false;
  /// Whether `out` is a terminal whose user wants colour.
  bool colour = false;
};

int runCheck(const Arguments& given, const Console& console);
int runReplay(const Arguments& given, const Console& console);
int runHunt(const Arguments& arguments, const Console& console);
int runFuzz(const Arguments& arguments, const Console& console);
int runProve(const Arguments& arguments, const Console& console);
int runConform(const Arguments& arguments, const Console& console);
int runDrift(const Arguments& given, const Console& console);
int runServe(const Arguments& arguments, const Console& console);
int runList(const Arguments& arguments, const Console& console);

/// The whole program, given the words after its name.
int runProgram(std::vector<std::string> words, const Console& console);

}  // namespace schedcheck
