// The effect of a change: how it alters one plugin's answers about the pending pods. Far more
// changes are proposed than a search can take, so changes with equal effects are treated as
// equivalent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/changes/objects.hpp"
#include "model/api_server/change.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Runs a single plugin for one pod, at every extension point from PreEnqueue to Permit.
/// NodeVerdicts differs in that it runs all the plugins of a profile, but only at PreFilter and
/// Filter.
class SinglePluginRunner {
 public:
  /// The profile, the pod and the cluster must outlive this object.
  SinglePluginRunner(const Profile& profile, PluginId plugin, const Object& pod,
                     const Snapshot& cluster);

  /// Returns the first status that keeps the pod off the node, or Success.
  Status on(const Value& node) const;

 private:
  const Profile& profile_;
  PluginId plugin_;
  std::unique_ptr<PluginCycle> cycle_;
  Status preEnqueue_;
  PreFilterResult preFiltered_;
};

/// Returns a text to compare: the events that the write from `before` to `after` emits, each
/// followed by the answers of the plugin's QueueingHintFns for the pod. `before` is null for a
/// creation, and `after` for a deletion.
std::string hintAnswers(const SchedulerSetup& setup, PluginId plugin, const Object& pod,
                        const Object* before, const Object* after, const Snapshot& listers);

struct ChangeEffect {
  /// This text is equal for changes that the plugin cannot tell apart.
  std::string signature;
  /// The plugin now accepts a pod on a node that it rejected, or that is new.
  bool resolves = false;
  /// The plugin now rejects a pod on a node that it accepted, or that node or pod is gone.
  bool blocks = false;
  /// After the change, the plugin accepts some pod on some node.
  bool accepts = false;
  /// The change alters none of the plugin's answers.
  bool isNoOp = true;
  /// The rules that reject some pod on some node after the change.
  std::set<Symbol> rules;
  /// True if the plugin rejects a pod that would have waited at Permit.
  bool endsWait = false;
};

/// Computes the effects of changes on one plugin, by applying each change and running the plugin.
class EffectEvaluator {
 public:
  /// Each change is tried in each of the clusters, and its effects there are combined. If the
  /// plugin `isTested`, effects also differ by which rule rejects and by what the hints answer.
  EffectEvaluator(const SchedulerSetup& setup, std::string plugin, bool isTested,
                  std::vector<Objects> clusters);

  /// Returns the effect of changing nothing, which describes the plugin's current answers.
  const ChangeEffect& baseline() const { return baseline_; }
  /// Returns nothing if, in every cluster, an API server refuses the change or it alters nothing.
  std::optional<ChangeEffect> of(const Change& change) const;

 private:
  /// The plugin's status for each pair of a pending pod and a node name.
  using Answers = std::map<std::pair<ObjectKey, Symbol>, Status>;
  void add(std::size_t cluster, const Object* before, const Object* after,
           ChangeEffect& effect) const;
  Answers answersIn(const std::vector<const Object*>& objects, const Object* before,
                    const Object* after, std::string& hints) const;

  const SchedulerSetup& setup_;
  std::string plugin_;
  bool isTested_;
  std::vector<Objects> clusters_;
  /// The answers in each cluster before any change.
  std::vector<Answers> unchanged_;
  ChangeEffect baseline_;
};

}  // namespace schedcheck
