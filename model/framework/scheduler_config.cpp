#include "model/framework/scheduler_config.hpp"

#include <algorithm>

#include "model/data/json.hpp"
#include "model/data/type.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr int longestBackoff = 60'000;

std::vector<std::string> pluginNames(const Value& entries) {
  return mapToVector(entries.items(), [](const Value& entry) { return entry["name"].text(); });
}

/// Returns the entries whose name is not in `names`, or null if none is left.
Value without(const Value& entries, const std::vector<std::string>& names) {
  return Value::listOrNull(filterToVector(entries.items(), [&](const Value& entry) {
    return std::ranges::count(names, entry["name"].text()) == 0;
  }));
}

/// Returns the names of the resources that extenders manage and mark as ignoredByScheduler.
Value ignoredResourcesOf(const Document& extenders) {
  Value names;
  for (const Document& extender : extenders.list()) {
    for (const Document& resource : extender["managedResources"].list()) {
      if (resource["ignoredByScheduler"].isTrue()) names = names.appended(resource.textOr("name"));
    }
  }
  return names;
}

/// Adds a profile to the configuration, and returns the profile as it appears in a body. A body has
/// no API version and may lose its extenders, so their effects are written into the profile.
Value addProfile(SchedulerConfig& config, const Document& document, const Document& whole) {
  ProfileConfig& profile = config.profiles.emplace_back();
  profile.place = document.place;
  profile.name = document.textOr("schedulerName", profile.name.text());
  Value body = document.value();
  if (document.has("plugins")) body = body.with({"plugins"}, untyped(document["plugins"]));
  // kube-scheduler ignores multiPoint in v1beta2.
  if (whole.textOr("apiVersion").ends_with("/v1beta2") && document["plugins"].has("multiPoint"))
    body = body.with({"plugins", "multiPoint"}, {});
  for (const auto& [point, lists] : body["plugins"].entries())
    profile.plugins[point.text()] = {pluginNames(lists["enabled"]), pluginNames(lists["disabled"])};
  for (const Document& entry : document["pluginConfig"].list())
    profile.arguments.emplace(entry.textOr("name"), entry["args"]);

  // As upstream, the extenders' list replaces the profile's own.
  if (const Value ignored = ignoredResourcesOf(whole["extenders"]); !ignored.isNull()) {
    const std::string fit = "NodeResourcesFit";
    const Value arguments = profile.arguments[fit].value().with({"ignoredResources"}, ignored);
    profile.arguments[fit] = documentOf("extenders.json", arguments);
    body = body.with({"pluginConfig"},
                     without(body["pluginConfig"], {fit})
                         .appended(Value::map({{"name", fit}, {"args", arguments}})));
  }
  return body.with({"schedulerName"}, profile.name);
}

int seconds(const Document& document, int otherwise) {
  if (document.isNull()) return otherwise;
  const Number number = untyped(document).number();
  if (number < Number::of(1) || number > Number::of(longestBackoff)) {
    document.failWithKey("must be from 1 to the limit of " + std::to_string(longestBackoff));
  }
  return static_cast<int>(number.whole());
}

}  // namespace

SchedulerConfig parseConfig(const Document& document) {
  SchedulerConfig config;
  config.profiles.clear();
  std::vector<Value> named = mapToVector(document["profiles"].list(), [&](const Document& entry) {
    return addProfile(config, entry, document);
  });
  if (named.empty()) {
    if (const Value only = addProfile(config, {}, document); only.has("pluginConfig"))
      named.push_back(only);
  }

  config.initialBackoffSeconds = seconds(document["podInitialBackoffSeconds"], 1);
  config.maxBackoffSeconds = seconds(document["podMaxBackoffSeconds"], 10);
  config.hasExtenders = std::ranges::any_of(document["extenders"].list(), [](const Document& one) {
    return !(one.textOr("filterVerb") + one.textOr("preemptVerb") + one.textOr("bindVerb")).empty();
  });

  const Value body =
      Value::record({{"podInitialBackoffSeconds", untyped(document["podInitialBackoffSeconds"])},
                     {"podMaxBackoffSeconds", untyped(document["podMaxBackoffSeconds"])},
                     {"profiles", Value::listOrNull(named)},
                     {"extenders", config.hasExtenders ? document["extenders"].value() : Value()}});
  if (body.size() > 0) config.body = body;
  return config;
}

SchedulerConfig configOf(const Value& body, const SchedulerConfig& other) {
  SchedulerConfig config = parseConfig(documentOf("config.json", body));
  config.hasControllers = other.hasControllers;
  config.invariants = other.invariants;
  return config;
}

SchedulerConfig withoutPlugins(const SchedulerConfig& config,
                               const std::vector<std::string>& names) {
  if (names.empty()) return config;
  Value profiles;
  for (std::size_t i = 0; i < config.profiles.size(); ++i) {
    Value profile = config.body.has("profiles")
                        ? config.body["profiles"].items()[i]
                        : Value::map({{"schedulerName", config.profiles[i].name}});
    for (const auto& [point, lists] : profile["plugins"].entries()) {
      profile = profile.with({"plugins", point, "enabled"}, without(lists["enabled"], names));
    }
    const Path disabled{"plugins", "multiPoint", "disabled"};
    for (const std::string& name : names) {
      // A description of several words names no plugin.
      if (name != "extenders" && name.find(' ') == std::string::npos)
        profile =
            profile.with(disabled, profile.at(disabled).appended(Value::map({{"name", name}})));
    }
    profiles =
        profiles.appended(profile.with({"pluginConfig"}, without(profile["pluginConfig"], names)));
  }
  return configOf(config.body.with({"profiles"}, profiles).with({"extenders"}, {}), config);
}

}  // namespace schedcheck
