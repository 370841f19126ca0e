// Finds the fields that a plugin file can read, in any run on the input, by abstract
// interpretation. An expression evaluates to the set of fields and texts that it may stand for, so
// a computed key such as labels[term.topologyKey] needs only those labels that some term of the
// input names.
#pragma once

#include <vector>

#include "cli/redaction/field_tree.hpp"

namespace schedcheck {
struct CompiledPlugin;
}

namespace schedcheck::redaction {

struct PluginText {
  const CompiledPlugin* program;
  FieldNode* arguments;
};

/// Raises the needs of the tree to what the rules, the hints and the activations of the plugins
/// can read.
void requirePluginReads(const std::vector<PluginText>& plugins, FieldTree& tree);

}  // namespace schedcheck::redaction
