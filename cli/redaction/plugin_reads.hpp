// Finds the fields that a plugin file can read in any run on the input, by abstract interpretation
// of its expressions. An expression evaluates to the set of fields and strings that it may stand
// for, and each field that is accessed on the way is marked as needed. Tracking strings keeps the
// result small: labels[term.topologyKey] needs only the labels that some term of the input names.
#pragma once

#include <vector>

#include "cli/redaction/field_tree.hpp"

namespace schedcheck {
struct CompiledPlugin;
}

namespace schedcheck::redaction {

/// A plugin's code, and the root of its arguments in the tree.
struct AnalysedPlugin {
  const CompiledPlugin* compiled;
  FieldNode* arguments;
};

/// Raises the needs of the tree to what any expression of the plugins can read. The tree must
/// already hold the values of the input.
void requirePluginReads(const std::vector<AnalysedPlugin>& plugins, FieldTree& tree);

}  // namespace schedcheck::redaction
