// The parts of a KubeSchedulerConfiguration that bear on the queue and the framework.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

struct PluginLists {
  std::vector<std::string> enabled;
  std::vector<std::string> disabled;
};

struct ProfileConfig {
  Symbol name = "default-scheduler";
  /// By extension point, "multiPoint" among them.
  std::map<std::string, PluginLists> plugins;
  /// By plugin. Only the plugin knows their type.
  std::map<std::string, Document> arguments;
  SourceLocation place;
};

struct SchedulerConfig {
  std::vector<ProfileConfig> profiles{1};
  int initialBackoffSeconds = 1;
  int maxBackoffSeconds = 10;
  /// Some extender filters, preempts or binds.
  bool hasExtenders = false;
  /// All of this as the `config` of a scenario; null for the defaults.
  Value body;
};

/// Reads a whole KubeSchedulerConfiguration or its body; null gives the defaults. Whether a
/// scheduler would take it is for scheduler_config/acceptance.hpp to say.
SchedulerConfig parseConfig(const Document& document);

/// The configuration that has this body.
SchedulerConfig configOf(const Value& body);

/// The configuration with these plugins off in every profile. One of the names may be "extenders".
SchedulerConfig withoutPlugins(const SchedulerConfig& config,
                               const std::vector<std::string>& names);

}  // namespace schedcheck
