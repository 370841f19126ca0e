// Iterative deepening: one world is searched with a bound of no change, then one change, and so on.
// A check that reaches a limit has thus completed a smaller bound. All sequential searches come
// before those with races, so that a finding which needs no race is shown without one. If the
// searches with races do not finish, all changes are also tried with no delay, then one, and so on.
#pragma once

#include "checker/check.hpp"
#include "checker/explore/explore.hpp"
#include "checker/explore/instance.hpp"

namespace schedcheck {

struct IterativeDeepening : ModelInstance {
  /// Runs all the searches. The world's changes must have been listed or derived.
  IterativeDeepening(const World& world, const SchedulerSetup& setup, const CheckOptions& options,
                     int bound);

  /// The counterexample that is chosen for one violation id.
  struct Run {
    const Trace* trace = nullptr;
    /// The workload of the pod that the trace is about.
    std::string workload;
    bool isSequential = false;
    /// All the workloads that have a violation with this id.
    std::set<std::string> workloads;
  };

  /// Chooses a counterexample for each violation id. It prefers a workload for which the finding is
  /// not known yet, then a run without a race, and then a short run.
  std::map<ViolationId, Run> counterexamples(const CheckOptions& options) const;
  /// Records the completed bound in the report, and a limitation if that is less than the requested
  /// bound.
  void noteLimit(CheckReport& report) const;

  /// The combined results of the sequential searches, and of those with races. The latter also has
  /// the coverage of all searches, and the statistics of the last one.
  Exploration sequential;
  Exploration racing;
  std::optional<int> completedBound;
  /// If that is less than the bound: the most delays with which every run within the bound was
  /// tried.
  std::optional<int> completedDelays;
  std::optional<int> lagBound;
  std::optional<int> delayBound;

 private:
  std::optional<int> delayBoundFor(const CheckOptions& options) const;
  /// Adds the results of one search to the sum, and returns whether the search was complete.
  bool searchInto(Exploration& sum, const SearchBounds& bounds,
                  const search::Options& options) const;
  /// The same for the runs with races, within the bound on delays if there is one.
  bool searchRaces(const SearchBounds& bounds, const search::Options& options);
  Exploration searchByDelays(const search::Options& options);

  PropertySet wanted_;
  SearchBounds bounds_;
};

/// Whether the search within this bound has at most this many states.
bool hasAtMostStates(std::size_t states, World world, const SchedulerSetup& setup,
                     const CheckOptions& options, int bound);

}  // namespace schedcheck
