#include "checker/exploration.hpp"

#include <algorithm>

#include "checker/starvation.hpp"
#include "properties/liveness.hpp"

namespace schedcheck {
namespace {

/// Where a violation shows: in a state, or on one of its transitions.
struct Sighting {
  search::StateId state = 0;
  std::optional<std::uint32_t> action;
  Violation violation;
  /// For starvation, the actions that repeat from there on.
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
  Position position;
  std::vector<Choice> choices;
  std::string bytes;
};

class MachineModel final : public search::Model {
 public:
  MachineModel(const Testbed& testbed, const Machine& machine, PropertySet wanted, unsigned threads)
      : testbed_(testbed), machine_(machine), wanted_(wanted), notes_(threads) {
    for (Notes& notes : notes_) notes.rejectors.resize(testbed.scheduler.setup().profiles.size());
  }

  std::string initial() const override { return packed(machine_.initial()); }

  void expand(search::StateId id, std::string_view state, unsigned thread,
              const search::Emit& emit) override {
    Notes& notes = notes_[thread];
    const char* bytes = state.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    unpack(notes.position, bytes);
    survey(notes);
    Observations seen;
    testbed_.monitor.checkState(notes.position.state, notes.position.hurried, seen);
    const Small<RevId> owed = machine_.owed(notes.position.state);
    if (!owed.empty()) checkDeadEnd(notes.position.state, owed.front(), seen);
    note(notes, seen, id, std::nullopt);

    notes.lagged |= !machine_.choices(notes.position, notes.choices);
    for (std::uint32_t i = 0; i < notes.choices.size(); ++i) {
      notes.bytes.clear();
      const Position next = machine_.next(notes.position, notes.choices[i], seen);
      pack(next, notes.bytes);
      if (testbed_.scheduler.setup().hasOpaquePlugin) noteLifts(notes, next.state.api);
      note(notes, seen, id, i);
      emit(notes.bytes, !owed.empty() && !notes.choices[i].spends && notes.choices[i].arrival == 0);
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
    const State& state = notes.position.state;
    for (const Entry& entry : state.queue.entries) {
      const auto profile = &framework.profileOf(entry.pod) - framework.setup().profiles.data();
      notes.rejectors[static_cast<std::size_t>(profile)] |= entry.rejectors;
    }
  }

  void noteLifts(Notes& notes, ViewId after) const {
    const State& state = notes.position.state;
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
      const auto isSame = [&](const Sighting& other) {
        return other.violation.clause == violation.clause &&
               other.violation.property == violation.property &&
               other.violation.plugin == violation.plugin;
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
  const Machine& machine_;
  PropertySet wanted_;
  std::vector<Notes> notes_;
};

Execution retrace(const Machine& machine, const search::Store& store, const Sighting& sighting) {
  std::vector<std::uint32_t> path = store.pathTo(sighting.state);
  if (sighting.action) path.push_back(*sighting.action);
  Position position = machine.initial();
  Execution execution{{}, position.state};
  execution.moves.reserve(path.size() * 2);
  std::vector<Choice> choices;
  Observations ignored;
  const auto follow = [&](const std::vector<std::uint32_t>& actions) {
    for (const std::uint32_t action : actions) {
      machine.choices(position, choices);
      position = machine.next(position, choices[action], ignored, &execution);
    }
  };
  follow(path);
  if (sighting.violation.property == Property::EventuallyScheduled)
    execution.loop = execution.moves.size();
  follow(sighting.loop);
  return execution;
}

}  // namespace

Exploration explore(const Testbed& testbed, const Machine& machine, PropertySet wanted,
                    const search::Options& options) {
  MachineModel model(testbed, machine, wanted, options.threads);
  search::Store store;
  Exploration result;
  std::vector<search::Arc> arcs;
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
  search::Limits limits = options.limits;
  limits.deadline =
      std::max(limits.deadline, search::Limits::Clock::now() + std::chrono::seconds(1));
  if (result.statistics.stop == search::Stop::MemoryLimit) arcs = {};
  for (Lasso& lasso : findLassos(testbed, machine, store, std::move(arcs), limits)) {
    sightings.push_back({lasso.start, std::nullopt, lasso.violation, std::move(lasso.loop)});
  }
  if (limits.isLate()) result.statistics.stop = search::Stop::TimeLimit;

  std::ranges::stable_sort(sightings, {},
                           [](const Sighting& one) { return std::pair(one.state, one.action); });
  limits.deadline =
      std::max(limits.deadline, search::Limits::Clock::now() + std::chrono::seconds(1));
  for (const Sighting& sighting : sightings) {
    if (limits.isLate()) {
      result.statistics.stop = search::Stop::TimeLimit;
      break;
    }
    Witness witness{retrace(machine, store, sighting), sighting.violation};
    const Diagnosis diagnosis = diagnose(testbed, witness.execution, witness.violation);
    result.witnesses.try_emplace(diagnosis, std::move(witness));
  }
  return result;
}

}  // namespace schedcheck
