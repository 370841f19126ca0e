// What could be seen from outside during one step: calls to plugins, and writes to the API server.
#pragma once

#include "reference/framework/dry_run_preemption.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

/// An event, with its objects.
struct EventInstance {
  ClusterEvent event;
  RevisionId before{};
  RevisionId after{};

  bool operator==(const EventInstance&) const = default;
};

struct HintAnswers {
  /// The rejectors with a matching registration.
  PluginSet asked = 0;
  PluginSet queue = 0;
  /// Of the latter, those whose answer came from a function.
  PluginSet byFunction = 0;
};

struct HintCall {
  RevisionId pod{};
  EventInstance occurrence;
  PluginSet rejectors = 0;
  HintAnswers answers;
};

struct Write {
  RevisionId before{};
  RevisionId after{};
};

struct StepLog {
  const Attempt* attempt = nullptr;
  /// The pod as DefaultPreemption read it from the lister, if it came to that.
  RevisionId preemptor{};
  const DryRun* dryRun = nullptr;
  const Candidate* preempted = nullptr;
  /// The node that the pod was assumed on.
  Symbol assumedOn;
  /// The cache or the API server refused a call.
  bool callFailed = false;
  /// The calls other than those of `attempt` and `dryRun`.
  SmallVector<Call, 8> calls;
  SmallVector<HintCall> hints;
  SmallVector<EventInstance, 2> events;
  SmallVector<ObjectId, 2> activated;
  SmallVector<Write, 2> writes;
};

}  // namespace schedcheck
