#include "properties/liveness.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

/// An actor is known by one of its actions, by its subject, and by how many older ones are alike.
std::uint64_t actor(Action role, std::uint32_t subject = 0, std::ptrdiff_t elders = 0) {
  return (std::uint64_t{subject} << 32U) + (static_cast<std::uint64_t>(elders) << 8U) +
         number(role);
}

}  // namespace

Oracle::Pods podsThatFit(const Oracle& oracle, const Catalog& catalog, const State& state) {
  if (state.assumed.empty()) return oracle.podsThatWouldGetBound(state.api);
  ViewId assumed = ViewId::Empty;
  for (const SlotId slot : state.assumed)
    assumed = catalog.replace(assumed, slot, catalog.lookUp(state.cache, slot));
  return oracle.podsThatWouldGetBound(state.api, assumed);
}

std::uint64_t actorOf(const Catalog& catalog, const State& state, Step step) {
  const auto slot = [&](RevId pod) { return number(catalog.slotOf(pod)); };
  if (step.action == Action::Inform) return actor(step.action, state.informers[step.actor].channel);
  if (step.action == Action::Handle) return actor(step.action, state.listeners[step.actor].channel);
  if (step.action == Action::BackoffFlush)
    return actor(step.action, slot(state.queue.entries[step.actor].pod));
  if (isEvictionAction(step.action)) {
    const auto at = state.evictions.begin() + step.actor;
    return actor(Action::Evict, slot(at->preemptor),
                 std::count_if(state.evictions.begin(), at, [&](const Eviction& other) {
                   return slot(other.preemptor) == slot(at->preemptor);
                 }));
  }
  if (!isCycleAction(step.action)) return actor(step.action);
  const auto at = state.cycles.begin() + step.actor;
  if (!at->binding) return actor(Action::Pop);
  return actor(step.action == Action::Timeout ? Action::Timeout : Action::Bind, slot(at->pod),
               std::count_if(at + 1, state.cycles.end(),
                             [&](const Cycle& other) { return slot(other.pod) == slot(at->pod); }));
}

bool isImpersonal(std::uint64_t actor) {
  const auto role = static_cast<Action>(actor & 0xffU);
  return role <= Action::Pop || role == Action::PoolFlush;
}

std::uint64_t actorOf(const Catalog& catalog, RevId evicted) {
  return actor(Action::Tick, number(catalog.slotOf(evicted)));
}

Violation starvation(const Catalog& catalog, const State& state, RevId pod, bool popped) {
  const auto violation = [&](const char* clause, const char* message) {
    return Violation{Property::EventuallyScheduled, clause, message, pod};
  };
  if (popped) return violation("never-placed", "{pod} fits, but is tried again and again in vain.");
  const auto entry = std::ranges::find(state.queue.entries, catalog.slotOf(pod),
                                       [&](const Entry& one) { return catalog.slotOf(one.pod); });
  if (entry == state.queue.entries.end())
    return violation("lost", "{pod} fits, but is in no queue, so not even the flush finds it.");
  if (entry->where == SubQueue::Pool)
    return violation("never-retried", "{pod} fits, but stays in the pool for ever.");
  return violation("overtaken", "{pod} fits, but pods of no higher priority go first for ever.");
}

}  // namespace schedcheck
