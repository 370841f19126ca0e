#include "checker/explore/liveness_search.hpp"

#include <algorithm>
#include <map>

#include "checker/search/fair_cycles.hpp"
#include "checker/search/strong_components.hpp"
#include "properties/liveness.hpp"
#include "reference/scheduling_queue.hpp"
#include "support/algorithm.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using search::Edge;

/// Searches one strongly connected component. Its states are decompressed as they are needed.
class Component {
 public:
  /// Whether fairness demands the five-minute flush, as it does for pods but not for invariants.
  enum class Flush : std::uint8_t { On, Off };

  Component(const Testbed& testbed, const TransitionSystem& system, const search::StateStore& store,
            Flush flush)
      : testbed_(testbed),
        revisions_(testbed.revisions),
        system_(system),
        store_(store),
        flush_(flush) {}

  /// Whether the component has a cycle that is fair to the actors which no symmetry renames. If it
  /// has none, no concrete cycle that it represents is fair.
  bool mayBeFair(const std::vector<Edge>& edges) {
    const auto unnamed = [](const Actors& actors) {
      Actors all;
      for (const search::Actor actor : actors) {
        if (const auto one = withoutObject(actor)) appendUnique(all, *one);
      }
      return all;
    };
    const auto serves = [&](const Edge& edge, search::Actor actor) {
      return along(edge).serves(actor, withoutObject);
    };
    const auto enabled = [&](search::StateId id) { return unnamed(enabledIn(stateOf(id).state)); };
    return !search::findFairCycle(edges, {serves, enabled}).empty();
  }

  /// Adds a lasso for each pod that starves on some fair cycle of the component.
  void searchPods(const std::vector<Edge>& edges, std::vector<ViolationSite>& found) {
    // If the whole component has no fair cycle, as most have not, no part of it has one.
    if (search::findFairCycle(edges, actors_).empty()) return;
    for (const RevisionId pod :
         testbed_.monitor.oracle().pendingPodsIn(stateOf(edges.front().from).state.api)) {
      for (const auto& loop :
           fairCycles(edges, [&](const Edge& edge) { return starves(pod, edge); }, actors_))
        found.push_back(lassoOf(loop, starvationIn(loop, pod)));
    }
  }

  /// Adds a lasso for each invariant that keeps failing on some fair cycle of the component, and is
  /// never met there.
  void searchInvariants(const std::vector<Edge>& edges, std::vector<ViolationSite>& found) {
    const auto& invariants = testbed_.scheduler.setup().invariants;
    for (std::size_t i = 0; i < invariants.size(); ++i) {
      if (!invariants[i].isWhenIdle) continue;
      const auto staysUnmet = [&](const Edge& edge) {
        return !along(edge).flushes && (along(edge).unmet.all >> i & 1U) != 0;
      };
      const auto fails = [&](const Edge& edge) {
        return (along(edge).unmet.failing >> i & 1U) != 0;
      };
      // The failure is treated as one more actor, which a fair cycle has to serve.
      constexpr search::Actor failure = ~search::Actor{0};
      const auto servesAny = [&](const Edge& edge, search::Actor actor) {
        return actor == failure ? fails(edge) : serves(edge, actor);
      };
      const auto enabled = [&](search::StateId id) {
        Actors all = actors_.enabledIn(id);
        all.insert(all.begin(), failure);
        return all;
      };
      for (const auto& loop : fairCycles(edges, staysUnmet, {servesAny, enabled})) {
        const State state = stateOf(std::ranges::find_if(loop, fails)->from).state;
        found.push_back(lassoOf(loop, testbed_.monitor.falseForEver(i, state)));
      }
    }
  }

 private:
  using Actors = std::vector<search::Actor>;

  /// What happens on one edge, which may consist of several steps.
  struct Passage {
    Actors moving;
    /// The actors that are enabled after each step.
    std::vector<Actors> enabled;
    /// The pods that are popped, and those that are schedulable before every step.
    std::vector<RevisionId> popped;
    std::vector<ObjectId> schedulable;
    /// The invariants that are unmet at its start. With invariants, an edge has only one step.
    UnmetInvariants unmet;
    bool flushes = false;

    /// Whether the actor moves, or is disabled at some time. `view` projects the other actors.
    template <class View>
    bool serves(search::Actor actor, const View& view) const {
      const auto hasIt = [&](const Actors& some) {
        return std::ranges::count(some, actor, view) > 0;
      };
      return hasIt(moving) || !std::ranges::all_of(enabled, hasIt);
    }
  };

  /// A fair cycle in each component of the edges that pass the test, if it has one.
  template <class Test>
  static std::vector<std::vector<Edge>> fairCycles(std::vector<Edge> edges, const Test& test,
                                                   const search::Actors& actors) {
    std::erase_if(edges, std::not_fn(test));
    std::vector<std::vector<Edge>> cycles;
    for (const std::vector<Edge>& part : search::stronglyConnectedComponents(std::move(edges))) {
      if (auto loop = search::findFairCycle(part, actors); !loop.empty())
        cycles.push_back(std::move(loop));
    }
    return cycles;
  }

