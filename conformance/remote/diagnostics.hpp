// Collects the diagnostics of one remote plugin from the requests that it answers. These are its
// violations of the plugin contract (a panic, a nondeterministic answer, a hint
// that always fails), and the things that it does which the search cannot follow.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck::conformance {

/// Returns a request with each Kubernetes object in it replaced by the result of `replace`.
Value replaceObjects(const Value& value, const std::function<Value(const Value&)>& replace);

/// Each `request` here is an `ask` of the protocol, with manifests in place of object numbers.
class DiagnosticsRecorder {
 public:
  explicit DiagnosticsRecorder(std::string plugin) : plugin_(std::move(plugin)) {}

  /// Records the hints, extension points and unmatched registrations in the reply to a `load`.
  void recordDescription(const Value& answer);
  /// Records any hint failure or limitation in an answer.
  void recordAnswer(const Value& request, const Value& answer);
  /// Records a violation if two answers to the same request differ.
  void recordRepeat(const Value& request, const Value& first, const Value& second);
  void recordPanic(const Value& request, const Value& answer);
  /// Returns the summary of a panic. The request is needed only if the answer does not say where.
  std::string describePanic(const Value& request, const Value& answer) const;
  /// Records that the plugin was called at this extension point, and that the call counted.
  void recordCall(const std::string& point) { called_.insert(point); }
  /// Records that the adapter failed on a request: as a violation if its log shows a Go panic or a
  /// fatal error, and as a limitation otherwise.
  void recordAdapterFailure(const Value& request, const std::string& cause, const std::string& log);
  void recordLimitation(const std::string& limitation) { limitations_.insert(limitation); }

  PluginDiagnostics diagnostics() const;
  /// Drops everything except what `recordDescription` has recorded.
  void clear();

 private:
  struct Hint {
    std::size_t calls = 0;
    std::size_t failures = 0;
    /// The first request on which the hint failed, and its error.
    Value request;
    std::string failure;
  };

  /// Keeps the violation, unless one with the same key has been kept already.
  void add(const std::string& key, ContractViolation violation, const Value& request);
  void addHints(PluginDiagnostics& result) const;

  std::string plugin_;
  std::map<std::string, ContractViolation> violations_;
  std::set<std::string> limitations_;
  std::set<std::string> assumptions_;
  std::set<std::string> called_;
  Value description_;
  std::set<std::string> unmatched_;
  /// Both maps are keyed by registration. The calls are counted separately for Add, Update and
  /// Delete.
  std::map<Number, std::string> hintNames_;
  std::map<Number, std::map<std::string, Hint>> hints_;
};

}  // namespace schedcheck::conformance
