// How to run a scheduler that talks to an API server: a Target document, or a kube-scheduler.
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
  /// Run beside it, such as its controllers.
  std::vector<Command> companions = {};
  /// Where the commands run; empty for our temporary folder.
  std::filesystem::path directory = {};
  Value config = {};
  /// Created once, the CRDs first.
  std::vector<Value> objects = {};
  Value podTemplate = {};
  Capabilities capabilities = {};
  /// It is built from kube-scheduler, so the barrier works on it.
  bool hasBarrier = false;
  /// Its API server has the default admission plugins.
  bool hasAdmission = false;
  /// That of the kube-scheduler, if it is a release's.
  std::string version = {};
  /// The deadlines: for a start, for a rest or a probe, and for a pod to be retried.
  double startSeconds = 60;
  double restSeconds = 30;
  double retrySeconds = 20;
  /// Without a barrier, the least time after a step in which no pod may change.
  double quietSeconds = 1;
};

TargetSpec readTarget(const std::string& path);

/// The kube-scheduler of the folder or, with none, of PATH. It has what its release has.
TargetSpec kubeScheduler(const std::filesystem::path& folder, const std::string& featureGates);

/// The minor release of a version such as "1.34.3"; the newest one for any other text.
int minorOf(const std::string& version);

}  // namespace schedcheck::conformance
