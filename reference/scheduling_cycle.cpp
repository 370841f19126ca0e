// The first half of pkg/scheduler/schedule_one.go: ScheduleOne and schedulingCycle. They take three
// steps, Pop, Snapshot and Attempt, because an event can come between any two of these. All that
// follows the snapshot, up to PostFilter or Permit, is one step.
#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

using Outcome = Attempt::Outcome;

/// RunPostFilterPlugins goes on to the next plugin only after a rejection that is not final.
bool endsPostFilter(Code code) {
  return code != Code::Unschedulable && code != Code::Pending;
}

/// DefaultPreemption reads the pod again from the lister, by name.
RevisionId listedByName(const RevisionStore& revisions, const State& state, RevisionId pod) {
  return revisions.lookUp(state.podLister, revisions[pod].name);
}

/// DefaultPreemption's PostFilter, which is Preempt in framework/preemption/preemption.go. `choice`
/// picks one of the candidates that upstream could arrive at.
Status preempt(const Context& context, Cycle& cycle, const Attempt& attempt, std::size_t choice) {
  const Release& release = context.release;
  const DryRun* dryRun = dryRunFor(context.framework, context.state, attempt);
  context.stepLog.preemptor = listedByName(context.revisions, context.state, cycle.pod);
  if (context.stepLog.preemptor == RevisionId::None) return {Code::Error, "pod-gone"};
  if (dryRun == nullptr) {
    if (release.proposedFix(N36_WakeWhenVictimsGo) &&
        !context.revisions[context.stepLog.preemptor].nominatedNode.empty())
      cycle.rejectors |= only(context.framework.profileOf(cycle.pod).preemption);
    return {Code::Unschedulable, "not-eligible"};
  }
  context.stepLog.dryRun = dryRun;
  if (release.proposedFix(N26_RecordDryRunRejectors)) cycle.rejectors |= dryRun->rejectors;
  if (dryRun->failed) {
    if (release.proposedFix(N39_UnnominateAfterFailedDryRun)) cycle.keepsNomination = false;
    return {Code::Error, "dry-run-failed"};
  }
  // From here on the old nomination is replaced, by none if there is no candidate.
  cycle.keepsNomination = release.mutant(B45_UselessNominationIsKept) && dryRun->choices.empty();
  if (dryRun->choices.empty()) return {Code::Unschedulable, {}};
  const Candidate& candidate = dryRun->choices.at(choice);
  context.stepLog.preempted = &candidate;
  cycle.nominate = candidate.node;
  prepareCandidate(context, cycle, candidate);
  return {};
}

/// The PostFilter of any other plugin. It fails if one of its writes does.
Status postFilter(const Context& context, const Cycle& cycle, const Attempt& attempt, PluginId id) {
  const Framework& framework = context.framework;
  const Status status = framework.runPostFilter(id, attempt);
  if (status.code == Code::Error ||
      (framework.profileOf(cycle.pod).withEffectsAt(Hook::PostFilter) & only(id)) == 0 ||
      carryOut(context, framework.postFilterEffects(id, attempt, context.state.api), id, cycle.pod,
               nullptr))
    return status;
  return {Code::Error, "write-failed"};
}

/// PostFilter decides only the nomination. Whatever it returns, the attempt has failed.
void runPostFilterPlugins(const Context& context, Cycle& cycle, const Attempt& attempt,
                          std::size_t choice) {
  const Profile& profile = context.framework.profileOf(cycle.pod);
  cycle.keepsNomination = !profile.at(ExtensionPoint::PostFilter).empty() ||
                          context.release.lacks(Feature::NoPostFilterEndsNomination);
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    const Status status = id == profile.preemption
                              ? context.record(ExtensionPoint::PostFilter, id, cycle.pod, {},
                                               preempt(context, cycle, attempt, choice))
                              : context.record(ExtensionPoint::PostFilter, id, cycle.pod, {},
                                               postFilter(context, cycle, attempt, id));
    if (!endsPostFilter(status.code)) continue;
    // The result of this plugin replaces the earlier ones, and only DefaultPreemption has one.
    if (id != profile.preemption) cycle.keepsNomination = true;
    return;
  }
}

/// Lets hosted plugins see a failed attempt. Their nomination counts unless DefaultPreemption has
/// made a later one.
void callHostAfterFailure(const Context& context, Cycle& cycle) {
  const auto& calls = context.stepLog.calls;
  const bool isDecided = !calls.empty() && !cycle.keepsNomination &&
                         calls.back().plugin == context.framework.profileOf(cycle.pod).preemption;
  const InternedEffects& effects = callHostForAttempt(context, cycle, {});
  for (const InternedEffect& effect : effects) {
    if (effect.verb != EffectVerb::Nominate || isDecided) continue;
    cycle.keepsNomination = false;
    cycle.nominate = effect.name;
  }
  carryOut(context, effects, noPlugin, cycle.pod, nullptr);
}

