#include "checker/search/loops.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <span>

namespace schedcheck::search {
namespace {

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// Pearce's form of Tarjan's algorithm, without recursion. A vertex goes by the position of its
/// first arc.
class Components {
 public:
  explicit Components(const std::vector<Arc>& arcs) : arcs_(arcs), rank_(arcs.size()) {
    first_.assign(arcs.empty() ? 0 : std::size_t{arcs.back().from} + 1, none);
    for (auto at = static_cast<std::uint32_t>(arcs.size()); at-- > 0;) first_[arcs[at].from] = at;
    for (const std::uint32_t vertex : first_) {
      if (vertex != none && rank_[vertex] == 0) visit(vertex);
    }
  }

  /// None for a state that no arc leaves.
  std::uint32_t of(StateId state) const {
    return vertexOf(state) == none ? none : rank_[vertexOf(state)];
  }

 private:
  struct Frame {
    std::uint32_t vertex;
    std::uint32_t next;
    bool root;
  };

  std::uint32_t vertexOf(StateId state) const {
    return state < first_.size() ? first_[state] : none;
  }

  void visit(std::uint32_t start) {
    std::vector<Frame> frames{{start, start, true}};
    rank_[start] = ++visited_;
    while (!frames.empty()) {
      Frame& top = frames.back();
      if (top.next == arcs_.size() || arcs_[top.next].from != arcs_[top.vertex].from) {
        leave(top);
        frames.pop_back();
        continue;
      }
      const std::uint32_t other = vertexOf(arcs_[top.next].to);
      if (other != none && rank_[other] == 0) {
        rank_[other] = ++visited_;
        frames.push_back({other, other, true});
        continue;
      }
      ++top.next;
      if (other != none && rank_[other] < rank_[top.vertex]) {
        rank_[top.vertex] = rank_[other];
        top.root = false;
      }
    }
  }

  /// A finished component gets a rank above that of any open vertex.
  void leave(const Frame& frame) {
    if (!frame.root) return open_.push_back(frame.vertex);
    --finished_;
    for (; !open_.empty() && rank_[open_.back()] >= rank_[frame.vertex]; open_.pop_back())
      rank_[open_.back()] = finished_;
    rank_[frame.vertex] = finished_;
  }

  const std::vector<Arc>& arcs_;
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> rank_;
  std::vector<std::uint32_t> open_;
  std::uint32_t visited_ = 0;
  std::uint32_t finished_ = none;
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

std::vector<std::vector<Arc>> components(std::vector<Arc> arcs) {
  std::ranges::sort(arcs, {}, [](const Edge& edge) { return edge; });
  // Ids are made dense for the time of the search, since the arcs may be a few among millions.
  const bool sparse = !arcs.empty() && arcs.back().from / 16 > arcs.size();
  std::vector<Arc> dense = sparse ? arcs : std::vector<Arc>();
  const auto densely = [&](StateId state) {
    const auto at = std::ranges::lower_bound(arcs, state, {}, &Arc::from);
    return at != arcs.end() && at->from == state ? static_cast<StateId>(at - arcs.begin()) : none;
  };
  for (Arc& arc : dense) arc = {{densely(arc.from), arc.action}, densely(arc.to)};
  const std::vector<Arc>& searched = sparse ? dense : arcs;

  const Components found(searched);
  std::map<std::uint32_t, std::size_t> positions;
  std::vector<std::vector<Arc>> all;
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    const std::uint32_t component = found.of(searched[i].from);
    if (component != found.of(searched[i].to)) continue;
    const auto [at, fresh] = positions.emplace(component, all.size());
    if (fresh) all.emplace_back();
    all[at->second].push_back(arcs[i]);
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
