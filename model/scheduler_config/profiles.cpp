// Validates the profiles: their names, and the plugins that they enable at each extension point.
#include <algorithm>
#include <set>

#include "model/data/type.hpp"
#include "model/scheduler_config/rules.hpp"
#include "support/deadline.hpp"
#include "support/edit_distance.hpp"

namespace schedcheck::scheduler_config {
namespace {

/// A name this close to an in-tree plugin's is a typo. NodeResourcesFitPlus, a real out-of-tree
/// plugin, is four edits from one.
constexpr std::size_t typoDistance = 2;

constexpr const char* multiPoint = "multiPoint";
constexpr const char* fitPlugin = "NodeResourcesFit";

std::set<std::string> namesIn(const Document& list) {
  std::set<std::string> names;
  for (const Document& entry : list.list()) names.insert(entry.textOr("name"));
  return names;
}

bool excludes(const std::set<std::string>& disabled, const std::string& name) {
  return disabled.contains(name) || disabled.contains("*");
}

class ProfileRules {
 public:
  ProfileRules(const Document& profile, const Dialect& dialect, const UserPlugins& userPlugins)
      : profile_(profile),
        plugins_(profile["plugins"]),
        dialect_(dialect),
        userPlugins_(userPlugins) {}

  void check() const {
    requireWithin(profile_["percentageOfNodesToScore"], 0, 100);
    for (const Document& point : plugins_.map()) checkEnabled(listsAt(point.key));
    checkScoreWeights();
    const bool isFitEnabled = runsFit();
    std::set<std::string> configured;
    for (const Document& entry : profile_["pluginConfig"].list()) {
      const std::string name = entry.textOr("name");
      if (!configured.insert(name).second)
        entry.fail("the plugin " + quote(name) + " is configured twice");
      refuseRetired(entry);
      checkArguments(entry, isFitEnabled, dialect_, userPlugins_);
    }
    if (plugins_["queueSort"]["enabled"].list().size() > 1 ||
        (queueSort() != "PrioritySort" && runsByDefault("PrioritySort", "queueSort")))
      profile_.fail("only one queueSort plugin can be enabled; disable PrioritySort");
    requireSome("queueSort", "PrioritySort");
    requireSome("bind", "DefaultBinder");
  }

  /// An extender's ignored resources go into the arguments of NodeResourcesFit.
  void requireFitArguments() const {
    if (!runsFit() && !namesIn(profile_["pluginConfig"]).contains(fitPlugin))
      profile_.fail("an extender has ignoredByScheduler, which needs NodeResourcesFit");
  }

  /// Returns the settings that must be the same in all profiles, since the profiles share one
  /// queue.
  Value queueSettings() const {
    Value arguments;
    for (const Document& entry : profile_["pluginConfig"].list()) {
      if (entry.textOr("name") == queueSort()) arguments = untyped(entry["args"]);
    }
    const Document& lists = plugins_["queueSort"];
    Value settings = Value::record({{"plugin", queueSort()}, {"args", arguments}});
    // Without multiPoint, the scheduler compares the lists after merging in the defaults, so the
    // lists as written may differ.
    if (!dialect_.hasMultiPoint()) return settings;
    for (const Document& entry : lists["enabled"].list())
      settings = settings.with({"enabled"}, Value::count(integerOf(entry["weight"])));
    for (const Document& entry : lists["disabled"].list())
      settings = settings.with({"disabled"}, settings["disabled"].appended(entry.textOr("name")));
    return settings;
  }

 private:
  const Document& listsAt(const std::string& point) const {
    static const Document ignored;
    return point == multiPoint && !dialect_.hasMultiPoint() ? ignored : plugins_[point];
  }

  /// Returns an in-tree plugin's row in releases.yaml, or null if the plugin is out of tree or the
  /// user has replaced it.
  const Document& rowOf(const std::string& name) const {
    return releaseTable()["plugins"][userPlugins_.contains(name) ? "" : name];
  }

  void refuseRetired(const Document& entry) const {
    const std::string name = entry.textOr("name");
    if (dialect_.meets(rowOf(name)["retired"]))
      entry.fail("the plugin " + quote(name) + " has been removed from " + dialect_.version);
  }

  void requireRegistered(const Document& entry) const {
    const std::string name = entry.textOr("name");
    if (name.empty() || name == "*") entry.fail("an enabled plugin needs a name");
    if (userPlugins_.contains(name) || dialect_.meets(rowOf(name)["registered"])) return;
    if (!rowOf(name).isNull()) entry.fail("this release has no plugin " + quote(name));
    for (const Document& row : releaseTable()["plugins"].map()) {
      if (name.size() <= row.key.size() + typoDistance &&
          editDistance(name, row.key) <= typoDistance)
        entry.fail("unknown plugin " + quote(name) + "; did you mean " + quote(row.key) + "?");
    }
  }

