#include "checker/search/fair_cycles.hpp"

#include <algorithm>
#include <map>

namespace schedcheck::search {
namespace {

/// Extends the walk along a shortest path that ends with a wanted edge. Returns false if no such
/// edge can be reached.
bool extend(const std::vector<Edge>& edges, std::vector<Edge>& walk,
            const std::function<bool(const Edge&)>& wanted) {
  const StateId start = walk.empty() ? edges.front().from : walk.back().to;
  std::map<StateId, const Edge*> origins{{start, nullptr}};
  std::vector<StateId> reached{start};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Edge& edge : std::ranges::equal_range(edges, reached[i], {}, &Edge::from)) {
      if (wanted(edge)) {
        const auto end = std::ssize(walk);
        for (const Edge* back = &edge; back != nullptr; back = origins.at(back->from))
          walk.insert(walk.begin() + end, *back);
        return true;
      }
      if (origins.emplace(edge.to, &edge).second) reached.push_back(edge.to);
    }
  }
  return false;
}

}  // namespace

std::vector<Edge> findFairCycle(const std::vector<Edge>& component, const Actors& actors) {
  const StateId start = component.front().from;
  std::vector<Edge> walk;
  for (const Actor actor : actors.enabledIn(start)) {
    const auto serves = [&](const Edge& edge) { return actors.serves(edge, actor); };
    if (std::ranges::none_of(walk, serves) && !extend(component, walk, serves)) return {};
  }
  if (walk.empty() || walk.back().to != start)
    extend(component, walk, [&](const Edge& edge) { return edge.to == start; });
  return walk;
}

}  // namespace schedcheck::search
