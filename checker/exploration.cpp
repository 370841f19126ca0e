#include "checker/exploration.hpp"

#include <algorithm>
#include <mutex>

#include "checker/search/parallel.hpp"
#include "checker/starvation.hpp"
#include "checker/symmetry.hpp"
#include "checker/trail.hpp"
#include "properties/liveness.hpp"

namespace schedcheck {
namespace {

/// Where a violation shows: in a state, or on one of its transitions.
struct Sighting {
  search::StateId state = 0;
  std::optional<std::uint32_t> action;
  Violation violation;
  /// For starvation, the actions that lead on to a loop, and those that then repeat.
  std::vector<std::uint32_t> lead = {};
  std::vector<std::uint32_t> loop = {};
};

/// What one thread has seen.
struct alignas(64) Notes {
  PropertySet exercised = 0;
  std::vector<Sighting> firsts;
  std::vector<Sighting> sightings;
  std::vector<PluginSet> rejectors;
  std::set<std::string> lifted;
  bool lagged = false;
  bool partial = false;
  // Reused from state to state.
  PositionDigester::Restored from;
  std::vector<Choice> choices;
  PositionDigester::Buffer bytes{};
};

class MachineModel final : public search::Model {
 public:
  MachineModel(const Testbed& testbed, const Machine& machine, PropertySet wanted, unsigned threads)
      : testbed_(testbed), machine_(machine), wanted_(wanted), notes_(threads) {
    for (Notes& notes : notes_) notes.rejectors.resize(testbed.scheduler.setup().profiles.size());
  }

  std::string initial() const override { return machine_.digester().digest(machine_.initial()); }

