#include "reference/framework/framework.hpp"

#include <algorithm>
#include <cassert>

namespace schedcheck {

const Profile& Framework::profileOf(RevId pod) const {
  const Profile* profile = setup_.profileOf(catalog_[pod]);
  assert(profile != nullptr);
  return *profile;
}

RevId Framework::asPluginsSee(RevId pod) const {
  if (setup_.readsScheduledCondition) return pod;
  return asSeen_.get(number(pod), [&] { return catalog_.edit(pod, Edit::Untry); });
}

const Attempt& Framework::attempt(const AttemptKey& key) const {
  return attempts_.get(
      key, [&] { return runAttempt(profileOf(key.pod), setup_.release, catalog_, key); });
}

const DryRun& Framework::dryRun(const Attempt& attempt) const {
  return dryRuns_.get(attempt.key, [&] {
    return runDryRun(profileOf(attempt.key.pod), setup_.release, catalog_, attempt);
  });
}

Status Framework::ask(Point point, PluginId plugin, RevId pod, Symbol node, ViewId snapshot,
                      ViewId listers) const {
  // The reference's own plugins look at nothing.
  if (const Plugin& asked = *profileOf(pod).plugins[plugin];
      asked.program() == nullptr && !asked.isOpaque())
    snapshot = listers = ViewId::Empty;
  const Key<5> key{number(point) << 8U | plugin, number(pod), node.number(), number(snapshot),
                   number(listers)};
  return answers_.get(key, [&] {
    const Cluster cluster = catalog_.cluster(snapshot, listers);
    const Name name{Kind::Node, {}, node};
    const RevId known = catalog_.lookUp(snapshot, name);
    // A pod can wait at Permit on a node that has gone since.
    const Value manifest =
        known == RevId::None ? blankObject(name).manifest : catalog_[known].manifest;
    return profileOf(pod).plugins[plugin]->judge(catalog_[pod], cluster)->answer(point, manifest);
  });
}

bool Framework::activates(RevId pod, RevId other, ViewId snapshot, ViewId listers) const {
  return activations_.get({number(pod), number(other), number(snapshot), number(listers)}, [&] {
    const Cluster cluster = catalog_.cluster(snapshot, listers);
    const Profile& profile = profileOf(pod);
    return std::ranges::any_of(profile.at(Point::Permit), [&](PluginId id) {
      return profile.plugins[id]->judge(catalog_[pod], cluster)->activates(catalog_[other]);
    });
  });
}

bool Framework::activatesOnCopy(Kind copy, RevId pod, RevId before, RevId after, ViewId cache,
                                ViewId listers) const {
  // A real plugin often activates only the pods that it has rejected, so it has to judge this one.
  const ViewId snapshot = setup_.hasOpaquePlugin ? cache : ViewId::Empty;
  const Key<6> key{number(copy),  number(pod),      number(before),
                   number(after), number(snapshot), number(listers)};
  return copyActivations_.get(key, [&] {
    const Cluster cluster = catalog_.cluster(snapshot, listers);
    return std::ranges::any_of(profileOf(pod).plugins, [&](const PluginPtr& plugin) {
      return plugin->activatesOnCopy(copy, catalog_[pod], catalog_[before].manifest,
                                     catalog_[after].manifest, cluster);
    });
  });
}

bool Framework::passesPreCheck(RevId pod, RevId node, ViewId cache) const {
  return preChecks_.get({number(pod), number(node), number(cache)}, [&] {
    const Delivery& delivery = setup_.delivery;
    Value taints;
    for (const Value& taint : catalog_[node].spec()["taints"].items()) {
      if (delivery.preCheckSeesEveryTaint || taint["effect"].text() == "NoSchedule")
        taints = taints.appended(taint);
    }
    const Value manifest = catalog_[node].manifest.with({"spec", "taints"}, taints);
    std::vector<const Object*> objects = catalog_.objects(cache);
    if (!delivery.preCheckSeesVictims) {
      std::erase_if(objects, [&](const Object* other) {
        return other->is(Kind::Pod) && other->priority < catalog_[pod].priority;
      });
    }
    const Cluster cluster(objects);
    return std::ranges::all_of(delivery.preCheck(profileOf(pod)), [&](const PluginPtr& plugin) {
      return plugin->judge(catalog_[pod], cluster)->answer(Point::Filter, manifest).ok();
    });
  });
}

bool Framework::isAffine(RevId pod, RevId other, ViewId listers) const {
  return affinities_.get({number(pod), number(other), number(listers)}, [&] {
    return Delivery::holds(Delivery::affine(), {}, catalog_[other].manifest, catalog_[pod].manifest,
                           catalog_.cluster(listers));
  });
}

bool Framework::isUpdated(RevId before, RevId after) const {
  return updates_.get({number(before), number(after)}, [&] {
    return Delivery::holds(Delivery::podUpdated(), catalog_[before].manifest,
                           catalog_[after].manifest);
  });
}

ViewId Framework::listersInStepWith(ViewId api) const {
  std::vector<RevId> listed;
  for (const RevId id : catalog_.contents(api)) {
    const Revision& object = catalog_[id];
    const bool inSnapshot = object.is(Kind::Node) || object.is(Kind::Pod);
    if (!inSnapshot || (object.isPending() && setup_.listsPendingPods)) listed.push_back(id);
    for (const Kind copy : setup_.copies) {
      if (isCopied(object, copy)) listed.push_back(catalog_.copied(id, copy));
    }
  }
  return catalog_.viewOf(std::move(listed));
}

HintAnswers Framework::hints(RevId pod, PluginSet rejectors, const Occurrence& occurrence,
                             ViewId listers) const {
  const Key<6> key{number(pod),
                   rejectors,
                   std::bit_cast<std::uint32_t>(occurrence.event),
                   number(occurrence.before),
                   number(occurrence.after),
                   number(listers)};
  return hints_.get(key, [&] {
    const Cluster cluster = catalog_.cluster(listers);
    const Profile& profile = profileOf(pod);
    HintAnswers answers;
    for (const auto& [id, registration, index] : profile.subscriptions) {
      if ((rejectors & only(id)) == 0 || !registration.event.matches(occurrence.event)) continue;
      answers.asked |= only(id);
      if (!registration.hasFunction || !setup_.delivery.asksHints) {
        answers.queue |= only(id);
      } else if (profile.plugins[id]->hint(index, catalog_[pod],
                                           catalog_[occurrence.before].manifest,
                                           catalog_[occurrence.after].manifest, cluster)) {
        answers.queue |= only(id);
        answers.byFunction |= only(id);
      }
    }
    return answers;
  });
}

PluginSet Framework::subscribers(const Profile& profile, Event event) const {
  return subscribers_.get({profile.name.number(), std::bit_cast<std::uint32_t>(event)}, [&] {
    PluginSet plugins = 0;
    for (const Subscription& one : profile.subscriptions) {
      if (one.registration.event.matches(event)) plugins |= only(one.plugin);
    }
    return plugins;
  });
}

bool Framework::isOfInterest(Event event) const {
  return event.isWildcard() || !setup_.release.has(Feature::UnheardEventsDropped) ||
         std::ranges::any_of(setup_.profiles, [&](const Profile& profile) {
           return subscribers(profile, event) != 0;
         });
}

const std::vector<Event>& Framework::eventsOf(RevId before, RevId after) const {
  return events_.get({number(before), number(after)}, [&] {
    const Revision& latest = catalog_[latestOf(before, after)];
    std::vector<Actions> actions{before == RevId::None ? action::add : action::remove};
    if (before != RevId::None && after != RevId::None)
      actions = setup_.delivery.split(catalog_[before], latest);
    const Scope ofPod = latest.node.empty() ? Scope::UnschedulablePod : Scope::AssignedPod;
    std::vector<Event> events;
    events.reserve(actions.size());
    for (const Actions one : actions) {
      events.push_back({latest.name.kind, latest.is(Kind::Pod) ? ofPod : Scope::Whole, one});
    }
    return events;
  });
}

const std::vector<Event>& Framework::movesOf(RevId before, RevId after) const {
  return moves_.get({number(before), number(after)}, [&] {
    std::vector<Event> events = eventsOf(before, after);
    std::erase_if(events, [&](Event event) {
      return !setup_.delivery.announces(event) || !isOfInterest(event);
    });
    return events;
  });
}

}  // namespace schedcheck
