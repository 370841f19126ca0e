// The symbolic twin of one profile and its Delivery: which plugins there are in a scene, which
// events its change makes, and whether they wake a pod that a plugin has parked.
#pragma once

#include <deque>

#include "checker/prover/symbolic_plugin.hpp"
#include "properties/property.hpp"

namespace schedcheck::prover {

/// The plugin that a proof is about.
struct Subject {
  const SchedulerSetup* setup = nullptr;
  const Profile* profile = nullptr;
  PluginId id = noPlugin;
  /// Otherwise they are the solver's to choose.
  bool hasFixedArguments = false;
  /// It comes from a file of the user's.
  bool isUsers = false;
  /// Only these are at stake.
  PropertySet properties = ~PropertySet{0};

  const PluginPtr& plugin() const { return profile->plugins.at(id); }
  const CompiledPlugin& program() const { return *plugin()->program(); }
};

class SymbolicScheduler {
 public:
  SymbolicScheduler(SymbolicCluster& scene, const Subject& subject, const search::Limits& limits);

  SymbolicPlugin& subject() { return *profile_.at(subjectAt_); }
  /// The profile's plugin files, in the order of their Filters.
  const std::vector<SymbolicPlugin*>& plugins() const { return profile_; }
  /// Those of them that preCheck stands for.
  std::vector<SymbolicPlugin*> behindPreCheck() const;
  Formula passesPreCheck(Moment moment, std::size_t node);

  struct Emitted {
    ClusterEvent event;
    Formula when;
  };
  /// The events that reach the queue, whoever is registered for them.
  const std::vector<Emitted>& events();
  /// One of them matches, and is offered to a pod that this plugin has parked.
  Formula hears(SymbolicPlugin& plugin, ClusterEvent registered);
  /// And the registration's hint says Queue.
  Formula queues(SymbolicPlugin& plugin, std::size_t registration);
  /// The change takes the pod out of the pool; with `dropped`, it would without that registration.
  Formula wakes(SymbolicPlugin& plugin, std::optional<std::size_t> dropped = {});

 private:
  Formula ask(const Expr& question);
  Formula amountsTo(ActionType action, const std::vector<Formula>& tests, std::size_t next,
                    unsigned held) const;
  Formula isOfferedTo(SymbolicPlugin& plugin, ClusterEvent event);
  bool bypassesHints() const;

  SymbolicCluster& scene_;
  const SchedulerSetup& setup_;
  Translator translate_;
  std::deque<SymbolicPlugin> all_;
  std::vector<SymbolicPlugin*> profile_;
  std::size_t subjectAt_ = 0;
  std::vector<SymbolicPlugin*> preCheck_;
  std::optional<std::vector<Emitted>> events_;
};

}  // namespace schedcheck::prover
