// What follows a failed attempt or a failed binding: the pod goes back to the queue, and the
// nominator and the API server hear of the failure.
#include <algorithm>

#include "reference/actors.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

Symbol reasonOf(const Cycle& cycle) {
  static const Symbol unschedulable = "Unschedulable";
  static const Symbol error = "SchedulerError";
  return cycle.rejected ? unschedulable : error;
}

/// The unbound pod that has the cycle's name in the view.
RevisionId namesake(const Context& context, const Cycle& cycle, ObjectSetId view) {
  const Revision& popped = context.revisions[cycle.pod];
  const RevisionId found = context.revisions.lookUp(view, popped.name);
  const Revision* pod = context.revisions.find(found);
  const bool usable = pod != nullptr && pod->node.empty() &&
                      context.framework.setup().profileOf(*pod) != nullptr &&
                      (pod->slot == popped.slot || context.has(Switch::RecreatedPodConfused));
  return usable ? found : RevisionId::None;
}

void followLister(const Context& context, Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId listed = revisions.lookUp(context.state.podLister, revisions[cycle.pod].name);
  if (listed == RevisionId::None || !revisions[listed].node.empty()) return;
  if (revisions.objectIdOf(listed) == revisions.objectIdOf(cycle.pod)) {
    cycle.pod = listed;
  } else if (cycle.requeued == RevisionId::None) {
    cycle.next = StepKind::Patch;
  }
}

void requeue(const Context& context, Cycle& cycle, bool overtaken) {
  Queue queue(context);
  // Without hints upstream has no flights to confuse.
  const ObjectId flight = context.revisions.objectIdOf(
      context.has(Feature::QueueingHints) ? cycle.requeued : cycle.pod);
  queue.requeue({cycle.requeued, {}, cycle.rejectors, cycle.pending, 0, cycle.backoff, 0}, flight);
  const QueueState& queued = context.state.queue;
  const auto head =
      overtaken ? Queue::head(queued, context.framework.setup().release) : std::nullopt;
  if (head && context.revisions.objectIdOf(queued.entries[*head].pod) == flight) queue.pop();
  queue.done(flight);
  cycle.rejectors = cycle.pending = 0;
  cycle.backoff = {};
}

void nominate(const Context& context, const Cycle& cycle) {
  const RevisionId pod = cycle.requeued == RevisionId::None ? cycle.pod : cycle.requeued;
  Queue(context).nominate(
      pod, cycle.keepsNomination ? context.revisions[pod].nominatedNode : cycle.nominate);
}

/// The patch holds only what differs from the pod as it was popped.
void patchStatus(const Context& context, const Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId stored = namesake(context, cycle, context.state.api);
  if (stored == RevisionId::None) return;
  RevisionId patched = stored;
  if (patchesCondition(revisions, cycle))
    patched = revisions.edit(patched, Edit::Fail, reasonOf(cycle));
  const RevisionId basis = context.has(Switch::StaleStatusPatch) ? cycle.pod : stored;
  if (!cycle.keepsNomination && revisions[basis].nominatedNode != cycle.nominate) {
    patched = revisions.edit(patched, Edit::Nominate, cycle.nominate);
  }
  writeToApi(context, stored, patched);
}

}  // namespace

bool patchesCondition(const RevisionStore& revisions, const Cycle& cycle) {
  return revisions.edit(cycle.pod, Edit::Fail, reasonOf(cycle)) != cycle.pod;
}

// The requeue holds the queue's lock, which keeps out every other call but Pop.
bool popMayOvertakeDone(const Framework& framework, const State& state, const Cycle& cycle) {
  const Release& release = framework.setup().release;
  return release.has(Switch::DoneAfterInsertion) && release.has(Feature::QueueingHints) &&
         !release.has(Switch::SecondPopLeaks) &&
         std::ranges::all_of(state.cycles, &Cycle::binding) &&
         std::ranges::any_of(state.queue.log, [&](const InFlightItem& item) {
           return item.isMarker() && item.mark != Mark::Leaked &&
                  framework.revisions().objectIdOf(item.after) ==
                      framework.revisions().objectIdOf(cycle.requeued);
         });
}

void continueFailure(const Context& context, Cycle& cycle, Step step) {
  switch (cycle.next) {
    case StepKind::Lookup:
      cycle.binding |= context.has(Switch::HandBackRaces);
      cycle.requeued = namesake(context, cycle, context.state.podLister);
      cycle.next = cycle.requeued == RevisionId::None ? StepKind::Nominate : StepKind::Requeue;
      if (context.has(Feature::FailureFromLister)) followLister(context, cycle);
      return;
    case StepKind::Requeue:
      requeue(context, cycle, step.choice != 0);
      cycle.next = StepKind::Nominate;
      return;
    case StepKind::Nominate:
      nominate(context, cycle);
      cycle.next = StepKind::Patch;
      return;
    default: patchStatus(context, cycle);
  }
  if (cycle.requeued == RevisionId::None)
    Queue(context).done(context.revisions.objectIdOf(cycle.pod));
  cycle.next = StepKind::Release;
  if (cycle.assumed == RevisionId::None) finish(cycle);
}

}  // namespace schedcheck
