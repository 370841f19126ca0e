// Stops an evaluation that outlasts the command. A rule that goes through all pods for each pair of
// pods can take minutes for one node, and the searches look at the clock only between steps.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace schedcheck {

/// It is no std::exception, so that nothing takes it for a fault in the input.
struct EvaluationTimedOut {};

/// While an instance lives, evaluations on all threads throw once `isOverdue` says so. There is at
/// most one, and it is made before those threads start.
class EvaluationWatch {
 public:
  explicit EvaluationWatch(std::function<bool()> test) { isOverdue = std::move(test); }
  ~EvaluationWatch() { isOverdue = nullptr; }
  EvaluationWatch(const EvaluationWatch&) = delete;
  EvaluationWatch& operator=(const EvaluationWatch&) = delete;

  /// Counts the items that a macro goes through, and asks after each batch of them.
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
