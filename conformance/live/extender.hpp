// A scheduler extender that can block a call at a breakpoint, and never changes a decision about a
// case's pod. The barrier uses it to stop the scheduling cycle, and a case uses it to force a race.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "conformance/cases/capability.hpp"
#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

/// The namespace of the barrier's sentinel pods. The extender rejects every node for them.
constexpr const char* sentinelNamespace = "schedcheck-barrier";

class Extender {
 public:
  /// The extender binds pods through `api`, which must outlive it. It serves the preempt and bind
  /// verbs only if the case needs breakpoints there.
  Extender(ApiClient& api, const Capabilities& needs);
  ~Extender() { failAll(); }

  /// Returns the extender's entry for a KubeSchedulerConfiguration.
  Value config() const;

  /// Sets a breakpoint. The matching call blocks until `end` is called.
  void begin(const Breakpoint& breakpoint);
  /// Removes a breakpoint, and resumes or fails its call. Returns false if no call was blocked.
  bool end(const Breakpoint& breakpoint);
  /// Removes every breakpoint, and fails its calls.
  void failAll();

  bool hasBreakpoint(const ObjectKey& pod, Breakpoint::At at) const;
  /// Blocks while a breakpoint is set for the pod at this point. Returns false if the call must
  /// fail.
  bool waitAtBreakpoint(const ObjectKey& pod, Breakpoint::At at, const Value& request);

  /// Returns the request that is blocked at the breakpoint, if there is one.
  std::optional<Value> waitingAt(const Breakpoint& breakpoint) const;
  /// Returns how many calls are blocked at this point, not counting those for sentinel pods.
  std::size_t waiting(Breakpoint::At at) const;

 private:
  struct Gate {
    Breakpoint breakpoint;
    std::optional<Value> request = {};
    std::size_t calls = 0;
  };

  /// The caller must hold the mutex.
  std::list<std::shared_ptr<Gate>>::const_iterator findGate(const Breakpoint& breakpoint) const;
  Value answer(const std::string& path, const Value& request);

  ApiClient& api_;
  bool preempts_;
  bool binds_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<std::shared_ptr<Gate>> gates_;
  HttpServer server_;
};

}  // namespace schedcheck::conformance
