// Black-box probing of an out-of-process plugin, which does not say what it reads. Each field of
// each sample (an object of the input) is given many values, and the values that the plugin's
// answers tell apart are kept. A field may matter only once other fields are right, so each is
// tried in a few variants of the cluster in which the plugin answers differently.
#pragma once

#include "checker/changes/candidates.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

/// Returns the changes that the plugin document lists under `vary`, followed by those that the
/// plugin's answers depend on. Throws InputError if an entry of `vary` cannot be applied.
std::vector<SelectedChange> probe(const ChangeContext& context, const Document& plugin,
                                  Limitations& limitations);

}  // namespace schedcheck
