// What the world around the scheduler can do next: let a pending pod arrive, let an evicted pod go,
// or make one of its changes.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/explore/partial_order.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

constexpr std::size_t maxPendingPods = 64;

constexpr std::uint32_t noOption = ~std::uint32_t{0};

struct EnabledWrite {
  Write write;
  /// Its position among the environment's options; none if an evicted pod goes.
  std::uint32_t option = noOption;
  /// Both are those of the option.
  bool isChange = false;
  std::uint64_t arrival = 0;
  bool isFollowUp = false;
};

class Environment {
 public:
  struct Option {
    Change change;
    /// For a creation.
    RevisionId created = RevisionId::None;
    /// For the creation of a pending pod, its bit in a set of arrivals. Each comes only once.
    std::uint64_t arrival = 0;
    /// It counts against the bound.
    bool isChange = false;
  };

  /// Enters the objects of the world in the catalog. The world's changes must be known.
  Environment(const World& world, const SchedulerSetup& setup, RevisionStore& revisions);

  /// What is left to happen in a state when no change is: evicted pods go.
  Environment(const State& state, const SchedulerSetup& setup, const RevisionStore& revisions);

  /// The objects that are there from the start.
  ObjectSetId initial() const { return initial_; }
  /// Without `changes`, only those that do not count against the bound.
  const std::vector<EnabledWrite>& opportunities(ObjectSetId api, bool changes) const;
  /// Whether a controller has yet to answer a change.
  bool owesFollowUp(ObjectSetId api) const;
  const std::vector<Option>& options() const { return options_; }
  std::uint64_t allArrivals() const { return allArrivals_; }
  /// The pods that the scheduler may have to place, as they arrive.
  const std::vector<RevisionId>& pendingPods() const { return pendingPods_; }
  bool allows(Fault fault) const;
  const Possible& possible() const { return possible_; }

 private:
  void addOption(const Change& change, bool isChange, const SchedulerSetup& setup,
                 RevisionStore& revisions);
  RevisionId resultOf(std::size_t option, RevisionId current) const;

  const RevisionStore& revisions_;
  const Release& release_;
  std::vector<Fault> faults_;
  ObjectSetId initial_{};
  std::vector<Option> options_;
  std::vector<RevisionId> pendingPods_;
  std::uint64_t allArrivals_ = 0;
  bool hasFollowUps_ = false;
  Possible possible_;
  /// Without changes, and with them.
  std::array<DenseMemo<std::vector<EnabledWrite>>, 2> opportunities_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> results_;
};

}  // namespace schedcheck
