#include "checker/explore/environment.hpp"

#include <algorithm>

#include "model/api/topology_labels.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {

Environment::Environment(const World& world, const SchedulerSetup& setup, RevisionStore& revisions)
    : revisions_(revisions), release_(setup.release), faults_(world.faults) {
  std::vector<RevisionId> present;
  for (const Object& object : world.objects) {
    if (awaitsScheduling(object, setup)) {
      // The pod arrives as it was first created, without the status that an earlier scheduler
      // wrote.
      addOption(Change::create(withoutSchedulingStatus(object)), false, setup, revisions);
    } else if (!object.isPending()) {
      present.push_back(revisions.introduce(object));
    }
  }
  initial_ = revisions.setOf(present);
  for (const Change& change : world.changes.value_or(std::vector<Change>()))
    addOption(change, true, setup, revisions);
  facts_ = WorldFacts(possibleWrites(world, setup), setup, revisions);
}

Environment::Environment(const State& state, const SchedulerSetup& setup,
                         const RevisionStore& revisions)
    : revisions_(revisions), release_(setup.release), initial_(state.api) {
  // The history of the state is unknown, so any pod that was created as pending may be in it.
  PossibleWrites possible;
  for (const RevisionId id : revisions.contents(revisions.everything())) {
    if (revisions[id].isPending()) possible.pendingPods.push_back(id);
  }
  facts_ = WorldFacts(std::move(possible), setup, revisions);
}

PossibleWrites Environment::possibleWrites(const World& world, const SchedulerSetup& setup) const {
  PossibleWrites possible;
  possible.pendingPods = pendingPods_;
  possible.relists = allows(Fault::Relist);
  bool selectsByTopology =
      !setup.pluginFiles.empty() ||
      std::ranges::any_of(world.objects, selectsByTopologyLabel, &Object::manifest);
  for (const auto& [change, created, arrival, isChange] : options_) {
    if (isChange) possible.changed.push_back(change.target);
    if (change.isFollowUp) possible.followedUp.push_back(change.target);
    possible.nominates |= change.body["status"].has("nominatedNodeName");
    selectsByTopology |= selectsByTopologyLabel(change.body);
  }
  possible.topologyLabelsMatter = setup.copiesTopologyLabels && selectsByTopology;
  possible.changesOf = [this](RevisionId current) {
    std::vector<RevisionId> results;
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (options_[i].change.target == revisions_[current].name)
        results.push_back(resultOf(i, current));
    }
    return results;
  };
  return possible;
}

Budget Environment::budget(ObjectSetId api, std::uint64_t arrived, int changes) const {
  Budget left{changes, 0, (changes > 0 ? allArrivals_ : freeArrivals_) & ~arrived};
  for (const EnabledWrite& one : enabledWrites(api, false)) {
    if ((one.arrival & arrived) == 0)
      left.freeWrites |= facts_.of(latestOf(one.write.before, one.write.after));
  }
  return left;
}

void Environment::addOption(const Change& change, bool isChange, const SchedulerSetup& setup,
                            RevisionStore& revisions) {
  Option option{change, RevisionId::None, 0, isChange && !change.isFollowUp};
  hasFollowUps_ |= change.isFollowUp;
  if (change.verb == Change::Verb::Create) {
    const Object object = applyChange(release_, change, nullptr).after.value_or(Object());
    option.created = revisions.introduce(object);
    if (object.isPending() && setup.profileOf(object) != nullptr) {
      if (pendingPods_.size() == maxPendingPods) {
        throw InputError("the input has more than the limit of " + std::to_string(maxPendingPods) +
                         " pending pods");
      }
      option.arrival = std::uint64_t{1} << pendingPods_.size();
      allArrivals_ |= option.arrival;
      if (!option.isChange) freeArrivals_ |= option.arrival;
      pendingPods_.push_back(option.created);
    }
  }
  options_.push_back(std::move(option));
}

bool Environment::allows(Fault fault) const {
  return std::ranges::count(faults_, fault) > 0;
}

bool Environment::hasPendingFollowUp(ObjectSetId api) const {
  return hasFollowUps_ && std::ranges::any_of(enabledWrites(api, false), &EnabledWrite::isFollowUp);
}

/// The revision that the option turns `current` into. That is `current` itself if the API server
/// refuses the change, or if it has no effect.
RevisionId Environment::resultOf(std::size_t option, RevisionId current) const {
  const Option& one = options_[option];
  if (one.created != RevisionId::None) return current == RevisionId::None ? one.created : current;
  return results_.get({static_cast<std::uint32_t>(option), toIndex(current)}, [&] {
    const ChangeResult result = applyChange(release_, one.change, revisions_.find(current));
    if (!result.refusal.empty()) return current;
    return result.after ? revisions_.revise(current, *result.after) : RevisionId::None;
  });
}

const std::vector<EnabledWrite>& Environment::enabledWrites(ObjectSetId api, bool changes) const {
  return enabledWrites_[toIndex(changes)].get(toIndex(api), [&] {
    std::vector<EnabledWrite> all;
    for (const RevisionId id : revisions_.contents(api)) {
      if (revisions_[id].preempted) all.push_back({{id, RevisionId::None}});
    }
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (options_[i].isChange && !changes) continue;
      const RevisionId before = revisions_.lookUp(api, options_[i].change.target);
      RevisionId after = resultOf(i, before);
      if (before == RevisionId::None && facts_.writes.topologyLabelsMatter)
        after = withTopologyLabels(revisions_, after, api);
      // The deletion of a preempted pod is listed above, where it costs nothing.
      if (after == before || (after == RevisionId::None && revisions_[before].preempted)) continue;
      all.push_back({{before, after},
                     static_cast<std::uint32_t>(i),
                     options_[i].isChange,
                     options_[i].arrival,
                     options_[i].change.isFollowUp});
    }
    all.shrink_to_fit();
    return all;
  });
}

}  // namespace schedcheck
