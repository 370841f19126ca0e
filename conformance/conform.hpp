// The command `conform`, which runs many cases or many random scenarios on one target, and the flag
// `--confirm`, which runs a finding's scenario on one.
#pragma once

#include <cstdint>
#include <memory>

#include "checker/findings/verdict.hpp"
#include "conformance/cases/case_runner.hpp"
#include "conformance/cases/corpus.hpp"

namespace schedcheck::conformance {

struct RandomSummary {
  std::string release;
  std::uint64_t seed = 0;
  /// How many scenarios made an unschedulable pod feasible or, at the queue level, requeued one.
  std::size_t changedVerdict = 0;
  /// In how many scenarios the reference matched the target only in a run with a race.
  std::size_t racing = 0;
  /// Whether the target was compared by a PlacementCheck, and not with a release.
  bool judgesOnlyPlacements = false;
  /// How many scenarios ended before their last step, because the target moved a pod.
  std::size_t endedEarly = 0;
};

struct ConformReport {
  std::string target;
  /// The levels that the target supports.
  std::set<Level> levels = {};
  std::vector<CaseResult> results = {};
  std::optional<RandomSummary> random = {};
  /// A message for each entry of the list of known failures that is out of date.
  std::vector<std::string> stale = {};
  bool isInterrupted = false;
  double seconds = 0;
  Shard shard = {};
  /// The capabilities that the target claims and that some case needs, if no such case could run.
  std::vector<std::string> unexercised = {};

  std::size_t count(Outcome outcome) const;
  Verdict verdict() const;
};

struct RunOptions {
  /// Is called with each result as soon as it is known, by one thread at a time.
  std::function<void(CaseResult&)> onResult = {};
  /// How many cases run side by side. Each job but the first calls `startAnother` for its target.
  unsigned jobs = 1;
  std::function<std::unique_ptr<Target>()> startAnother = {};
  /// How many of those calls may be underway at once.
  unsigned cores = 1;
};

/// Runs each case. One that is named in `knownFailures` counts as passed only if it passes several
/// times in a row, because a real scheduler now and then wins the race that makes it fail.
ConformReport runCases(Target& target, const std::vector<Scenario>& cases,
                       const RunOptions& options = {},
                       const std::set<std::string>& knownFailures = {});

/// Compares the target with the reference on random scenarios, which cycle through the selected
/// levels of the target. Each scenario depends on the seed and its index, and not on earlier
/// results, so shards can split the work. Without a release, only the target's placements are
/// judged.
ConformReport runRandom(Target& target, const std::optional<Release>& release,
                        const Selection& selection, std::size_t count, std::uint64_t seed,
                        const RunOptions& options = {});

/// Runs the finding's scenario on the target, and records in the finding whether the target fails
/// it too. A lost wake-up is confirmed only if a restart then binds the pod.
void confirm(Target& target, Finding& finding);

}  // namespace schedcheck::conformance
