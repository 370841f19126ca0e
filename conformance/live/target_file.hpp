// Describes how to run a scheduler that talks to an API server. The description comes from a user's
// Target document (docs/conformance.md), or is derived from a kube-scheduler binary.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "conformance/cases/capability.hpp"

namespace schedcheck::conformance {

using Command = std::vector<std::string>;

struct TargetSpec {
  std::string name;
  Command command;
  /// Programs that run beside the scheduler, such as its controllers.
  std::vector<Command> companions = {};
  /// The working directory of the commands. If it is empty, they run in our temporary folder.
  std::filesystem::path directory = {};
  Value config = {};
  /// Objects that are created before the first case, with the CRDs first.
  std::vector<Value> objects = {};
  /// Default fields for every pod that a case creates, such as its schedulerName.
  Value podTemplate = {};
  Capabilities capabilities = {};
  /// Whether the scheduler is built from kube-scheduler, so that the barrier works on it.
  bool hasBarrier = false;
  /// Whether it may have plugins of its own, whose timers the barrier cannot see.
  bool hasOwnPlugins = false;
  /// Whether it gets our environment, apart from the variables that lead to a cluster or a home.
  bool inheritsEnvironment = false;
  /// Whether its API server runs the default admission plugins.
  bool hasAdmission = false;
  /// The kube-scheduler's version, such as "1.34.3", or empty if it reports none.
  std::string version = {};
  /// The deadlines `start`, `rest` and `retry`: how long the scheduler may take to start, to become
  /// quiescent or bind a probe, and to retry a pod.
  double startSeconds = 60;
  double quiescenceSeconds = 30;
  double retrySeconds = 20;
  /// Without a barrier, how long no pod may change before a step counts as finished.
  double quietSeconds = 1;
};

TargetSpec readTarget(const std::string& path);

/// Describes the kube-scheduler in the folder, or on PATH if `folder` is empty. It gets the
/// capabilities of its release.
TargetSpec kubeScheduler(const std::filesystem::path& folder, const std::string& featureGates);

/// Describes a kube-scheduler of this version that an adapter has built around its plugins.
TargetSpec schedulerWithPlugins(Command command, const std::string& version,
                                const std::string& featureGates);

/// Returns 34 for "1.34.3". For a text that is not a version, it returns the newest known minor.
int minorOf(const std::string& version);

}  // namespace schedcheck::conformance
