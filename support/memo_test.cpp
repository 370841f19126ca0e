#include "support/memo.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <thread>

namespace schedcheck {
namespace {

constexpr std::uint32_t keyCount = 20'000;

/// Has two threads call `ask` for every key at the same time, and returns the answers of each.
template <class Ask>
auto askTwice(const Ask& ask) {
  std::array<std::vector<decltype(ask(0))>, 2> answers;
  const auto run = [&](std::size_t thread) {
    for (std::uint32_t key = 0; key < keyCount; ++key) answers[thread].push_back(ask(key));
  };
  std::thread other(run, 1);
  run(0);
  other.join();
  return answers;
}

TEST(Memo, ComputesAResultOnce) {
  const Memo<std::uint32_t, int> memo;
  int calls = 0;
  const auto count = [&] { return ++calls; };
  EXPECT_EQ(memo.get(7, count), 1);
  EXPECT_EQ(memo.get(8, count), 2);
  EXPECT_EQ(memo.get(7, count), 1);
}

TEST(Memo, KeepsKeysApartWhoseHashesCollide) {
  struct Constant {
    std::uint64_t operator()(int /*key*/) const { return 15; }
  };
  const Memo<int, int, Constant> memo;
  for (int key = 0; key < 100; ++key) memo.get(key, [&] { return -key; });
  for (int key = 0; key < 100; ++key) EXPECT_EQ(memo.get(key, [] { return 1; }), -key);
}

TEST(Memo, GivesTwoThreadsTheSameEntryWhichNeverMoves) {
  const Memo<std::uint32_t, std::uint32_t> memo;
  const auto entries =
      askTwice([&](std::uint32_t key) { return &memo.get(key, [&] { return key * 3; }); });
  EXPECT_EQ(entries[0], entries[1]);
  for (std::uint32_t key = 0; key < keyCount; ++key) ASSERT_EQ(*entries[0][key], key * 3);
}

TEST(DenseMemo, GivesTwoThreadsTheSameEntryWhateverTheOrderOfNumbers) {
  const DenseMemo<std::uint32_t> memo;
  EXPECT_EQ(memo.get(keyCount / 2, [] { return keyCount / 2 * 3; }), keyCount / 2 * 3);
  const auto entries =
      askTwice([&](std::uint32_t key) { return &memo.get(key, [&] { return key * 3; }); });
  EXPECT_EQ(entries[0], entries[1]);
  for (std::uint32_t key = 0; key < keyCount; ++key) ASSERT_EQ(*entries[0][key], key * 3);
  EXPECT_EQ(memo.get(1, [] { return 0U; }), 3U);
}

TEST(Interner, GivesTwoThreadsTheSameNumbersWithNoGaps) {
  const Interner<std::uint32_t, WordHash> interner;
  auto numbers = askTwice([&](std::uint32_t key) { return interner.intern(key * 3); });
  EXPECT_EQ(numbers[0], numbers[1]);
  for (std::uint32_t key = 0; key < keyCount; ++key) ASSERT_EQ(interner[numbers[0][key]], key * 3);
  std::ranges::sort(numbers[0]);
  std::iota(numbers[1].begin(), numbers[1].end(), 0);
  EXPECT_EQ(numbers[0], numbers[1]);
}

}  // namespace
}  // namespace schedcheck
