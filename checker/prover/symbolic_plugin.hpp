// Runs a plugin file symbolically. For each node of a SymbolicCluster it gives the status that the
// plugin returns, going through the extension points in the order in which the framework does.
#pragma once

#include "checker/prover/symbolic_cluster.hpp"
#include "reference/framework/framework.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::prover {

/// True for the extension points that decide whether a pod can be scheduled on a node.
constexpr bool decidesFeasibility(ExtensionPoint point) {
  return point != ExtensionPoint::PostFilter && point <= ExtensionPoint::Permit;
}

/// The status that a plugin returns, as a decision list: the first branch whose condition holds
/// gives the code. If none holds, the status is Success.
class SymbolicStatus {
 public:
  struct Branch {
    /// The condition of the rule by itself.
    Formula condition;
    /// The condition holds, and that of no earlier branch does.
    Formula applies;
    ExtensionPoint point;
    Code code;
    Symbol rule;
  };

  /// Appends a branch to the list.
  void add(const Formula& condition, ExtensionPoint point, Code code, Symbol rule);

  const Formula& accepts() const { return accepts_; }
  const std::vector<Branch>& branches() const { return branches_; }
  Formula is(Code code) const;
  /// The status has this code and comes from PreFilter or Filter, where the code decides whether
  /// preemption considers the node.
  Formula filtersOut(Code code) const;
  /// The status is a rejection, and not Success, Error or Wait.
  Formula rejects() const;
  Formula rejectsAt(ExtensionPoint point) const;

 private:
  Formula accepts_ = true;
  std::vector<Branch> branches_;
};

class SymbolicPlugin {
 public:
  /// If `arguments` is a null pointer, the plugin has the arguments that it was loaded with. If
  /// `profile` is null, it runs at every extension point that it has rules for.
  SymbolicPlugin(SymbolicCluster& cluster, const SchedulerSetup& setup, const Profile* profile,
                 PluginPtr plugin, const search::Limits& limits,
                 const SymbolicPtr& arguments = nullptr);

  const CompiledPlugin& compiled() const { return *plugin_->compiled(); }
  const SymbolicPtr& arguments() const { return arguments_; }
  Translator& translator() { return translate_; }
  bool runs(ExtensionPoint point) const;

  /// The status on a node, from PreEnqueue to Permit. Filter runs both with and without the node's
  /// nominated pods. With `preempting`, the victims on the node are removed first.
  const SymbolicStatus& status(Phase phase, std::size_t node, bool preempting = false);
  /// Runs only Filter, on a node that need not belong to the cluster.
  Formula filterAccepts(const View& view, const SymbolicPtr& node);

  struct PreFilter {
    SymbolicStatus status;
    Formula skips;
    /// PreFilter returns a node set that does not contain the node.
    Formula leavesOut;
    /// PreFilter returns a node set.
    Formula narrows;
  };
  PreFilter preFilter(const View& view, const SymbolicPtr& node);

  /// Evaluates a QueueingHint, or the `activate` of a plugin cache, with the listers as they are
  /// after the change.
  Formula ask(const Expr& expr, const SymbolicPtr& before, const SymbolicPtr& after);

 private:
  template <class Visit>
  void visitRules(std::span<const Rule> rules, const View& view,
                  std::vector<SymbolicPtr>& parameters, const Formula& reached, const Visit& visit,
                  bool isInLoop = false);
  void apply(ExtensionPoint point, const View& view, const SymbolicPtr& node, const Formula& isRun,
             SymbolicStatus& status);

  SymbolicCluster& cluster_;
  const SchedulerSetup& setup_;
  const Profile* profile_;
  PluginPtr plugin_;
  SymbolicPtr arguments_;
  Translator translate_;
  std::map<std::tuple<Phase, std::size_t, bool>, SymbolicStatus> statuses_;
};

}  // namespace schedcheck::prover
