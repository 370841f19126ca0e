// A plugin that runs in another process, behind an adapter. The rest of the program passes plugins
// around as documents, so a Plugin document stands for this one too, and has a Remote as the origin
// of its text.
#pragma once

#include "model/framework/scheduler_config.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

/// Something that no plugin may do, whatever the scheduler.
struct ContractViolation {
  /// One of "panic", "two-answers" and "hint-fails".
  std::string rule;
  std::string summary;
  /// The stack trace, and the input of the call.
  std::string detail;
  /// The cluster in which it happened. If it took a change, `before` and `after` are the changed
  /// object, or null where that is absent.
  std::vector<Value> objects;
  Value before = {};
  Value after = {};
  bool isAdvice = false;
};

/// How a remote plugin has behaved so far.
struct PluginDiagnostics {
  std::vector<ContractViolation> violations;
  /// What the plugin does that the search cannot model.
  std::vector<std::string> unmodelled;
  /// The hints and handlers that have never been called.
  std::vector<std::string> uncalled;
  /// The registrations that no event can match.
  std::vector<std::string> unmatched;
  /// What the comparison of its states leaves out.
  std::vector<std::string> assumptions = {};
  /// The extension points that it has and that can change an outcome, but have not been called.
  std::vector<ExtensionPoint> uncalledPoints = {};
};

/// Any call throws this once the process has gone. The diagnostics say why it went.
struct RemoteLost {};

class Remote : public Origin {
 public:
  /// `together` names the remote plugins that the profile enables, in its order.
  virtual PluginPtr load(const ProfileConfig& profile,
                         const std::vector<std::string>& together) const = 0;
  /// Returns what its source looks up and compares with: `constants` in docs/adapters.md.
  virtual Value constants() const = 0;
  virtual PluginDiagnostics diagnostics() const = 0;
};

/// Returns the remote plugin that the document stands for, or null if it is a file.
inline const Remote* remoteOf(const Document& plugin) {
  const auto& source = plugin.place.source;
  return source ? dynamic_cast<const Remote*>(source->origin.get()) : nullptr;
}

}  // namespace schedcheck
