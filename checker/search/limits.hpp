// When a search has to give up.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace schedcheck::search {

enum class Stop : std::uint8_t { Complete, TimeLimit, MemoryLimit, StateLimit };

struct Limits {
  using Clock = std::chrono::steady_clock;

  Clock::time_point deadline = Clock::time_point::max();
  /// For the whole process.
  std::size_t memoryBytes = std::numeric_limits<std::size_t>::max();

  /// Unlike the others, it stops the same searches in every run, and on one thread at the same
  /// point.
  std::size_t states = std::numeric_limits<std::size_t>::max();

  /// For how long it may go on after an interrupt.
  Clock::duration grace{};

  bool isLate() const;
  /// The same, with a deadline that is at least this far off.
  Limits withAtLeast(Clock::duration time) const {
    return {std::max(deadline, Clock::now() + time), memoryBytes, states,
            std::min<Clock::duration>(time, std::chrono::seconds(3))};
  }
  /// Complete if there is time left, and room for `moreBytes`.
  Stop reached(std::size_t moreBytes = 0) const;
};

/// Makes every deadline pass. A signal handler may call it.
void interrupt();
bool isInterrupted();
/// For a process that runs several commands.
void forgetInterrupt();

inline double secondsSince(Limits::Clock::time_point start) {
  return std::chrono::duration<double>(Limits::Clock::now() - start).count();
}

}  // namespace schedcheck::search
