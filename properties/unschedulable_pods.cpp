// The properties no-lost-wakeup and no-lost-preemption: once the scheduler has nothing left to do,
// no pod may be in unschedulablePods that a retry would schedule, or that would start a preemption.
#include <algorithm>
#include <unordered_set>

#include "properties/monitor.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

/// Whether nothing but timers can move: every cycle waits at Permit, and no pod is in activeQ.
bool awaitsTimers(const State& state) {
  return areActorsIdle(state) &&
         std::ranges::count(state.queue.entries, SubQueue::Active, &QueuedPodInfo::where) == 0;
}

}  // namespace

/// Whether the pod fits and yet stays in unschedulablePods for ever, while other pods keep the
/// scheduler from becoming quiescent. This follows every sequential run from `start`. The answer is
/// false if one of them reaches a quiescent state, because the pod is checked in that state
/// instead.
bool Monitor::staysUnschedulableBesideLoop(const State& start, ObjectId pod) const {
  std::vector<State> open{start};
  std::unordered_set<std::string> seen{serialized(start)};
  while (!open.empty()) {
    const State state = std::move(open.back());
    open.pop_back();
    const RevisionId stored = revisions_.lookUp(state.api, pod);
    const QueuedPodInfo* entry = findEntry(revisions_, state.queue, stored);
    if (entry == nullptr || entry->where != SubQueue::Unschedulable ||
        scheduler_.isQuiescent(state) || !oracle_.wouldPassPermit(stored, state.api) ||
        hasTerminatingVictim(revisions_, state))
      return false;
    for (const Step step : scheduler_.sequentialSteps(state)) {
      State next = state;
      StepLog stepLog;
      scheduler_.apply(next, step, stepLog);
      if (seen.insert(serialized(next)).second) open.push_back(std::move(next));
    }
  }
  return true;
}

/// The node to which a retry would assign the pod. The result is empty if there is none, or if the
/// result of a retry depends on a choice that the scheduler is free to make; `seen` records that
/// case.
Symbol Monitor::nodeAfterRetry(const QueuedPodInfo& entry, RevisionId pod, ObjectSetId api,
                               Observations& seen) const {
  const Fit& fit = oracle_.fit(oracle_.keyFromApi(pod, api));
  if (oracle_.wouldPassPermit(pod, api)) return fit.feasible.front();
  // If a Filter fails on one node and accepts another, the result depends on the order of nodes.
  if (fit.error && std::ranges::any_of(fit.nodes, &NodeResult::ok) &&
      oracle_.passesPreEnqueue(pod, api))
    seen.withFilterError = pod;
  const Symbol node = fit.feasible.size() > 1 ? oracle_.admittingNode(pod, api) : Symbol();
  const Profile& profile = scheduler_.framework().profileOf(pod);
  const auto hasRejected = [&](PluginId id) { return (entry.rejectors & only(id)) != 0; };
  if (node.empty() || (std::ranges::none_of(profile.at(ExtensionPoint::Reserve), hasRejected) &&
                       std::ranges::none_of(profile.at(ExtensionPoint::Permit), hasRejected)))
    return node;
  // Reserve or Permit rejected the last attempt, perhaps on a node where they still would. A retry
  // might choose that node again, so the pod is not certain to be scheduled.
  seen.partlyAdmitted = pod;
  return {};
}

void Monitor::checkUnschedulablePods(const State& state, bool permitTimedOutEarly,
                                     Observations& seen) const {
  using enum Property;
  if (!awaitsTimers(state) || hasCrashed(scheduler_.framework(), state)) return;
  const bool isIdle = scheduler_.isQuiescent(state);
  for (const QueuedPodInfo& entry : state.queue.entries) {
    const ObjectId objectId = revisions_.objectIdOf(entry.pod);
    const RevisionId id = revisions_.lookUp(state.api, objectId);
    const Revision* pod = revisions_.find(id);
    if (pod == nullptr || !pod->isPending()) {
      if (isIdle)
        seen.violate(
            {OnePlace, "ghost", "{pod} is gone or bound, but stays in the queue.", entry.pod});
      continue;
    }
    if (entry.where != SubQueue::Unschedulable || pod->terminating ||
        (isIdle && checkStaleState(state, id, seen)) || permitTimedOutEarly ||
        (!isIdle && !(oracle_.wouldPassPermit(id, state.api) &&
                      staysUnschedulableBesideLoop(state, objectId))))
      continue;
    seen.exercise(NoLostWakeup);
    if (const Symbol node = nodeAfterRetry(entry, id, state.api, seen); !node.empty()) {
      const char* message =
          entry.gatingPlugin != 0
              ? "{pod} now fits {node}, but stays gated, where even the flush misses it."
              : "{pod} now fits {node}, but stays in unschedulablePods until the five-minute "
                "flush.";
      seen.violate({NoLostWakeup, "parked", message, id, {}, node});
      continue;
    }
    const bool outranks =
        std::ranges::any_of(revisions_.contents(state.cache), [&](RevisionId other) {
          return revisions_[other].is(Kind::Pod) && revisions_[other].priority < pod->priority;
        });
    if (!outranks || !pod->nominatedNode.empty()) continue;
    seen.exercise(NoLostPreemption);
    if (const Symbol node = oracle_.wouldPreemptOn(id, state.api); !node.empty()) {
      const char* message = "{pod} could now preempt on {node}, but stays in unschedulablePods.";
      seen.violate({NoLostPreemption, "parked", message, id, {}, node});
    }
  }
}

}  // namespace schedcheck
