// The plugins of an adapter, for `check`, `replay` and `drift`.
#pragma once

#include <memory>
#include <span>

#include "model/data/document.hpp"

namespace schedcheck::conformance {

class PluginClient;

/// Thrown by any call to a remote plugin that turns out to read pods or nodes, or to listen to a
/// kind. What was explored without that is void, and a new Setup takes it into account.
struct NewHabit {};

class RemotePlugins {
 public:
  /// An InputError unless the command shakes hands and has plugins.
  RemotePlugins(const std::string& command, double timeoutSeconds);

  /// The one that they were built against, or empty.
  std::string release() const;
  /// The adapter's own samples.
  std::vector<std::string> files() const;

  /// A Plugin document for each. They declare every kind that the model lacks and that has a CRD,
  /// among the inputs or the adapter's, or a sample among the inputs.
  std::vector<Document> declare(std::span<const Document> inputs) const;

  /// Drops all answers and all incidents.
  void forget() const;
  /// Starts the adapter again if it has gone. No Setup from before may be used after that.
  void revive() const;
  /// Whether some questions are asked twice, to see if the answer is the same.
  void repeatQuestions(bool on) const;

  template <class Run>
  auto untilHabitsAreKnown(const Run& run) const {
    for (;;) {
      try {
        return run();
      } catch (const NewHabit&) {
        forget();
      }
    }
  }

 private:
  std::shared_ptr<PluginClient> host_;
};

}  // namespace schedcheck::conformance
