// How far one name is from another.
#pragma once

#include <string>

namespace schedcheck {

/// The fewest insertions, deletions and replacements of letters, whatever their case.
std::size_t editDistance(const std::string& from, const std::string& to);

}  // namespace schedcheck
