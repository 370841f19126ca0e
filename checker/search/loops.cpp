#include "checker/search/loops.hpp"

#include <algorithm>
#include <map>

namespace schedcheck::search {
namespace {

/// Pearce's form of Tarjan's algorithm, without recursion.
class Components {
 public:
  explicit Components(const Graph& graph) : graph_(graph), rank_(graph.size()) {
    for (StateId vertex = 0; vertex < graph.size(); ++vertex) {
      if (rank_[vertex] == 0) visit(vertex);
    }
  }

  std::uint32_t of(StateId state) const { return rank_[state]; }

 private:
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
    --finished_;
    for (; !open_.empty() && rank_[open_.back()] >= rank_[vertex]; open_.pop_back()) {
      rank_[open_.back()] = finished_;
      --visited_;
    }
    rank_[vertex] = finished_;
    --visited_;
  }

  const Graph& graph_;
  std::vector<std::uint32_t> rank_;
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
  std::map<std::uint32_t, std::size_t> positions;
  std::vector<std::vector<Arc>> all;
  for (StateId from = 0; from < graph.size(); ++from) {
    for (Edge edge{from, 0}; edge.action < graph.actions(from); ++edge.action) {
      const StateId to = graph.target(edge);
      if (to >= graph.size() || found.of(to) != found.of(from)) continue;
      const auto [at, fresh] = positions.emplace(found.of(from), all.size());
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

std::vector<Arc> fairLoop(const std::vector<Arc>& component, const Actors& actors) {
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
