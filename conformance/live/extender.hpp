// A scheduler extender that changes no decision, but can keep a call waiting. That is how the
// barrier stops the scheduling loop, and how a case forces a race.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "conformance/cases/capability.hpp"
#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

/// That of the barrier's sentinel pods, for which the extender rejects every node.
constexpr const char* sentinelNamespace = "schedcheck-barrier";

class Extender {
 public:
  /// It binds through the API client, which must outlive it. It has the verbs that the holds need.
  Extender(ApiClient& api, const Capabilities& needs);
  ~Extender();

  /// Its entry in a scheduler's configuration.
  Value config() const;

  void begin(const Breakpoint& hold);
  /// False if no call was waiting.
  bool end(const Breakpoint& hold);

  /// The request that waits at the hold, if one does.
  std::optional<Value> waitingAt(const Breakpoint& hold) const;
  /// How many calls wait, of pods other than sentinels.
  std::size_t waiting(Breakpoint::At at) const;

 private:
  struct Gate {
    Breakpoint hold;
    std::optional<Value> request = {};
  };

  Value answer(const std::string& path, const Value& request);
  /// Returns once the hold, if there is one, has ended. False if the call is to fail.
  bool pass(const ObjectKey& pod, Breakpoint::At at, const Value& request);

  ApiClient& api_;
  bool preempts_;
  bool binds_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<std::shared_ptr<Gate>> gates_;
  HttpServer server_;
};

}  // namespace schedcheck::conformance
