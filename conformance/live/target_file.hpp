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
  /// The objects to create for each gang, and the fields that its pods get. Both have placeholders.
  std::vector<Value> gangObjects = {};
  Value gangPodTemplate = {};
  /// For some capabilities, what to merge over `config` in the cases that need them.
  Value::Entries configWith = {};
  /// More variables for the scheduler and its companions, each as NAME=VALUE.
  std::vector<std::string> environment = {};
  /// The ports that the scheduler must not be able to open.
  std::vector<int> closedPorts = {};
  /// Whether several copies of the scheduler can run on one machine.
  bool isParallel = false;
  /// The list of the cases that it is known to fail, if it has one.
  std::vector<Document> knownFailures = {};
  /// The file of that list, and the other files that were read for this target.
  std::string knownFile = {};
  std::vector<std::string> files = {};
};

/// The folders that the command line names for a Target file. Either may be empty.
struct TargetFolders {
  /// The scheduler's source tree, for which {checkout} stands.
  std::filesystem::path checkout = {};
  /// A program that is not on PATH is looked for here.
  std::filesystem::path kubeBin = {};
};

/// The names of the targets in conformance/targets, which are compiled into the program.
std::vector<std::string> readyMadeTargets();

/// Reads a Target file or, if there is no such file, the ready-made target of that name.
TargetSpec readTarget(const std::string& pathOrName, const TargetFolders& given);

/// Describes the kube-scheduler in the folder, or on PATH if `folder` is empty. It gets the
/// capabilities of its release.
TargetSpec kubeScheduler(const std::filesystem::path& folder, const std::string& featureGates);

/// Describes a kube-scheduler of this version that an adapter has built around its plugins.
TargetSpec schedulerWithPlugins(Command command, const std::string& version,
                                const std::string& featureGates);

/// Returns 34 for "1.34.3". For a text that is not a version, it returns the newest known minor.
int minorOf(const std::string& version);

}  // namespace schedcheck::conformance
