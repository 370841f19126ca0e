#include "reference/framework/profile.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "model/api/pod_requests.hpp"
#include "reference/plugins/builtin_plugins.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "reference/plugins/remote_plugin.hpp"
#include "support/algorithm.hpp"
#include "support/reflect.hpp"

namespace schedcheck {
namespace {

using Names = std::vector<std::string>;

constexpr const char* driverCheck = "the check for a missing CSI driver";

bool requestsDevices(const Object& pod, const Snapshot& cluster) {
  const Value requests = podRequests(pod.manifest);
  return std::ranges::any_of(requests.keys(), [&](Symbol resource) {
    return resource.text().starts_with("deviceclass.resource.kubernetes.io/") ||
           std::ranges::any_of(cluster.all(Kind::DeviceClass).items(), [&](const Value& one) {
             return one["spec"]["extendedResourceName"].symbol() == resource;
           });
  });
}

bool requiresDrivers(const Snapshot& cluster) {
  return std::ranges::any_of(cluster.all(Kind::CSIDriver).items(), [](const Value& driver) {
    return driver["spec"]["preventPodSchedulingIfMissing"].truth();
  });
}

bool among(const std::string& name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

bool isDisabled(const std::string& name, const PluginLists& lists) {
  return among(name, lists.disabled) || among("*", lists.disabled);
}

class ProfileBuilder {
 public:
  ProfileBuilder(const ProfileConfig& config, const std::map<std::string, const Document*>& files,
                 const Release& release, ArgumentCheck check)
      : config_(config), files_(files), release_(release), check_(check) {
    profile_.name = config.name;
  }

  Profile build(const Names& addedToAll) {
    Names multiPointNames;
    const PluginLists multiPoint = listsAt("multiPoint");
    for (const std::string& name : release_.row().defaultPlugins) {
      if (!isDisabled(name, multiPoint)) multiPointNames.push_back(name);
    }
    for (const std::string& name : multiPoint.enabled) {
      if (!among(name, multiPointNames)) multiPointNames.push_back(name);
    }
    for (const std::string& name : addedToAll) {
      if (!among(name, multiPoint.disabled)) multiPointNames.push_back(name);
    }
    findRemotePlugins(multiPointNames);
    for (std::size_t point = 0; point < pointNames.size(); ++point) {
      expandMultiPointPlugins(static_cast<ExtensionPoint>(point), multiPointNames);
    }
    // A plugin that no configuration places would never get to bind after DefaultBinder.
    std::ranges::stable_partition(
        profile_.order.at(toIndex(ExtensionPoint::Bind)), [&](PluginId id) {
          return profile_.isHosted(id) && among(profile_.nameOf(id), addedToAll);
        });
    validate();
    for (std::size_t id = 0; id < profile_.plugins.size(); ++id)
      subscribe(static_cast<PluginId>(id));
    for (std::size_t id = 0; id < profile_.plugins.size(); ++id)
      noteEffects(static_cast<PluginId>(id));
    return std::move(profile_);
  }

 private:
  PluginLists listsAt(const std::string& point) const {
    const auto at = config_.plugins.find(point);
    return at == config_.plugins.end() ? PluginLists{} : at->second;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(config_.place, "profile " + config_.name.text() + ": " + cause);
  }

  void findRemotePlugins(Names enabled) {
    for (const auto& [point, lists] : config_.plugins)
      std::ranges::copy(lists.enabled, std::back_inserter(enabled));
    for (const std::string& name : enabled) {
      const auto file = files_.find(name);
      if (file != files_.end() && remoteOf(*file->second) != nullptr) appendUnique(remote_, name);
    }
  }

  /// Loads the plugin unless the profile has it already, and returns its id. Returns noPlugin if it
  /// is not modelled.
  PluginId instantiate(const std::string& name) {
    const auto known = std::ranges::find(profile_.plugins, name, &Plugin::name);
    const auto id = static_cast<PluginId>(known - profile_.plugins.begin());
    if (known != profile_.plugins.end()) return id;
    PluginPtr plugin = builtInPlugin(name, release_);
    static const Document none;
    const auto given = config_.arguments.find(name);
    const Document& arguments = given == config_.arguments.end() ? none : given->second;
    if (const auto file = files_.find(name); file != files_.end()) {
      if (plugin) file->second->fail(name + " is built in, and a file cannot replace it");
      plugin = among(name, remote_) ? remoteOf(*file->second)->load(config_, remote_)
                                    : loadPlugin(*file->second, arguments, release_, check_);
    } else if (!plugin) {
      plugin = loadInTreePlugin(name, arguments, release_);
      if (plugin && hasFilterDefect(name, release_))
        profile_.asDocumented.emplace_back(
            id, loadInTreePlugin(name, arguments, release_.withoutFilterDefects()));
    }
    if (!plugin) return noPlugin;
    if (id == noPlugin) fail("more than the limit of " + std::to_string(noPlugin) + " plugins");
    if (name == "DefaultPreemption") setUpPreemption(id);
    if (plugin->host() != nullptr) {
      profile_.hosted |= only(id);
      profile_.host = plugin->host();
    }
    profile_.plugins.push_back(std::move(plugin));
    return id;
  }

  void setUpPreemption(PluginId id) {
    profile_.preemption = id;
    const auto given = config_.arguments.find("DefaultPreemption");
    if (given == config_.arguments.end()) return;
    const auto read = [&](const char* key, std::int64_t most, std::size_t& value) {
      if (given->second.has(key))
        value = static_cast<std::size_t>(given->second[key].integer(0, most));
    };
    read("minCandidateNodesAbsolute", std::numeric_limits<std::int32_t>::max(),
         profile_.minCandidates);
    read("minCandidateNodesPercentage", 100, profile_.minCandidatePercent);
  }

  /// Orders the plugins of one extension point as upstream does: first those that are enabled both
  /// here and at multiPoint, then the rest of multiPoint, and then those that are enabled only
  /// here.
  void expandMultiPointPlugins(ExtensionPoint point, const Names& multiPointNames) {
    const PluginLists here = listsAt(nameOf(point));
    Names names;
    std::ranges::copy_if(here.enabled, std::back_inserter(names), [&](const std::string& name) {
      return among(name, multiPointNames) && !isDisabled(name, here);
    });
    for (const std::string& name : multiPointNames) {
      if (!isDisabled(name, here) && !among(name, names)) names.push_back(name);
    }
    for (const std::string& name : here.enabled) {
      if (!among(name, names)) names.push_back(name);
    }
    for (const std::string& name : names) {
      const PluginId id = instantiate(name);
      if (id == noPlugin) {
        noteUnmodelled(name, point);
      } else if (profile_.plugins[id]->implements(point)) {
        profile_.order.at(static_cast<std::size_t>(point)).push_back(id);
      } else if (among(name, here.enabled) && files_.contains(name)) {
        // An in-tree plugin may have a point that its model has no use for, such as a PreFilter
        // that only skips. Its real points were checked as the configuration was read.
        fail(name + " does not implement " + nameOf(point));
      }
    }
  }

  /// An in-tree plugin without a model matters only if it filters. An unknown plugin might do
  /// anything.
  void noteUnmodelled(const std::string& name, ExtensionPoint point) {
    const bool filters = point == ExtensionPoint::PreFilter || point == ExtensionPoint::Filter;
    if ((filters || !among(name, defaultPluginNames())) && !among(name, profile_.unmodelled)) {
      profile_.unmodelled.push_back(name);
    }
  }

  void validate() {
    const bool foreign = std::ranges::any_of(profile_.unmodelled, [](const std::string& name) {
      return !among(name, defaultPluginNames());
    });
    if (!foreign && profile_.at(ExtensionPoint::QueueSort).empty())
      fail("no queueSort plugin is enabled");
    if (!foreign && profile_.at(ExtensionPoint::Bind).empty()) fail("no bind plugin is enabled");
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if (profile_.plugins[id]->implements(ExtensionPoint::PreFilter) &&
          !profile_.runs(id, ExtensionPoint::PreFilter)) {
        profile_.unmodelled.push_back(profile_.nameOf(id) + " without its PreFilter");
      }
    }
  }

  void subscribe(PluginId id) {
    const auto& registrations = profile_.plugins[id]->registrations();
    for (std::size_t i = 0; i < registrations.size(); ++i)
      profile_.subscriptions.push_back({id, registrations[i], i});
    if (const auto fallback = taintFallback(registrations, release_))
      profile_.subscriptions.push_back({id, *fallback, 0});
  }

  /// A configuration cannot enable Unreserve apart from Reserve, and says nothing of timers.
  void noteEffects(PluginId id) {
    using enum ExtensionPoint;
    const Plugin& plugin = *profile_.plugins[id];
    const PluginLists postBind = listsAt("postBind");
    const std::array isEnabled{
        profile_.runs(id, PostFilter),
        profile_.runs(id, Reserve),
        profile_.runs(id, Permit),
        profile_.runs(id, PreBind),
        !isDisabled(plugin.name(), postBind) || among(plugin.name(), postBind.enabled),
        profile_.runs(id, Reserve),
        true,
        profile_.runs(id, PreEnqueue)};
    for (std::size_t hook = 0; hook < hookNames.size(); ++hook) {
      if (isEnabled.at(hook) && plugin.hasEffects(static_cast<Hook>(hook)))
        profile_.withEffects.at(hook) |= only(id);
    }
    if (!profile_.runs(id, PreBind) ||
        !(plugin.hasEffects(Hook::PreBind) || plugin.waitsAtPreBind()))
      return;
    profile_.preBinders |= only(id);
    if (plugin.allowsParallelPreBind() && !release_.lacks(Feature::ParallelPreBind))
      profile_.parallelPreBinders |= only(id);
  }

  const ProfileConfig& config_;
  const std::map<std::string, const Document*>& files_;
  const Release& release_;
  ArgumentCheck check_;
  Names remote_;
  Profile profile_;
};

bool isEnabledAnywhere(const std::string& name, const SchedulerConfig& config) {
  return std::ranges::any_of(config.profiles, [&](const ProfileConfig& profile) {
    return std::ranges::any_of(
        profile.plugins, [&](const auto& point) { return among(name, point.second.enabled); });
  });
}

}  // namespace

bool Profile::runs(PluginId plugin, ExtensionPoint point) const {
  return std::ranges::count(at(point), plugin) > 0;
}

std::vector<std::string> Profile::namesOf(PluginSet set) const {
  Names names;
  for (std::size_t id = 0; id < plugins.size(); ++id) {
    if ((set & only(static_cast<PluginId>(id))) != 0) names.push_back(plugins[id]->name());
  }
  return names;
}

const std::vector<std::string>& defaultPluginNames() {
  return releaseRows().back().defaultPlugins;
}

std::vector<std::string> addedToEveryProfile(const SchedulerConfig& config,
                                             std::span<const Document> pluginFiles) {
  Names names;
  for (const Document& file : pluginFiles) {
    const std::string& name = file["name"].text();
    if (!among(name, defaultPluginNames()) && !isEnabledAnywhere(name, config))
      names.push_back(name);
  }
  return names;
}

std::vector<Profile> buildProfiles(const SchedulerConfig& config,
                                   std::span<const Document> pluginFiles, const Release& release,
                                   ArgumentCheck check) {
  std::map<std::string, const Document*> files;
  for (const Document& file : pluginFiles) {
    requireOwnKind(file, "Plugin");
    const std::string& name = file.required("name").text();
    if (!files.emplace(name, &file).second) file.fail("a second plugin named " + quote(name));
  }
  const Names addedToAll = addedToEveryProfile(config, pluginFiles);

  std::vector<Profile> profiles;
  for (const ProfileConfig& one : config.profiles) {
    profiles.push_back(ProfileBuilder(one, files, release, check).build(addedToAll));
    Profile& profile = profiles.back();
    if (config.hasExtenders) profile.unmodelled.emplace_back("extenders");
    const Names names = profile.namesOf(~PluginSet{0});
    profile.hasDeviceResources =
        !release.lacks(Feature::DeviceClassResources) && among("DynamicResources", names);
    profile.checksDrivers =
        !release.lacks(Feature::MissingDriverCheck) && among("NodeVolumeLimits", names);
  }
  return profiles;
}

std::optional<Registration> taintFallback(std::span<const Registration> registrations,
                                          const Release& release) {
  ActionType onNodes = 0;
  for (const Registration& one : registrations) {
    if (one.event.kind == Kind::Node && one.event.scope == Scope::Whole)
      onNodes |= one.event.actions;
  }
  if ((onNodes & action::add) == 0 || (onNodes & action::nodeTaint) != 0 ||
      release.oldBug(B01_NoTaintFallback) || !release.retains(Feature::TaintFallback)) {
    return std::nullopt;
  }
  return Registration{{Kind::Node, Scope::Whole, action::nodeTaint}};
}

Profile withoutIdlePlugins(Profile profile, PluginSet idle) {
  for (std::size_t point = 0; point < pointNames.size(); ++point) {
    if (static_cast<ExtensionPoint>(point) != ExtensionPoint::PostFilter)
      std::erase_if(profile.order.at(point), [&](PluginId id) { return (idle & only(id)) != 0; });
  }
  for (PluginSet& plugins : profile.withEffects) plugins &= ~idle;
  profile.preBinders &= ~idle;
  profile.idle = idle;
  return profile;
}

std::vector<std::string> unmodelledFor(const Profile& profile, const Object& pod,
                                       const Snapshot& cluster) {
  const auto mounts = [&](std::initializer_list<Symbol> sources) {
    return std::ranges::any_of(pod.spec()["volumes"].items(), [&](const Value& volume) {
      return std::ranges::any_of(sources, [&](Symbol source) { return volume.has(source); });
    });
  };
  Names names = profile.unmodelled;
  if (profile.checksDrivers && requiresDrivers(cluster)) names.emplace_back(driverCheck);
  std::erase_if(names, [&](const std::string& name) {
    if (name == "VolumeBinding") return !mounts({"persistentVolumeClaim", "ephemeral"});
    if (name == "VolumeZone") return !mounts({"persistentVolumeClaim"});
    if (name == "VolumeRestrictions") {
      return !mounts(
          {"persistentVolumeClaim", "gcePersistentDisk", "awsElasticBlockStore", "rbd", "iscsi"});
    }
    if (name == driverCheck) {
      return !mounts({"persistentVolumeClaim", "ephemeral", "awsElasticBlockStore",
                      "gcePersistentDisk", "azureDisk", "cinder", "portworxVolume"});
    }
    return name == "DynamicResources" && !pod.spec().has("resourceClaims");
  });
  if (profile.hasDeviceResources && requestsDevices(pod, cluster))
    names.emplace_back("DynamicResources with extended resources");
  for (const PluginPtr& plugin : profile.plugins) {
    if (!plugin->appliesTo(pod)) continue;
    for (const std::string& feature : plugin->unsupported(pod, cluster))
      names.push_back(plugin->name() + " with " + feature);
  }
  return names;
}

}  // namespace schedcheck
