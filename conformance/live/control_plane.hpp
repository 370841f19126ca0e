// Runs a private etcd and kube-apiserver in a temporary folder, with newly generated credentials.
// There is no kubelet and no controller manager, so only a case and the scheduler change the
// cluster.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "conformance/live/api_client.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

/// The user of the kubeconfig, whom the API server tells apart from schedcheck itself.
constexpr const char* schedulerUser = "scheduler";

/// The file in a control plane's folder that has a line of JSON for each write that it received.
constexpr const char* auditLog = "audit.log";

struct Binaries {
  std::filesystem::path apiServer;
  std::filesystem::path etcd;
};

/// Returns the path of a program in the folder, or on PATH if `folder` is empty. Throws InputError
/// if it is not there.
std::filesystem::path locate(const std::string& name, const std::filesystem::path& folder);

/// Finds both servers. If `etcd` is empty, etcd is looked for beside kube-apiserver, then on PATH.
Binaries locateBinaries(const std::filesystem::path& folder, const std::filesystem::path& etcd);

class ControlPlane {
 public:
  /// Starts both servers. Unless `hasAdmission` is set, the admission plugins that would change an
  /// object are disabled.
  explicit ControlPlane(const Binaries& binaries, bool hasAdmission = false);

  ApiClient& api() { return *api_; }
  const TemporaryFolder& folder() const { return folder_; }
  std::filesystem::path file(const std::string& name) const { return folder_.path() / name; }

  /// Describes a process that inherits only PATH from our environment, so that it cannot find the
  /// user's own cluster. Its output goes to NAME.log in the folder.
  Launch launch(const std::string& name, std::vector<std::string> command) const;

  /// Starts a server on a free port and waits until it is ready, retrying if the port was taken.
  /// Throws TargetError with the end of the server's log if that fails.
  std::unique_ptr<Process> startServer(const std::function<Launch(int port)>& launchOn,
                                       const std::function<bool()>& isReady, double seconds) const;

 private:
  void writeKubeconfig(int port, const std::string& token) const;

  TemporaryFolder folder_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> apiServer_;
  std::optional<ApiClient> api_;
};

/// Runs a program to its end and returns its output. Throws TargetError if it fails.
std::string outputOf(const Launch& launch);

}  // namespace schedcheck::conformance
