// A parallel for loop over independent jobs.
#pragma once

#include <atomic>
#include <future>
#include <type_traits>
#include <vector>

namespace schedcheck::search {

/// Calls `job(i)` once for each i below `count`, and rethrows its exceptions. A job that takes a
/// second argument also gets the index of its thread, where the calling thread is 0.
template <class Job>
void forEachInParallel(std::size_t count, unsigned threads, const Job& job) {
  std::atomic<std::size_t> taken = 0;
  const auto work = [&]([[maybe_unused]] unsigned thread) {
    for (std::size_t i = taken++; i < count; i = taken++) {
      if constexpr (std::is_invocable_v<Job, std::size_t>) {
        job(i);
      } else {
        job(i, thread);
      }
    }
  };
  std::vector<std::future<void>> workers;
  for (unsigned thread = 1; thread < threads && thread < count; ++thread)
    workers.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& worker : workers) worker.get();
}

}  // namespace schedcheck::search
