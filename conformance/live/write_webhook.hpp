// A validating admission webhook that stops the scheduler's evictions, and PreBind's writes to
// volumes and claims, at a breakpoint. An extender cannot, since those go to the API server.
#pragma once

#include <atomic>

#include "conformance/live/control_plane.hpp"
#include "conformance/live/extender.hpp"

namespace schedcheck::conformance {

class WriteWebhook {
 public:
  /// Registers the webhook, and waits until the API server calls it. The breakpoints are those of
  /// `extender`. Both arguments must outlive this object.
  WriteWebhook(ControlPlane& controlPlane, Extender& extender);
  ~WriteWebhook();

  /// An eviction does not name its preemptor. This throws TargetError if one came that may or may
  /// not have been for a pod with a breakpoint.
  void requireCertainty() const;
  /// Throws TargetError if the eviction that waits at the breakpoint has lost its victim. The API
  /// server would then answer NotFound, and never deliver a failure.
  void requireVictim(const Breakpoint& breakpoint) const;

 private:
  /// Blocks while a breakpoint is set for the request. Returns false if the request must fail.
  bool admits(const Value& request);
  bool admitsPreBind(const Value& request);

  ApiClient& api_;
  Extender& extender_;
  std::atomic<bool> wasCalled_ = false;
  std::atomic<bool> wasAmbiguous_ = false;
  HttpServer server_;
  std::string path_;
};

}  // namespace schedcheck::conformance
