#include "checker/explore/explore.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "checker/explore/liveness_search.hpp"
#include "checker/explore/symmetry.hpp"
#include "checker/explore/trace_reconstruction.hpp"
#include "properties/liveness.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// Where a violation shows: in a state, or on one of its transitions.
struct ViolationSite {
  search::StateId state = 0;
  std::optional<std::uint32_t> action;
  Violation violation;
  /// For starvation, the actions that lead on to a loop, and those that then repeat.
  std::vector<std::uint32_t> lead = {};
  std::vector<std::uint32_t> loop = {};
};

/// What one thread has seen.
struct alignas(64) Notes {
  explicit Notes(const Testbed& testbed) : recorder(testbed) {}

  CoverageRecorder recorder;
  std::vector<ViolationSite> firsts;
  std::vector<ViolationSite> sightings;
  bool lagged = false;
  // Reused from state to state.
  PositionDigester::Restored from;
  std::vector<Choice> choices;
  PositionDigester::Buffer bytes{};
};

class MachineModel final : public search::Model {
 public:
  MachineModel(const Testbed& testbed, const TransitionSystem& machine, PropertySet wanted,
               unsigned threads)
      : testbed_(testbed), machine_(machine), wanted_(wanted) {
    for (unsigned i = 0; i < threads; ++i) notes_.emplace_back(testbed);
  }

  std::string initial() const override { return machine_.digester().digest(machine_.initial()); }

  void expand(search::StateId id, std::string_view state, unsigned thread,
              search::Successors& successors) override {
    Notes& notes = notes_[thread];
    machine_.digester().restore(state, notes.from);
    const SearchState& position = notes.from.value;
    notes.recorder.noteState(position.state, machine_.mayChange(position));
    Observations seen;
    const Monitor& monitor = testbed_.monitor;
    monitor.checkAccounts(position.state, seen);
    if (id == 0) monitor.checkParkedPods(position.state, position.hurried, seen);
    const Oracle::Pods owed = machine_.owed(position.state);
    if (!owed.empty()) checkDeadEnd(position.state, owed.front(), seen);
    note(notes, seen, id, std::nullopt);

    notes.lagged |= !machine_.choices(position, notes.choices);
    for (std::uint32_t i = 0; i < notes.choices.size(); ++i) {
      SearchState next = machine_.next(position, notes.choices[i], seen);
      if (!notes.choices[i].input.step) notes.recorder.noteWrite(position.state, next.state.api);
      // Runs of different kinds can end in one state, so each way into it is a sighting.
      monitor.checkParkedPods(next.state, next.hurried, seen);
      note(notes, seen, id, i);
      if (const Symmetry* symmetry = machine_.symmetry())
        symmetry->apply(symmetry->folding(next), next);
      successors.add(machine_.digester().digest(next, notes.from, notes.bytes),
                     !owed.empty() && notes.choices[i].mayRepeat());
    }
  }

  const std::vector<Notes>& notes() const { return notes_; }

 private:
  /// A run that can go no further stays as it is for ever: a loop of no steps.
  void checkDeadEnd(const State& state, RevisionId owed, Observations& seen) const {
    seen.exercise(Property::EventuallyScheduled);
    const RevisionStore& revisions = testbed_.revisions;
    if (state.queue.entries.empty() && testbed_.scheduler.isQuiescent(state) &&
        std::ranges::none_of(revisions.contents(state.api),
                             [&](RevisionId id) { return revisions[id].evicted; })) {
      seen.violate(starvation(revisions, state, owed, false));
    }
  }

  /// A thread meets states in the order of their ids, so its first sighting of a kind is its
  /// shortest. Those whose kind depends on the way there are all kept.
  void note(Notes& notes, Observations& seen, search::StateId id,
            std::optional<std::uint32_t> action) const {
    notes.recorder.note(seen);
    for (const Violation& violation : seen.violations) {
      if ((wanted_ & only(violation.property)) == 0) continue;
      const auto isSame = [&](const ViolationSite& other) {
        return violation.isLike(other.violation) &&
               testbed_.revisions[violation.pod].slot ==
                   testbed_.revisions[other.violation.pod].slot;
      };
      if (dependsOnHistory(violation.property)) {
        notes.sightings.push_back({id, action, violation});
      } else if (std::ranges::none_of(notes.firsts, isSame)) {
        notes.firsts.push_back({id, action, violation});
      }
    }
    seen.violations.clear();
  }

  const Testbed& testbed_;
  const TransitionSystem& machine_;
  PropertySet wanted_;
  std::vector<Notes> notes_;
};

Trace retrace(const TransitionSystem& machine, const search::StateStore& store,
              const ViolationSite& sighting) {
  TraceBuilder trail(machine, store, sighting.state);
  if (sighting.action) trail.take(*sighting.action);
  for (const std::uint32_t action : sighting.lead) trail.take(action);
  if (sighting.violation.property == Property::EventuallyScheduled)
    trail.execution.loop = trail.execution.moves.size();
  for (const std::uint32_t action : sighting.loop) trail.take(action);
  return std::move(trail.execution);
}

}  // namespace

Exploration explore(const Testbed& testbed, const TransitionSystem& machine, PropertySet wanted,
                    const search::Options& options) {
  MachineModel model(testbed, machine, wanted, options.threads);
  search::StateStore store;
  Exploration result;
  search::Graph arcs;
  result.statistics = search::explore(model, store, options, &arcs);

  std::vector<ViolationSite> sightings;
  for (const Notes& notes : model.notes()) {
    result.coverage.merge(notes.recorder.coverage());
    result.lagBoundReached |= notes.lagged;
    std::ranges::copy(notes.firsts, std::back_inserter(sightings));
    std::ranges::copy(notes.sightings, std::back_inserter(sightings));
  }
  // After a limit, making sense of what was explored gets a little time of its own.
  search::Options later = options;
  later.limits = options.limits.withAtLeast(std::chrono::seconds(1));
  search::Stop& stop = result.statistics.stop;
  if (stop == search::Stop::MemoryLimit) arcs = {};
  for (Lasso& lasso : findLassos(testbed, machine, store, arcs, later, stop))
    sightings.push_back({lasso.start, std::nullopt, lasso.violation, lasso.lead, lasso.loop});

  std::ranges::stable_sort(
      sightings, {}, [](const ViolationSite& one) { return std::pair(one.state, one.action); });
  later.limits = later.limits.withAtLeast(std::chrono::seconds(1));
  std::mutex mutex;
  std::map<ViolationId, std::map<std::string, std::size_t>> firsts;
  search::forEachInParallel(sightings.size(), options.threads, [&](std::size_t i) {
    if (later.limits.isExpired()) return;
    const ViolationId diagnosis =
        classify(testbed, retrace(machine, store, sightings[i]), sightings[i].violation);
    const std::scoped_lock lock(mutex);
    const std::string workload = workloadOf(testbed.revisions.find(sightings[i].violation.pod));
    std::size_t& first = firsts[diagnosis].try_emplace(workload, i).first->second;
    first = std::min(first, i);
  });
  if (later.limits.isExpired()) stop = search::Stop::TimeLimit;
  for (const auto& [diagnosis, workloads] : firsts) {
    const std::size_t shortest = std::ranges::min(std::views::values(workloads));
    for (const auto& [workload, i] : workloads) {
      const Counterexample& witness = result.byWorkload[diagnosis][workload] = {
          retrace(machine, store, sightings[i]), sightings[i].violation};
      if (i == shortest) result.witnesses[diagnosis] = witness;
    }
  }
  return result;
}

}  // namespace schedcheck
