#include "checker/explore/liveness_search.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "checker/search/fair_cycles.hpp"
#include "properties/liveness.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using search::Arc;

/// The states of one component, unpacked as they are needed.
class Component {
 public:
  Component(const Testbed& testbed, const TransitionSystem& machine,
            const search::StateStore& store)
      : testbed_(testbed), revisions_(testbed.revisions), machine_(machine), store_(store) {}

  /// Whether the actors that no permutation touches could all have their turns.
  bool mayBeFair(const std::vector<Arc>& arcs) {
    const auto impersonal = [&](search::StateId id) {
      std::vector<search::Actor> actors = at(id).enabled;
      std::erase_if(actors, std::not_fn(isImpersonal));
      return actors;
    };
    return !search::findFairCycle(arcs, {actors_.taking, impersonal}).empty();
  }

  void search(const std::vector<Arc>& arcs, std::vector<Lasso>& found) {
    // A part of a component is no fairer than the whole, and most components are not fair.
    if (search::findFairCycle(arcs, actors_).empty()) return;
    for (const RevisionId pod :
         testbed_.monitor.oracle().waitingPods(at(arcs.front().from).position.state.api)) {
      std::vector<Arc> starving = arcs;
      std::erase_if(starving, [&](const Arc& arc) { return !starves(pod, arc); });
      for (const std::vector<Arc>& part : search::components(std::move(starving))) {
        if (const auto loop = search::findFairCycle(part, actors_); !loop.empty())
          add(pod, loop, found);
      }
    }
  }

 private:
  struct Vertex {
    SearchState position;
    std::vector<Choice> choices;
    std::vector<search::Actor> enabled;
  };

  const Vertex& at(search::StateId id) {
    const auto [known, fresh] = vertices_.try_emplace(id);
    Vertex& vertex = known->second;
    if (!fresh) return vertex;
    vertex.position = machine_.digester().restored(store_.bytes(id));
    machine_.choices(vertex.position, vertex.choices);
    // A step that the bounds hold back is owed its turn all the same.
    const State& state = vertex.position.state;
    for (const Step step : testbed_.scheduler.steps(state))
      vertex.enabled.push_back(actorOf(revisions_, state, step));
    for (const RevisionId object : revisions_.contents(state.api)) {
      if (revisions_[object].evicted) vertex.enabled.push_back(actorOf(revisions_, object));
    }
    return vertex;
  }

  search::Actor taking(const Arc& arc) {
    const Vertex& from = at(arc.from);
    const Input& input = from.choices[arc.action].input;
    return input.step ? actorOf(revisions_, from.position.state, *input.step)
                      : actorOf(revisions_, input.write.before);
  }

  /// Null unless the arc is a Pop.
  const Revision* popped(const Arc& arc) {
    const Vertex& from = at(arc.from);
    const std::optional<Step>& step = from.choices[arc.action].input.step;
    if (!step || step->action != StepKind::Pop) return nullptr;
    const QueueState& queue = from.position.state.queue;
    return &revisions_[queue.entries[Queue::head(queue, testbed_.scheduler.setup().release).value()]
                           .pod];
  }

  bool starves(RevisionId pod, const Arc& arc) {
    const Revision* first = popped(arc);
    return (first == nullptr || first->priority <= revisions_[pod].priority) &&
           std::ranges::count(machine_.owed(at(arc.from).position.state),
                              revisions_.objectIdOf(pod),
                              [&](RevisionId other) { return revisions_.objectIdOf(other); }) > 0;
  }

  void add(RevisionId pod, const std::vector<Arc>& loop, std::vector<Lasso>& found) {
    const bool tried = std::ranges::any_of(loop, [&](const Arc& arc) {
      return popped(arc) != nullptr && popped(arc)->slot == revisions_.objectIdOf(pod);
    });
    Lasso lasso{starvation(revisions_, at(loop.front().from).position.state, pod, tried),
                loop.front().from,
                {},
                {}};
    for (const Arc& arc : loop) lasso.loop.push_back(arc.action);
    found.push_back(std::move(lasso));
  }