  void checkEnabled(const Document& point) const {
    std::set<std::string> seen;
    for (const Document& entry : point["enabled"].list()) {
      ReadingDeadline::spend(100);
      const std::string name = entry.textOr("name");
      requireRegistered(entry);
      if (!seen.insert(name).second && (point.key != multiPoint || isExpanded(name)))
        entry.fail("the plugin " + quote(name) + " is enabled twice");
      if (point.key == multiPoint) continue;
      refuseRetired(entry);
      if (!rowOf(name).isNull() && !dialect_.meets(rowOf(name)[point.key]))
        entry.fail(name + " does not implement " + point.key);
    }
  }

  /// Returns whether multiPoint enables the plugin at some extension point that does not list it
  /// explicitly.
  bool isExpanded(const std::string& name) const {
    if (rowOf(name).isNull()) return true;
    return std::ranges::any_of(dialect_.fieldsOf("Plugins"), [&](const auto& field) {
      const Document& point = plugins_[field.first];
      return dialect_.meets(rowOf(name)[field.first]) &&
             !namesIn(point["enabled"]).contains(name) &&
             !excludes(namesIn(point["disabled"]), name);
    });
  }

  /// The scheduler's test for an overflow of the total score fails once the total is negative.
  /// Without multiPoint the default plugins come first, and keep it positive.
  void checkScoreWeights() const {
    if (!dialect_.hasMultiPoint()) return;
    std::int64_t total = 0;
    for (const Document& entry : plugins_["score"]["enabled"].list()) {
      const std::int64_t weight = integerOf(entry["weight"]);
      total += weight == 0 ? 1 : weight;
      if (total < 0)
        entry["weight"].failWithKey("the total weight of score plugins turns negative");
    }
  }

  /// Returns whether a plugin of the default profile remains enabled under multiPoint.
  bool isAtMultiPoint(const std::string& name) const {
    const Document& lists = listsAt(multiPoint);
    return namesIn(lists["enabled"]).contains(name) || !excludes(namesIn(lists["disabled"]), name);
  }

  /// Returns whether a plugin of the default profile runs at a point without being enabled there.
  bool runsByDefault(const std::string& name, const std::string& point) const {
    return isAtMultiPoint(name) && !excludes(namesIn(plugins_[point]["disabled"]), name);
  }

  bool runsFit() const {
    const auto enables = [&](const Document& point) {
      return namesIn(listsAt(point.key)["enabled"]).contains(fitPlugin);
    };
    const auto runsAt = [&](const char* point) { return runsByDefault(fitPlugin, point); };
    return (dialect_.hasMultiPoint() && isAtMultiPoint(fitPlugin)) ||
           std::ranges::any_of(plugins_.map(), enables) ||
           std::ranges::any_of(std::array{"preFilter", "filter", "score"}, runsAt);
  }

  std::string queueSort() const {
    const auto enabled = plugins_["queueSort"]["enabled"].list();
    return enabled.empty() ? "PrioritySort" : enabled.front().textOr("name");
  }

  /// Fails if certainly no plugin runs at the point. An out-of-tree plugin may implement any point,
  /// and a user's plugin file may be enabled without being listed.
  void requireSome(const std::string& point, const std::string& inTree) const {
    const std::set<std::string> disabled = namesIn(plugins_[point]["disabled"]);
    const auto mayRun = [&](const std::string& name) {
      return rowOf(name).isNull() && !excludes(disabled, name);
    };
    if (plugins_[point]["enabled"].list().empty() && !runsByDefault(inTree, point) &&
        userPlugins_.empty() &&
        std::ranges::none_of(namesIn(listsAt(multiPoint)["enabled"]), mayRun))
      profile_.fail("no " + point + " plugin is enabled");
  }

  const Document& profile_;
  const Document& plugins_;
  const Dialect& dialect_;
  const UserPlugins& userPlugins_;
};

bool ignoresResources(const Document& extender) {
  return std::ranges::any_of(extender["managedResources"].list(), [](const Document& resource) {
    return resource["ignoredByScheduler"].isTrue();
  });
}

}  // namespace

void checkProfiles(const Document& config, const Dialect& dialect, const UserPlugins& userPlugins) {
  const auto profiles = config["profiles"].list();
  const bool needsFit = std::ranges::any_of(config["extenders"].list(), ignoresResources);
  std::set<std::string> names;
  Value queueSettings;
  for (const Document& profile : profiles) {
    const std::string name =
        profile.textOr("schedulerName", profiles.size() == 1 ? "default-scheduler" : "");
    if (name.empty()) profile.fail("'schedulerName' is missing");
    if (!names.insert(name).second) profile.fail("two profiles are named " + quote(name));
    const ProfileRules rules(profile, dialect, userPlugins);
    rules.check();
    if (needsFit) rules.requireFitArguments();
    if (queueSettings.isNull()) queueSettings = rules.queueSettings();
    if (queueSettings != rules.queueSettings())
      profile.fail("queueSort and its plugin's arguments must be the same in all profiles");
  }
}

}  // namespace schedcheck::scheduler_config
