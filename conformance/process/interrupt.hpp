// Handles Ctrl-C and other termination signals. The handler only sets a flag. Every wait polls that
// flag and throws Interrupted, so that the stack unwinds, and destructors kill the child processes
// and remove the temporary files.
#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace schedcheck::conformance {

/// Does not derive from std::exception, so that no handler mistakes it for an error of the target.
struct Interrupted {};

/// While an instance exists, SIGINT, SIGTERM and SIGHUP set the interrupt flag, or go to `handler`
/// if one is given. The destructor restores the previous handlers and clears the flag.
class InterruptScope {
 public:
  InterruptScope();
  explicit InterruptScope(void (*handler)(int));
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  static constexpr std::array<int, 3> signals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> previous_{};
};

/// Throws Interrupted if a signal has set the flag.
void checkInterrupt();

/// Polls `isReady` every `periodSeconds`, and at least once. Returns false if `seconds` pass before
/// it is true. Throws Interrupted after a signal.
bool await(double seconds, const std::function<bool()>& isReady, double periodSeconds = 0.002);

}  // namespace schedcheck::conformance
