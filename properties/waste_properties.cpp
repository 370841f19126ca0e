// The properties no-leaks and preempts-once. A violation costs memory, API calls or time, or
// misleads whoever reads the metrics, but keeps no pod from being scheduled in the end.
#include <algorithm>

#include "properties/monitor.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {

void Monitor::checkBooks(const State& state, Observations& seen) const {
  int reasons = 0;
  for (const QueuedPodInfo& entry : state.queue.entries) {
    seen.exercise(Property::NoLeaks);
    reasons += countReasons(entry);
    if (entry.nominatedNowhere) {
      seen.violate({Property::NoLeaks, "empty-nomination",
                    "The nominator keeps {pod} under an empty node name.", entry.pod});
    }
  }
  if (reasons != state.queue.gauges.reasons) {
    seen.violate({Property::NoLeaks, "reasons",
                  "scheduler_unschedulable_pods differs from the rejectors of the queued pods."});
  }
}

/// Once the deletion of an assumed pod has been handled, the pod must be forgotten, or its binding
/// cycle must have failed and be about to forget it.
void Monitor::checkDeletion(const Transition& transition, Observations& seen) const {
  const Notification& handled = transition.before.listeners[transition.step.actor];
  if (handled.channel != unscheduledPods || handled.after != RevisionId::None ||
      handled.progress > 0)
    return;
  const State& state = transition.after;
  const ObjectId pod = revisions_.objectIdOf(handled.before);
  if (revisions_.lookUp(state.podLister, pod) != RevisionId::None ||
      std::ranges::count(state.assumed, pod) == 0)
    return;
  for (const Cycle& cycle : state.cycles) {
    if (revisions_.objectIdOf(cycle.pod) != pod || !cycle.binding ||
        cycle.next >= StepKind::PostBind)
      continue;
    seen.violate({Property::NoLeaks,
                  "deleted-holds-room",
                  "{pod} has been deleted, but holds its room on {node} until its binding fails.",
                  cycle.pod,
                  {},
                  revisions_[cycle.assumed].node});
  }
}

void Monitor::checkPreemptions(const State& state, Observations& seen) const {
  const auto twice = std::ranges::adjacent_find(state.preemptions, [&](const Preemption& one,
                                                                       const Preemption& next) {
    if (revisions_.objectIdOf(one.preemptor) != revisions_.objectIdOf(next.preemptor) ||
        one.victims.empty())
      return false;
    // A preemption whose last victim is going anyway has done its work.
    const Revision* last =
        revisions_.find(revisions_.lookUp(state.api, revisions_.objectIdOf(one.victims.back())));
    return last != nullptr && !last->terminating;
  });
  if (twice == state.preemptions.end()) return;
  seen.violate({Property::PreemptsOnce,
                "twice",
                "{pod} preempts on {node} again, while its first preemption is still under way.",
                twice->preemptor,
                {},
                twice->node});
}

/// An activation skips the backoff. If nothing has failed, and the victim's absence changes nothing
/// in the cache, the next attempt starts the same preemption again.
void Monitor::checkNeedlessRetry(const Transition& transition, Observations& seen) const {
  seen.exercise(Property::PreemptsOnce);
  const Preemption& before = transition.before.preemptions[transition.step.actor];
  const ObjectId victim = revisions_.objectIdOf(before.victims.front());
  if (transition.step.choice != 0 ||
      revisions_.lookUp(transition.before.api, victim) != RevisionId::None ||
      transition.after.preemptions.size() < transition.before.preemptions.size())
    return;
  const Preemption& after = transition.after.preemptions[transition.step.actor];
  if (after.victims.empty() &&
      (after.evictions == Evictions::Failed || after.evictions == Evictions::AllAbsent)) {
    seen.violate({Property::PreemptsOnce,
                  "retried-at-once",
                  "{pod} is retried with no backoff, only because its victim on {node} was gone.",
                  before.preemptor,
                  {},
                  before.node});
  }
}

}  // namespace schedcheck
