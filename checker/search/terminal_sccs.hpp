// Where a walk through a finite graph ends up.
#pragma once

#include <cstddef>
#include <vector>

namespace schedcheck::search {

/// For each vertex, its successors.
using Adjacency = std::vector<std::vector<std::size_t>>;

/// The strongly connected components that no edge leaves. A vertex with no successor is one.
std::vector<std::vector<std::size_t>> sinks(const Adjacency& graph);

}  // namespace schedcheck::search
