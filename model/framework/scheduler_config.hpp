// The parts of a KubeSchedulerConfiguration that affect the scheduling queue and the framework. A
// "body" is a configuration without apiVersion and kind, as in the `config` of a Scenario.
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
  /// The enabled and disabled plugins of each extension point, including "multiPoint".
  std::map<std::string, PluginLists> plugins;
  /// The arguments of each plugin. They stay unparsed, since only the plugin knows their type.
  std::map<std::string, Document> arguments;
  SourceLocation place;
};

struct SchedulerConfig {
  std::vector<ProfileConfig> profiles{1};
  int initialBackoffSeconds = 1;
  int maxBackoffSeconds = 10;
  /// Whether some extender filters, preempts or binds.
  bool hasExtenders = false;
  /// Whether the cluster runs the controllers for volumes and claims. This is no part of `body`.
  bool hasControllers = false;
  /// The `invariants` and `functions` of a World or a Scenario, as a map. They are no part of
  /// `body` either, and are here because they hold wherever a run has this configuration.
  Document invariants;
  /// This configuration as a body, or null if it has only defaults.
  Value body;
};

/// Parses a whole KubeSchedulerConfiguration or a body. A null document gives the defaults. Whether
/// kube-scheduler would accept it is checked separately, in scheduler_config/acceptance.hpp.
SchedulerConfig parseConfig(const Document& document);

/// Parses a body that is given as a Value. What is no part of a body is taken from `other`.
SchedulerConfig configOf(const Value& body, const SchedulerConfig& other = {});

/// Returns the configuration with these plugins disabled in every profile, and without extenders.
/// To remove only the extenders, pass the name "extenders". With no names, nothing changes.
SchedulerConfig withoutPlugins(const SchedulerConfig& config,
                               const std::vector<std::string>& names);

}  // namespace schedcheck
