#include "checker/replay/breakpoint.hpp"

#include "reference/actors.hpp"

namespace schedcheck {

bool isBlockedBy(const Breakpoint& hold, const Scheduler& scheduler, const State& state,
                 Step step) {
  using At = Breakpoint::At;
  const RevisionStore& revisions = scheduler.revisions();
  if (isEvictionAction(step.action)) {
    return revisions[state.evictions[step.actor].preemptor].name == hold.pod &&
           (hold.at == At::Preempt || (hold.at == At::Evict && step.action == StepKind::Evict));
  }
  if (!isCycleAction(step.action)) return false;
  const Cycle& cycle = state.cycles[step.actor];
  if (revisions[cycle.pod].name != hold.pod) return false;
  switch (step.action) {
    case StepKind::Attempt:
      return hold.at == At::Filter &&
             !attemptFor(scheduler.framework(), state, cycle.pod, cycle.snapshot).feasible.empty();
    case StepKind::Lookup:
      return hold.at == At::Failure || (hold.at == At::Preempt && !cycle.nominate.empty());
    case StepKind::Requeue: return hold.at == At::Requeue;
    case StepKind::Patch: return hold.at == At::Status;
    case StepKind::Timeout: return hold.at == At::Permit;
    case StepKind::Bind: return hold.at == At::Bind;
    default: return false;
  }
}

}  // namespace schedcheck
