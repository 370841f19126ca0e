// What one remote plugin has been seen to do, apart from its answers.
#pragma once

#include <map>
#include <set>

#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck::conformance {

/// A question is an `ask` of the protocol, with manifests in the place of their numbers.
class ConductRecord {
 public:
  explicit ConductRecord(std::string plugin) : plugin_(std::move(plugin)) {}

  /// Takes in the answer to a `load`.
  void noteDescription(const Value& answer);
  /// Takes in a panic, a hint's failure, and doubts.
  void noteAnswer(const Value& question, const Value& answer);
  /// The same question has been asked again.
  void noteRepeat(const Value& question, const Value& first, const Value& second);
  /// The question has an earlier cluster, and `fresh` is the answer without it.
  void noteRehearsal(const Value& question, const Value& experienced, const Value& fresh);
  void noteBreakdown(const Value& question, const std::string& cause, const std::string& log);
  void noteDoubt(const std::string& doubt) { unfollowed_.insert(doubt); }

  PluginDiagnostics conduct() const;
  /// Forgets all but the descriptions.
  void clear();

 private:
  struct Hint {
    std::size_t calls = 0;
    std::size_t failures = 0;
    Value question;
    std::string failure;
  };

  /// One incident is kept for each key.
  void add(const std::string& key, ContractViolation incident, const Value& question);
  void addHints(PluginDiagnostics& conduct) const;

  std::string plugin_;
  std::map<std::string, ContractViolation> incidents_;
  std::set<std::string> unfollowed_;
  std::set<std::string> uncalled_;
  std::set<std::string> unmatched_;
  /// By registration: its name, and its calls for each of Add, Update and Delete.
  std::map<Number, std::string> hintNames_;
  std::map<Number, std::map<std::string, Hint>> hints_;
};

}  // namespace schedcheck::conformance
