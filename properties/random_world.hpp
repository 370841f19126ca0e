// Random worlds, from RapidCheck. Its headers stay in the source file.
#pragma once

#include <cstdint>
#include <string>

namespace schedcheck {

constexpr int largestWorldSize = 100;

/// The text of a World with listed changes. At size 0 it has a node or two and up to four pods;
/// at the largest, 20 nodes and 50 pods.
std::string randomWorld(std::uint64_t seed, int size);

}  // namespace schedcheck
