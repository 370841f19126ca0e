// A plugin file, checked and compiled for one release. The search evaluates it, and the prover
// translates it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reference/plugins/rule.hpp"

namespace schedcheck {

struct CompiledPlugin {
  /// `given` is the `args` of a profile, or null.
  CompiledPlugin(const Document& file, const Document& given,
                 const std::vector<const Document*>& overlays);

  std::string name;
  /// Its custom kinds and private copies.
  std::vector<KindInfo> declared;
  TypePtr argumentType;
  Module module;
  Value arguments;
  /// Each is true of arguments that the plugin refuses, with that message.
  std::vector<std::pair<std::string, Expr>> invalidArguments;

  std::map<ExtensionPoint, std::vector<Rule>> rules;
  /// Over `other`.
  std::optional<Expr> activate;
  std::vector<Registration> registrations;
  /// By registration, over `old` and `new`.
  std::map<std::size_t, Expr> hints;
  /// By private copy, over `old` and `new`: whether its listener activates the pod.
  std::map<Kind, std::optional<Expr>> copies;
};

/// The `functions` that every plugin file can call.
const Document& libraryFunctions();

}  // namespace schedcheck
