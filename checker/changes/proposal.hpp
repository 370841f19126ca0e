// Changes that are proposed together, and the choice of those that a search takes. Plugin files
// propose them by what they read, and Go plugins by their samples; the choice is the same for both.
#pragma once

#include "checker/changes/effect.hpp"
#include "checker/changes/read_set.hpp"
#include "checker/search/limits.hpp"

namespace schedcheck {

struct Proposal {
  enum class Keep : std::uint8_t {
    /// Each stands for a comparison in the plugin's text.
    All,
    /// The first with each effect.
    OnePerEffect,
    /// The changes give ascending amounts to one field. Those on both sides of each threshold stay,
    /// and the largest, since a hint may go by how far an amount has moved.
    Thresholds,
  };

  std::vector<Change> changes;
  Keep keep = Keep::OnePerEffect;
  /// Whether a change that alters no answer is worth keeping. It may together with a second change.
  bool keepsIdle = true;
};

struct Chosen {
  Change change;
  Effect effect;
};

/// Past the deadline it chooses nothing more.
std::vector<Chosen> choose(const Proposal& proposal, const Effects& effects,
                           const search::Limits& limits);

/// The cluster that proposals are made for.
struct Stage {
  const SchedulerSetup& setup;
  const Objects& objects;
  /// No change to these is proposed, and no pod is added to them.
  const std::set<ObjectKey>& fixed;
  /// Past the deadline nothing more is proposed.
  const search::Limits& limits;

  std::vector<const Object*> pendingPods() const;
  std::vector<const Object*> mutableNodes() const;
};

/// Updates of the fields that are read.
std::vector<Proposal> proposeUpdates(const Stage& stage, const ReadSet& reads, Depth depth);
/// New objects of the kinds that are read, apart from nodes.
std::vector<Proposal> proposeCreations(const Stage& stage, const ReadSet& reads, Depth depth);

/// A new object that takes its name from its contents, so that it has the same one wherever it is
/// proposed. `nameNewObjects` gives it one for people to read.
Object withWorkingName(const Object& object);
void nameNewObjects(std::vector<Change>& changes, const Objects& objects);

}  // namespace schedcheck
