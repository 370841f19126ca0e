// Independent jobs on several threads.
#pragma once

#include <atomic>
#include <future>
#include <type_traits>
#include <vector>

namespace schedcheck::search {

/// Calls `job` once with each number below `count`, and passes on what it throws. A job that takes
/// a second argument gets the number of its thread, where the calling thread is 0.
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
  std::vector<std::future<void>> helpers;
  for (unsigned thread = 1; thread < threads && thread < count; ++thread)
    helpers.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& helper : helpers) helper.get();
}

}  // namespace schedcheck::search
