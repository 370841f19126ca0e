// Whether the pods in unschedulablePods should be there.
#include <algorithm>
#include <unordered_set>

#include "properties/monitor.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

/// Whether nothing but timers can move: every cycle waits at Permit, and no pod is in activeQ.
bool awaitsTimers(const State& state) {
  return state.informers.empty() && state.listeners.empty() && state.evictions.empty() &&
         std::ranges::all_of(state.cycles,
                             [](const Cycle& cycle) { return cycle.next == StepKind::Permit; }) &&
         std::ranges::count(state.queue.entries, SubQueue::Active, &QueuedPodInfo::where) == 0;
}

}  // namespace

/// The scheduler is run on, with no race and under every nondeterministic choice. If it becomes
/// idle, the pod is judged there.
bool Monitor::staysParkedBesideLoop(const State& start, ObjectId pod) const {
  const auto isEvicted = [&](RevisionId id) { return revisions_[id].evicted; };
  std::vector<State> open{start};
  std::unordered_set<std::string> seen{packed(start)};
  while (!open.empty()) {
    const State state = std::move(open.back());
    open.pop_back();
    const RevisionId stored = revisions_.lookUp(state.api, pod);
    const QueuedPodInfo* entry = findEntry(revisions_, state.queue, stored);
    if (entry == nullptr || entry->where != SubQueue::Unschedulable ||
        scheduler_.isQuiescent(state) || !oracle_.wouldBind(stored, state.api) ||
        std::ranges::any_of(revisions_.contents(state.api), isEvicted))
      return false;
    for (const Step step : scheduler_.sequentialSteps(state)) {
      State next = state;
      StepLog stepLog;
      scheduler_.apply(next, step, stepLog);
      if (seen.insert(packed(next)).second) open.push_back(std::move(next));
    }
  }
  return true;
}

/// The node on which a retry that the pod is owed would place it, if there is one.
Symbol Monitor::owedNode(const QueuedPodInfo& entry, RevisionId pod, ObjectSetId api,
                         Observations& seen) const {
  const Fit& fit = oracle_.fit(oracle_.onApi(pod, api));
  if (oracle_.wouldBind(pod, api)) return fit.feasible.front();
  // Whether an attempt gets to the node that errs depends on the order of the nodes.
  if (fit.error && std::ranges::any_of(fit.nodes, &Verdict::ok) &&
      oracle_.passesPreEnqueue(pod, api))
    seen.erring = pod;
  const Symbol node = fit.feasible.size() > 1 ? oracle_.admittingNode(pod, api) : Symbol();
  const Profile& profile = scheduler_.framework().profileOf(pod);
  const auto hasRejected = [&](PluginId id) { return (entry.rejectors & only(id)) != 0; };
  if (node.empty() || (std::ranges::none_of(profile.at(ExtensionPoint::Reserve), hasRejected) &&
                       std::ranges::none_of(profile.at(ExtensionPoint::Permit), hasRejected)))
    return node;
  // Its last attempt may have chosen a node that still refuses it, and so could the next one.
  seen.partlyAdmitted = pod;
  return {};
}

void Monitor::checkParkedPods(const State& state, bool hurried, Observations& seen) const {
  using enum Property;
  if (!awaitsTimers(state)) return;
  const bool isIdle = scheduler_.isQuiescent(state);
  for (const QueuedPodInfo& entry : state.queue.entries) {
    const ObjectId slot = revisions_.objectIdOf(entry.pod);
    const RevisionId id = revisions_.lookUp(state.api, slot);
    const Revision* pod = revisions_.find(id);
    if (pod == nullptr || !pod->isPending()) {
      if (isIdle)
        seen.violate(
            {OnePlace, "ghost", "{pod} is gone or bound, but stays in the queue.", entry.pod});
      continue;
    }
    if (entry.where != SubQueue::Unschedulable || pod->terminating || hurried ||
        (!isIdle && !(oracle_.wouldBind(id, state.api) && staysParkedBesideLoop(state, slot))))
      continue;
    seen.exercise(NoLostWakeup);
    if (const Symbol node = owedNode(entry, id, state.api, seen); !node.empty()) {
      const char* message =
          entry.gate != 0
              ? "{pod} now fits {node}, but stays gated, where even the flush misses it."
              : "{pod} now fits {node}, but stays parked until the five-minute flush.";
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
      const char* message = "{pod} could now preempt on {node}, but stays parked.";
      seen.violate({NoLostPreemption, "parked", message, id, {}, node});
    }
  }
}

}  // namespace schedcheck
