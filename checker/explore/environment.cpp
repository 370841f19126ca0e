#include "checker/explore/environment.hpp"

#include <algorithm>
#include <set>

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
      addOption(Change::create(object.with({"status"}, {})), false, setup, revisions);
    } else if (!object.isPending()) {
      present.push_back(revisions.introduce(object));
    }
  }
  initial_ = revisions.setOf(present);
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    addOption(change, true, setup, revisions);
    facts_.listerChange |= change.target.kind != Kind::Node && change.target.kind != Kind::Pod;
    facts_.victims |= !condition(change.body, "DisruptionTarget").isNull();
    if (change.body["status"].has("nominatedNodeName"))
      facts_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  }

  facts_.topologyLabelsMatter =
      setup.copiesTopologyLabels &&
      (!setup.pluginFiles.empty() ||
       std::ranges::any_of(world.objects, selectsByTopologyLabel, &Object::manifest) ||
       std::ranges::any_of(
           options_, [](const Option& one) { return selectsByTopologyLabel(one.change.body); }));

  // A release that sets nominatedNodeName before Permit or PreBind can nominate any pod.
  for (const Profile& profile : setup.profiles) {
    if (release_.has(Feature::NominatedNodeNameForExpectation) &&
        !(profile.at(ExtensionPoint::Permit).empty() &&
          profile.at(ExtensionPoint::PreBind).empty()))
      facts_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  }

  std::set<ObjectKey> names;
  for (const RevisionId pod : pendingPods_) {
    facts_.highestPriority = std::max(facts_.highestPriority, revisions[pod].priority);
    facts_.recreation |= !names.insert(revisions[pod].name).second;
  }
  for (const Option& option : options_) present.push_back(option.created);
  for (const RevisionId id : present) {
    if (revisions[id].is(Kind::Pod))
      facts_.lowestPriority = std::min(facts_.lowestPriority, revisions[id].priority);
    facts_.victims |= !condition(revisions[id].manifest, "DisruptionTarget").isNull();
    facts_.recreation |= !revisions[id].node.empty() && names.contains(revisions[id].name);
  }
  facts_.pendingPods = pendingPods_;
  facts_.secondPendingPod = pendingPods_.size() > 1;
  for (const Option& option : options_) {
    const Change& change = option.change;
    facts_.ownChange |= option.isChange && names.contains(change.target);
    facts_.finishing |= revisions[option.created].finished ||
                        revisions[revisions.lookUp(initial_, change.target)].finished ||
                        (change.verb == Change::Verb::Patch && change.body["status"].has("phase"));
  }
}

Environment::Environment(const State& state, const SchedulerSetup& setup,
                         const RevisionStore& revisions)
    : revisions_(revisions), release_(setup.release), initial_(state.api) {
  // The history of the state is unknown, so assume that any pod may have been nominated.
  facts_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  facts_.highestPriority = std::numeric_limits<std::int64_t>::max();
  facts_.secondPendingPod = true;
  std::set<ObjectKey> names;
  for (const Object* object : revisions.objects(revisions.everything()))
    facts_.recreation |= !names.insert(object->name).second;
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
      if (before == RevisionId::None && facts_.topologyLabelsMatter)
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
