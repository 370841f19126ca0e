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
RevId namesake(const Context& context, const Cycle& cycle, ViewId view) {
  const Revision& popped = context.catalog[cycle.pod];
  const RevId found = context.catalog.lookUp(view, popped.name);
  const Revision* pod = context.catalog.find(found);
  const bool usable = pod != nullptr && pod->node.empty() &&
                      context.framework.setup().profileOf(*pod) != nullptr &&
                      (pod->slot == popped.slot || context.has(Switch::RecreatedPodConfused));
  return usable ? found : RevId::None;
}

void followLister(const Context& context, Cycle& cycle) {
  const Catalog& catalog = context.catalog;
  const RevId listed = catalog.lookUp(context.state.podLister, catalog[cycle.pod].name);
  if (listed == RevId::None || !catalog[listed].node.empty()) return;
  if (catalog.slotOf(listed) == catalog.slotOf(cycle.pod)) {
    cycle.pod = listed;
  } else if (cycle.requeued == RevId::None) {
    cycle.next = Action::Patch;
  }
}

void requeue(const Context& context, Cycle& cycle, bool overtaken) {
  Queue queue(context);
  // Without hints upstream has no flights to confuse.
  const SlotId flight =
      context.catalog.slotOf(context.has(Feature::QueueingHints) ? cycle.requeued : cycle.pod);
  queue.requeue({cycle.requeued, {}, cycle.rejectors, cycle.pending, 0, cycle.backoff, 0}, flight);
  const QueueState& queued = context.state.queue;
  const auto head =
      overtaken ? Queue::head(queued, context.framework.setup().release) : std::nullopt;
  if (head && context.catalog.slotOf(queued.entries[*head].pod) == flight) queue.pop();
  queue.done(flight);
  cycle.rejectors = cycle.pending = 0;
  cycle.backoff = {};
}

void nominate(const Context& context, const Cycle& cycle) {
  const RevId pod = cycle.requeued == RevId::None ? cycle.pod : cycle.requeued;
  Queue(context).nominate(
      pod, cycle.keepsNomination ? context.catalog[pod].nominatedNode : cycle.nominate);
}

/// The patch holds only what differs from the pod as it was popped.
void patchStatus(const Context& context, const Cycle& cycle) {
  const Catalog& catalog = context.catalog;
  const RevId stored = namesake(context, cycle, context.state.api);
  if (stored == RevId::None) return;
  RevId patched = stored;
  if (patchesCondition(catalog, cycle))
    patched = catalog.edit(patched, Edit::Fail, reasonOf(cycle));
  const RevId basis = context.has(Switch::StaleStatusPatch) ? cycle.pod : stored;
  if (!cycle.keepsNomination && catalog[basis].nominatedNode != cycle.nominate) {
    patched = catalog.edit(patched, Edit::Nominate, cycle.nominate);
  }
  writeToApi(context, stored, patched);
}

}  // namespace

bool patchesCondition(const Catalog& catalog, const Cycle& cycle) {
  return catalog.edit(cycle.pod, Edit::Fail, reasonOf(cycle)) != cycle.pod;
}

// The requeue holds the queue's lock, which keeps out every other call but Pop.
bool popMayOvertakeDone(const Framework& framework, const State& state, const Cycle& cycle) {
  const Release& release = framework.setup().release;
  return release.has(Switch::DoneAfterInsertion) && release.has(Feature::QueueingHints) &&
         !release.has(Switch::SecondPopLeaks) &&
         std::ranges::all_of(state.cycles, &Cycle::binding) &&
         std::ranges::any_of(state.queue.log, [&](const Record& item) {
           return item.isMarker() && item.mark != Mark::Leaked &&
                  framework.catalog().slotOf(item.after) ==
                      framework.catalog().slotOf(cycle.requeued);
         });
}

void continueFailure(const Context& context, Cycle& cycle, Step step) {
  switch (cycle.next) {
    case Action::Lookup:
      cycle.binding |= context.has(Switch::HandBackRaces);
      cycle.requeued = namesake(context, cycle, context.state.podLister);
      cycle.next = cycle.requeued == RevId::None ? Action::Nominate : Action::Requeue;
      if (context.has(Feature::FailureFromLister)) followLister(context, cycle);
      return;
    case Action::Requeue:
      requeue(context, cycle, step.choice != 0);
      cycle.next = Action::Nominate;
      return;
    case Action::Nominate:
      nominate(context, cycle);
      cycle.next = Action::Patch;
      return;
    default: patchStatus(context, cycle);
  }
  if (cycle.requeued == RevId::None) Queue(context).done(context.catalog.slotOf(cycle.pod));
  cycle.next = Action::Release;
  if (cycle.assumed == RevId::None) finish(cycle);
}

}  // namespace schedcheck
