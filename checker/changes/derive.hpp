// The changes worth trying in a world. They come from what the plugins read and from what an API
// server lets change. No change is left out for lack of a registration: a registration that is
// missing is the very bug that a check looks for.
#pragma once

#include "checker/changes/proposal.hpp"
#include "checker/limitation.hpp"
#include "model/world.hpp"

namespace schedcheck {

/// Stores the objects as the release would, and adds the namespaces that the world implies.
void addImplied(World& world, const Setup& setup);

/// The same and, unless the world lists them, its changes. At a limit it leaves changes out, but
/// then no search after it completes either.
Limitations completeWorld(World& world, const Setup& setup, const search::Limits& limits = {});

/// One for each manifest of a kind that the model does not know.
Limitations unknownKindsOf(const World& world);
/// One for each pending pod of another scheduler.
Limitations foreignPods(const World& world, const Setup& setup);

struct Derivation {
  std::vector<Change> changes;
  Limitations limitations;
};

/// With `rejectors`, it derives only the single changes that may resolve a rejection by one of
/// them.
Derivation deriveChanges(const Stage& stage, const search::Limits& limits,
                         const std::set<std::string>* rejectors = nullptr);

/// What all the plugins read when they judge the pending pods among the objects.
ReadSet readsOf(const Setup& setup, const Objects& objects);

/// Whether the plugin comes from the user's files or from an adapter, and so is what a run tests.
bool isTested(const Setup& setup, const std::string& plugin);

}  // namespace schedcheck
