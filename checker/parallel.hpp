// Independent jobs on several threads.
#pragma once

#include <atomic>
#include <future>
#include <vector>

namespace schedcheck {

/// Calls `job` once with each number below `count`, and passes on what it throws.
template <class Job>
void forEachInParallel(std::size_t count, unsigned threads, const Job& job) {
  std::atomic<std::size_t> taken = 0;
  const auto work = [&] {
    for (std::size_t i = taken++; i < count; i = taken++) job(i);
  };
  std::vector<std::future<void>> helpers;
  for (unsigned thread = 1; thread < threads && thread < count; ++thread)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace schedcheck
