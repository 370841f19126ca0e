// Computes the results of numbered jobs on other threads, shortly before they are needed.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <vector>

namespace schedcheck {

/// At most `threads` jobs are started ahead of their use, so only that many results are in memory.
template <class Result>
class Lookahead {
 public:
  Lookahead(std::size_t count, unsigned threads, std::function<Result(std::size_t)> compute)
      : compute_(std::move(compute)), threads_(threads), results_(count) {}

  /// Starts this job and the next few, and waits for this one until the deadline.
  bool isReadyBy(std::size_t job, std::chrono::steady_clock::time_point deadline) {
    start(job);
    for (next_ = std::max(next_, job + 1); next_ < std::min(job + threads_, results_.size());)
      start(next_++);
    return results_[job].wait_until(deadline) == std::future_status::ready;
  }

  /// Hands over the result of a job that has been started, or rethrows its exception. If the job is
  /// asked for again, it runs again.
  Result take(std::size_t job) { return results_[job].get(); }

 private:
  void start(std::size_t job) {
    if (!results_[job].valid()) results_[job] = std::async(std::launch::async, compute_, job);
  }

  std::function<Result(std::size_t)> compute_;
  std::size_t threads_;
  /// The first job that has never been started.
  std::size_t next_ = 0;
  std::vector<std::future<Result>> results_;
};

}  // namespace schedcheck