  const Testbed& testbed_;
  const RevisionStore& revisions_;
  const TransitionSystem& machine_;
  const search::StateStore& store_;
  std::unordered_map<search::StateId, Vertex> vertices_;
  search::Actors actors_{[this](const Arc& arc) { return taking(arc); },
                         [this](search::StateId id) { return at(id).enabled; }};
};

/// The runs from some positions on that could repeat, with no position folded onto another. Its
/// initial state is no position, and has those for its successors.
class Unfolding final : public search::Model {
 public:
  Unfolding(const TransitionSystem& machine, std::vector<std::string_view> seeds)
      : machine_(machine), seeds_(std::move(seeds)) {}

  std::string initial() const override { return ""; }

  void expand(search::StateId id, std::string_view state, unsigned /*thread*/,
              search::Successors& successors) override {
    if (id == 0) {
      for (const std::string_view seed : seeds_) successors.add(seed);
      return;
    }
    const PositionDigester& digester = machine_.digester();
    const SearchState position = digester.restored(state);
    if (machine_.owed(position.state).empty()) return;
    std::vector<Choice> choices;
    machine_.choices(position, choices);
    Observations ignored;
    for (const Choice& choice : choices) {
      const bool repeats = choice.mayRepeat();
      successors.add(repeats ? digester.digest(machine_.next(position, choice, ignored)) : state,
                     repeats);
    }
  }

 private:
  const TransitionSystem& machine_;
  std::vector<std::string_view> seeds_;
};

/// What `look` finds in each component, in their order.
template <class Found, class Look>
std::vector<Found> inComponents(const search::Graph& arcs, const search::Options& options,
                                const Look& look) {
  const std::vector<std::vector<Arc>> components = search::components(arcs);
  std::vector<std::vector<Found>> found(components.size());
  search::forEachInParallel(components.size(), options.threads, [&](std::size_t i) {
    if (!options.limits.isExpired()) look(components[i], found[i]);
  });
  std::vector<Found> all;
  for (std::vector<Found>& some : found) std::ranges::move(some, std::back_inserter(all));
  return all;
}

std::vector<Lasso> searchLoops(const Testbed& testbed, const TransitionSystem& machine,
                               const search::StateStore& store, const search::Graph& arcs,
                               const search::Options& options) {
  auto lassos = inComponents<Lasso>(arcs, options, [&](const auto& component, auto& found) {
    Component(testbed, machine, store).search(component, found);
  });
  std::set<std::pair<std::string_view, ObjectId>> clauses;
  std::erase_if(lassos, [&](const Lasso& one) {
    return !clauses.emplace(one.violation.clause, testbed.revisions.objectIdOf(one.violation.pod))
                .second;
  });
  return lassos;
}

}  // namespace

// A loop among folded positions need not be one among real ones, nor as fair. But each real loop
// folds into some component, so the real runs from the components that could be fair have them all.
std::vector<Lasso> findLassos(const Testbed& testbed, const TransitionSystem& machine,
                              const search::StateStore& store, const search::Graph& arcs,
                              const search::Options& options, search::Stop& stop) {
  std::vector<Lasso> lassos;
  if (machine.symmetry() == nullptr) {
    lassos = searchLoops(testbed, machine, store, arcs, options);
  } else {
    const auto starts =
        inComponents<search::StateId>(arcs, options, [&](const auto& part, auto& found) {
          if (Component(testbed, machine, store).mayBeFair(part))
            found.push_back(part.front().from);
        });
    std::vector<std::string_view> seeds;
    for (const search::StateId start : starts) seeds.push_back(store.bytes(start));
    Unfolding unfolding(machine, std::move(seeds));
    search::StateStore real;
    search::Graph realArcs;
    const search::Stop ended =
        search::explore(unfolding, real, {options.threads, options.limits, {}}, &realArcs).stop;
    if (ended != search::Stop::Complete) stop = ended;
    lassos = searchLoops(testbed, machine, real, realArcs, options);
    for (Lasso& lasso : lassos) {
      const std::vector<search::Edge> path = real.pathTo(lasso.start);
      lasso.start = starts[path.front().action];
      for (const search::Edge edge : std::span(path).subspan(1)) lasso.lead.push_back(edge.action);
    }
  }
  if (options.limits.isExpired()) stop = search::Stop::TimeLimit;
  return lassos;
}

}  // namespace schedcheck
