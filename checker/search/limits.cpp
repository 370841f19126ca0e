#include "checker/search/limits.hpp"

#include <unistd.h>

#include <atomic>
#include <fstream>

namespace schedcheck::search {
namespace {

constexpr auto never = Limits::Clock::time_point::max();
std::atomic<Limits::Clock::time_point> interruptedAt = never;

std::size_t residentBytes() {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

void interrupt() {
  auto expected = never;
  interruptedAt.compare_exchange_strong(expected, Limits::Clock::now());
}

bool isInterrupted() {
  return interruptedAt.load() != never;
}

void forgetInterrupt() {
  interruptedAt = never;
}

bool Limits::isExpired() const {
  const Clock::time_point now = Clock::now();
  return now >= deadline || now - grace >= interruptedAt.load(std::memory_order_relaxed);
}

Stop Limits::reached(std::size_t moreBytes) const {
  if (isExpired()) return Stop::TimeLimit;
  return residentBytes() + moreBytes > memoryBytes ? Stop::MemoryLimit : Stop::Complete;
}

}  // namespace schedcheck::search
