#include "checker/explore/liveness_search.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "checker/search/fair_cycles.hpp"
#include "checker/search/strong_components.hpp"
#include "properties/liveness.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using search::Edge;

/// Searches one strongly connected component. Its states are decompressed as they are needed.
class Component {
 public:
  Component(const Testbed& testbed, const TransitionSystem& system, const search::StateStore& store)
      : testbed_(testbed), revisions_(testbed.revisions), system_(system), store_(store) {}

  /// Whether the component has a cycle that is fair to the actors which no symmetry renames. If it
  /// has none, no concrete cycle that it represents is fair.
  bool mayBeFair(const std::vector<Edge>& edges) {
    const auto podIndependent = [&](search::StateId id) {
      std::vector<search::Actor> actors = at(id).enabled;
      std::erase_if(actors, std::not_fn(isIndependentOfPod));
      return actors;
    };
    return !search::findFairCycle(edges, {actors_.taking, podIndependent}).empty();
  }

  /// Adds a lasso for each pod that starves on some fair cycle of the component.
  void search(const std::vector<Edge>& edges, std::vector<ViolationSite>& found) {
    // If the whole component has no fair cycle, as most have not, no part of it has one.
    if (search::findFairCycle(edges, actors_).empty()) return;
    for (const RevisionId pod :
         testbed_.monitor.oracle().pendingPodsIn(at(edges.front().from).searchState.state.api)) {
      std::vector<Edge> starving = edges;
      std::erase_if(starving, [&](const Edge& edge) { return !starves(pod, edge); });
      for (const std::vector<Edge>& part :
           search::stronglyConnectedComponents(std::move(starving))) {
        if (const auto loop = search::findFairCycle(part, actors_); !loop.empty())
          found.push_back(lassoOf(pod, loop));
      }
    }
  }

 private:
  struct Vertex {
    SearchState searchState;
    std::vector<Choice> choices;
    std::vector<search::Actor> enabled;
  };

  const Vertex& at(search::StateId id) {
    const auto [known, fresh] = vertices_.try_emplace(id);
    Vertex& vertex = known->second;
    if (!fresh) return vertex;
    vertex.searchState = system_.compressor().decompressed(store_.bytes(id));
    system_.enabled(vertex.searchState, vertex.choices);
    // A step that the bounds or a reduction leave out still counts as enabled. Otherwise a cycle
    // could look fair only because the search does not take that step.
    const State& state = vertex.searchState.state;
    for (const Step step : testbed_.scheduler.steps(state))
      vertex.enabled.push_back(actorOf(revisions_, state, step));
    for (const RevisionId object : revisions_.contents(state.api)) {
      if (revisions_[object].preempted) vertex.enabled.push_back(actorOf(revisions_, object));
    }
    return vertex;
  }

  search::Actor taking(const Edge& edge) {
    const Vertex& from = at(edge.from);
    const Input& input = from.choices[edge.action].input;
    return input.step ? actorOf(revisions_, from.searchState.state, *input.step)
                      : actorOf(revisions_, input.write.before);
  }

  /// The pod that the edge pops, or null if the edge is not a Pop.
  const Revision* popped(const Edge& edge) {
    const Vertex& from = at(edge.from);
    const std::optional<Step>& step = from.choices[edge.action].input.step;
    if (!step || step->kind != StepKind::Pop) return nullptr;
    const QueueState& queue = from.searchState.state.queue;
    return &revisions_
        [queue.entries[PriorityQueue::head(queue, testbed_.scheduler.setup().release).value()].pod];
  }

  /// Whether the pod is schedulable before the edge, and the edge does not pop a pod of higher
  /// priority, which would be entitled to go first.
  bool starves(RevisionId pod, const Edge& edge) {
    const Revision* first = popped(edge);
    return (first == nullptr || first->priority <= revisions_[pod].priority) &&
           std::ranges::count(system_.schedulablePods(at(edge.from).searchState.state),
                              revisions_.objectIdOf(pod),
                              [&](RevisionId other) { return revisions_.objectIdOf(other); }) > 0;
  }

  ViolationSite lassoOf(RevisionId pod, const std::vector<Edge>& loop) {
    const bool tried = std::ranges::any_of(loop, [&](const Edge& edge) {
      return popped(edge) != nullptr && popped(edge)->objectId == revisions_.objectIdOf(pod);
    });
    const search::StateId start = loop.front().from;
    ViolationSite lasso{start, std::nullopt,
                        starvation(revisions_, at(start).searchState.state, pod, tried)};
    for (const Edge& edge : loop) lasso.loop.push_back(edge.action);
    return lasso;
  }

