// A watchdog that stops an evaluation which runs past the command's time limit. The searches check
// the clock only between steps, but a rule with nested loops over all pods can take minutes for a
// single node.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace schedcheck {

/// Thrown when the time is up. It does not derive from std::exception, so that no handler mistakes
/// it for an error in the input.
struct EvaluationTimedOut {};

/// While an instance is alive, evaluations on all threads throw EvaluationTimedOut once `test`
/// returns true. At most one instance may exist, and it must be created before those threads start.
class EvaluationWatch {
 public:
  explicit EvaluationWatch(std::function<bool()> test) { isOverdue = std::move(test); }
  ~EvaluationWatch() { isOverdue = nullptr; }
  EvaluationWatch(const EvaluationWatch&) = delete;
  EvaluationWatch& operator=(const EvaluationWatch&) = delete;

  /// Counts the items that a macro iterates over, and checks for a timeout after each batch of
  /// them.
  static void spend(std::size_t items) {
    work += items;
    if (work < batch) return;
    work = 0;
    if (isOverdue && isOverdue()) throw EvaluationTimedOut();
  }

 private:
  static constexpr std::size_t batch = 1'000'000;
  static inline std::function<bool()> isOverdue;
  static inline thread_local std::size_t work = 0;
};

}  // namespace schedcheck
