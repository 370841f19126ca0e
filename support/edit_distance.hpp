// The Levenshtein distance, which is used to suggest a correction for a misspelt name.
#pragma once

#include <string>

namespace schedcheck {

/// Returns the least number of insertions, deletions and substitutions that turn one string into
/// the other, ignoring case.
std::size_t editDistance(const std::string& from, const std::string& to);

}  // namespace schedcheck
