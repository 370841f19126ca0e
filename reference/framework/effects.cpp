// The part of Framework that asks plugins for their effects, and interns the objects in them.
#include <algorithm>

#include "reference/framework/framework.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {

/// Of several versions that a call assumes in one entry of a cache, only the last is kept. Outcomes
/// that are then equal are one.
std::vector<InternedEffects> Framework::outcomesOf(PluginCycle& cycle, Hook hook, const Value& node,
                                                   ObjectSetId api) const {
  const auto stored = [&](const ObjectKey& name) {
    return revisions_[revisions_.lookUp(api, name)].manifest;
  };
  std::vector<InternedEffects> outcomes;
  for (const Effects& returned : cycle.effects(hook, node, stored)) {
    InternedEffects effects;
    for (const auto& [verb, manifest, cache, seconds] : returned) {
      RevisionId object = revisions_.revise(Object(manifest));
      if (verb <= EffectVerb::Restore) object = revisions_.inPluginCache(object, cache);
      std::erase_if(effects, [&, own = verb](const InternedEffect& earlier) {
        return hook == Hook::Reserve && own == EffectVerb::Assume && earlier.verb == own &&
               revisions_.objectIdOf(earlier.object) == revisions_.objectIdOf(object);
      });
      effects.push_back({verb, object, seconds});
    }
    appendUnique(outcomes, effects);
  }
  return outcomes;
}

const InternedEffects& Framework::effects(Hook hook, const PluginCall& call,
                                          ObjectSetId api) const {
  const auto& [plugin, pod, node, snapshot, listers] = call;
  const Key<6> key{toIndex(hook) << 8U | plugin,
                   toIndex(pod),
                   node.number(),
                   toIndex(snapshot),
                   toIndex(listers),
                   toIndex(api)};
  return effects_.get(key, [&] {
    const Snapshot cluster = revisions_.cluster(call.snapshot, call.listers);
    const auto cycle =
        profileOf(call.pod).plugins[call.plugin]->beginCycle(revisions_[call.pod], cluster);
    return outcomesOf(*cycle, hook, nodeIn(call.snapshot, call.node), api).at(0);
  });
}

const InternedEffects& Framework::postFilterEffects(PluginId plugin, const Attempt& attempt,
                                                    ObjectSetId api) const {
  const AttemptKey& key = attempt.key;
  return postFilterEffects_.get({plugin, toIndex(key.pod), toIndex(key.snapshot),
                                 toIndex(key.listers), toIndex(key.nominatedPods), toIndex(api)},
                                [&] {
                                  const Snapshot cluster =
                                      revisions_.cluster(key.snapshot, key.listers);
                                  const auto cycle = profileOf(key.pod).plugins[plugin]->beginCycle(
                                      revisions_[key.pod], cluster);
                                  cycle->circumstances = afterFailure(plugin, attempt);
                                  return outcomesOf(*cycle, Hook::PostFilter, {}, api).at(0);
                                });
}

/// No plugin reads another's caches, so the outcomes of the plugins combine freely. A plugin whose
/// choices all lead nowhere fails.
const std::vector<Reservation>& Framework::reservations(const Attempt& attempt) const {
  const AttemptKey& key = attempt.key;
  return reservations_.get(key, [&] {
    const Profile& profile = profileOf(key.pod);
    const Snapshot cluster = revisions_.cluster(key.snapshot, key.listers);
    std::vector<Reservation> all;
    for (const Symbol node : attempt.feasible) {
      std::vector<Reservation> here{{node}};
      for (const PluginId id : profile.at(ExtensionPoint::Reserve)) {
        if ((profile.withEffectsAt(Hook::Reserve) & only(id)) == 0) continue;
        std::vector<InternedEffects> outcomes =
            outcomesOf(*profile.plugins[id]->beginCycle(revisions_[key.pod], cluster),
                       Hook::Reserve, nodeIn(key.snapshot, node), ObjectSetId::Empty);
        if (outcomes.empty()) outcomes = {{{EffectVerb::Fail}}};
        for (const Reservation& earlier : std::exchange(here, {})) {
          for (const InternedEffects& effects : outcomes) {
            here.push_back({node, here.size(), earlier.effects});
            here.back().effects.emplace_back(id, effects);
          }
        }
      }
      std::ranges::move(here, std::back_inserter(all));
    }
    if (all.size() > std::numeric_limits<std::uint16_t>::max())
      throw InputError(revisions_[key.pod].name.text() +
                       " can be reserved in more than the limit of 65535 ways");
    return all;
  });
}

}  // namespace schedcheck
