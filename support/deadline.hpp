// A time limit on reading input. The readers are called from many places that have no limit, so the
// deadline belongs to the thread and is no parameter.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

namespace schedcheck {

/// Thrown when the deadline has passed. It is no std::exception, so that nothing takes it for a
/// fault in the input.
struct ReadingTimedOut {};

/// While an instance lives, reading on this thread stops at its deadline.
class ReadingDeadline {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ReadingDeadline(Clock::time_point deadline) : outer_(std::exchange(current, deadline)) {
    work = 0;
  }
  ~ReadingDeadline() { current = outer_; }
  ReadingDeadline(const ReadingDeadline&) = delete;
  ReadingDeadline& operator=(const ReadingDeadline&) = delete;

  /// Counts work, in units of about one value, and looks at the clock after each batch of it. An
  /// input of less than one batch is therefore read to its end, and its errors are reported, under
  /// any limit.
  static void spend(std::size_t units = 1) {
    if (!current) return;
    work += units;
    if (work < batch) return;
    work = 0;
    if (Clock::now() >= *current) throw ReadingTimedOut();
  }

  static bool hasPassed() { return current && Clock::now() >= *current; }

 private:
  static constexpr std::size_t batch = 20'000;
  static inline thread_local std::optional<Clock::time_point> current;
  static inline thread_local std::size_t work = 0;

  std::optional<Clock::time_point> outer_;
};

}  // namespace schedcheck
