// A plugin in another process does not say what it reads. So each field of each sample is given
// many values, and those are kept that its answers tell apart. A field may matter only once others
// are right, so each is tried in a few variants of the samples that the plugin answers differently.
#pragma once

#include "checker/changes/proposal.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// The changes that the plugin's user wants varied, and those that its answers depend on.
std::vector<Chosen> probe(const Stage& stage, const Document& plugin, Limitations& limitations);

}  // namespace schedcheck
