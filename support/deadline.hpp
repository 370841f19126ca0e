// A time limit on reading input. The readers are called from many places, most of which have no
// limit, so the deadline is thread-local instead of being passed as a parameter.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

namespace schedcheck {

/// Thrown when the deadline has passed. It does not derive from std::exception, so that no handler
/// mistakes it for an error in the input.
struct ReadingTimedOut {};

/// While an instance is alive, reading on this thread throws ReadingTimedOut after the deadline.
class ReadingDeadline {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ReadingDeadline(Clock::time_point deadline) : outer_(std::exchange(current, deadline)) {
    work = 0;
  }
  ~ReadingDeadline() { current = outer_; }
  ReadingDeadline(const ReadingDeadline&) = delete;
  ReadingDeadline& operator=(const ReadingDeadline&) = delete;

  /// Counts work, in units of about one parsed value, and checks the clock after each batch of
  /// units. An input smaller than one batch is therefore always read to its end and has its errors
  /// reported, however short the limit is.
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
