// The `effects` of a plugin file. Those of one hook happen in order, and each sees the caches and
// the API server as the earlier ones have left them.
#pragma once

#include "reference/plugins/rule.hpp"

namespace schedcheck {

/// A merge patch whose leaves are expressions. A default one is null, and removes its field.
struct PatchTemplate {
  std::optional<Expr> value = {};
  /// The fields of an object with their keys, or the items of a list without keys.
  std::vector<PatchTemplate> parts = {};
  Symbol key = {};
  bool isList = false;
  /// For an item of a list: its value is a list, whose items all go in its place.
  bool isSpliced = false;
};

struct EffectRule {
  enum class Form : std::uint8_t { Single, Each, Choose };

  Form form{};
  Symbol name = {};
  std::optional<Expr> when = {};
  /// The list of an `each` or a `choose`, or else the object, the pods or the seconds.
  Expr subject = {};
  std::vector<EffectRule> inner = {};
  /// How many items a `choose` takes, and the key that is equal for interchangeable items.
  std::optional<Expr> count = {};
  std::optional<Expr> alike = {};

  EffectVerb verb{};
  /// The cache to assume or restore in. For a write it is optional, and takes the reply.
  std::optional<Kind> cache = {};
  std::optional<Kind> written = {};
  std::optional<Expr> failIf = {};
  std::optional<PatchTemplate> set = {};
};

/// The extension point whose variables the effects of a hook have.
ExtensionPoint pointOf(Hook hook);

std::vector<EffectRule> compileEffects(const Document& rules, Hook hook, Module& module);

/// Calls `visit` for each rule, also for those inside others.
void forEachEffect(std::span<const EffectRule> rules,
                   const std::function<void(const EffectRule&)>& visit);
/// Returns the rule's own expressions, without those of its inner rules.
std::vector<const Expr*> expressionsOf(const EffectRule& rule);

/// What the effects of one call are evaluated with.
struct EffectInputs {
  const Module& module;
  const Value& pod;
  const Value& arguments;
  const Snapshot& cluster;
  const StoredObjects& stored;
};

/// Returns one outcome for each way in which every `choose` finds enough items.
std::vector<Effects> applyEffects(std::span<const EffectRule> rules, const EffectInputs& inputs,
                                  std::vector<Value> parameters);

}  // namespace schedcheck
