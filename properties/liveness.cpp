#include "properties/liveness.hpp"

#include <algorithm>

#include "reference/canonical_order.hpp"

namespace schedcheck {
namespace {

/// Packs an actor's number from a step kind that stands for its role, the object or channel that it
/// works on, and an ordinal that tells apart the actors that share both.
std::uint64_t actor(StepKind role, std::uint32_t subject = 0, std::ptrdiff_t ordinal = 0) {
  return (std::uint64_t{subject} << 32U) + (static_cast<std::uint64_t>(ordinal) << 8U) +
         toIndex(role);
}

}  // namespace

Oracle::Pods podsThatFit(const Oracle& oracle, const RevisionStore& revisions, const State& state) {
  if (state.assumed.empty()) return oracle.podsThatWouldGetBound(state.api);
  ObjectSetId assumed = ObjectSetId::Empty;
  for (const ObjectId objectId : state.assumed)
    assumed = revisions.replace(assumed, objectId, revisions.lookUp(state.cache, objectId));
  return oracle.podsThatWouldGetBound(state.api, assumed);
}

bool mayRecur(const RevisionStore& revisions, const State& state, bool actsOnObjects) {
  // Only the updates that the scheduler, its plugins and the controllers make can come for ever.
  const auto canRecur = [&](const Notification& one) {
    const Kind kind = revisions[one.latest()].name.kind;
    if (kind > Kind::Pod && actsOnObjects)
      return one.before != RevisionId::None && one.after != RevisionId::None;
    return revisions[one.before].isPending() && revisions[one.after].isPending();
  };
  return std::ranges::all_of(state.informers, canRecur) &&
         std::ranges::all_of(state.listeners, canRecur) && !hasTerminatingVictim(revisions, state);
}

std::uint64_t actorOf(const RevisionStore& revisions, const State& state, Step step) {
  const auto objectId = [&](RevisionId pod) { return toIndex(revisions.objectIdOf(pod)); };
  if (step.kind <= StepKind::Relist) {
    const bool informs = step.kind == StepKind::Inform;
    const Notification& head = (informs ? state.informers : state.listeners)[step.actor];
    const std::uint32_t object = state.ordersPerObject ? toIndex(sortKey(revisions, head)) + 1 : 0;
    return actor(informs ? StepKind::Inform : StepKind::Handle, object, head.channel);
  }
  if (step.kind == StepKind::BackoffFlush || step.kind == StepKind::Gate)
    return actor(step.kind, objectId(state.queue.entries[step.actor].pod));
  if (isPreemptionStep(step.kind)) {
    const auto at = state.preemptions.begin() + step.actor;
    return actor(StepKind::Evict, objectId(at->preemptor),
                 std::count_if(state.preemptions.begin(), at, [&](const Preemption& other) {
                   return objectId(other.preemptor) == objectId(at->preemptor);
                 }));
  }
  if (step.kind == StepKind::Timer)
    return actor(step.kind, objectId(state.timers[step.actor].pod),
                 state.timers[step.actor].plugin);
  if (!isCycleStep(step.kind)) return actor(step.kind);
  const auto at = state.cycles.begin() + step.actor;
  if (!at->binding) return actor(StepKind::Pop);
  return actor(isTimeout(step) ? StepKind::Timeout : StepKind::Bind, objectId(at->pod),
               std::count_if(at + 1, state.cycles.end(), [&](const Cycle& other) {
                 return objectId(other.pod) == objectId(at->pod);
               }));
}

std::optional<std::uint64_t> withoutObject(std::uint64_t actor) {
  const auto role = static_cast<StepKind>(actor & 0xffU);
  const bool staysFair =
      role <= StepKind::Handle || role == StepKind::Pop || role == StepKind::UnschedulableFlush;
  return staysFair ? std::optional(actor & 0xffffffffU) : std::nullopt;
}

std::uint64_t actorOf(const RevisionStore& revisions, RevisionId evicted) {
  return actor(StepKind::Tick, toIndex(revisions.objectIdOf(evicted)));
}

Violation starvation(const RevisionStore& revisions, const State& state, RevisionId pod,
                     bool popped) {
  const auto violation = [&](const char* clause, const char* message) {
    return Violation{Property::EventuallyScheduled, clause, message, pod};
  };
  if (popped)
    return violation("never-placed", "{pod} fits, but every attempt to schedule it fails.");
  const QueuedPodInfo* entry = entryOf(revisions, state, revisions.objectIdOf(pod));
  if (entry == nullptr)
    return violation("lost", "{pod} fits, but is in no queue, so not even the flush finds it.");
  if (entry->where == SubQueue::Unschedulable)
    return violation("never-retried", "{pod} fits, but stays in unschedulablePods for ever.");
  return violation("overtaken", "{pod} fits, but pods of no higher priority go first for ever.");
}

}  // namespace schedcheck
