#include "support/algorithm.hpp"

#include <gmock/gmock.h>

namespace schedcheck {
namespace {

TEST(SplitOn, KeepsEmptyPieces) {
  EXPECT_THAT(splitOn("", '/'), testing::ElementsAre(""));
  EXPECT_THAT(splitOn("ab/c", '/'), testing::ElementsAre("ab", "c"));
  EXPECT_THAT(splitOn("/a//", '/'), testing::ElementsAre("", "a", "", ""));
}

TEST(MapToVector, CallsTheFunctionOncePerItemInOrder) {
  int calls = 0;
  EXPECT_THAT(mapToVector(std::vector{10, 20, 30}, [&](int item) { return item + ++calls; }),
              testing::ElementsAre(11, 22, 33));
}

}  // namespace
}  // namespace schedcheck
