// A plugin file, checked and compiled for one release. The search evaluates it, and the prover
// translates it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reference/plugins/effect_rule.hpp"
#include "reference/plugins/invariant_rule.hpp"

namespace schedcheck {

struct CompiledPlugin {
  /// `given` is the `args` of a profile, or null.
  CompiledPlugin(const Document& file, const Document& given,
                 const std::vector<const Document*>& overlays);
  /// Compiles SchedulerConfig::invariants, as a plugin that has nothing else. It can read the kinds
  /// and the caches of all the plugins.
  CompiledPlugin(const Document& ofWorld, const std::vector<Document>& plugins);

  std::string name;
  /// The custom kinds and the plugin caches that the file declares.
  std::vector<KindInfo> declared;
  TypePtr argumentType;
  Module module;
  Value arguments;
  /// Each expression is true of arguments that the plugin refuses, with the message beside it.
  std::vector<std::pair<std::string, Expr>> invalidArguments;

  /// If this is false of a pod, the plugin has nothing to do with it. It is also the first rule of
  /// each extension point but PostFilter.
  std::optional<Expr> applies;
  /// Each expression is true of a pod that needs what the file leaves out, which the text names.
  std::vector<std::pair<std::string, Expr>> unsupported;

  std::map<ExtensionPoint, std::vector<Rule>> rules;
  std::map<Hook, std::vector<EffectRule>> effects;
  bool allowsParallelPreBind = false;
  /// Whether Permit activates the pending pod `other`.
  std::optional<Expr> activate;
  std::vector<Registration> registrations;
  /// By the position of a registration, its hint, which is an expression over `old` and `new`.
  std::map<std::size_t, Expr> hints;
  /// By plugin cache, an expression over `old` and `new` that says whether its handler activates
  /// the pod.
  std::map<Kind, std::optional<Expr>> pluginCaches;
  std::vector<InvariantRule> invariants;
};

/// Whether the expression, or a function that it calls, reads any object but the pod.
bool readsCluster(const CompiledPlugin& compiled, const Expr& expr);

/// The `functions` that every plugin file can call.
const Document& libraryFunctions();

}  // namespace schedcheck