  void expand(search::StateId id, std::string_view state, unsigned thread,
              search::Successors& successors) override {
    Notes& notes = notes_[thread];
    machine_.digester().restore(state, notes.from);
    const Position& position = notes.from.value;
    survey(notes);
    Observations seen;
    const Monitor& monitor = testbed_.monitor;
    monitor.checkAccounts(position.state, seen);
    if (id == 0) monitor.checkParkedPods(position.state, position.hurried, seen);
    const Oracle::Pods owed = machine_.owed(position.state);
    if (!owed.empty()) checkDeadEnd(position.state, owed.front(), seen);
    note(notes, seen, id, std::nullopt);

    notes.lagged |= !machine_.choices(position, notes.choices);
    for (std::uint32_t i = 0; i < notes.choices.size(); ++i) {
      Position next = machine_.next(position, notes.choices[i], seen);
      if (testbed_.scheduler.setup().hasOpaquePlugin) noteLifts(notes, next.state.api);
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
  void checkDeadEnd(const State& state, RevId owed, Observations& seen) const {
    seen.exercise(Property::EventuallyScheduled);
    const Catalog& catalog = testbed_.catalog;
    if (state.queue.entries.empty() && testbed_.scheduler.atRest(state) &&
        std::ranges::none_of(catalog.contents(state.api),
                             [&](RevId id) { return catalog[id].evicted; })) {
      seen.violate(starvation(catalog, state, owed, false));
    }
  }

  void survey(Notes& notes) const {
    const Framework& framework = testbed_.scheduler.framework();
    const State& state = notes.from.value.state;
    for (const Entry& entry : state.queue.entries) {
      const auto profile = &framework.profileOf(entry.pod) - framework.setup().profiles.data();
      notes.rejectors[static_cast<std::size_t>(profile)] |= entry.rejectors;
    }
  }

  void noteLifts(Notes& notes, ViewId after) const {
    const State& state = notes.from.value.state;
    for (const Entry& entry : state.queue.entries) {
      if (entry.where != SubQueue::Pool || after == state.api) continue;
      const Profile& profile = testbed_.scheduler.framework().profileOf(entry.pod);
      for (std::size_t i = 0; i < profile.plugins.size(); ++i) {
        const auto id = static_cast<PluginId>(i);
        if ((entry.rejectors & only(id)) != 0 && profile.plugins[id]->isOpaque() &&
            !notes.lifted.contains(profile.nameOf(id)) &&
            testbed_.monitor.oracle().lifts(id, testbed_.catalog.slotOf(entry.pod), state.api,
                                            after))
          notes.lifted.insert(profile.nameOf(id));
      }
    }
  }

  /// A thread meets states in the order of their ids, so its first sighting of a kind is its
  /// shortest. Those whose kind depends on the way there are all kept.
  void note(Notes& notes, Observations& seen, search::StateId id,
            std::optional<std::uint32_t> action) const {
    notes.exercised |= seen.exercised;
    notes.partial |= seen.partial;
    for (const Violation& violation : seen.violations) {
      if ((wanted_ & only(violation.property)) == 0) continue;
      const auto isSame = [&](const Sighting& other) { return violation.isLike(other.violation); };
      if (dependsOnHistory(violation.property)) {
        notes.sightings.push_back({id, action, violation});
      } else if (std::ranges::none_of(notes.firsts, isSame)) {
        notes.firsts.push_back({id, action, violation});
      }
    }
    seen.violations.clear();
  }

  const Testbed& testbed_;
  const Machine& machine_;
  PropertySet wanted_;
  std::vector<Notes> notes_;
};

Execution retrace(const Machine& machine, const search::Store& store, const Sighting& sighting) {
  Trail trail(machine, store, sighting.state);
  if (sighting.action) trail.take(*sighting.action);
  for (const std::uint32_t action : sighting.lead) trail.take(action);
  if (sighting.violation.property == Property::EventuallyScheduled)
    trail.execution.loop = trail.execution.moves.size();
  for (const std::uint32_t action : sighting.loop) trail.take(action);
  return std::move(trail.execution);
}

}  // namespace

Exploration explore(const Testbed& testbed, const Machine& machine, PropertySet wanted,
                    const search::Options& options) {
  MachineModel model(testbed, machine, wanted, options.threads);
  search::Store store;
  Exploration result;
  search::Graph arcs;
  result.statistics = search::explore(model, store, options, &arcs);

  std::vector<Sighting> sightings;
  for (const Notes& notes : model.notes()) {
    result.exercised |= notes.exercised;
    result.lifted.insert(notes.lifted.begin(), notes.lifted.end());
    result.lagBoundReached |= notes.lagged;
    result.someVictimOrdersUntried |= notes.partial;
    std::ranges::copy(notes.firsts, std::back_inserter(sightings));
    std::ranges::copy(notes.sightings, std::back_inserter(sightings));
    for (std::size_t i = 0; i < notes.rejectors.size(); ++i) {
      const auto names = testbed.scheduler.setup().profiles[i].namesOf(notes.rejectors[i]);
      result.rejectors.insert(names.begin(), names.end());
    }
  }

  // After a limit, making sense of what was explored gets a little time of its own.
  search::Options later = options;
  later.limits = options.limits.withAtLeast(std::chrono::seconds(1));
  search::Stop& stop = result.statistics.stop;
  if (stop == search::Stop::MemoryLimit) arcs = {};
  for (Lasso& lasso : findLassos(testbed, machine, store, arcs, later, stop))
    sightings.push_back({lasso.start, std::nullopt, lasso.violation, lasso.lead, lasso.loop});

  std::ranges::stable_sort(sightings, {},
                           [](const Sighting& one) { return std::pair(one.state, one.action); });
  later.limits = later.limits.withAtLeast(std::chrono::seconds(1));
  std::mutex mutex;
  std::map<Diagnosis, std::size_t> firsts;
  search::forEachInParallel(sightings.size(), options.threads, [&](std::size_t i) {
    if (later.limits.isLate()) return;
    const Diagnosis diagnosis =
        diagnose(testbed, retrace(machine, store, sightings[i]), sightings[i].violation);
    const std::scoped_lock lock(mutex);
    std::size_t& first = firsts.try_emplace(diagnosis, i).first->second;
    first = std::min(first, i);
  });
  if (later.limits.isLate()) stop = search::Stop::TimeLimit;
  for (const auto& [diagnosis, i] : firsts)
    result.witnesses[diagnosis] = {retrace(machine, store, sightings[i]), sightings[i].violation};
  return result;
}

}  // namespace schedcheck
