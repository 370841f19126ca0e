// etcd and kube-apiserver, with credentials made for the occasion. There is no kubelet and no
// controller manager, so nothing changes in the cluster but what a case and the scheduler change.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "conformance/live/api_client.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

struct Binaries {
  std::filesystem::path apiServer;
  std::filesystem::path etcd;
};

/// The program of this name in the folder or, with no folder, on PATH. Fails if it is not there.
std::filesystem::path locate(const std::string& name, const std::filesystem::path& folder);

/// Without `etcd`, the one in the folder or else on PATH.
Binaries locateBinaries(const std::filesystem::path& folder, const std::filesystem::path& etcd);

class ControlPlane {
 public:
  /// Without `hasAdmission`, the admission plugins that would change an object are off.
  explicit ControlPlane(const Binaries& binaries, bool hasAdmission = false);

  ApiClient& api() { return *api_; }
  const TemporaryFolder& folder() const { return folder_; }
  std::filesystem::path file(const std::string& name) const { return folder_.path() / name; }

  /// A program that has nothing of our environment but PATH, so that it finds no other cluster.
  /// Its output goes to NAME.log.
  Launch launch(const std::string& name, std::vector<std::string> command) const;

  /// Starts a server on a free port, and waits for it. A Setback has its last words.
  std::unique_ptr<Process> startServer(const std::function<Launch(int port)>& launchOn,
                                       const std::function<bool()>& isReady, double seconds) const;

 private:
  void writeKubeconfig(int port, const std::string& token) const;

  TemporaryFolder folder_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> apiServer_;
  std::optional<ApiClient> api_;
};

/// All that a program prints. A Setback if it fails.
std::string outputOf(const Launch& launch);

}  // namespace schedcheck::conformance
