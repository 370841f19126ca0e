// A plugin file in a scene: what it says of each node, as the framework would ask it.
#pragma once

#include "checker/prover/symbolic_cluster.hpp"
#include "reference/framework/framework.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::prover {

/// The first rule that does not let the pod through. At most one of them applies.
class Ruling {
 public:
  struct Refusal {
    /// Whether it would apply if it were reached, and whether it does.
    Formula condition;
    Formula applies;
    ExtensionPoint point;
    Code code;
    Symbol rule;
  };

  /// It applies if the condition holds, and none of the earlier ones does.
  void add(const Formula& condition, ExtensionPoint point, Code code, Symbol rule);

  const Formula& accepts() const { return open_; }
  const std::vector<Refusal>& refusals() const { return refusals_; }
  Formula is(Code code) const;
  /// With this code at PreFilter or Filter, where the code decides about preemption.
  Formula filtersOut(Code code) const;
  Formula rejects() const;
  Formula rejectsAt(ExtensionPoint point) const;

 private:
  Formula open_ = true;
  std::vector<Refusal> refusals_;
};

class SymbolicPlugin {
 public:
  /// With no arguments given, those of the plugin as it was loaded. Without a profile, it runs at
  /// every point that it has rules for.
  SymbolicPlugin(SymbolicCluster& scene, const SchedulerSetup& setup, const Profile* profile,
                 PluginPtr plugin, const search::Limits& limits, const Sym& arguments = nullptr);

  const CompiledPlugin& program() const { return *plugin_->program(); }
  const Sym& arguments() const { return arguments_; }
  Translator& translator() { return translate_; }
  bool runs(ExtensionPoint point) const;

  /// From PreEnqueue to Permit, with the node's nominees and without them. With `evicting`, as it
  /// would be once the node's pods of lower priority were gone.
  const Ruling& ruling(Moment moment, std::size_t node, bool evicting = false);
  /// Filter alone, on a node that need not be one of the scene's.
  Formula filterAccepts(const View& view, const Sym& node);

  struct PreFilter {
    Ruling ruling;
    Formula skips;
    /// It has a node set, and this node is not in it.
    Formula leavesOut;
    /// It has a node set at all.
    Formula narrows;
  };
  PreFilter preFilter(const View& view, const Sym& node);

  /// The answer of a hint, or of a private copy's listener, once the scene's change is stored.
  Formula ask(const Expr& question, const Sym& before, const Sym& after);

 private:
  template <class Visit>
  void visitRules(std::span<const Rule> rules, const View& view, std::vector<Sym>& parameters,
                  const Formula& reached, const Visit& visit, bool isInLoop = false);
  void apply(ExtensionPoint point, const View& view, const Sym& node, const Formula& asked,
             Ruling& ruling);

  SymbolicCluster& scene_;
  const SchedulerSetup& setup_;
  const Profile* profile_;
  PluginPtr plugin_;
  Sym arguments_;
  Translator translate_;
  std::map<std::tuple<Moment, std::size_t, bool>, Ruling> rulings_;
};

}  // namespace schedcheck::prover
