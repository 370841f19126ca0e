#include "checker/trace/coverage.hpp"

#include <algorithm>

namespace schedcheck {

void Coverage::merge(const Coverage& other) {
  exercised |= other.exercised;
  premises |= other.premises;
  rejectors.insert(other.rejectors.begin(), other.rejectors.end());
  rejecting.insert(other.rejecting.begin(), other.rejecting.end());
  resolved.insert(other.resolved.begin(), other.resolved.end());
  limitations.insert(other.limitations.begin(), other.limitations.end());
}

CoverageRecorder::CoverageRecorder(const Testbed& testbed) : testbed_(&testbed) {
  const SchedulerSetup& setup = testbed.scheduler.setup();
  for (const Profile& profile : setup.profiles) {
    PluginSet& tested = tested_.emplace_back();
    for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
      if (isTested(setup, profile.plugins[id]->name())) tested |= only(static_cast<PluginId>(id));
    }
  }
  rejectors_.resize(tested_.size());
}

void CoverageRecorder::noteLimitations(const Observations& seen) {
  using enum Limitation::Kind;
  if (seen.partial) coverage_.limitations.insert({TooManyVictimOrders});
  for (const auto& [kind, pod] :
       {std::pair{PartialAdmission, seen.partlyAdmitted}, {FilterError, seen.withFilterError}}) {
    if (pod != RevisionId::None)
      coverage_.limitations.insert({kind, testbed_->revisions[pod].name.text()});
  }
}

std::size_t CoverageRecorder::profileOf(const QueuedPodInfo& entry) const {
  const SchedulerSetup& setup = testbed_->scheduler.setup();
  return static_cast<std::size_t>(setup.profileOf(testbed_->revisions[entry.pod]) -
                                  setup.profiles.data());
}

template <class Visit>
void CoverageRecorder::forEachRejection(const State& state, ObjectSetId after, const Visit& visit) {
  for (const QueuedPodInfo& entry : state.queue.entries) {
    if (entry.where != SubQueue::Unschedulable) continue;
    const PluginSet plugins = (entry.rejectors | entry.gatingPlugin) & tested_[profileOf(entry)];
    const ObjectId objectId = testbed_->revisions.objectIdOf(entry.pod);
    for (PluginId id = 0; id < noPlugin && plugins >= only(id); ++id) {
      if ((plugins & only(id)) != 0 &&
          visited_.insert({toIndex(objectId), id, toIndex(state.api), toIndex(after)}).second)
        visit(objectId, id, testbed_->scheduler.framework().profileOf(entry.pod).nameOf(id));
    }
  }
}

void CoverageRecorder::noteState(const State& state, bool mayChange) {
  for (const QueuedPodInfo& entry : state.queue.entries)
    rejectors_[profileOf(entry)] |= entry.rejectors | entry.gatingPlugin;
  if (!state.timers.empty() && state.assumed.empty()) noteTimer(state);
  if (!mayChange) return;
  forEachRejection(state, state.api, [&](ObjectId pod, PluginId id, const std::string& name) {
    for (const Symbol rule : testbed_->monitor.oracle().solelyRejectingRules(id, pod, state.api))
      coverage_.rejecting.emplace(name, rule.text());
  });
}

/// A hosted plugin that has rejected a pod which a new instance would accept owes it a wake-up.
/// With a timer pending, that tests the plugin as a change would.
void CoverageRecorder::noteTimer(const State& state) {
  const RevisionStore& revisions = testbed_->revisions;
  for (const QueuedPodInfo& entry : state.queue.entries) {
    const Profile& profile = testbed_->scheduler.framework().profileOf(entry.pod);
    const RevisionId stored = revisions.lookUp(state.api, revisions.objectIdOf(entry.pod));
    if (entry.where != SubQueue::Unschedulable || (entry.rejectors & profile.hosted) == 0 ||
        !areActorsIdle(state) || !revisions[stored].isPending() ||
        !testbed_->monitor.oracle().wouldPassPermit(stored, state.api))
      continue;
    for (const std::string& name : profile.namesOf(entry.rejectors & profile.hosted))
      coverage_.resolved.emplace(name, "");
  }
}

void CoverageRecorder::noteWrite(const State& state, const Write& write) {
  if (std::ranges::all_of(tested_, std::logical_not())) return;
  const RevisionStore& revisions = testbed_->revisions;
  const ObjectSetId after = revisions.replace(
      state.api, revisions.objectIdOf(latestOf(write.before, write.after)), write.after);
  forEachRejection(state, after, [&](ObjectId pod, PluginId id, const std::string& name) {
    for (const Symbol rule : testbed_->monitor.oracle().rulesResolved(id, pod, state.api, after))
      coverage_.resolved.emplace(name, rule.text());
  });
}

Coverage CoverageRecorder::coverage() const {
  Coverage coverage = coverage_;
  for (std::size_t i = 0; i < rejectors_.size(); ++i) {
    const auto names = testbed_->scheduler.setup().profiles[i].namesOf(rejectors_[i]);
    coverage.rejectors.insert(names.begin(), names.end());
  }
  return coverage;
}

Limitations vacuityOf(const Coverage& coverage, PropertySet askedFor,
                      const std::vector<Document>& plugins) {
  using enum Limitation::Kind;
  Limitations limitations;
  if (askedFor == 0 && (coverage.exercised & only(Property::VerdictSound)) == 0)
    limitations.push_back({NoAttempt});
  for (const PropertyInfo& row : properties()) {
    if ((askedFor & ~coverage.exercised & only(row.property)) != 0)
      limitations.push_back({PropertyNotExercised, row.name, {row.premise}});
  }
  const PropertySet wakeups = only(Property::NoLostWakeup) | only(Property::NoLostPreemption);
  for (const Document& plugin : plugins) {
    const std::string& name = plugin["name"].text();
    const auto isOwn = [&](const auto& rule) { return rule.first == name; };
    if (!coverage.rejectors.contains(name)) {
      limitations.push_back({PluginNeverRejected, name});
    } else if (askedFor == 0 || (askedFor & wakeups) != 0) {
      std::vector<std::string> unresolved;
      for (const auto& rule : coverage.rejecting) {
        if (isOwn(rule) && !coverage.resolved.contains(rule)) unresolved.push_back(rule.second);
      }
      if (!unresolved.empty() || std::ranges::none_of(coverage.resolved, isOwn))
        limitations.push_back({RuleNotResolved, name, unresolved});
    }
  }
  return limitations;
}

Limitations untestedInvariants(const Coverage& coverage, const SchedulerSetup& setup) {
  Limitations limitations;
  for (std::size_t i = 0; i < setup.invariants.size(); ++i) {
    if ((coverage.premises >> i & 1U) == 0)
      limitations.push_back({Limitation::Kind::PremiseNeverArose, setup.invariants[i].name.text()});
  }
  return limitations;
}

}  // namespace schedcheck
