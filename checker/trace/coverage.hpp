// What the runs of a search or of a random walk have exercised. A verdict of `holds` rests on it.
#pragma once

#include <set>
#include <string>

#include "checker/trace/limitation.hpp"
#include "checker/trace/trace.hpp"

namespace schedcheck {

struct Coverage {
  /// A plugin, and one of its rules.
  using Rules = std::set<std::pair<std::string, std::string>>;

  PropertySet exercised = 0;
  /// The plugins that a pod was parked by.
  std::set<std::string> rejectors;
  /// Of the user's plugins: the rules that alone kept a parked pod off a node, and the rules whose
  /// rejection was the last one in the way when some change resolved it.
  Rules rejecting;
  Rules resolved;
  /// What the properties could not judge.
  std::set<Limitation> limitations;

  void merge(const Coverage& other);
};

/// Collects the coverage of the states that one thread meets.
class CoverageRecorder {
 public:
  explicit CoverageRecorder(const Testbed& testbed);

  void note(const Observations& seen) {
    coverage_.exercised |= seen.exercised;
    if (seen.partial || seen.partlyAdmitted != RevisionId::None || seen.erring != RevisionId::None)
      noteUnjudged(seen);
  }
  /// `mayChange` says that a change can still come.
  void noteState(const State& state, bool mayChange);
  /// Someone else has written to the API server, which then has the objects of `after`.
  void noteWrite(const State& state, ObjectSetId after);

  Coverage coverage() const;

 private:
  void noteUnjudged(const Observations& seen);
  std::size_t profileOf(const QueuedPodInfo& entry) const;
  /// Calls `visit` with each parked pod and each of the user's plugins that has parked it, once for
  /// each pair of views.
  template <class Visit>
  void forEachRejection(const State& state, ObjectSetId after, const Visit& visit);

  const Testbed* testbed_;
  /// By profile.
  std::vector<PluginSet> tested_;
  std::vector<PluginSet> rejectors_;
  std::set<std::array<std::uint32_t, 4>> visited_;
  Coverage coverage_;
};

/// What was asked for, or given, in vain. With no property asked for, some pod has to have been
/// attempted.
Limitations vacuityOf(const Coverage& coverage, PropertySet askedFor,
                      const std::vector<Document>& plugins);

}  // namespace schedcheck
