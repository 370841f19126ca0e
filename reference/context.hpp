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

  /// Records a call of a plugin in the step's log, and returns its status.
  Status record(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
                Status status) const {
    stepLog.calls.push_back(
        {point, plugin, status.code, false, revisions.objectIdOf(pod), node, status.rule});
    return status;
  }
};

}  // namespace schedcheck
