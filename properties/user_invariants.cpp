// The property `invariant`: the user's own rules are true of the API server's objects, the assumed
// pods and the plugin caches.
#include <algorithm>

#include "properties/monitor.hpp"
#include "reference/hosted_plugins.hpp"

namespace schedcheck {
namespace {

Violation violationOf(const schedcheck::Invariant& invariant,
                      const InvariantResult::Failure& failure, const char* when) {
  const std::string detail = failure.detail.substr(0, failure.detail.find_last_not_of(" \n") + 1);
  return {.property = Property::Invariant,
          .clause = invariant.name.text().c_str(),
          .message = "{cause}",
          .cause = "The invariant " + quote(invariant.name.text()) + " is false" +
                   (failure.item.empty() ? "" : " for " + failure.item) + when + "." +
                   (detail.empty() ? "" : " " + detail)};
}

}  // namespace

const InvariantResult& Monitor::resultOf(std::size_t invariant, const State& state) const {
  std::vector<RevisionId> assumed;
  std::vector<RevisionId> waiting;
  for (const ObjectId pod : state.assumed) {
    // A pod stays assumed until its binding comes back from the informer. An invariant that adds up
    // both lists must not count it twice.
    const Revision* stored = revisions_.find(revisions_.lookUp(state.api, pod));
    if (stored == nullptr || !stored->isPending()) continue;
    // One that has failed stays in the cache a little longer, but is not going to be bound.
    const auto isItsFailure = [&](const Cycle& cycle) {
      return (cycle.next == StepKind::Unreserve || cycle.next == StepKind::Forget) &&
             revisions_.objectIdOf(cycle.pod) == pod;
    };
    if (std::ranges::any_of(state.cycles, isItsFailure)) continue;
    assumed.push_back(revisions_.lookUp(state.cache, pod));
    const auto isItsWait = [&](const Cycle& cycle) {
      return cycle.next == StepKind::Permit && cycle.waitingFor != 0 &&
             revisions_.objectIdOf(cycle.pod) == pod;
    };
    if (std::ranges::any_of(state.cycles, isItsWait)) waiting.push_back(assumed.back());
  }
  const ObjectSetId assumedSet = revisions_.setOf(assumed);
  const SchedulerSetup& setup = scheduler_.setup();
  const ObjectSetId cache = setup.hasOutOfProcessPlugin ? state.cache : ObjectSetId::Empty;
  const std::array key{static_cast<std::uint32_t>(invariant),
                       toIndex(state.api),
                       toIndex(state.listers),
                       toIndex(cache),
                       toIndex(assumedSet),
                       toIndex(revisions_.setOf(waiting))};
  return invariants_.get(key, [&] {
    std::vector<const Object*> objects = revisions_.objects(state.api);
    std::ranges::copy_if(
        revisions_.objects(state.listers), std::back_inserter(objects),
        [](const Object* one) { return info(one->name.kind).cacheOf.has_value(); });
    Snapshot api(objects, Snapshot::PluginCaches::Given);
    for (const RevisionId pod : revisions_.contents(assumedSet))
      api.noteAssumed(revisions_[pod], std::ranges::count(waiting, pod) > 0);
    return setup.invariants[invariant].evaluate(api, revisions_.cluster(cache, state.listers));
  });
}

void Monitor::checkUserInvariants(const State* before, const State& state, bool isByChange,
                                  Observations& seen) const {
  const auto& invariants = scheduler_.setup().invariants;
  if (invariants.empty() || hasCrashed(scheduler_.framework(), state)) return;
  const bool isIdle = scheduler_.isQuiescent(state) && !hasTerminatingVictim(revisions_, state);
  for (std::size_t i = 0; i < invariants.size(); ++i) {
    const schedcheck::Invariant& invariant = invariants[i];
    if (invariant.isWhenIdle && !isIdle) continue;
    const InvariantResult& result = resultOf(i, state);
    if (!result.hasPremise) continue;
    // One that the input has broken already says nothing about the scheduler.
    if (result.failures.empty()) {
      seen.exercise(Property::Invariant);
      seen.premises |= std::uint64_t{1} << i;
    }
    const auto isNew = [&](const InvariantResult::Failure& failure) {
      return invariant.isWhenIdle || before == nullptr ||
             std::ranges::count(resultOf(i, *before).failures, failure.item,
                                &InvariantResult::Failure::item) == 0;
    };
    const auto failure = std::ranges::find_if(result.failures, isNew);
    if (failure == result.failures.end()) continue;
    const char* unlessIdle =
        isByChange ? ", through the input's own objects or changes and not the scheduler" : "";
    Violation violation = violationOf(
        invariant, *failure, invariant.isWhenIdle ? " while the scheduler is idle" : unlessIdle);
    violation.isByChange = isByChange && !invariant.isWhenIdle;
    if (!violation.isByChange) seen.premises |= std::uint64_t{1} << i;
    seen.violate(violation);
  }
}

UnmetInvariants Monitor::unmetInvariants(const State& state) const {
  const auto& invariants = scheduler_.setup().invariants;
  UnmetInvariants unmet;
  if (hasCrashed(scheduler_.framework(), state)) return unmet;
  for (std::size_t i = 0; i < invariants.size(); ++i) {
    if (!invariants[i].isWhenIdle) continue;
    const InvariantResult& result = resultOf(i, state);
    if (!result.failures.empty()) unmet.failing |= std::uint64_t{1} << i;
    if (result.isExcused || !result.failures.empty()) unmet.all |= std::uint64_t{1} << i;
  }
  return unmet;
}

Violation Monitor::falseForEver(std::size_t invariant, const State& state) const {
  return violationOf(
      scheduler_.setup().invariants[invariant], resultOf(invariant, state).failures.front(),
      " for ever, while the scheduler repeats the same steps and never becomes idle");
}

}  // namespace schedcheck
