#include "model/data/number.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

namespace schedcheck {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

TEST(Quantities, AreExactAndRoundUpToAThousandth) {
  const std::vector<std::pair<const char*, Number>> table{
      {"0", {0}},
      {"100m", {100}},
      {"0.1", {100}},
      {".5", {500}},
      {"2.", {2000}},
      {"+3", {3000}},
      {"-1.5", {-1500}},
      {"1n", {1}},
      {"1001u", {2}},
      {"0.0001", {1}},
      {"1e-999", {1}},
      {"1k", Number::of(1000)},
      {"1e3", Number::of(1000)},
      {"12E+2", Number::of(1200)},
      {"129M", Number::of(129'000'000)},
      {"1.5Gi", Number::of(1'610'612'736)},
      {"0.1Ki", {102'400}},
      {"1E", Number::of(1'000'000'000'000'000'000)},
      {"7Ei", Number::of(std::int64_t{7} << 60U)},
      {"9007199254740993", Number::of(9'007'199'254'740'993)}};
  for (const auto& [text, amount] : table) EXPECT_EQ(parseQuantity(text), amount) << text;
}

TEST(Quantities, AreCappedAtTheLargestInteger) {
  for (const char* text : {"8Ei", "1e999", "99999999999999999999"}) {
    EXPECT_EQ(parseQuantity(text), Number::of(largest)) << text;
  }
}

TEST(Quantities, HaveNoOtherSpellings) {
  for (const char* text : {"", ".", "m", "1K", "1GB", "1gi", "1 Gi", " 1", "1.2.3", "1,5", "1e",
                           "1e1.5", "1e3Ki", "--1", "0x10"}) {
    EXPECT_EQ(parseQuantity(text), std::nullopt) << text;
  }
}

TEST(Quantities, AreWrittenWithTheLargestBinarySuffixThatFits) {
  EXPECT_EQ(formatQuantity({0}), "0");
  EXPECT_EQ(formatQuantity({1500}), "1500m");
  EXPECT_EQ(formatQuantity(Number::of(1000)), "1000");
  EXPECT_EQ(formatQuantity(Number::of(1'610'612'736)), "1536Mi");
}

TEST(Integers, AreDecimalAndHave64Bits) {
  EXPECT_EQ(parseInteger("+7"), Number::of(7));
  EXPECT_EQ(parseInteger("-007"), Number::of(-7));
  EXPECT_EQ(parseInteger("9223372036854775807"), Number::of(largest));
  for (const char* text : {"", "+", "+-1", "1.0", "1 ", "9223372036854775808"}) {
    EXPECT_EQ(parseInteger(text), std::nullopt) << text;
  }
}

TEST(Numbers, HaveACeilingOnEitherSideOfZero) {
  EXPECT_EQ(Number{1}.ceiling(), Number::of(1));
  EXPECT_EQ(Number{2000}.ceiling(), Number::of(2));
  EXPECT_EQ(Number{-1999}.ceiling(), Number::of(-1));
}

}  // namespace
}  // namespace schedcheck
