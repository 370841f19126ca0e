// What could be seen from outside during one step: calls to plugins, and writes to the API server.
#pragma once

#include "support/reflect.hpp"
#include "reference/framework/dry_run_preemption.hpp"

namespace schedcheck {

/// An event, with its objects.
struct Occurrence {
  Event event;
  RevId before{};
  RevId after{};

  bool operator==(const Occurrence&) const = default;
};

struct HintAnswers {
  /// The rejectors with a matching registration.
  PluginSet asked = 0;
  PluginSet queue = 0;
  /// Of the latter, those whose answer came from a function.
  PluginSet byFunction = 0;
};

struct HintCall {
  RevId pod{};
  Occurrence occurrence;
  PluginSet rejectors = 0;
  HintAnswers answers;
};

struct Write {
  RevId before{};
  RevId after{};
};

struct Journal {
  const Attempt* attempt = nullptr;
  /// The pod as DefaultPreemption read it from the lister, if it came to that.
  RevId preemptor{};
  const DryRun* dryRun = nullptr;
  const Candidate* preempted = nullptr;
  /// The node that the pod was assumed on.
  Symbol assumedOn;
  /// The cache or the API server refused a call.
  bool callFailed = false;
  /// The calls other than those of `attempt` and `dryRun`.
  Small<Call, 8> calls;
  Small<HintCall> hints;
  Small<Occurrence, 2> events;
  Small<SlotId, 2> activated;
  Small<Write, 2> writes;
};

}  // namespace schedcheck
