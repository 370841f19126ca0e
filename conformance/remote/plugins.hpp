// The entry point to plugins that run in an adapter process, such as Go plugins. It gives `check`,
// `replay` and `drift` a Plugin document for each, which they load like a plugin file.
#pragma once

#include <memory>
#include <span>

#include "model/data/document.hpp"

namespace schedcheck::conformance {

class PluginClient;

/// Thrown by a call in which a remote plugin shows one of the HostTraits for the first time. The
/// model lacked it, so the results so far are invalid. A new SchedulerSetup includes it.
struct NewTraits {};

class RemotePlugins {
 public:
  /// Starts the adapter. Throws InputError if the handshake fails or the adapter has no plugins.
  RemotePlugins(const std::string& command, double timeoutSeconds);

  /// Returns the release that the plugins were built against, or an empty text if it is unknown.
  std::string release() const;
  /// Returns the paths of the sample manifests that the adapter names.
  std::vector<std::string> files() const;

  /// Returns the command of a kube-scheduler that has the plugins, or nothing if there is none.
  std::vector<std::string> schedulerCommand() const;
  /// Returns the CustomResourceDefinitions that `declare` has found.
  const std::vector<Value>& crds() const { return *crds_; }

  /// Returns a Plugin document for each plugin. Each document declares the custom kinds: those with
  /// a CRD among the inputs or the adapter's CRDs, and those with a sample among the inputs.
  std::vector<Document> declare(std::span<const Document> inputs) const;

  /// Drops the cached answers and the diagnostics.
  void clearCache() const;
  /// Restarts the adapter if it has ended. A SchedulerSetup from before a restart must not be used.
  void restartIfLost() const;
  /// Sets whether some requests are sent twice, to detect nondeterministic answers.
  void setRepeatRequests(bool on) const;

  /// Returns the result of `run`, starting it again each time that it throws NewTraits.
  template <class Run>
  auto untilTraitsAreKnown(const Run& run) const {
    for (;;) {
      try {
        return run();
      } catch (const NewTraits&) {
        clearCache();
      }
    }
  }

 private:
  std::shared_ptr<PluginClient> client_;
  std::shared_ptr<std::vector<Value>> crds_ = std::make_shared<std::vector<Value>>();
};

}  // namespace schedcheck::conformance
