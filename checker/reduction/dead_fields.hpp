// Removes from a state what no later step or property can observe, so that states which differ only
// in that become one.
#pragma once

#include "checker/reduction/outlook.hpp"

namespace schedcheck {

/// Keeps of inFlightEvents only the events that may requeue a pod, each right after the last such
/// pod's marker. The outlook must be of this state.
void dropUnansweredEvents(const Framework& framework, const WorldFacts& facts,
                          const Outlook& outlook, State& state);

/// Clears the local variables that no goroutine will read again, and replaces a revision by the
/// first of its object where only the object matters.
void clearDeadFields(const Framework& framework, State& state);

/// Sets the gauges to what they count. Only the first state in which they differ is of interest.
void resetGauges(QueueState& queue);

}  // namespace schedcheck
