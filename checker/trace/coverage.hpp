// Records what the runs of a search or of a random walk have exercised. This is vacuity detection:
// a property that no run put to the test has not been shown to hold.
#pragma once

#include <set>
#include <string>

#include "checker/trace/limitation.hpp"
#include "checker/trace/trace.hpp"

namespace schedcheck {

struct Coverage {
  /// Pairs of a plugin's name and the name of one of its rules.
  using Rules = std::set<std::pair<std::string, std::string>>;

  PropertySet exercised = 0;
  /// See Observations::premises.
  std::uint64_t premises = 0;
  /// The plugins that have rejected or gated some queued pod.
  std::set<std::string> rejectors;
  /// The rules of the user's plugins that were the only reason why an unschedulable pod did not fit
  /// some node, while a change could still come.
  Rules rejecting;
  /// The rules of the user's plugins that some change resolved, so that the pod became schedulable.
  Rules resolved;
  /// The cases in which a property could not be decided.
  std::set<Limitation> limitations;

  void merge(const Coverage& other);
};

/// Collects the coverage of the states that one thread meets.
class CoverageRecorder {
 public:
  explicit CoverageRecorder(const Testbed& testbed);

  void note(const Observations& seen) {
    coverage_.exercised |= seen.exercised;
    coverage_.premises |= seen.premises;
    if (seen.partial || seen.partlyAdmitted != RevisionId::None ||
        seen.withFilterError != RevisionId::None)
      noteLimitations(seen);
  }
  /// `mayChange` says whether the bound still allows a change in this state.
  void noteState(const State& state, bool mayChange);
  /// Records a write by the environment in this state.
  void noteWrite(const State& state, const Write& write);

  Coverage coverage() const;

 private:
  void noteTimer(const State& state);
  void noteLimitations(const Observations& seen);
  std::size_t profileOf(const QueuedPodInfo& entry) const;
  /// Calls `visit` with each pod in unschedulablePods and each of the user's plugins that has
  /// rejected it. A combination of pod, plugin, `state.api` and `after` is visited only once.
  template <class Visit>
  void forEachRejection(const State& state, ObjectSetId after, const Visit& visit);

  const Testbed* testbed_;
  /// For each profile, the user's plugins, and the plugins that have rejected a pod.
  std::vector<PluginSet> tested_;
  std::vector<PluginSet> rejectors_;
  std::set<std::array<std::uint32_t, 4>> visited_;
  Coverage coverage_;
};

/// The limitations of a run that was vacuous: a property in `askedFor` was never exercised, or one
/// of the user's `plugins` never rejected a pod or never had a rejection resolved. If `askedFor` is
/// empty, at least some pod must have been attempted.
Limitations vacuityOf(const Coverage& coverage, PropertySet askedFor,
                      const std::vector<Document>& plugins);

/// A limitation for each invariant whose premise has not arisen.
Limitations untestedInvariants(const Coverage& coverage, const SchedulerSetup& setup);

}  // namespace schedcheck
