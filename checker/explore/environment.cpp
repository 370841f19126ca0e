#include "checker/explore/environment.hpp"

#include <algorithm>
#include <set>

#include "reference/releases/api_server.hpp"

namespace schedcheck {

Environment::Environment(const World& world, const Setup& setup, Catalog& catalog)
    : catalog_(catalog), release_(setup.release), faults_(world.faults) {
  std::vector<RevId> present;
  for (const Object& object : world.objects) {
    if (awaitsScheduling(object, setup)) {
      // It arrives as it was first created, without what an earlier scheduler wrote on it.
      addOption(Change::create(object.with({"status"}, {})), false, setup, catalog);
    } else if (!object.isPending()) {
      present.push_back(catalog.introduce(object));
    }
  }
  initial_ = catalog.viewOf(present);
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    addOption(change, true, setup, catalog);
    possible_.listerChange |= change.target.kind != Kind::Node && change.target.kind != Kind::Pod;
    possible_.victims |= !condition(change.body, "DisruptionTarget").isNull();
    if (change.body["status"].has("nominatedNodeName"))
      possible_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  }

  for (const Profile& profile : setup.profiles) {
    if (release_.has(Feature::NominationForExpectation) &&
        !(profile.at(Point::Permit).empty() && profile.at(Point::PreBind).empty()))
      possible_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  }

  std::set<Name> names;
  for (const RevId pod : pendingPods_) {
    possible_.highestPriority = std::max(possible_.highestPriority, catalog[pod].priority);
    possible_.recreation |= !names.insert(catalog[pod].name).second;
  }
  for (const Option& option : options_) present.push_back(option.created);
  for (const RevId id : present) {
    if (catalog[id].is(Kind::Pod))
      possible_.lowestPriority = std::min(possible_.lowestPriority, catalog[id].priority);
    possible_.victims |= !condition(catalog[id].manifest, "DisruptionTarget").isNull();
    possible_.recreation |= !catalog[id].node.empty() && names.contains(catalog[id].name);
  }
  possible_.pendingPods = pendingPods_;
  possible_.secondPendingPod = pendingPods_.size() > 1;
  for (const Option& option : options_) {
    const Change& change = option.change;
    possible_.ownChange |= option.isChange && names.contains(change.target);
    possible_.finishing |=
        catalog[option.created].finished ||
        catalog[catalog.lookUp(initial_, change.target)].finished ||
        (change.verb == Change::Verb::Patch && change.body["status"].has("phase"));
  }
}

Environment::Environment(const State& state, const Setup& setup, const Catalog& catalog)
    : catalog_(catalog), release_(setup.release), initial_(state.api) {
  // Of its past little is known, so any pod may have been nominated.
  possible_.lowestPriority = std::numeric_limits<std::int64_t>::min();
  possible_.highestPriority = std::numeric_limits<std::int64_t>::max();
  possible_.secondPendingPod = true;
  std::set<Name> names;
  for (const Object* object : catalog.objects(catalog.everything()))
    possible_.recreation |= !names.insert(object->name).second;
}

void Environment::addOption(const Change& change, bool isChange, const Setup& setup,
                            Catalog& catalog) {
  Option option{change, RevId::None, 0, isChange && !change.isFollowUp};
  hasFollowUps_ |= change.isFollowUp;
  if (change.verb == Change::Verb::Create) {
    const Object object = applyChange(release_, change, nullptr).after.value_or(Object());
    option.created = catalog.introduce(object);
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

bool Environment::owesFollowUp(ViewId api) const {
  return hasFollowUps_ && std::ranges::any_of(opportunities(api, false), &Opportunity::isFollowUp);
}

/// `current` itself if the change is refused or changes nothing.
RevId Environment::resultOf(std::size_t option, RevId current) const {
  const Option& one = options_[option];
  if (one.created != RevId::None) return current == RevId::None ? one.created : current;
  return results_.get({static_cast<std::uint32_t>(option), number(current)}, [&] {
    const ChangeResult result = applyChange(release_, one.change, catalog_.find(current));
    if (!result.refusal.empty()) return current;
    return result.after ? catalog_.revise(current, *result.after) : RevId::None;
  });
}

const std::vector<Opportunity>& Environment::opportunities(ViewId api, bool changes) const {
  return opportunities_[number(changes)].get(number(api), [&] {
    std::vector<Opportunity> all;
    for (const RevId id : catalog_.contents(api)) {
      if (catalog_[id].evicted) all.push_back({{id, RevId::None}});
    }
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (options_[i].isChange && !changes) continue;
      const RevId before = catalog_.lookUp(api, options_[i].change.target);
      const RevId after = resultOf(i, before);
      if (after == before || (after == RevId::None && catalog_[before].evicted)) continue;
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
