// All that the code of the reference works on while it takes one step.
#pragma once

#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

struct Context {
  const Framework& framework;
  const RevisionStore& revisions;
  State& state;
  StepLog& stepLog;
  const Release& release = framework.setup().release;

  /// Runs one plugin at one extension point, and records the call in the step's log.
  Status call(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node = {},
              ObjectSetId snapshot = ObjectSetId::Empty) const {
    return record(point, plugin, pod, node,
                  framework.runPlugin(point, plugin, pod, node, snapshot, state.listers));
  }

  /// Records a call whose status the reference has worked out itself, and returns that status.
  Status record(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
                Status status) const {
    stepLog.calls.push_back(
        {point, plugin, status.code, false, revisions.objectIdOf(pod), node, status.rule});
    return status;
  }
};

}  // namespace schedcheck
