#include "checker/search/fair_cycles.hpp"

#include <algorithm>
#include <map>

namespace schedcheck::search {
namespace {

/// Pearce's form of Tarjan's algorithm, without recursion.
class Components {
 public:
  explicit Components(const Graph& graph) : graph_(graph), rank_(std::size_t{graph.size()} + 1) {
    // Most arcs lead to a later state, which is then finished and still in the processor's cache.
    for (StateId vertex = graph.size(); vertex-- > 0;) {
      if (rank_[vertex] == 0) visit(vertex);
    }
  }

  std::uint32_t of(StateId state) const { return rank_[state]; }
  bool isAlone(StateId state) const { return rank_[state] == alone; }

 private:
  /// The rank of every state that is a component by itself, as most are.
  static constexpr std::uint32_t alone = noState;

  struct Frame {
    /// The next one to follow.
    Edge edge;
    bool root;
  };

  void visit(StateId start) {
    frames_.push_back({{start, 0}, true});
    rank_[start] = ++visited_;
    while (!frames_.empty()) {
      Frame& top = frames_.back();
      const StateId vertex = top.edge.from;
      if (top.edge.action == graph_.actions(vertex)) {
        leave(vertex, top.root);
        frames_.pop_back();
        continue;
      }
      const StateId other = graph_.target(top.edge);
      if (other < graph_.size() && rank_[other] == 0) {
        rank_[other] = ++visited_;
        frames_.push_back({{other, 0}, true});
        continue;
      }
      ++top.edge.action;
      if (other < graph_.size() && rank_[other] < rank_[vertex]) {
        rank_[vertex] = rank_[other];
        top.root = false;
      }
    }
  }

  /// A finished component gets a rank above that of any open vertex.
  void leave(StateId vertex, bool root) {
    if (!root) return open_.push_back(vertex);
    --visited_;
    if (open_.empty() || rank_[open_.back()] < rank_[vertex]) {
      rank_[vertex] = alone;
      return;
    }
    --finished_;
    for (; !open_.empty() && rank_[open_.back()] >= rank_[vertex]; open_.pop_back()) {
      rank_[open_.back()] = finished_;
      --visited_;
    }
    rank_[vertex] = finished_;
  }

  const Graph& graph_;
  PagedArray<std::uint32_t> rank_;
  std::vector<Frame> frames_;
  std::vector<StateId> open_;
  std::uint32_t visited_ = 0;
  std::uint32_t finished_ = noState;
};

/// Extends the walk, a shortest way, up to and through an arc that is wanted. False if none is.
bool extend(const std::vector<Arc>& arcs, std::vector<Arc>& walk,
            const std::function<bool(const Arc&)>& wanted) {
  const StateId start = walk.empty() ? arcs.front().from : walk.back().to;
  std::map<StateId, const Arc*> origins{{start, nullptr}};
  std::vector<StateId> reached{start};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Arc& arc : std::ranges::equal_range(arcs, reached[i], {}, &Arc::from)) {
      if (wanted(arc)) {
        const auto end = std::ssize(walk);
        for (const Arc* back = &arc; back != nullptr; back = origins.at(back->from))
          walk.insert(walk.begin() + end, *back);
        return true;
      }
      if (origins.emplace(arc.to, &arc).second) reached.push_back(arc.to);
    }
  }
  return false;
}

}  // namespace

std::vector<std::vector<Arc>> components(const Graph& graph) {
  const Components found(graph);
  std::map<std::pair<std::uint32_t, StateId>, std::size_t> positions;
  std::vector<std::vector<Arc>> all;
  for (StateId from = 0; from < graph.size(); ++from) {
    for (Edge edge{from, 0}; edge.action < graph.actions(from); ++edge.action) {
      const StateId to = graph.target(edge);
      if (to != from &&
          (found.isAlone(from) || to >= graph.size() || found.of(to) != found.of(from)))
        continue;
      const auto [at, fresh] =
          positions.emplace(std::pair(found.of(from), found.isAlone(from) ? from : 0), all.size());
      if (fresh) all.emplace_back();
      all[at->second].push_back({edge, to});
    }
  }
  return all;
}

// The arcs may be a few among millions, so a state goes by the position of its first arc here.
std::vector<std::vector<Arc>> components(std::vector<Arc> arcs) {
  std::ranges::sort(arcs, {}, [](const Edge& edge) { return edge; });
  const auto densely = [&](StateId state) {
    const auto at = std::ranges::lower_bound(arcs, state, {}, &Arc::from);
    return at != arcs.end() && at->from == state ? static_cast<StateId>(at - arcs.begin())
                                                 : noState;
  };
  Graph graph;
  for (std::uint32_t i = 0; i < arcs.size(); ++i) {
    const StateId from = densely(arcs[i].from);
    graph.add({{from, i - from}, densely(arcs[i].to)});
  }
  std::vector<std::vector<Arc>> all = components(graph);
  for (std::vector<Arc>& component : all) {
    for (Arc& arc : component) arc = arcs[arc.from + arc.action];
  }
  return all;
}

std::vector<Arc> findFairCycle(const std::vector<Arc>& component, const Actors& actors) {
  const StateId start = component.front().from;
  std::vector<Arc> walk;
  for (const Actor actor : actors.enabledIn(start)) {
    const auto serves = [&](const Arc& arc) {
      return actors.taking(arc) == actor ||
             std::ranges::count(actors.enabledIn(arc.to), actor) == 0;
    };
    if (std::ranges::none_of(walk, serves) && !extend(component, walk, serves)) return {};
  }
  if (walk.empty() || walk.back().to != start)
    extend(component, walk, [&](const Arc& arc) { return arc.to == start; });
  return walk;
}

}  // namespace schedcheck::search
