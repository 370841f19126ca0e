// The client of the adapter process in which remote plugins run. The search makes the same requests
// many times, so the client caches each answer, and sends each object only once and then refers to
// it by number. It also repeats some requests, to detect nondeterministic plugins. `describe`,
// `ask` and the accessors of a plugin's state are thread-safe.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "conformance/adapter/connection.hpp"
#include "conformance/remote/diagnostics.hpp"
#include "reference/plugins/plugin_host.hpp"

namespace schedcheck::conformance {

/// The parts of a cluster that a reply can list as `unread`, in the order of HostOutcome::reads.
constexpr std::array<const char*, 3> clusterParts{"snapshot", "listed", "stored"};

class PluginClient {
 public:
  PluginClient(const std::string& command, double timeoutSeconds);

  const Document& hello() const { return hello_; }

  /// Loads the plugin as Remote::load does, and returns the reply to `load`. Throws InputError if
  /// the plugin cannot be created.
  Value describe(const std::string& plugin, const ProfileConfig& profile,
                 const std::vector<std::string>& together);
  HostTraits traitsOf(const std::string& plugin);
  Value constantsOf(const std::string& plugin);
  /// Lets `edit` add to the traits of the plugin and of those that run with it. Throws NewTraits if
  /// that changes them.
  void learn(const std::string& plugin, const std::function<void(HostTraits&)>& edit);
  void recordLimitation(const std::string& plugin, const std::string& text);

  /// Returns the plugin's answer to an `ask` request that has manifests in place of object numbers.
  /// Throws NewTraits if the plugin shows a new trait, and RemoteLost if the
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
    HostTraits traits = {};
    Value constants = {};
    /// The plugins that have been loaded into a group with it, itself included.
    std::set<std::string> peers = {};
    /// How many requests have been sent, by the value of their `ask` key.
    std::map<Symbol, std::size_t> counts = {};
  };

  State& stateOf(const std::string& plugin);
  /// Replaces each object by its number, and adds those that the adapter has not seen to `unsent_`.
  Value numbered(const Value& value);
  Value send(const Value& request);
  /// Sends a request that no cached answer covers.
  Value exchange(const std::string& plugin, const Value& request, Value encoded);
  /// Returns whether the edit has changed the traits. The lock must be held.
  bool editTraits(const std::string& plugin, const std::function<void(HostTraits&)>& edit);

  Connection connection_;
  Document hello_;
  std::mutex mutex_;
  std::map<std::string, State> plugins_;
  std::unordered_map<Value, Value, ValueHash> descriptions_;
  std::unordered_map<Value, Value, ValueHash> numbers_;
  /// The same by the address of an object, which is quicker. The object is kept so that its address
  /// is not reused.
  std::unordered_map<const void*, std::pair<Value, Value>> numbersByAddress_;
  Value::Entries unsent_;
  bool mustForget_ = true;
  /// By instance: the `generation` of its last reply.
  std::map<Number, Value> generations_;
  std::unordered_map<Value, Value, ValueHash> answers_;
  bool repeats_ = true;
  bool hasNewTraits_ = false;
};

}  // namespace schedcheck::conformance
