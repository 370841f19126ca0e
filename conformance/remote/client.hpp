// The client of the adapter process in which remote plugins run. The search makes the same requests
// many times, so the client caches each answer, and sends each object only once and then refers to
// it by number. It also repeats some requests, to detect nondeterministic plugins. `describe`,
// `ask` and the accessors of a plugin's state are thread-safe.
#pragma once

#include <mutex>
#include <unordered_map>

#include "conformance/adapter/connection.hpp"
#include "conformance/remote/diagnostics.hpp"

namespace schedcheck::conformance {

/// Which informers a plugin has been seen to use, in addition to the snapshot.
struct InformerUse {
  /// Has Pod or Node if the plugin reads that kind from a lister. Objects of all other kinds are
  /// sent to the listers in any case.
  std::set<Kind> lists;
  /// The kinds for which the plugin has event handlers.
  std::set<Kind> watches;

  bool operator==(const InformerUse&) const = default;
};

class PluginClient {
 public:
  PluginClient(const std::string& command, double timeoutSeconds);

  const Document& hello() const { return hello_; }

  /// Loads the plugin with these arguments, and returns the reply to `load`. Throws InputError if
  /// the plugin cannot be created.
  Value describe(const std::string& plugin, const Value& arguments);
  InformerUse informerUseOf(const std::string& plugin);

  /// Returns the plugin's answer to an `ask` request that has manifests in place of object numbers.
  /// Throws NewInformerUse if the plugin turns out to use another informer, and RemoteLost if the
  /// process has ended.
  Value ask(const std::string& plugin, const Value& request);

  /// Calls `use` with the plugin's DiagnosticsRecorder, under the lock.
  template <class Use>
  auto withRecorder(const std::string& plugin, const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(stateOf(plugin).recorder);
  }

  /// Drops the cached answers and object numbers. The diagnostics are dropped too, unless the
  /// process has ended, since they then say why it did.
  void clearCache();
  /// Restarts the process if it has ended. Plugins that were loaded before are then invalid.
  void restartIfLost();
  void setRepeatRequests(bool on) { repeats_ = on; }

 private:
  struct State {
    DiagnosticsRecorder recorder;
    InformerUse informerUse = {};
    /// How many requests have been sent, by the value of their `ask` key.
    std::map<Symbol, std::size_t> counts = {};
  };

  State& stateOf(const std::string& plugin);
  /// Replaces each object by its number, and adds those that the adapter has not seen to `unsent`.
  Value numbered(const Value& value, Value::Entries& unsent);
  Value send(const Value& request) { return connection_.askFor("Answer", "answer", request); }

  Connection connection_;
  Document hello_;
  std::mutex mutex_;
  std::map<std::string, State> plugins_;
  std::unordered_map<Value, Value, ValueHash> descriptions_;
  std::unordered_map<Value, Value, ValueHash> numbers_;
  std::unordered_map<Value, Value, ValueHash> answers_;
  bool repeats_ = true;
  bool hasNewInformerUse_ = false;
};

}  // namespace schedcheck::conformance
