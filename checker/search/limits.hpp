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
  /// The end of the whole command. What a search has found is replayed and shrunk before then.
  Clock::time_point end = Clock::time_point::max();

  /// For a command that has this much time in all. A fifth of it, and at most ten seconds, is kept
  /// for its findings.
  static Limits ofCommand(Clock::duration time, std::size_t memoryBytes) {
    const Clock::time_point end = Clock::now() + time;
    const auto kept = std::min<Clock::duration>(time / 5, std::chrono::seconds(10));
    return {.deadline = end - kept, .memoryBytes = memoryBytes, .end = end};
  }

  bool isExpired() const;
  /// The same, with a deadline that is at least this far off, but leaves half of the time that the
  /// command still has.
  Limits withAtLeast(Clock::duration time) const {
    const Clock::time_point now = Clock::now();
    return {std::max(deadline, now + std::min(time, (end - now) / 2)), memoryBytes, states,
            std::min<Clock::duration>(time, std::chrono::seconds(3)), end};
  }
  /// Whether the command is out of time, even for its findings.
  bool isOver() const { return Clock::now() >= end; }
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
