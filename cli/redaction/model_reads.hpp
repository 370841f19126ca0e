// Finds the fields of an input that the model itself reads, as opposed to its plugins. They are the
// fields that matter to the API server's rules, the controllers, preemption, and the events that a
// change emits.
#pragma once

#include "cli/redaction/field_tree.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck::redaction {

/// Records in the tree every value that can occur in a run: those of the world's objects, of its
/// patches, and of the objects that its changes and its controllers create.
void addWorld(const World& world, FieldTree& tree);

/// Raises the needs of the tree to what the model reads. It has to be called after
/// requirePluginReads(), since it also keeps what makes the fields that plugins read valid.
void requireModelReads(const World& world, FieldTree& tree);

/// Whether the model or the checker itself writes this string into objects. Such a string is no
/// secret, and replacing it with a placeholder could change the run.
bool isModelText(Symbol text);

}  // namespace schedcheck::redaction
