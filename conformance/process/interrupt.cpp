#include "conformance/process/interrupt.hpp"

#include <atomic>
#include <thread>

#include "checker/search/limits.hpp"

namespace schedcheck::conformance {
namespace {

std::atomic<bool> interrupted;

}  // namespace

InterruptScope::InterruptScope() : InterruptScope([](int /*signal*/) { interrupted = true; }) {}

InterruptScope::InterruptScope(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals.at(i), &action, &previous_.at(i));
    // SIGHUP stays ignored if it was ignored before, as it is under nohup.
    if (signals.at(i) == SIGHUP && previous_.at(i).sa_handler == SIG_IGN)
      sigaction(SIGHUP, &previous_.at(i), nullptr);
  }
}

InterruptScope::~InterruptScope() {
  for (std::size_t i = 0; i < signals.size(); ++i)
    sigaction(signals.at(i), &previous_.at(i), nullptr);
  interrupted = false;
}

void checkInterrupt() {
  if (interrupted) throw Interrupted();
}

bool await(double seconds, const std::function<bool()>& isReady, double periodSeconds) {
  const auto started = search::Limits::Clock::now();
  for (;;) {
    checkInterrupt();
    if (isReady()) return true;
    if (search::secondsSince(started) > seconds) return false;
    std::this_thread::sleep_for(std::chrono::duration<double>(periodSeconds));
  }
}

}  // namespace schedcheck::conformance
