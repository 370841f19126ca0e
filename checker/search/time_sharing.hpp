// Shares one time limit among several jobs, so that a slow job cannot starve the quick ones.
#pragma once

#include <vector>

#include "checker/search/limits.hpp"

namespace schedcheck::search {

/// Calls `run(job, limits)` for each job, which returns whether it finished in time. Each job first
/// gets an eighth of the time that is left, and the last job gets all of it if the others have
/// finished. The jobs that need more are then run again, with all the time that is left.
template <class Run>
void runSharingTime(std::size_t jobs, const Limits& limits, const Run& run) {
  std::vector<std::size_t> unfinished;
  for (std::size_t job = 0; job < jobs; ++job) {
    Limits share = limits;
    const Limits::Clock::time_point now = Limits::Clock::now();
    if (job + 1 < jobs || !unfinished.empty()) share.deadline = now + ((limits.deadline - now) / 8);
    if (!run(job, share)) unfinished.push_back(job);
  }
  for (const std::size_t job : unfinished) {
    if (!limits.isExpired()) run(job, limits);
  }
}

}  // namespace schedcheck::search
