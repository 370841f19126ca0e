// The last root of a sweep over the reversed graph lies in a sink, and so does each earlier root
// that reaches no sink found before it.
#include "checker/search/terminal_sccs.hpp"

#include <algorithm>
#include <ranges>

namespace schedcheck::search {
namespace {

/// Marks and returns the unmarked vertices that the root reaches.
std::vector<std::size_t> flood(const Adjacency& graph, std::size_t root,
                               std::vector<bool>& marked) {
  std::vector<std::size_t> reached{root};
  marked[root] = true;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const std::size_t next : graph[reached[i]]) {
      if (!marked[next]) reached.push_back(next);
      marked[next] = true;
    }
  }
  return reached;
}

}  // namespace

std::vector<std::vector<std::size_t>> sinks(const Adjacency& graph) {
  Adjacency reversed(graph.size());
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (const std::size_t to : graph[from]) reversed[to].push_back(from);
  }
  std::vector<std::size_t> roots;
  std::vector<bool> swept(graph.size());
  for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (!swept[vertex]) roots.push_back(flood(reversed, vertex, swept).front());
  }
  std::vector<std::vector<std::size_t>> found;
  std::vector<bool> drains(graph.size());
  std::vector<bool> inSink(graph.size());
  for (const std::size_t root : roots | std::views::reverse) {
    if (drains[root]) continue;
    found.push_back(flood(graph, root, inSink));
    flood(reversed, root, drains);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace schedcheck::search
