#include "checker/replay/breakpoint.hpp"

#include "reference/actors.hpp"

namespace schedcheck {

bool isBlockedBy(const Breakpoint& breakpoint, const Scheduler& scheduler, const State& state,
                 Step step) {
  using At = Breakpoint::At;
  const RevisionStore& revisions = scheduler.revisions();
  if (isPreemptionStep(step.kind)) {
    return revisions[state.preemptions[step.actor].preemptor].name == breakpoint.pod &&
           (breakpoint.at == At::Preempt ||
            (breakpoint.at == At::Evict && step.kind == StepKind::Evict));
  }
  if (!isCycleStep(step.kind)) return false;
  const Cycle& cycle = state.cycles[step.actor];
  if (revisions[cycle.pod].name != breakpoint.pod) return false;
  switch (step.kind) {
    case StepKind::Attempt:
      return breakpoint.at == At::Filter &&
             !attemptFor(scheduler.framework(), state, cycle.pod, cycle.snapshot).feasible.empty();
    case StepKind::Lookup:
      return breakpoint.at == At::Failure ||
             (breakpoint.at == At::Preempt && !cycle.nominate.empty());
    case StepKind::Requeue: return breakpoint.at == At::Requeue;
    case StepKind::Patch: return breakpoint.at == At::Status;
    case StepKind::Timeout: return breakpoint.at == At::Permit;
    // The first call of the binding cycle that writes anything is the one that is held.
    case StepKind::PreBind:
      return breakpoint.at == At::Bind &&
             preBindChoices(scheduler.framework(), state, cycle).back().failingWrite != 0;
    case StepKind::Bind: return breakpoint.at == At::Bind;
    default: return false;
  }
}

}  // namespace schedcheck
