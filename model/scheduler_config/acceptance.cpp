#include "model/scheduler_config/acceptance.hpp"

#include <algorithm>
#include <optional>

#include "model/scheduler_config/rules.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::scheduler_config {
namespace {

/// Returns the error with which a release rejects the configuration, if it does. A body is read in
/// the release's newest API version, which is how `conform` passes it to a real scheduler.
std::optional<InputError> refusalBy(int minor, const Document& config,
                                    const UserPlugins& userPlugins) {
  try {
    const Dialect used = config.has("apiVersion") ? Dialect::named(minor, config["apiVersion"])
                                                  : Dialect::allOf(minor).at(0);
    requireFields(config, used.fieldsOf(rootKind), used);
    checkSettings(config, used);
    checkProfiles(config, used, userPlugins);
    return std::nullopt;
  } catch (const InputError& error) {
    return error;
  }
}

/// Formats releases in the syntax of --release, such as "1.23..1.27, 1.31".
std::string rangesOf(const std::vector<int>& minors) {
  const auto isAmong = [&](int minor) { return std::ranges::count(minors, minor) > 0; };
  const std::vector<int> known = knownMinors();
  std::vector<std::string> ranges;
  for (auto first = std::ranges::find_if(known, isAmong); first != known.end();) {
    const auto end = std::find_if_not(first, known.end(), isAmong);
    ranges.push_back("1." + std::to_string(*first) +
                     (end == first + 1 ? "" : "..1." + std::to_string(*(end - 1))));
    first = std::find_if(end, known.end(), isAmong);
  }
  return join(ranges);
}

void requireHeader(const Document& config) {
  if (config.has("kind") && config["kind"].text() != rootKind) {
    config["kind"].fail(std::string("expected a ") + rootKind + ", found kind " +
                        quote(config["kind"].text()));
  }
}

void requireAcceptedWith(const Document& config, const UserPlugins& userPlugins,
                         std::span<const int> minors) {
  if (config.isNull()) return;
  requireHeader(config);
  const auto refusal = [&](int minor) { return refusalBy(minor, config, userPlugins); };
  const std::vector<int> known = knownMinors();
  const std::vector<int> refusing =
      filterToVector(minors, [&](int minor) { return refusal(minor).has_value(); });
  if (refusing.empty() && !minors.empty()) return;
  const std::vector<int> accepting =
      filterToVector(known, [&](int minor) { return !refusal(minor); });
  if (!accepting.empty() && (refusing.empty() || !config.has("apiVersion"))) return;
  const InputError error = refusal(refusing.empty() ? known.back() : refusing.front()).value();
  if (accepting.empty()) throw InputError(error);
  throw InputError(error.what() + ("; kube-scheduler " + rangesOf(refusing)) +
                   " refuses this configuration, and " + rangesOf(accepting) + " takes it");
}

void addPlugins(std::span<const Document> plugins, UserPlugins& userPlugins) {
  for (const Document& plugin : plugins) userPlugins.emplace(plugin.textOr("name"), &plugin);
}

/// Collects the documents and, recursively, the items of Lists and the objects of Worlds.
void flatten(std::span<const Document> documents, std::vector<const Document*>& flat) {
  for (const Document& document : documents) {
    if (document.isList()) flatten(document.children, flat);
    if (!document.isMap()) continue;
    flat.push_back(&document);
    if (document["kind"].scalar.ends_with("List")) flatten(document["items"].children, flat);
    if (document["apiVersion"].scalar == ownApiVersion) flatten(document["objects"].children, flat);
  }
}

}  // namespace

void requireAccepted(const Document& config, std::span<const Document> plugins,
                     std::span<const int> minors) {
  UserPlugins userPlugins;
  addPlugins(plugins, userPlugins);
  requireAcceptedWith(config, userPlugins, minors);
}

void requireAllAccepted(std::span<const Document> inputs, std::span<const Document> plugins,
                        std::span<const int> minors) {
  std::vector<const Document*> flat;
  flatten(inputs, flat);
  UserPlugins userPlugins;
  addPlugins(plugins, userPlugins);
  std::vector<const Document*> configs;
  for (const Document* input : flat) {
    const Document& document = *input;
    if (document["kind"].scalar == rootKind ||
        document["apiVersion"].scalar.starts_with(apiGroup)) {
      document.required("apiVersion");
      document.required("kind");
      configs.push_back(input);
    }
    if (document["apiVersion"].scalar != ownApiVersion) continue;
    if (document["kind"].scalar == "Plugin") addPlugins({input, 1}, userPlugins);
    if (document["kind"].scalar != "World" && document["kind"].scalar != "Scenario") continue;
    addPlugins(document["plugins"].list(), userPlugins);
    addPlugins(document["scripts"].list(), userPlugins);
    configs.push_back(&document["config"]);
  }
  for (const Document* config : configs) requireAcceptedWith(*config, userPlugins, minors);
}

}  // namespace schedcheck::scheduler_config