  const Testbed& testbed_;
  const RevisionStore& revisions_;
  const TransitionSystem& system_;
  const search::StateStore& store_;
  std::unordered_map<search::StateId, Vertex> vertices_;
  search::Actors actors_{[this](const Edge& edge) { return taking(edge); },
                         [this](search::StateId id) { return at(id).enabled; }};
};

/// The transitions that can repeat, from some seed states on, without symmetry reduction. The
/// initial state is a dummy whose successors are the seeds.
class UnreducedModel final : public search::Model {
 public:
  UnreducedModel(const TransitionSystem& system, std::vector<std::string_view> seeds)
      : system_(system), seeds_(std::move(seeds)) {}

  std::string initial() const override { return ""; }

  void expand(search::StateId id, std::string_view state, unsigned /*thread*/,
              search::Successors& successors) override {
    if (id == 0) {
      for (const std::string_view seed : seeds_) successors.add(seed);
      return;
    }
    const SearchStateCompressor& compressor = system_.compressor();
    const SearchState searchState = compressor.decompressed(state);
    if (system_.schedulablePods(searchState.state).empty()) return;
    std::vector<Choice> choices;
    system_.enabled(searchState, choices);
    Observations ignored;
    for (const Choice& choice : choices) {
      const bool repeats = choice.mayRepeat();
      // A transition that cannot repeat becomes a self-loop that is not kept, so that actions keep
      // their numbers.
      successors.add(
          repeats ? compressor.compress(system_.next(searchState, choice, ignored)) : state,
          repeats);
    }
  }

 private:
  const TransitionSystem& system_;
  std::vector<std::string_view> seeds_;
};

/// Calls `look` on each component in parallel, and concatenates its results in the components'
/// order.
template <class Found, class Look>
std::vector<Found> inComponents(const search::Graph& edges, const search::Options& options,
                                const Look& look) {
  const std::vector<std::vector<Edge>> components = search::stronglyConnectedComponents(edges);
  std::vector<std::vector<Found>> found(components.size());
  search::forEachInParallel(components.size(), options.threads, [&](std::size_t i) {
    if (!options.limits.isExpired()) look(components[i], found[i]);
  });
  std::vector<Found> all;
  for (std::vector<Found>& some : found) std::ranges::move(some, std::back_inserter(all));
  return all;
}

std::vector<ViolationSite> searchLoops(const Testbed& testbed, const TransitionSystem& system,
                                       const search::StateStore& store, const search::Graph& edges,
                                       const search::Options& options) {
  auto lassos =
      inComponents<ViolationSite>(edges, options, [&](const auto& component, auto& found) {
        Component(testbed, system, store).search(component, found);
      });
  std::set<std::pair<std::string_view, ObjectId>> clauses;
  std::erase_if(lassos, [&](const ViolationSite& one) {
    return !clauses.emplace(one.violation.clause, testbed.revisions.objectIdOf(one.violation.pod))
                .second;
  });
  return lassos;
}

}  // namespace

// With symmetry reduction, a cycle among canonical states need not be a cycle among concrete
// states, nor as fair. But every concrete cycle maps into some component of the reduced graph. So
// the components that may be fair are searched again without symmetry, and only the cycles found
// there are reported.
std::vector<ViolationSite> findLassos(const Testbed& testbed, const TransitionSystem& system,
                                      const search::StateStore& store, const search::Graph& edges,
                                      const search::Options& options, search::Stop& stop) {
  std::vector<ViolationSite> lassos;
  if (system.symmetry() == nullptr) {
    lassos = searchLoops(testbed, system, store, edges, options);
  } else {
    const auto starts =
        inComponents<search::StateId>(edges, options, [&](const auto& part, auto& found) {
          if (Component(testbed, system, store).mayBeFair(part)) found.push_back(part.front().from);
        });
    std::vector<std::string_view> seeds;
    for (const search::StateId start : starts) seeds.push_back(store.bytes(start));
    UnreducedModel unreduced(system, std::move(seeds));
    search::StateStore real;
    search::Graph realEdges;
    const search::Stop ended =
        search::explore(unreduced, real, {options.threads, options.limits, {}}, &realEdges).stop;
    if (ended != search::Stop::Complete) stop = ended;
    lassos = searchLoops(testbed, system, real, realEdges, options);
    for (ViolationSite& lasso : lassos) {
      const std::vector<search::Transition> path = real.pathTo(lasso.state);
      lasso.state = starts[path.front().action];
      for (const search::Transition transition : std::span(path).subspan(1))
        lasso.stem.push_back(transition.action);
    }
  }
  if (options.limits.isExpired()) stop = search::Stop::TimeLimit;
  return lassos;
}

}  // namespace schedcheck
