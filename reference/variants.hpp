// Code that the newest release does not run, and that is too long to stand in line: history,
// planted faults and proposed fixes. README.md explains the conditions that guard them. The parts
// that need the queue's private functions are declared in PriorityQueue, and defined in the same
// three files.
#pragma once

#include "reference/scheduling_queue.hpp"

namespace schedcheck {

// history.cpp: what older releases do.

/// Returns the filter that an event handler passes along with the event, which is empty in the
/// newest release. It refers to both arguments, which must outlive it.
PreCheck preCheckFor(const Context& context, const EventInstance& event);
/// B67: handles the deletion and the addition at this position of State::listeners as one update.
/// Returns false if the effect is that of the two all the same.
bool updateDespiteUid(const Context& context, std::size_t position);

// proposed_fixes.cpp: what only `ideal` does.

/// N18: tells the pods that had to make way for a nominated pod that it has left this node.
void emitEndOfNomination(const Context& context, RevisionId pod, Symbol node);
/// B47: whether a pod may be waiting because it believed in a nomination. That is not so for one
/// that Permit has rejected, and whose nomination the scheduler itself has then cleared.
bool mayRelyOnNomination(const Context& context, RevisionId pod);
/// N19: tells the pods that make way for a nominated pod of an update to it.
void emitNominatedPodUpdate(const Context& context, RevisionId oldPod, RevisionId newPod,
                            Symbol node);
/// N28: tells all pods how a bound pod differs from the assumed pod that it replaces in the cache.
void emitAssumedPodChange(const Context& context, RevisionId assumed, RevisionId bound);

}  // namespace schedcheck
