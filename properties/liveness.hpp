// What `eventually-scheduled` asks of a run that never ends: which pods are owed a node, and which
// actors are owed a turn.
#pragma once

#include "properties/monitor.hpp"

namespace schedcheck {

/// The pending pods that would be bound if they were tried now. Assumed pods take up their room.
Oracle::Pods podsThatFit(const Oracle& oracle, const RevisionStore& revisions, const State& state);

/// Who takes the step: one number for each goroutine and timer, the same for as long as it lives.
std::uint64_t actorOf(const RevisionStore& revisions, const State& state, Step step);
/// Whether the actor is the same whichever pod it works on.
bool isImpersonal(std::uint64_t actor);
/// The kubelet that lets this evicted pod go.
std::uint64_t actorOf(const RevisionStore& revisions, RevisionId evicted);

/// Says how the pod starves, in a loop from this state in which it is popped or is not.
Violation starvation(const RevisionStore& revisions, const State& state, RevisionId pod,
                     bool popped);

}  // namespace schedcheck
