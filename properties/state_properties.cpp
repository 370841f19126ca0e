// The invariants of a single state: gauges-match, one-place, no-in-flight-leak and room-accounted.
#include <algorithm>

#include "properties/monitor.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

using enum Property;

/// Whether the cycle is still responsible for its pod. After the failure handler has requeued the
/// pod, the queue is, and the cycle only cleans up.
bool holdsItsPod(const Cycle& cycle) {
  return cycle.next != StepKind::Nominate && cycle.next != StepKind::Patch &&
         (cycle.next != StepKind::Release || !cycle.rejected);
}

void checkGauges(const QueueState& queue, Observations& seen) {
  if (!queue.entries.empty()) seen.exercise(GaugesMatch);
  const Gauges sizes = countGauges(queue);
  const Gauges& gauges = queue.gauges;
  if (std::tie(sizes.active, sizes.backoff, sizes.unschedulable, sizes.gated) !=
      std::tie(gauges.active, gauges.backoff, gauges.unschedulable, gauges.gated)) {
    seen.violate({GaugesMatch, "drift", "The pending-pod gauges differ from the sub-queues."});
  }
}

}  // namespace

void Monitor::checkInvariants(const State& state, Observations& seen) const {
  checkGauges(state.queue, seen);
  checkOnePlace(state, seen);
  if (state.queue.keepsBooks) checkBooks(state, seen);
  if (state.preemptions.size() > 1) checkPreemptions(state, seen);
  const auto& log = state.queue.inFlightEvents;
  for (const InFlightItem& item : log) {
    const auto isAttempt = [&](const Cycle& cycle) {
      return revisions_[cycle.pod].name == revisions_[item.after].name;
    };
    // An event at the head of the log is kept for no pod.
    if (item.isMarker() ? std::ranges::any_of(state.cycles, isAttempt)
                        : &item != &log.front() || !state.cycles.empty())
      continue;
    seen.violate({NoInFlightLeak, "marker",
                  "No attempt is running, yet {pod} is in flight, so the log can only grow.",
                  item.after});
  }
  if (scheduler_.isQuiescent(state)) checkReservations(state, seen);
}

/// Each pending pod whose Add has been handled must be in exactly one sub-queue or cycle.
void Monitor::checkOnePlace(const State& state, Observations& seen) const {
  for (const RevisionId pod : oracle_.pendingPodsIn(state.api)) {
    const auto isIt = [&](RevisionId other) {
      return revisions_.objectIdOf(other) == revisions_.objectIdOf(pod);
    };
    const auto isItsAdd = [&](const Notification& one) {
      return one.before == RevisionId::None && isIt(one.after);
    };
    if (std::ranges::any_of(state.informers, isItsAdd) ||
        std::ranges::any_of(state.listeners, isItsAdd)) {
      continue;
    }
    seen.exercise(OnePlace);
    const auto places = std::ranges::count_if(state.queue.entries, isIt, &QueuedPodInfo::pod) +
                        std::ranges::count_if(state.cycles, [&](const Cycle& cycle) {
                          return holdsItsPod(cycle) && isIt(cycle.pod);
                        });
    const bool handedOver = std::ranges::any_of(state.cycles, [&](const Cycle& cycle) {
      return cycle.next == StepKind::Requeue && isIt(cycle.requeued);
    });
    if (places == 0 && !handedOver) {
      seen.violate({OnePlace, "nowhere", "{pod} is pending, but in no queue and no cycle.", pod});
    } else if (places > 1) {
      seen.violate({OnePlace, "twice", "{pod} is queued while a cycle still holds it.", pod});
    }
  }
}

/// In a quiescent state no pod may be assumed, and each nomination must be one that the API server
/// knows of and that can still lead to a binding.
void Monitor::checkReservations(const State& state, Observations& seen) const {
  for (const ObjectId objectId : state.assumed) {
    const RevisionId pod = revisions_.lookUp(state.cache, objectId);
    seen.violate({RoomAccounted,
                  "still-assumed",
                  "{pod} stays assumed on {node}, with no binding under way.",
                  pod,
                  {},
                  revisions_[pod].node});
  }
  for (const auto& [objectId, node] : state.queue.nominations) {
    const RevisionId id = revisions_.lookUp(state.api, objectId);
    if (id == RevisionId::None || !revisions_[id].isPending() ||
        revisions_[id].nominatedNode != node) {
      seen.violate({RoomAccounted,
                    "stale-nomination",
                    "{pod} holds room on {node}, though the API server has no such nomination.",
                    revisions_.firstRevision(objectId),
                    {},
                    node});
      continue;
    }
    // A gated pod keeps its nomination. A nominated pod that fits is left to no-lost-wakeup.
    const QueuedPodInfo* entry = findEntry(revisions_, state.queue, id);
    if (entry != nullptr && entry->gatingPlugin != 0) continue;
    const AttemptKey& key = oracle_.keyFromApi(id, state.api);
    const std::vector<RevisionId> lower = oracle_.lowerPriorityPods(key, node);
    if (oracle_.fit(key).feasible.empty() && std::ranges::none_of(lower, [&](RevisionId other) {
          return revisions_[other].terminating;
        })) {
      seen.violate({RoomAccounted,
                    "idle-nomination",
                    "{pod} holds room on {node}, where it does not fit and no victim is leaving.",
                    id,
                    {},
                    node});
    }
  }
}

}  // namespace schedcheck
