// What the model itself needs of an input, beside what its plugins read: the API server's rules,
// the controllers, preemption, and the events that a change emits.
#pragma once

#include "cli/redaction/field_tree.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck::redaction {

/// Adds the objects of the world, those that its changes and its controllers create, and its
/// patches.
void addWorld(const World& world, FieldTree& tree);

/// It follows requirePluginReads, since it completes the fields that plugins get at.
void requireModelReads(const World& world, FieldTree& tree);

/// Whether the model or the checker has this text of its own, so that it is no secret and no
/// placeholder may take its place.
bool isModelText(Symbol text);

}  // namespace schedcheck::redaction
