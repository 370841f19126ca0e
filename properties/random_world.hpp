// Generates random worlds for `fuzz` and for property-based tests. It uses RapidCheck, whose
// headers are slow to compile and so stay in the source file.
#pragma once

#include <cstdint>
#include <string>

namespace schedcheck {

constexpr int largestWorldSize = 100;

/// The YAML text of a World that lists its changes. At size 0 it has one or two nodes and up to
/// four pods. At largestWorldSize it has 20 nodes and 50 pods. The same arguments always give the
/// same world.
std::string randomWorld(std::uint64_t seed, int size);

/// The YAML text of a World with two nodes, and with this many pending pods that have volumes or
/// devices. It is for releases from 1.34 on.
std::string randomStorageWorld(std::uint64_t seed, int pods);

}  // namespace schedcheck
