// The entry point to plugins that run in an adapter process, such as Go plugins. It gives `check`,
// `replay` and `drift` a Plugin document for each, which they load like a plugin file.
#pragma once

#include <memory>
#include <span>

#include "model/data/document.hpp"

namespace schedcheck::conformance {

class PluginClient;

/// Thrown by a call to a remote plugin that is seen for the first time to list pods or nodes, or to
/// watch a kind. The model lacked that plugin cache, so the results so far are invalid. A new
/// SchedulerSetup includes it.
struct NewInformerUse {};

class RemotePlugins {
 public:
  /// Starts the adapter. Throws InputError if the handshake fails or the adapter has no plugins.
  RemotePlugins(const std::string& command, double timeoutSeconds);

  /// Returns the release that the plugins were built against, or an empty text if it is unknown.
  std::string release() const;
  /// Returns the paths of the sample manifests that the adapter names.
  std::vector<std::string> files() const;

  /// Returns a Plugin document for each plugin. Each document declares the custom kinds: those with
  /// a CRD among the inputs or the adapter's CRDs, and those with a sample among the inputs.
  std::vector<Document> declare(std::span<const Document> inputs) const;

  /// Drops the cached answers and the diagnostics.
  void clearCache() const;
  /// Restarts the adapter if it has ended. A SchedulerSetup from before a restart must not be used.
  void restartIfLost() const;
  /// Sets whether some requests are sent twice, to detect nondeterministic answers.
  void setRepeatRequests(bool on) const;

  /// Returns the result of `run`, starting it again each time that it throws NewInformerUse.
  template <class Run>
  auto untilInformerUseIsKnown(const Run& run) const {
    for (;;) {
      try {
        return run();
      } catch (const NewInformerUse&) {
        clearCache();
      }
    }
  }

 private:
  std::shared_ptr<PluginClient> client_;
};

}  // namespace schedcheck::conformance
