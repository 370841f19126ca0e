#include "support/lookahead.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

namespace schedcheck {
namespace {

constexpr auto never = std::chrono::steady_clock::time_point::max();

TEST(Lookahead, RunsAsManyJobsAtOnceAsItHasThreads) {
  std::latch together(3);
  std::atomic<int> started = 0;
  Lookahead<std::size_t> squares(10, 3, [&](std::size_t job) {
    if (++started <= 3) together.arrive_and_wait();
    return job * job;
  });
  ASSERT_TRUE(squares.isReadyBy(0, never));
  EXPECT_EQ(started, 3);
  for (std::size_t job = 0; job < 10; ++job) {
    ASSERT_TRUE(squares.isReadyBy(job, never));
    EXPECT_EQ(squares.take(job), job * job);
  }
  EXPECT_EQ(started, 10);
}

TEST(Lookahead, KeepsAJobThatIsLateAndRepeatsOneThatWasTaken) {
  std::latch released(1);
  std::atomic<int> runs = 0;
  Lookahead<int> jobs(1, 2, [&](std::size_t /*job*/) {
    released.wait();
    return ++runs;
  });
  EXPECT_FALSE(jobs.isReadyBy(0, std::chrono::steady_clock::now()));
  released.count_down();
  for (const int run : {1, 2}) {
    ASSERT_TRUE(jobs.isReadyBy(0, never));
    EXPECT_EQ(jobs.take(0), run);
  }
}

}  // namespace
}  // namespace schedcheck
