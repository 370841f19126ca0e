// The strongly connected components of a state graph. Liveness checking looks for cycles within
// them, and a scenario's step ends in a terminal one.
#pragma once

#include <cstddef>
#include <vector>

#include "checker/search/graph.hpp"

namespace schedcheck::search {

/// The edges within each strongly connected component that has any. Edges are sorted by their
/// source state, and components by their first edge.
std::vector<std::vector<Edge>> stronglyConnectedComponents(const Graph& graph);
/// The same for a list of edges in any order, which may be a small part of a large graph.
std::vector<std::vector<Edge>> stronglyConnectedComponents(std::vector<Edge> edges);

/// The states of each component that no edge leaves, among the first `states` states. A state
/// without edges is such a component. The components are ordered by their least state, and each
/// lists its states breadth-first from that one. The graph must have an edge for every action.
std::vector<std::vector<StateId>> terminalComponents(const Graph& graph, std::size_t states);

}  // namespace schedcheck::search
