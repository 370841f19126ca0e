// The changes worth trying in a world. They come from what the plugins read, never from what they
// register: a registration that is missing is the very bug that a check looks for.
#pragma once

#include <vector>

#include "checker/survey.hpp"

namespace schedcheck {

/// Stores the objects as the release would, and adds the namespaces that the world implies.
void addImplied(World& world, const Setup& setup);

/// The same and, unless the world lists them, its changes. Returns the kinds of those objects that
/// play no part. At a limit it leaves changes out, but then no search after it completes either.
std::vector<std::string> completeWorld(World& world, const Setup& setup,
                                       const search::Limits& limits = {});

/// What to call each pending pod of another scheduler, among the kinds that play no part.
std::vector<std::string> foreignPods(const World& world, const Setup& setup);

std::vector<Change> deriveChanges(const World& world, const Setup& setup, const Survey& survey,
                                  const search::Limits& limits);

// The parts, one source file each.

/// Changes to the objects that the world has.
std::vector<Change> deriveEdits(const World& world, const Setup& setup, const Survey& survey);
/// Nodes, pods and other objects that could be added, and what could then become of them.
std::vector<Change> deriveAdditions(const World& world, const Setup& setup, const Survey& survey,
                                    const search::Limits& limits);

/// Edits, additions and deletions of the objects of custom kinds that are read.
std::vector<Change> deriveCustom(const World& world, const Setup& setup, const Survey& survey,
                                 const search::Limits& limits);

/// What opaque plugins turn out to mind, and what their users want varied.
std::vector<Change> deriveByProbing(const World& world, const Setup& setup,
                                    const search::Limits& limits);

/// The taint that a node is born with in a real cluster.
Value notReadyTaint();

}  // namespace schedcheck
