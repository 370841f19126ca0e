// Ctrl-C. A signal only sets a flag, and every wait looks at it and throws, so that destructors end
// the children and remove the temporary files.
#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace schedcheck::conformance {

/// No std::exception, so that nothing takes it for a fault of the target.
struct Interrupted {};

/// While one lives, SIGINT, SIGTERM and SIGHUP set the flag, or go to the given handler.
class InterruptScope {
 public:
  InterruptScope();
  explicit InterruptScope(void (*handler)(int));
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  static constexpr std::array<int, 3> signals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> earlier_{};
};

void checkInterrupt();

/// Asks again and again, every `periodSeconds`. False if the time runs out first.
bool await(double seconds, const std::function<bool()>& isReady, double periodSeconds = 0.002);

}  // namespace schedcheck::conformance