bool skipPodSchedule(const State& state, const Revision& pod) {
  return pod.terminating || isAssumed(state, pod.objectId);
}

}  // namespace

/// The start of ScheduleOne: pops the next pod and opens a Cycle for it. The rest of that function
/// is the cycle's later steps.
void scheduleOne(const Context& context) {
  assert(std::ranges::all_of(context.state.cycles, &Cycle::binding));
  const auto entry = PriorityQueue(context).pop();
  if (!entry) return;
  Cycle cycle{};
  cycle.pod = entry->pod;
  cycle.next = StepKind::Snapshot;
  cycle.backoff = {entry->backoff.rejections, entry->backoff.errors, 0};
  if (context.release.oldBug(B09_RejectorsOutliveAttempt) && entry->where == SubQueue::Active)
    cycle.rejectors = entry->rejectors;
  context.state.cycles.push_back(cycle);
}

/// Ends the cycle if the pod is to be skipped, and otherwise does Cache.UpdateSnapshot.
void updateSnapshot(const Context& context, Cycle& cycle) {
  const Revision& pod = context.revisions[cycle.pod];
  if (skipPodSchedule(context.state, pod)) {
    PriorityQueue queue(context);
    if (context.release.proposedFix(N35_UnnominateSkippedPod))
      queue.deleteNominatedPodIfExists(cycle.pod);
    if (!context.release.oldBug(B31_SkippedPodStaysInFlight)) queue.done(pod.objectId);
    return finish(cycle);
  }
  cycle.snapshot = context.state.cache;
  cycle.next = StepKind::Attempt;
}

/// The rest of schedulingCycle, with schedulingAlgorithm and schedulePod. There are no scores and
/// no extenders: every feasible node is a possible `choice`, which covers whatever they would pick.
void schedulingCycle(const Context& context, Cycle& cycle, std::size_t choice) {
  const Attempt& attempt = attemptFor(context.framework, context.state, cycle.pod, cycle.snapshot);
  context.stepLog.attempt = &attempt;
  // The failure handler comes next, unless the pod gets as far as its binding cycle.
  cycle.next = StepKind::Lookup;
  cycle.rejected = attempt.outcome == Outcome::Unschedulable || attempt.outcome == Outcome::NoNodes;
  if (attempt.outcome == Outcome::Feasible) {
    cycle.rejectors = 0;
    if (context.framework.profileOf(cycle.pod).withEffectsAt(Hook::Reserve) == 0) {
      prepareForBindingCycle(context, cycle, {attempt.feasible.at(choice)});
    } else {
      prepareForBindingCycle(context, cycle, context.framework.reservations(attempt).at(choice));
    }
  } else if (attempt.outcome == Outcome::Unschedulable) {
    cycle.rejectors = attempt.rejectors[choice % attempt.rejectors.size()];
    cycle.pending = attempt.pending;
    runPostFilterPlugins(context, cycle, attempt, choice / attempt.rejectors.size());
  }
  if (context.stepLog.assumedOn.empty()) callHostAfterFailure(context, cycle);
  cycle.snapshot = ObjectSetId::Empty;
}

const Attempt& attemptFor(const Framework& framework, const State& state, RevisionId pod,
                          ObjectSetId snapshot) {
  return framework.attempt({framework.asPluginsSee(pod), snapshot, state.listers,
                            nominatedPodsFor(framework, state, pod)});
}

const DryRun* dryRunFor(const Framework& framework, const State& state, const Attempt& attempt) {
  if (attempt.outcome != Outcome::Unschedulable) return nullptr;
  const AttemptKey& key = attempt.key;
  const Profile& profile = framework.profileOf(key.pod);
  for (const PluginId id : profile.at(ExtensionPoint::PostFilter)) {
    if (id == profile.preemption) {
      const Revision* pod =
          framework.revisions().find(listedByName(framework.revisions(), state, key.pod));
      return pod != nullptr && podEligibleToPreemptOthers(framework, attempt, *pod)
                 ? &framework.dryRun(attempt)
                 : nullptr;
    }
    if (endsPostFilter(framework.runPostFilter(id, attempt).code)) break;
  }
  return nullptr;
}

}  // namespace schedcheck
