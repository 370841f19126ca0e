// The symbolic counterpart of one profile and its release's EventRules. It holds the profile's
// plugins over a SymbolicCluster, and says which events the change emits and whether they requeue a
// pod that a plugin has rejected.
#pragma once

#include <deque>

#include "checker/prover/proof_result.hpp"
#include "checker/prover/symbolic_plugin.hpp"
#include "properties/property.hpp"

namespace schedcheck::prover {

/// The plugin that a proof is about.
struct ProofSubject {
  const SchedulerSetup* setup = nullptr;
  const Profile* profile = nullptr;
  PluginId id = noPlugin;
  /// True if a configuration fixes the arguments. Otherwise the solver chooses them.
  bool hasFixedArguments = false;
  /// True if the plugin comes from a file that the user supplied.
  bool isUserPlugin = false;
  /// The properties to prove.
  PropertySet properties = ~PropertySet{0};
  /// See ProveOptions::isExhaustive.
  bool isExhaustive = false;
  Question question = Question::Proof;
  std::optional<ProofScope> scope = {};

  const PluginPtr& plugin() const { return profile->plugins.at(id); }
  const CompiledPlugin& compiled() const { return *plugin()->compiled(); }
};

class SymbolicScheduler {
 public:
  SymbolicScheduler(SymbolicCluster& cluster, const ProofSubject& subject,
                    const search::Limits& limits);

  SymbolicPlugin& subject() { return *profile_.at(subjectIndex_); }
  /// The profile's plugins that are plugin files. Those with a Filter come first, in the order in
  /// which they run.
  const std::vector<SymbolicPlugin*>& plugins() const { return profile_; }
  /// The profile's plugins whose Filter is also a part of the release's preCheck.
  std::vector<SymbolicPlugin*> preCheckPlugins() const;
  Formula passesPreCheck(Phase phase, std::size_t node);

  struct EmittedEvent {
    ClusterEvent event;
    Formula when;
  };
  /// The events that the change can emit to the queue, whether or not a plugin registers for them.
  const std::vector<EmittedEvent>& events();
  /// An emitted event matches `registered`, and the queue considers it for a pod that this plugin
  /// has rejected.
  Formula receives(SymbolicPlugin& plugin, ClusterEvent registered);
  /// Some registration could receive an event of the change.
  Formula sendsEvent(SymbolicPlugin& plugin);
  /// The registration with this index receives an event, and its hint returns Queue.
  Formula queues(SymbolicPlugin& plugin, std::size_t registration);
  /// The change requeues a pod that this plugin has rejected. If `dropped` is set, the plugin is
  /// taken not to have the registration with that index.
  Formula wakes(SymbolicPlugin& plugin, std::optional<std::size_t> dropped = {});

  /// The plugins for volumes and devices, other than the one under proof. They are not translated,
  /// and a counterexample disables those that apply to its pod.
  const std::vector<std::string>& leftOut() const { return leftOut_; }

 private:
  /// Evaluates an expression of the EventRules on the changed object.
  Formula ask(const Expr& expr);
  Formula emitsAction(ActionType action, const std::vector<Formula>& tests, std::size_t next,
                      unsigned held) const;
  /// The pod passes the filters that the queue applies to this event before it calls any hint.
  Formula isOfferedTo(SymbolicPlugin& plugin, ClusterEvent event);
  /// True if the change updates the pod itself, and the release requeues for that without calling
  /// hints.
  bool bypassesHints() const;

  SymbolicCluster& cluster_;
  const SchedulerSetup& setup_;
  Translator translate_;
  /// Owns the plugins that `profile_` and `preCheck_` point to.
  std::deque<SymbolicPlugin> all_;
  std::vector<SymbolicPlugin*> profile_;
  std::size_t subjectIndex_ = 0;
  std::vector<SymbolicPlugin*> preCheck_;
  std::optional<std::vector<EmittedEvent>> events_;
  std::vector<std::string> leftOut_;
};

}  // namespace schedcheck::prover
