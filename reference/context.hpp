// What the parts of the reference work on while they take one step.
#pragma once

#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

struct Context {
  const Framework& framework;
  const RevisionStore& revisions;
  State& state;
  StepLog& stepLog;

  bool has(Switch toggle) const { return framework.setup().release.has(toggle); }
  bool has(Feature feature) const { return framework.setup().release.has(feature); }
  const EventRules& delivery() const { return framework.setup().delivery; }

  /// Calls a plugin, and enters the call in the journal.
  Status call(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node = {},
              ObjectSetId snapshot = ObjectSetId::Empty) const {
    return note(point, plugin, pod, node,
                framework.ask(point, plugin, pod, node, snapshot, state.listers));
  }

  /// Enters the answer of a plugin that the reference runs itself.
  Status note(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
              Status status) const {
    stepLog.calls.push_back(
        {point, plugin, status.code, false, revisions.objectIdOf(pod), node, status.rule});
    return status;
  }
};

}  // namespace schedcheck
