// The scheduling loop: Pop, the snapshot, and what follows from the attempt.
#include <algorithm>

#include "reference/actors.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

using Outcome = Attempt::Outcome;

bool endsPostFilter(Code code) {
  return code != Code::Unschedulable && code != Code::Pending;
}

/// DefaultPreemption reads the pod again, from the lister.
RevisionId listed(const RevisionStore& revisions, const State& state, RevisionId pod) {
  return revisions.lookUp(state.podLister, revisions[pod].name);
}

Status preempt(const Context& context, Cycle& cycle, const Attempt& attempt, std::size_t choice) {
  const DryRun* dryRun = dryRunFor(context.framework, context.state, attempt);
  context.stepLog.preemptor = listed(context.revisions, context.state, cycle.pod);
  if (context.stepLog.preemptor == RevisionId::None) return {Code::Error, "pod-gone"};
  if (dryRun == nullptr) {
    if (!context.revisions[context.stepLog.preemptor].nominatedNode.empty() &&
        !context.has(Switch::BarredPodMissesVictims)) {
      cycle.rejectors |= only(context.framework.profileOf(cycle.pod).preemption);
    }
    return {Code::Unschedulable, "not-eligible"};
  }
  context.stepLog.dryRun = dryRun;
  if (!context.has(Switch::DryRunRejectorsLost)) cycle.rejectors |= dryRun->rejectors;
  if (dryRun->failed) {
    cycle.keepsNomination = context.has(Switch::FailedDryRunKeepsNomination);
    return {Code::Error, "dry-run-failed"};
  }
  cycle.keepsNomination = dryRun->choices.empty() && context.has(Switch::UselessNominationKept);
  if (dryRun->choices.empty()) return {Code::Unschedulable, {}};
  const Candidate& candidate = dryRun->choices[choice];
  context.stepLog.preempted = &candidate;
  cycle.nominate = candidate.node;
  startEviction(context, cycle, candidate);
  return {};
}

/// PostFilter decides only the nomination. Whatever it answers, the attempt has failed.
void postFilter(const Context& context, Cycle& cycle, const Attempt& attempt, std::size_t choice) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  cycle.keepsNomination = true;
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    const Status status =
        id == profile.preemption
            ? context.note(ExtensionPoint::PostFilter, id, cycle.pod, {},
                           preempt(context, cycle, attempt, choice))
            : context.call(ExtensionPoint::PostFilter, id, cycle.pod, {}, attempt.key.snapshot);
    if (endsPostFilter(status.code)) return;
  }
}

}  // namespace

void pop(const Context& context) {
  if (const auto entry = Queue(context).pop()) {
    Cycle cycle{};
    cycle.pod = entry->pod;
    cycle.next = StepKind::Snapshot;
    if (entry->where == SubQueue::Active) cycle.rejectors = entry->rejectors;
    cycle.backoff = {entry->backoff.rejections, entry->backoff.errors, 0};
    context.state.cycles.push_back(cycle);
  }
}

void takeSnapshot(const Context& context, Cycle& cycle) {
  const Revision& pod = context.revisions[cycle.pod];
  if (pod.terminating || isAssumed(context.state, pod.slot)) {
    if (!context.has(Switch::SkippedPodStaysNominated)) Queue(context).nominate(cycle.pod, {});
    if (!context.has(Switch::SkippedPodStaysInFlight)) Queue(context).done(pod.slot);
    return finish(cycle);
  }
  cycle.snapshot = context.state.cache;
  cycle.next = StepKind::Attempt;
}

const Attempt& attemptFor(const Framework& framework, const State& state, RevisionId pod,
                          ObjectSetId snapshot) {
  return framework.attempt(
      {framework.asPluginsSee(pod), snapshot, state.listers, nomineesFor(framework, state, pod)});
}

const DryRun* dryRunFor(const Framework& framework, const State& state, const Attempt& attempt) {
  if (attempt.outcome != Outcome::Unschedulable) return nullptr;
  const AttemptKey& key = attempt.key;
  const Profile& profile = framework.profileOf(key.pod);
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    if (id == profile.preemption) {
      const Revision* pod =
          framework.revisions().find(listed(framework.revisions(), state, key.pod));
      return pod != nullptr && mayPreempt(framework, attempt, *pod) ? &framework.dryRun(attempt)
                                                                    : nullptr;
    }
    const Status status =
        framework.ask(ExtensionPoint::PostFilter, id, key.pod, {}, key.snapshot, key.listers);
    if (endsPostFilter(status.code)) break;
  }
  return nullptr;
}

void finishAttempt(const Context& context, Cycle& cycle, std::size_t choice) {
  const Attempt& attempt = attemptFor(context.framework, context.state, cycle.pod, cycle.snapshot);
  context.stepLog.attempt = &attempt;
  cycle.next = StepKind::Lookup;
  cycle.rejected = attempt.outcome == Outcome::Unschedulable || attempt.outcome == Outcome::NoNodes;
  if (attempt.outcome == Outcome::Feasible) {
    cycle.rejectors = 0;
    assume(context, cycle, attempt.feasible[choice]);
  } else if (attempt.outcome == Outcome::Unschedulable) {
    cycle.rejectors = attempt.rejectors[choice % attempt.rejectors.size()];
    cycle.pending = attempt.pending;
    postFilter(context, cycle, attempt, choice / attempt.rejectors.size());
  }
  cycle.snapshot = ObjectSetId::Empty;
}

}  // namespace schedcheck
