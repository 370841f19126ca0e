// The scheduler's environment: everyone else who writes to the API server. It can create a pending
// pod, delete a preempted pod, or make one of the world's changes.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/reduction/outlook.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

/// The pods that have arrived are kept as bits of one word.
constexpr std::size_t maxPendingPods = 64;

constexpr std::uint32_t noOption = ~std::uint32_t{0};

/// A write that the environment can make in some state.
struct EnabledWrite {
  Write write;
  /// The position of its option in Environment::options(), or noOption for the deletion of a
  /// preempted pod.
  std::uint32_t option = noOption;
  /// These three are copied from the option, because the search reads them for every transition.
  bool isChange = false;
  std::uint64_t arrival = 0;
  bool isFollowUp = false;
};

class Environment {
 public:
  /// One of the world's changes, or the arrival of one of its pending pods.
  struct Option {
    Change change;
    /// The object that the option creates, if it is a creation.
    RevisionId created = RevisionId::None;
    /// If the option creates a pending pod, the pod's bit in a set of arrivals. A pod arrives at
    /// most once in a run.
    std::uint64_t arrival = 0;
    /// Whether the option counts against the bound. The arrival of one of the world's own pending
    /// pods does not, nor does a controller's follow-up.
    bool isChange = false;
  };

  /// Adds the objects of the world to `revisions`. The world's changes must have been listed or
  /// derived.
  Environment(const World& world, const SchedulerSetup& setup, RevisionStore& revisions);

  /// An environment for continuing a run from `state` with no further change. All that it does is
  /// delete preempted pods.
  Environment(const State& state, const SchedulerSetup& setup, const RevisionStore& revisions);

  // The facts refer back to the environment.
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

  /// The objects that exist from the start.
  ObjectSetId initial() const { return initial_; }
  /// The writes that are possible on these API objects. Without `changes`, only the writes that do
  /// not count against the bound are listed. The caller must skip the pods that have arrived
  /// already.
  const std::vector<EnabledWrite>& enabledWrites(ObjectSetId api, bool changes) const;
  /// Whether a controller has yet to react to an earlier change.
  bool hasPendingFollowUp(ObjectSetId api) const;
  /// What is left to a run in which these pods have arrived, and this many changes may still come.
  Budget budget(ObjectSetId api, std::uint64_t arrived, int changes) const;
  const std::vector<Option>& options() const { return options_; }
  std::uint64_t allArrivals() const { return allArrivals_; }
  /// The pending pods that can arrive, each in its first revision.
  const std::vector<RevisionId>& pendingPods() const { return pendingPods_; }
  bool allows(Fault fault) const;
  /// What can ever happen in this world. The reductions depend on it.
  const WorldFacts& facts() const { return facts_; }

 private:
  void addOption(const Change& change, bool isChange, const SchedulerSetup& setup,
                 RevisionStore& revisions);
  PossibleWrites possibleWrites(const World& world, const SchedulerSetup& setup) const;
  RevisionId resultOf(std::size_t option, RevisionId current) const;

  const RevisionStore& revisions_;
  const Release& release_;
  std::vector<Fault> faults_;
  ObjectSetId initial_{};
  std::vector<Option> options_;
  std::vector<RevisionId> pendingPods_;
  std::uint64_t allArrivals_ = 0;
  /// The arrivals that cost no change.
  std::uint64_t freeArrivals_ = 0;
  bool hasFollowUps_ = false;
  WorldFacts facts_;
  /// The results of enabledWrites(), without changes and with them.
  std::array<DenseMemo<std::vector<EnabledWrite>>, 2> enabledWrites_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> results_;
};

}  // namespace schedcheck
