// The properties that speak of one state.
#include <algorithm>

#include "properties/monitor.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

using enum Property;

/// After its failure handler has requeued the pod, a cycle only tidies up.
bool holdsItsPod(const Cycle& cycle) {
  return cycle.next != StepKind::Nominate && cycle.next != StepKind::Patch &&
         (cycle.next != StepKind::Release || !cycle.rejected);
}

void checkGauges(const QueueState& queue, Observations& seen) {
  Gauges sizes{};
  for (const QueuedPodInfo& entry : queue.entries) {
    if (entry.where == SubQueue::Unschedulable) {
      ++(entry.gate != 0 ? sizes.gated : sizes.unschedulable);
    } else {
      ++(entry.where == SubQueue::Active ? sizes.active : sizes.backoff);
    }
    seen.exercise(GaugesMatch);
  }
  const Gauges& gauges = queue.gauges;
  if (std::tie(sizes.active, sizes.backoff, sizes.unschedulable, sizes.gated) !=
      std::tie(gauges.active, gauges.backoff, gauges.unschedulable, gauges.gated)) {
    seen.violate({GaugesMatch, "drift", "The pending-pod gauges differ from the sub-queues."});
  }
}

}  // namespace

void Monitor::checkAccounts(const State& state, Observations& seen) const {
  checkGauges(state.queue, seen);
  checkPlaces(state, seen);
  if (state.cycles.empty() && !state.queue.log.empty()) {
    seen.violate({NoInFlightLeak, "marker",
                  "No attempt is running, yet {pod} is in flight, so the log can only grow.",
                  state.queue.log.front().after});
  }
  if (scheduler_.isQuiescent(state)) checkHeldRoom(state, seen);
}

void Monitor::checkPlaces(const State& state, Observations& seen) const {
  for (const RevisionId pod : oracle_.waitingPods(state.api)) {
    const auto isIt = [&](RevisionId other) {
      return revisions_.objectIdOf(other) == revisions_.objectIdOf(pod);
    };
    const auto announces = [&](const Notification& one) {
      return one.before == RevisionId::None && isIt(one.after);
    };
    if (std::ranges::any_of(state.informers, announces) ||
        std::ranges::any_of(state.listeners, announces)) {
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

void Monitor::checkHeldRoom(const State& state, Observations& seen) const {
  for (const ObjectId slot : state.assumed) {
    const RevisionId pod = revisions_.lookUp(state.cache, slot);
    seen.violate({RoomAccounted,
                  "still-assumed",
                  "{pod} stays assumed on {node}, with no binding under way.",
                  pod,
                  {},
                  revisions_[pod].node});
  }
  for (const auto& [slot, node] : state.queue.nominations) {
    const RevisionId id = revisions_.lookUp(state.api, slot);
    if (id == RevisionId::None || !revisions_[id].isPending() ||
        revisions_[id].nominatedNode != node) {
      seen.violate({RoomAccounted,
                    "stale-nomination",
                    "{pod} holds room on {node}, though the API server has no such nomination.",
                    revisions_.firstRevision(slot),
                    {},
                    node});
      continue;
    }
    // A gated nominee keeps its claim. One that fits is no-lost-wakeup's to report.
    const QueuedPodInfo* entry = findEntry(revisions_, state.queue, id);
    if (entry != nullptr && entry->gate != 0) continue;
    const AttemptKey& key = oracle_.onApi(id, state.api);
    const std::vector<RevisionId> lower = oracle_.lowerPods(key, node);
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
