#include "reference/independence.hpp"

#include <algorithm>

#include "reference/actors.hpp"
#include "reference/traits.hpp"

namespace schedcheck {
namespace {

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

bool isOfPods(const Notification& notification) {
  return notification.channel == number(Kind::Pod);
}

Step stepOf(Action action, std::size_t actor) {
  return {action, static_cast<std::uint16_t>(actor)};
}

}  // namespace

Independence::Independence(const Framework& framework, const Possible& possible)
    : framework_(framework),
      catalog_(framework.catalog()),
      possible_(possible),
      nominates_(possible.highestPriority > possible.lowestPriority) {
  const Release& release = framework.setup().release;
  // With the last of these it matters that an event is in the log, whatever it is.
  hintsDecide_ = !nominates_ && !possible.recreation && release.has(Feature::QueueingHints) &&
                 !release.has(Feature::PreCheck) && !release.has(Switch::ErrorsPark) &&
                 !release.has(Switch::StartingPointPruned) &&
                 ignoresScheduledCondition(framework.setup());
}

/// What plugins see beside the snapshot will never change.
bool Independence::areListersFinal(const State& state, Prospect prospect) const {
  const Setup& setup = framework_.setup();
  return !setup.listsPendingPods && setup.copies.empty() &&
         !(prospect.changes && possible_.listerChange) &&
         std::ranges::all_of(state.informers, [](const Notification& one) {
           return isOfPods(one) || one.channel == number(Kind::Node);
         });
}

/// Only its own cycles will write to a pending pod.
bool Independence::arePodsFinal(Prospect prospect) const {
  return !nominates_ && !(prospect.changes && possible_.ownChange);
}

bool Independence::areHintsFinal(const State& state, Prospect prospect) const {
  return hintsDecide_ && arePodsFinal(prospect) && areListersFinal(state, prospect);
}

/// Whether these plugins skip the event for each copy of each pending pod that there is or will be.
bool Independence::isSkipped(const State& state, Prospect prospect, const Occurrence& occurrence,
                             PluginSet plugins) const {
  Small<RevId, 8> asked;
  const auto queues = [&](RevId pod) {
    if (std::ranges::count(asked, pod) > 0 || !catalog_[pod].isPending()) return false;
    asked.push_back(pod);
    return framework_.setup().profileOf(catalog_[pod]) != nullptr &&
           framework_.hints(pod, plugins, occurrence, state.listers).queue != 0;
  };
  const auto brings = [&](const auto& one) { return queues(one.after); };
  const auto holds = [&](const Cycle& one) { return queues(one.pod) || queues(one.requeued); };
  using std::ranges::none_of;
  return none_of(catalog_.contents(state.podLister), queues) &&
         none_of(state.queue.entries, queues, &Entry::pod) && none_of(state.cycles, holds) &&
         none_of(state.queue.log, brings) && none_of(state.informers, brings) &&
         none_of(state.listeners, brings) &&
         (!prospect.arrivals || none_of(possible_.pendingPods, queues));
}

bool Independence::isLocal(const State& state, const Cycle& cycle, Prospect prospect) const {
  const Revision& pod = catalog_[cycle.pod];
  const bool neverNominated = pod.priority <= possible_.lowestPriority;
  const auto isIt = [&](RevId other) {
    return other != RevId::None && catalog_.slotOf(other) == pod.slot;
  };
  // No goroutine is at work or can start, and the environment writes no pod and no node.
  const auto isAlone = [&] {
    return !prospect.changes && !nominates_ && !cycle.binding && state.cycles.size() == 1 &&
           std::ranges::none_of(catalog_.contents(state.api),
                                [&](RevId id) { return catalog_[id].evicted; });
  };
  switch (cycle.next) {
    case Action::Snapshot:
      return !pod.terminating && state.assumed.empty() &&
             std::ranges::all_of(state.informers,
                                 [&](const Notification& one) {
                                   return isOfPods(one) && catalog_[one.before].node.empty() &&
                                          catalog_[one.after].node.empty();
                                 }) &&
             std::ranges::all_of(state.listeners,
                                 [&](const Notification& one) {
                                   return one.channel == unscheduledPods ||
                                          (one.progress > 0 && nextMove(framework_, one) &&
                                           one.after != RevId::None);
                                 }) &&
             isAlone();
    // Where no pod is ever nominated, a failing attempt reads only its snapshot and the listers.
    case Action::Attempt: {
      if (nominates_ || !areListersFinal(state, prospect)) return false;
      const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
      return attempt.feasible.empty() && attempt.rejectors.size() == 1;
    }
    // It reads the lister's copy of the pod.
    case Action::Lookup:
      return arePodsFinal(prospect) &&
             std::ranges::count_if(state.cycles, isIt, &Cycle::pod) == 1 && !cycle.binding &&
             std::ranges::none_of(state.informers, [&](const Notification& one) {
               return isIt(one.before) || isIt(one.after);
             });
    // It does nothing.
    case Action::Nominate: return neverNominated;
    // It does nothing, or is the only writer of pods.
    case Action::Patch: {
      if (cycle.requeued == RevId::None) return false;
      if (neverNominated && !patchesCondition(catalog_, cycle)) return true;
      const Revision* stored = catalog_.find(catalog_.lookUp(state.api, pod.slot));
      return stored == nullptr || !stored->node.empty() || (!prospect.arrivals && isAlone());
    }
    default: return false;
  }
}

std::optional<Step> Independence::localStep(const State& state, Prospect prospect) const {
  for (std::size_t i = 0; i < state.cycles.size() && !possible_.recreation; ++i) {
    if (isLocal(state, state.cycles[i], prospect)) return stepOf(state.cycles[i].next, i);
  }
  for (std::size_t i = 0; i < state.evictions.size() && !possible_.secondPendingPod; ++i) {
    if (state.evictions[i].next == Action::ClearNominations)
      return stepOf(Action::ClearNominations, i);
  }
  return std::nullopt;
}

std::optional<Step> Independence::silentMove(const State& state, Prospect prospect) const {
  const auto& waiting = state.listeners;
  if (waiting.empty() || !areHintsFinal(state, prospect)) return std::nullopt;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (i > 0 && fifoOf(framework_, waiting[i]) == fifoOf(framework_, waiting[i - 1])) continue;
    const std::optional<Occurrence> move = nextMove(framework_, waiting[i]);
    if (move && isSkipped(state, prospect, *move, ~PluginSet{0})) return stepOf(Action::Handle, i);
  }
  return std::nullopt;
}

void Independence::pruneLog(State& state, Prospect prospect) const {
  auto& log = state.queue.log;
  if (possible_.recreation || log.size() < 2 ||
      framework_.setup().release.has(Switch::StartingPointPruned))
    return;
  const bool asksHints = areHintsFinal(state, prospect);
  Small<std::pair<RevId, PluginSet>> readers;
  const auto isRead = [&](const Record& item) {
    return std::ranges::any_of(readers, [&](const auto& reader) {
      const PluginSet asked =
          framework_.subscribers(framework_.profileOf(reader.first), item.event) & reader.second;
      return item.event.isWildcard() ||
             (asked != 0 &&
              !(asksHints &&
                isSkipped(state, prospect, {item.event, item.before, item.after}, asked)));
    });
  };
  Small<Record> kept;
  for (const Record& item : log) {
    const PluginSet plugins = item.isMarker() ? futureRejectors(framework_, state, item.after) : 0;
    if (plugins != 0) readers.emplace_back(item.after, plugins);
    if (item.isMarker() || isRead(item)) kept.push_back(item);
  }
  if (kept.size() < log.size()) log = kept;
}

}  // namespace schedcheck
