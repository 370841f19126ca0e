// What an observer outside the scheduler could see during one step: calls to plugins, events, and
// writes to the API server. The properties and the text of a trace are derived from it. It is no
// part of the state.
#pragma once

#include "reference/framework/dry_run_preemption.hpp"
#include "reference/plugins/plugin_host.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

/// A cluster event with its old and new object. An absent object is None.
struct EventInstance {
  ClusterEvent event;
  RevisionId before{};
  RevisionId after{};

  bool operator==(const EventInstance&) const = default;
};

struct HintAnswers {
  /// The rejectors that have a registration for the event, and those of them that say Queue.
  PluginSet asked = 0;
  PluginSet queue = 0;
  /// The rejectors whose Queue came from a hint function, and not from a registration without one.
  PluginSet byFunction = 0;
};

struct HintCall {
  RevisionId pod{};
  EventInstance event;
  PluginSet rejectors = 0;
  HintAnswers answers;
};

struct Write {
  RevisionId before{};
  RevisionId after{};

  bool operator==(const Write&) const = default;
};

struct StepLog {
  const Attempt* attempt = nullptr;
  /// The pod as DefaultPreemption read it from the lister, or None if it did not run.
  RevisionId preemptor{};
  const DryRun* dryRun = nullptr;
  const Candidate* preempted = nullptr;
  /// The last calls of hosted plugins that had effects or a panic.
  const HostOutcome* hosted = nullptr;
  /// The node that the pod was assumed on.
  Symbol assumedOn;
  /// True if the cache or the API server refused a call.
  bool callFailed = false;
  /// True if the scheduler's process exited, because it found its cache to be corrupt.
  bool exited = false;
  /// The calls to plugins, apart from those that `attempt` and `dryRun` hold.
  SmallVector<Call, 8> calls;
  SmallVector<HintCall> hints;
  SmallVector<EventInstance, 2> events;
  SmallVector<ObjectId, 2> activated;
  SmallVector<Write, 2> writes;
  /// The entries of plugin caches that effects have changed, apart from those of one cycle.
  SmallVector<Write, 1> assumptions;
};

}  // namespace schedcheck
