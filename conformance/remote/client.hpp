// The process that remote plugins run in. Each object is sent once and then named by a number, and
// each answer is remembered. Any thread may ask.
#pragma once

#include <mutex>
#include <unordered_map>

#include "conformance/adapter/connection.hpp"
#include "conformance/remote/diagnostics.hpp"

namespace schedcheck::conformance {

/// How a plugin learns of the cluster, beside the snapshot.
struct Habits {
  /// Of pods and nodes, those that it reads from a lister. The other kinds are always there.
  std::set<Kind> lists;
  /// The kinds that it has event handlers for.
  std::set<Kind> watches;

  bool operator==(const Habits&) const = default;
};

class PluginClient {
 public:
  PluginClient(const std::string& command, double timeoutSeconds);

  const Document& hello() const { return hello_; }

  /// The answer to `load`. An InputError if the plugin cannot be made.
  Value describe(const std::string& plugin, const Value& arguments);
  Habits habitsOf(const std::string& plugin);

  /// See ConductRecord for what a question is. It may throw NewHabit and RemoteLost.
  Value ask(const std::string& plugin, const Value& question);

  template <class Use>
  auto withRecord(const std::string& plugin, const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(stateOf(plugin).record);
  }

  void forget();
  /// Starts the process again if it has gone. Plugins that were loaded before are then void.
  void revive();
  void repeatQuestions(bool on) { repeats_ = on; }

 private:
  struct State {
    ConductRecord record;
    Habits habits = {};
    /// How many questions of each sort have been sent.
    std::map<Symbol, std::size_t> counts = {};
  };

  State& stateOf(const std::string& plugin);
  Value numbered(const Value& value, Value::Entries& unsent);
  Value send(const Value& request);

  Connection connection_;
  Document hello_;
  std::mutex mutex_;
  std::map<std::string, State> plugins_;
  std::unordered_map<Value, Value, ValueHash> descriptions_;
  std::unordered_map<Value, Value, ValueHash> numbers_;
  std::unordered_map<Value, Value, ValueHash> answers_;
  bool repeats_ = true;
  bool hasNewHabit_ = false;
};

}  // namespace schedcheck::conformance
