// Turns the effects that an adapter reports into those that the reference carries out.
#pragma once

#include "conformance/remote/client.hpp"

namespace schedcheck::conformance {

struct EffectContext {
  PluginClient& client;
  const std::string& plugin;
  const RevisionStore& revisions;
  const Release& release;
};

/// Applies the writes to `api` in their order. An effect that the model cannot follow is left out,
/// and recorded as a limitation. Throws NewTraits at the first write of a kind or a new object.
InternedEffects internEffects(const EffectContext& context, const Value& reported, ObjectSetId api);

}  // namespace schedcheck::conformance
