// The limits on time, memory and states at which a search gives up, and interruption by a signal.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace schedcheck::search {

/// Why a search ended.
enum class Stop : std::uint8_t { Complete, TimeLimit, MemoryLimit, StateLimit };

struct Limits {
  using Clock = std::chrono::steady_clock;

  /// When the search has to stop.
  Clock::time_point deadline = Clock::time_point::max();
  /// The limit on the resident memory of the whole process.
  std::size_t memoryBytes = std::numeric_limits<std::size_t>::max();

  /// The limit on the number of states. Unlike the other limits it is deterministic: it stops the
  /// same searches in every run and, on one thread, at the same point.
  std::size_t states = std::numeric_limits<std::size_t>::max();

  /// How long the work may go on after an interrupt.
  Clock::duration grace{};
  /// When the whole command has to end. The time from `deadline` until then is for replaying and
  /// shrinking what the search has found.
  Clock::time_point end = Clock::time_point::max();

  /// The limits of a command that has this much time in all. A fifth of the time, but at most ten
  /// seconds, is reserved for working out its findings.
  static Limits ofCommand(Clock::duration time, std::size_t memoryBytes) {
    const Clock::time_point end = Clock::now() + time;
    const auto kept = std::min<Clock::duration>(time / 5, std::chrono::seconds(10));
    return {.deadline = end - kept, .memoryBytes = memoryBytes, .end = end};
  }

  /// Whether the deadline has passed, or an interrupt came more than `grace` ago.
  bool isExpired() const;
  /// These limits, for work that follows a search. The deadline is extended, if need be, to `time`
  /// from now, but by no more than half of the time that the command has left.
  Limits withAtLeast(Clock::duration time) const {
    const Clock::time_point now = Clock::now();
    return {std::max(deadline, now + std::min(time, (end - now) / 2)), memoryBytes, states,
            std::min<Clock::duration>(time, std::chrono::seconds(3)), end};
  }
  /// Whether the command is out of time, even for its findings.
  bool isOver() const { return Clock::now() >= end; }
  /// The limit on time or memory that has been reached, counting `moreBytes` that are about to be
  /// allocated. The result is Stop::Complete if neither has.
  Stop reached(std::size_t moreBytes = 0) const;
};

/// Makes every deadline expire. A signal handler may call this.
void interrupt();
bool isInterrupted();
/// Undoes interrupt(), for a process that runs several commands.
void forgetInterrupt();

inline double secondsSince(Limits::Clock::time_point start) {
  return std::chrono::duration<double>(Limits::Clock::now() - start).count();
}

}  // namespace schedcheck::search
