#include "reference/independence.hpp"

#include <algorithm>

#include "reference/actors.hpp"

namespace schedcheck {
namespace {

bool isLocal(const Framework& framework, const State& state, const Cycle& cycle,
             const Possible& possible) {
  const Catalog& catalog = framework.catalog();
  const bool neverNominated = catalog[cycle.pod].priority <= possible.lowestPriority;
  const auto isBeyondPatching = [&] {
    const Revision* stored = catalog.find(catalog.lookUp(state.api, catalog.slotOf(cycle.pod)));
    return stored == nullptr || !stored->node.empty();
  };
  switch (cycle.next) {
    // These two do nothing.
    case Action::Nominate: return neverNominated;
    case Action::Patch:
      return cycle.requeued != RevId::None &&
             ((neverNominated && !patchesCondition(catalog, cycle)) || isBeyondPatching());
    // Where no pod is ever nominated, a failing attempt reads only its snapshot and the listers.
    case Action::Attempt:
      return possible.highestPriority <= possible.lowestPriority && !possible.listerChange &&
             attemptFor(framework, state, cycle.pod, cycle.snapshot).feasible.empty();
    default: return false;
  }
}

/// The plugins that may be the pod's rejectors when a cycle next hands it back.
PluginSet futureRejectors(const Framework& framework, const State& state, RevId pod) {
  PluginSet plugins = 0;
  for (const Cycle& cycle : state.cycles) {
    if (framework.catalog().slotOf(cycle.pod) != framework.catalog().slotOf(pod)) continue;
    if (cycle.next == Action::Snapshot || cycle.next == Action::Attempt) return ~PluginSet{0};
    plugins |= cycle.rejectors | cycle.waitingFor;
    if (cycle.next == Action::Permit) plugins |= only(framework.profileOf(pod).preemption);
  }
  return plugins;
}

}  // namespace

std::optional<Step> localStep(const Framework& framework, const State& state,
                              const Possible& possible) {
  for (std::size_t i = 0; i < state.cycles.size() && !possible.recreation; ++i) {
    if (isLocal(framework, state, state.cycles[i], possible)) {
      return Step{state.cycles[i].next, static_cast<std::uint16_t>(i)};
    }
  }
  for (std::size_t i = 0; i < state.evictions.size() && !possible.secondPendingPod; ++i) {
    if (state.evictions[i].next == Action::ClearNominations) {
      return Step{Action::ClearNominations, static_cast<std::uint16_t>(i)};
    }
  }
  return std::nullopt;
}

void pruneLog(const Framework& framework, State& state, const Possible& possible) {
  auto& log = state.queue.log;
  // With this defect it matters that an event is there, even if no hint is asked about it.
  if (possible.recreation || log.size() < 2 ||
      framework.setup().release.has(Switch::StartingPointPruned))
    return;
  Small<std::pair<RevId, PluginSet>> readers;
  const auto isRead = [&](const Record& item) {
    return std::ranges::any_of(readers, [&](const auto& reader) {
      return item.event.isWildcard() ||
             (framework.subscribers(framework.profileOf(reader.first), item.event) &
              reader.second) != 0;
    });
  };
  auto kept = log.begin();
  for (const Record& item : log) {
    const PluginSet plugins = item.isMarker() ? futureRejectors(framework, state, item.after) : 0;
    if (plugins != 0) readers.emplace_back(item.after, plugins);
    if (item.isMarker() || isRead(item)) *kept++ = item;
  }
  log.erase(kept, log.end());
}

}  // namespace schedcheck
