// The files that a path on the command line stands for.
#pragma once

#include <string>
#include <vector>

namespace schedcheck {

/// The path itself or, for a folder, its files of JSON and YAML at any depth, in order.
std::vector<std::string> filesAt(const std::string& path);

}  // namespace schedcheck
