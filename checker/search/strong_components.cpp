#include "checker/search/strong_components.hpp"

#include <algorithm>
#include <map>

namespace schedcheck::search {
namespace {

/// Tarjan's algorithm for strongly connected components, in Pearce's space-efficient form and
/// without recursion. A single array holds a state's lowest reachable index while it is open, and
/// the number of its component afterwards.
class Components {
 public:
  explicit Components(const Graph& graph) : graph_(graph), rank_(std::size_t{graph.size()} + 1) {
    // Most edges lead to a later state. Going backwards, that state is already finished and still
    // in the processor's cache.
    for (StateId vertex = graph.size(); vertex-- > 0;) {
      if (rank_[vertex] == 0) visit(vertex);
    }
  }

  std::uint32_t of(StateId state) const { return rank_[state]; }
  bool isAlone(StateId state) const { return rank_[state] == alone; }
  /// Whether `to`, which may be beyond the graph's states, is in the component of `from`.
  bool areTogether(StateId from, StateId to) const {
    return to == from || (to < graph_.size() && !isAlone(from) && of(to) == of(from));
  }

 private:
  /// The rank of every state that is a component by itself, as most are.
  static constexpr std::uint32_t alone = noState;

  struct Frame {
    /// The next transition to follow.
    Transition transition;
    bool root;
  };

  void visit(StateId start) {
    frames_.push_back({{start, 0}, true});
    rank_[start] = ++visited_;
    while (!frames_.empty()) {
      Frame& top = frames_.back();
      const StateId vertex = top.transition.from;
      if (top.transition.action == graph_.actions(vertex)) {
        leave(vertex, top.root);
        frames_.pop_back();
        continue;
      }
      const StateId other = graph_.target(top.transition);
      if (other < graph_.size() && rank_[other] == 0) {
        rank_[other] = ++visited_;
        frames_.push_back({{other, 0}, true});
        continue;
      }
      ++top.transition.action;
      if (other < graph_.size() && rank_[other] < rank_[vertex]) {
        rank_[vertex] = rank_[other];
        top.root = false;
      }
    }
  }

  /// Closes a component if `vertex` is its root. A closed component gets a rank above that of any
  /// open vertex, so that edges into it are ignored.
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

}  // namespace

std::vector<std::vector<Edge>> stronglyConnectedComponents(const Graph& graph) {
  const Components found(graph);
  std::map<std::pair<std::uint32_t, StateId>, std::size_t> positions;
  std::vector<std::vector<Edge>> all;
  for (StateId from = 0; from < graph.size(); ++from) {
    for (Transition transition{from, 0}; transition.action < graph.actions(from);
         ++transition.action) {
      const StateId to = graph.target(transition);
      if (!found.areTogether(from, to)) continue;
      const auto [at, fresh] =
          positions.emplace(std::pair(found.of(from), found.isAlone(from) ? from : 0), all.size());
      if (fresh) all.emplace_back();
      all[at->second].push_back({transition, to});
    }
  }
  return all;
}

// The edges may be a few among millions, so the states are renumbered densely: each gets the
// position of its first edge in the sorted list.
std::vector<std::vector<Edge>> stronglyConnectedComponents(std::vector<Edge> edges) {
  std::ranges::sort(edges, {}, [](const Transition& transition) { return transition; });
  const auto densely = [&](StateId state) {
    const auto at = std::ranges::lower_bound(edges, state, {}, &Edge::from);
    return at != edges.end() && at->from == state ? static_cast<StateId>(at - edges.begin())
                                                  : noState;
  };
  Graph graph;
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    const StateId from = densely(edges[i].from);
    graph.add({{from, i - from}, densely(edges[i].to)});
  }
  std::vector<std::vector<Edge>> all = stronglyConnectedComponents(graph);
  for (std::vector<Edge>& component : all) {
    for (Edge& edge : component) edge = edges[edge.from + edge.action];
  }
  return all;
}

std::vector<std::vector<StateId>> terminalComponents(const Graph& graph, std::size_t states) {
  const Components found(graph);
  std::vector<std::vector<StateId>> terminal;
  std::vector<bool> isListed(states);
  for (StateId least = 0; least < states; ++least) {
    if (isListed[least]) continue;
    std::vector<StateId> members{least};
    isListed[least] = true;
    bool hasExit = false;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::uint32_t action = 0; action < graph.actions(members[i]); ++action) {
        const StateId to = graph.target({members[i], action});
        hasExit |= !found.areTogether(least, to);
        if (!found.areTogether(least, to) || isListed[to]) continue;
        isListed[to] = true;
        members.push_back(to);
      }
    }
    if (!hasExit) terminal.push_back(std::move(members));
  }
  return terminal;
}

}  // namespace schedcheck::search
