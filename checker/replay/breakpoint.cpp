#include "checker/replay/breakpoint.hpp"

#include "reference/actors.hpp"

namespace schedcheck {

bool keepsBack(const Hold& hold, const Scheduler& scheduler, const State& state, Step step) {
  using At = Hold::At;
  const Catalog& catalog = scheduler.catalog();
  if (isEvictionAction(step.action)) {
    return catalog[state.evictions[step.actor].preemptor].name == hold.pod &&
           (hold.at == At::Preempt || (hold.at == At::Evict && step.action == Action::Evict));
  }
  if (!isCycleAction(step.action)) return false;
  const Cycle& cycle = state.cycles[step.actor];
  if (catalog[cycle.pod].name != hold.pod) return false;
  switch (step.action) {
    case Action::Attempt:
      return hold.at == At::Filter &&
             !attemptFor(scheduler.framework(), state, cycle.pod, cycle.snapshot).feasible.empty();
    case Action::Lookup:
      return hold.at == At::Failure || (hold.at == At::Preempt && !cycle.nominate.empty());
    case Action::Requeue: return hold.at == At::Requeue;
    case Action::Patch: return hold.at == At::Status;
    case Action::Timeout: return hold.at == At::Permit;
    case Action::Bind: return hold.at == At::Bind;
    default: return false;
  }
}

}  // namespace schedcheck
