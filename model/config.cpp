#include "model/config.hpp"

#include <algorithm>

#include "model/json.hpp"

namespace schedcheck {
namespace {

constexpr int longestBackoff = 60'000;

std::vector<std::string> pluginNames(const Document& list) {
  std::vector<std::string> names;
  for (const Document& entry : list.list()) {
    entry.allowKeys({"name", "weight"});
    const std::string& name = entry.required("name").text();
    if (list.key == "enabled" && std::ranges::count(names, name) > 0) {
      entry.fail("the plugin " + quote(name) + " is enabled twice");
    }
    names.push_back(name);
  }
  return names;
}

ProfileConfig parseProfile(const Document& document, bool alone) {
  if (document.isNull()) document.fail("a profile is empty");
  document.allowKeys({"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
  ProfileConfig profile;
  profile.place = document.place;
  if (!alone || document.has("schedulerName")) {
    profile.name = document.required("schedulerName").text();
  }
  document["plugins"].allowKeys({"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter",
                                 "postFilter", "preScore", "score", "reserve", "permit", "preBind",
                                 "bind", "postBind"});
  for (const Document& point : document["plugins"].map()) {
    point.allowKeys({"enabled", "disabled"});
    profile.plugins[point.key] = {pluginNames(point["enabled"]), pluginNames(point["disabled"])};
  }
  for (const Document& entry : document["pluginConfig"].list()) {
    entry.allowKeys({"name", "args"});
    const std::string& name = entry.required("name").text();
    if (!profile.arguments.emplace(name, entry["args"]).second) {
      entry.fail("the plugin " + quote(name) + " is configured twice");
    }
  }
  return profile;
}

void checkHeader(const Document& document) {
  static const std::string kind = "KubeSchedulerConfiguration";
  static const std::string group = "kubescheduler.config.k8s.io/";
  static const std::vector<std::string> versions{group + "v1", group + "v1beta3",
                                                 group + "v1beta2"};
  if (const std::string found = document.textOr("kind", kind); found != kind) {
    document["kind"].fail("expected a " + kind + ", found kind " + quote(found));
  }
  const std::string version = document.textOr("apiVersion", versions[0]);
  if (std::ranges::count(versions, version) == 0) {
    document["apiVersion"].fail(unknown("apiVersion", version, versions));
  }
}

int seconds(const Document& document, int otherwise) {
  return document.isNull() ? otherwise : static_cast<int>(document.integer(1, longestBackoff));
}

}  // namespace

Config parseConfig(const Document& document) {
  document.allowKeys({"apiVersion", "kind", "metadata", "parallelism", "leaderElection",
                      "clientConnection", "enableProfiling", "enableContentionProfiling",
                      "healthzBindAddress", "metricsBindAddress", "percentageOfNodesToScore",
                      "podInitialBackoffSeconds", "podMaxBackoffSeconds", "profiles", "extenders",
                      "delayCacheUntilActive"});
  checkHeader(document);
  Config config;
  const auto profiles = document["profiles"].list();
  if (!profiles.empty()) config.profiles.clear();
  std::vector<Value> named;
  for (const Document& entry : profiles) {
    ProfileConfig profile = parseProfile(entry, profiles.size() == 1);
    if (std::ranges::count(config.profiles, profile.name, &ProfileConfig::name) > 0) {
      entry.fail("two profiles are named " + quote(profile.name.text()));
    }
    named.push_back(entry.value().with({"schedulerName"}, profile.name));
    config.profiles.push_back(std::move(profile));
  }

  config.initialBackoffSeconds = seconds(document["podInitialBackoffSeconds"], 1);
  config.maxBackoffSeconds = seconds(document["podMaxBackoffSeconds"], 10);
  if (config.maxBackoffSeconds < config.initialBackoffSeconds) {
    document.fail("podMaxBackoffSeconds is less than podInitialBackoffSeconds");
  }
  config.hasExtenders = std::ranges::any_of(document["extenders"].list(), [](const Document& one) {
    return !(one.textOr("filterVerb") + one.textOr("preemptVerb") + one.textOr("bindVerb")).empty();
  });

  const Value body =
      Value::record({{"podInitialBackoffSeconds", document["podInitialBackoffSeconds"].value()},
                     {"podMaxBackoffSeconds", document["podMaxBackoffSeconds"].value()},
                     {"profiles", named.empty() ? Value() : Value::list(named)},
                     {"extenders", config.hasExtenders ? document["extenders"].value() : Value()}});
  if (body.size() > 0) config.body = body;
  return config;
}

Config configOf(const Value& body) {
  return parseConfig(documentOf("config.json", body));
}

Config withoutPlugins(const Config& config, const std::vector<std::string>& names) {
  if (names.empty()) return config;
  const auto without = [&](const Value& entries) {
    std::vector<Value> kept;
    std::ranges::copy_if(entries.items(), std::back_inserter(kept), [&](const Value& entry) {
      return std::ranges::count(names, entry["name"].text()) == 0;
    });
    return kept.empty() ? Value() : Value::list(kept);
  };
  Value profiles;
  for (std::size_t i = 0; i < config.profiles.size(); ++i) {
    Value profile = config.body.has("profiles")
                        ? config.body["profiles"].items()[i]
                        : Value::map({{"schedulerName", config.profiles[i].name}});
    for (const auto& [point, lists] : profile["plugins"].entries()) {
      profile = profile.with({"plugins", point, "enabled"}, without(lists["enabled"]));
    }
    const Path disabled{"plugins", "multiPoint", "disabled"};
    for (const std::string& name : names) {
      if (name != "extenders")
        profile =
            profile.with(disabled, profile.at(disabled).appended(Value::map({{"name", name}})));
    }
    profiles = profiles.appended(profile.with({"pluginConfig"}, without(profile["pluginConfig"])));
  }
  return configOf(config.body.with({"profiles"}, profiles).with({"extenders"}, {}));
}

}  // namespace schedcheck
