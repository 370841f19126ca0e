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
RevId listed(const Catalog& catalog, const State& state, RevId pod) {
  return catalog.lookUp(state.podLister, catalog[pod].name);
}

Status preempt(const Context& context, Cycle& cycle, const Attempt& attempt, std::size_t choice) {
  const DryRun* dryRun = dryRunFor(context.framework, context.state, attempt);
  context.journal.preemptor = listed(context.catalog, context.state, cycle.pod);
  if (context.journal.preemptor == RevId::None) return {Code::Error, "pod-gone"};
  if (dryRun == nullptr) {
    if (!context.catalog[context.journal.preemptor].nominatedNode.empty() &&
        !context.has(Switch::BarredPodMissesVictims)) {
      cycle.rejectors |= only(context.framework.profileOf(cycle.pod).preemption);
    }
    return {Code::Unschedulable, "not-eligible"};
  }
  context.journal.dryRun = dryRun;
  if (!context.has(Switch::DryRunRejectorsLost)) cycle.rejectors |= dryRun->rejectors;
  if (dryRun->failed) {
    cycle.keepsNomination = context.has(Switch::FailedDryRunKeepsNomination);
    return {Code::Error, "dry-run-failed"};
  }
  cycle.keepsNomination = dryRun->choices.empty() && context.has(Switch::UselessNominationKept);
  if (dryRun->choices.empty()) return {Code::Unschedulable, {}};
  const Candidate& candidate = dryRun->choices[choice];
  context.journal.preempted = &candidate;
  cycle.nominate = candidate.node;
  startEviction(context, cycle, candidate);
  return {};
}

/// PostFilter decides only the nomination. Whatever it answers, the attempt has failed.
void postFilter(const Context& context, Cycle& cycle, const Attempt& attempt, std::size_t choice) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  cycle.keepsNomination = true;
  for (const PluginId id : profile.at(Point::PostFilter)) {
    const Status status =
        id == profile.preemption
            ? context.note(Point::PostFilter, id, cycle.pod, {},
                           preempt(context, cycle, attempt, choice))
            : context.call(Point::PostFilter, id, cycle.pod, {}, attempt.key.snapshot);
    if (endsPostFilter(status.code)) return;
  }
}

}  // namespace

void pop(const Context& context) {
  if (const auto entry = Queue(context).pop()) {
    Cycle cycle{};
    cycle.pod = entry->pod;
    cycle.next = Action::Snapshot;
    if (entry->where == SubQueue::Active) cycle.rejectors = entry->rejectors;
    cycle.backoff = {entry->backoff.rejections, entry->backoff.errors, 0};
    context.state.cycles.push_back(cycle);
  }
}

void takeSnapshot(const Context& context, Cycle& cycle) {
  const Revision& pod = context.catalog[cycle.pod];
  if (pod.terminating || isAssumed(context.state, pod.slot)) {
    if (!context.has(Switch::SkippedPodStaysNominated)) Queue(context).nominate(cycle.pod, {});
    if (!context.has(Switch::SkippedPodStaysInFlight)) Queue(context).done(pod.slot);
    return finish(cycle);
  }
  cycle.snapshot = context.state.cache;
  cycle.next = Action::Attempt;
}

const Attempt& attemptFor(const Framework& framework, const State& state, RevId pod,
                          ViewId snapshot) {
  return framework.attempt(
      {framework.asPluginsSee(pod), snapshot, state.listers, nomineesFor(framework, state, pod)});
}

const DryRun* dryRunFor(const Framework& framework, const State& state, const Attempt& attempt) {
  if (attempt.outcome != Outcome::Unschedulable) return nullptr;
  const AttemptKey& key = attempt.key;
  const Profile& profile = framework.profileOf(key.pod);
  for (const PluginId id : profile.at(Point::PostFilter)) {
    if (id == profile.preemption) {
      const Revision* pod = framework.catalog().find(listed(framework.catalog(), state, key.pod));
      return pod != nullptr && mayPreempt(framework, attempt, *pod) ? &framework.dryRun(attempt)
                                                                    : nullptr;
    }
    const Status status =
        framework.ask(Point::PostFilter, id, key.pod, {}, key.snapshot, key.listers);
    if (endsPostFilter(status.code)) break;
  }
  return nullptr;
}

void finishAttempt(const Context& context, Cycle& cycle, std::size_t choice) {
  const Attempt& attempt = attemptFor(context.framework, context.state, cycle.pod, cycle.snapshot);
  context.journal.attempt = &attempt;
  cycle.next = Action::Lookup;
  cycle.rejected = attempt.outcome == Outcome::Unschedulable || attempt.outcome == Outcome::NoNodes;
  if (attempt.outcome == Outcome::Feasible) {
    cycle.rejectors = 0;
    assume(context, cycle, attempt.feasible[choice]);
  } else if (attempt.outcome == Outcome::Unschedulable) {
    cycle.rejectors = attempt.rejectors[choice % attempt.rejectors.size()];
    cycle.pending = attempt.pending;
    postFilter(context, cycle, attempt, choice / attempt.rejectors.size());
  }
  cycle.snapshot = ViewId::Empty;
}

}  // namespace schedcheck
