// A plugin that runs in another process. A Plugin document stands for it, as a file would, and has
// it as the origin of its text.
#pragma once

#include "reference/plugins/plugin.hpp"

namespace schedcheck {

/// Something that no plugin may do, whatever the scheduler.
struct ContractViolation {
  /// "panic", "two-answers", "stale-state" or "hint-fails".
  std::string rule;
  std::string summary;
  /// The stack, and the input.
  std::string detail;
  /// The cluster that it happened in, and perhaps a change to it. An absent object is null.
  std::vector<Value> objects;
  Value before = {};
  Value after = {};
  bool isAdvice = false;
};

/// How a remote plugin has behaved so far.
struct PluginDiagnostics {
  std::vector<ContractViolation> incidents;
  /// What it does that the search cannot follow.
  std::vector<std::string> unfollowed;
  /// Its extension points and hints that have not been called.
  std::vector<std::string> uncalled;
  /// Its registrations that no event can match.
  std::vector<std::string> unmatched;
};

/// Thrown by any call once the process has gone. Its conduct says why.
struct RemoteLost {};

class Remote : public Origin {
 public:
  virtual PluginPtr load(const Document& arguments) const = 0;
  virtual PluginDiagnostics conduct() const = 0;
};

/// Null if the document is a file.
inline const Remote* remoteOf(const Document& plugin) {
  const auto& source = plugin.place.source;
  return source ? dynamic_cast<const Remote*>(source->origin.get()) : nullptr;
}

}  // namespace schedcheck
