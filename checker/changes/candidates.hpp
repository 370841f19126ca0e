// Candidate changes, and the selection of those that a search takes. Candidates come in groups
// whose members compete, such as all the values for one field. Selection is equivalence
// partitioning: it tries each candidate on the plugin, and keeps one for each distinct effect. For
// amounts it is boundary value analysis. A plugin file's candidates come from what it reads, and a
// Go plugin's from probing; the selection is the same for both.
#pragma once

#include "checker/changes/effect.hpp"
#include "checker/changes/plugin_reads.hpp"
#include "checker/search/limits.hpp"

namespace schedcheck {

struct CandidateGroup {
  enum class Keep : std::uint8_t {
    /// Keeps every candidate, because each one stands for a comparison in the plugin's rules.
    All,
    /// Keeps the first candidate with each effect.
    OnePerEffect,
    /// The candidates give ascending amounts to one field. This keeps those on both sides of each
    /// threshold, and the largest, since a hint may depend on how far an amount has moved.
    Thresholds,
  };

  std::vector<Change> changes;
  Keep keep = Keep::OnePerEffect;
  /// Whether to keep changes that alter none of the plugin's answers, and can matter only together
  /// with a second change. If false, such creations are dropped, and so is a group in which no
  /// change alters an answer.
  bool keepsNoOps = true;
};

struct SelectedChange {
  Change change;
  ChangeEffect effect;
};

/// Returns the group's changes that are worth a search, in their order. Changes that an API server
/// refuses are dropped, and so are those that have not been tried by the deadline.
std::vector<SelectedChange> selectByEffect(const CandidateGroup& group,
                                           const EffectEvaluator& effects,
                                           const search::Limits& limits);

/// The scheduler and the cluster that changes are derived for.
struct ChangeContext {
  const SchedulerSetup& setup;
  const Objects& objects;
  /// No change to these objects is proposed, and no pod is added to these nodes.
  const std::set<ObjectKey>& frozen;
  /// Past the deadline nothing more is proposed.
  const search::Limits& limits;

  /// Returns the pending pods that this scheduler is responsible for.
  std::vector<const Object*> pendingPods() const;
  /// Returns the nodes that are not frozen.
  std::vector<const Object*> mutableNodes() const;
};

/// Proposes updates to the fields that the plugin reads. It is defined in updates.cpp.
std::vector<CandidateGroup> proposeUpdates(const ChangeContext& context, const PluginReads& reads,
                                           Depth depth);
/// Proposes new objects of the kinds that the plugin reads, apart from nodes, which lifecycle.hpp
/// adds. The cluster must have a pending pod. It is defined in creations.cpp.
std::vector<CandidateGroup> proposeCreations(const ChangeContext& context, const PluginReads& reads,
                                             Depth depth);

}  // namespace schedcheck
