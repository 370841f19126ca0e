#include "properties/liveness.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

/// An actor is known by one of its actions, by its subject, and by how many older ones are alike.
std::uint64_t actor(StepKind role, std::uint32_t subject = 0, std::ptrdiff_t elders = 0) {
  return (std::uint64_t{subject} << 32U) + (static_cast<std::uint64_t>(elders) << 8U) +
         number(role);
}

}  // namespace

Oracle::Pods podsThatFit(const Oracle& oracle, const RevisionStore& revisions, const State& state) {
  if (state.assumed.empty()) return oracle.podsThatWouldGetBound(state.api);
  ObjectSetId assumed = ObjectSetId::Empty;
  for (const ObjectId slot : state.assumed)
    assumed = revisions.replace(assumed, slot, revisions.lookUp(state.cache, slot));
  return oracle.podsThatWouldGetBound(state.api, assumed);
}

std::uint64_t actorOf(const RevisionStore& revisions, const State& state, Step step) {
  const auto slot = [&](RevisionId pod) { return number(revisions.objectIdOf(pod)); };
  if (step.action == StepKind::Inform)
    return actor(step.action, state.informers[step.actor].channel);
  if (step.action == StepKind::Handle)
    return actor(step.action, state.listeners[step.actor].channel);
  if (step.action == StepKind::BackoffFlush)
    return actor(step.action, slot(state.queue.entries[step.actor].pod));
  if (isEvictionAction(step.action)) {
    const auto at = state.evictions.begin() + step.actor;
    return actor(StepKind::Evict, slot(at->preemptor),
                 std::count_if(state.evictions.begin(), at, [&](const Preemption& other) {
                   return slot(other.preemptor) == slot(at->preemptor);
                 }));
  }
  if (!isCycleAction(step.action)) return actor(step.action);
  const auto at = state.cycles.begin() + step.actor;
  if (!at->binding) return actor(StepKind::Pop);
  return actor(step.action == StepKind::Timeout ? StepKind::Timeout : StepKind::Bind, slot(at->pod),
               std::count_if(at + 1, state.cycles.end(),
                             [&](const Cycle& other) { return slot(other.pod) == slot(at->pod); }));
}

bool isImpersonal(std::uint64_t actor) {
  const auto role = static_cast<StepKind>(actor & 0xffU);
  return role <= StepKind::Pop || role == StepKind::PoolFlush;
}

std::uint64_t actorOf(const RevisionStore& revisions, RevisionId evicted) {
  return actor(StepKind::Tick, number(revisions.objectIdOf(evicted)));
}

Violation starvation(const RevisionStore& revisions, const State& state, RevisionId pod,
                     bool popped) {
  const auto violation = [&](const char* clause, const char* message) {
    return Violation{Property::EventuallyScheduled, clause, message, pod};
  };
  if (popped) return violation("never-placed", "{pod} fits, but is tried again and again in vain.");
  const auto entry =
      std::ranges::find(state.queue.entries, revisions.objectIdOf(pod),
                        [&](const QueuedPodInfo& one) { return revisions.objectIdOf(one.pod); });
  if (entry == state.queue.entries.end())
    return violation("lost", "{pod} fits, but is in no queue, so not even the flush finds it.");
  if (entry->where == SubQueue::Unschedulable)
    return violation("never-retried", "{pod} fits, but stays in the pool for ever.");
  return violation("overtaken", "{pod} fits, but pods of no higher priority go first for ever.");
}

}  // namespace schedcheck
