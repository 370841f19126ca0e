// `conform`: many cases, or many random scenarios, on one target. And `--confirm`.
#pragma once

#include <cstdint>

#include "checker/findings/verdict.hpp"
#include "conformance/cases/case_runner.hpp"
#include "conformance/cases/corpus.hpp"

namespace schedcheck::conformance {

struct RandomSummary {
  std::string release;
  std::uint64_t seed = 0;
  /// How many scenarios parked a pod and then changed its verdict.
  std::size_t freeing = 0;
  /// In how many the target did what the reference does only in a race.
  std::size_t racing = 0;
};

struct ConformReport {
  std::string target;
  /// Those that the target has.
  std::set<Level> levels = {};
  std::vector<CaseResult> results = {};
  std::optional<RandomSummary> random = {};
  /// What is wrong with the list of known failures.
  std::vector<std::string> stale = {};
  bool isInterrupted = false;
  double seconds = 0;
  Shard shard = {};

  std::size_t count(Outcome outcome) const;
  Conclusion conclusion() const;
};

/// Hears of each result as it comes.
using OnResult = std::function<void(const CaseResult&)>;

ConformReport runCases(Target& target, const std::vector<Scenario>& cases,
                       const OnResult& onResult = {});

/// The scenarios take turns among the target's levels. The nth depends on the seed and on n alone.
ConformReport runRandom(Target& target, const Release& release, const Selection& selection,
                        std::size_t count, std::uint64_t seed, const OnResult& onResult = {});

/// Marks the finding as confirmed or not.
void confirm(Target& target, Finding& finding);

}  // namespace schedcheck::conformance
