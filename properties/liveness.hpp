// The definitions behind the liveness property `eventually-scheduled`: which pods must eventually
// be scheduled, and which actors a fair run must let move. The search for a run that violates it is
// in checker/explore/liveness_search.hpp.
#pragma once

#include "properties/monitor.hpp"

namespace schedcheck {

/// The pending pods that would be bound if they were attempted now. Assumed pods count as being on
/// their nodes.
Oracle::Pods podsThatFit(const Oracle& oracle, const RevisionStore& revisions, const State& state);

/// False if the state has something that fairness will consume, and that can come only a finite
/// number of times: a preempted pod, or a notification about anything but a pending pod.
/// `actsOnObjects` says that some plugin has effects on objects.
bool mayRecur(const RevisionStore& revisions, const State& state, bool actsOnObjects);

/// Identifies the goroutine or timer that takes the step. The number stays the same for as long as
/// that actor lives, whatever its position in the state's lists.
std::uint64_t actorOf(const RevisionStore& revisions, const State& state, Step step);
/// The actor without the object that it works on, which symmetry may rename. The result is empty
/// unless fairness holds of that whole group too, as it does of an informer, a listener, the
/// scheduling loop and the flush of unschedulablePods.
std::optional<std::uint64_t> withoutObject(std::uint64_t actor);
/// Identifies the kubelet that finally deletes this preempted pod.
std::uint64_t actorOf(const RevisionStore& revisions, RevisionId evicted);

/// The violation for a pod that starves in a loop through this state. `popped` says whether the
/// loop pops the pod. The clause names the reason: its attempts fail, it is in no queue, it never
/// leaves unschedulablePods, or other pods keep overtaking it.
Violation starvation(const RevisionStore& revisions, const State& state, RevisionId pod,
                     bool popped);

}  // namespace schedcheck