  SearchState stateOf(search::StateId id) const {
    return system_.compressor().decompressed(store_.bytes(id));
  }

  /// A step that the bounds or a reduction leave out still counts as enabled. Otherwise a cycle
  /// could look fair only because the search does not take that step.
  Actors enabledIn(const State& state) const {
    Actors enabled;
    for (const Step step : testbed_.scheduler.steps(state)) {
      if (flush_ == Flush::On || step.kind != StepKind::UnschedulableFlush)
        enabled.push_back(actorOf(revisions_, state, step));
    }
    for (const RevisionId object : revisions_.contents(state.api)) {
      if (revisions_[object].preempted) enabled.push_back(actorOf(revisions_, object));
    }
    return enabled;
  }

  const Passage& along(const Edge& edge) {
    const auto [known, fresh] = passages_.try_emplace(edge);
    Passage& passage = known->second;
    if (!fresh) return passage;
    const SearchState from = stateOf(edge.from);
    std::vector<Choice> choices;
    system_.enabled(from, choices);
    Trace trace{{}, from.state};
    Observations ignored;
    system_.next(from, choices[edge.action], ignored, &trace);
    const auto objectOf = [&](RevisionId pod) { return revisions_.objectIdOf(pod); };
    std::ranges::transform(system_.schedulablePods(from.state),
                           std::back_inserter(passage.schedulable), objectOf);
    passage.unmet = system_.unmetInvariants(from.state);
    for (std::size_t i = 0; i < trace.steps.size(); ++i) {
      const auto& [before, input, stepLog] = trace.steps[i];
      passage.flushes |= input.step && input.step->kind == StepKind::UnschedulableFlush;
      passage.moving.push_back(input.step ? actorOf(revisions_, before, *input.step)
                                          : actorOf(revisions_, input.write.before));
      passage.enabled.push_back(enabledIn(trace.after(i)));
      if (input.step && input.step->kind == StepKind::Pop) {
        const auto head = PriorityQueue::head(before.queue, testbed_.scheduler.setup().release);
        passage.popped.push_back(before.queue.entries[head.value()].pod);
      }
      const Oracle::Pods pods = system_.schedulablePods(before);
      std::erase_if(passage.schedulable,
                    [&](ObjectId pod) { return std::ranges::count(pods, pod, objectOf) == 0; });
    }
    return passage;
  }

  bool serves(const Edge& edge, search::Actor actor) {
    return along(edge).serves(actor, std::identity());
  }

  /// Whether the pod is schedulable all along the edge, and the edge does not pop a pod of higher
  /// priority, which would be entitled to go first.
  bool starves(RevisionId pod, const Edge& edge) {
    const Passage& passage = along(edge);
    const auto outranksIt = [&](RevisionId other) {
      return revisions_[other].priority > revisions_[pod].priority;
    };
    return std::ranges::none_of(passage.popped, outranksIt) &&
           std::ranges::count(passage.schedulable, revisions_.objectIdOf(pod)) > 0;
  }

  Violation starvationIn(const std::vector<Edge>& loop, RevisionId pod) {
    const bool tried = std::ranges::any_of(loop, [&](const Edge& edge) {
      return std::ranges::any_of(along(edge).popped, [&](RevisionId other) {
        return revisions_.objectIdOf(other) == revisions_.objectIdOf(pod);
      });
    });
    return starvation(revisions_, stateOf(loop.front().from).state, pod, tried);
  }

  static ViolationSite lassoOf(const std::vector<Edge>& loop, const Violation& violation) {
    ViolationSite lasso{loop.front().from, std::nullopt, violation};
    for (const Edge& edge : loop) lasso.loop.push_back(edge.action);
    return lasso;
  }

  const Testbed& testbed_;
  const RevisionStore& revisions_;
  const TransitionSystem& system_;
  const search::StateStore& store_;
  Flush flush_;
  std::map<search::Transition, Passage> passages_;
  search::Actors actors_{std::bind_front(&Component::serves, this),
                         [this](search::StateId id) { return enabledIn(stateOf(id).state); }};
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
    if (system_.schedulablePods(searchState.state).empty() &&
        system_.unmetInvariants(searchState.state).all == 0)
      return;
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
        if (system.bounds().liveness)
          Component(testbed, system, store, Component::Flush::On).searchPods(component, found);
        if (system.bounds().invariantLoops)
          Component(testbed, system, store, Component::Flush::Off)
              .searchInvariants(component, found);
      });
  std::map<std::pair<std::string_view, ObjectId>, std::size_t> counts;
  std::erase_if(lassos, [&](const ViolationSite& one) {
    return ++counts[{one.violation.clause, testbed.revisions.objectIdOf(one.violation.pod)}] >
           sitesPerViolation;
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
    const auto flush =
        system.bounds().invariantLoops ? Component::Flush::Off : Component::Flush::On;
    const auto starts =
        inComponents<search::StateId>(edges, options, [&](const auto& part, auto& found) {
          if (Component(testbed, system, store, flush).mayBeFair(part))
            found.push_back(part.front().from);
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
