#include "support/state_compressor.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/serialize.hpp"

namespace schedcheck {
namespace {

enum class Ticket : std::uint32_t {};

// clang-format off
struct Parcel {
  BOOST_HANA_DEFINE_STRUCT(Parcel, (std::int16_t, weight), (SmallVector<Ticket>, stamps));
};

struct Cart {
  BOOST_HANA_DEFINE_STRUCT(Cart, (SmallVector<Parcel>, front), (Ticket, ticket), (SmallVector<Parcel>, back));
};

struct Convoy {
  BOOST_HANA_DEFINE_STRUCT(Convoy, (bool, moves), (Cart, cart), (std::int64_t, miles));
};
// clang-format on

using ConvoyCompressor = StateCompressor<Convoy, SmallVector<Parcel>>;

/// Returns the convoy with one field changed. There are few possible values, so that different
/// sequences of changes lead to equal convoys.
Convoy withFieldChanged(Convoy convoy, std::uint8_t field, std::uint8_t to) {
  SmallVector<Parcel>& parcels = to % 2 == 0 ? convoy.cart.front : convoy.cart.back;
  switch (field % 7) {
    case 0: convoy.moves = to % 2 == 0; break;
    case 1: convoy.miles = (to % 3) - 1; break;
    case 2: convoy.cart.ticket = static_cast<Ticket>((1U << (to % 31U)) - 1); break;
    case 3: parcels.clear(); break;
    case 4: std::swap(convoy.cart.front, convoy.cart.back); break;
    case 5: parcels.push_back({static_cast<std::int16_t>((to % 3) - 1), {}}); break;
    default:
      if (!parcels.empty()) parcels.back().stamps.push_back(static_cast<Ticket>(to % 3));
  }
  return convoy;
}

RC_GTEST_PROP(StateCompressor, GivesEqualValuesEqualBytesAndRestoresThem,
              (const std::vector<std::pair<std::uint8_t, std::uint8_t>>& changes)) {
  const ConvoyCompressor compressor;
  ConvoyCompressor::Decompressed last;
  ConvoyCompressor::Buffer buffer;
  for (const auto& [field, to] : changes) {
    const Convoy next = withFieldChanged(last.value, field, to);
    const std::string bytes(compressor.compress(next, last, buffer));
    RC_ASSERT(bytes == compressor.compress(next));
    RC_ASSERT(serialized(compressor.decompressed(bytes)) == serialized(next));
    compressor.decompress(bytes, last);
    RC_ASSERT(serialized(last.value) == serialized(next));
  }
}

TEST(StateCompressor, KeepsIdsOfEveryLengthAndManyComponents) {
  const ConvoyCompressor compressor;
  for (std::uint32_t i = 0; i < 20'000; ++i) {
    Convoy convoy{};
    convoy.cart.ticket = static_cast<Ticket>((1U << (i % 30)) - (i / 30 % 2));
    convoy.cart.back.push_back({1, {static_cast<Ticket>(i)}});
    ASSERT_EQ(serialized(compressor.decompressed(compressor.compress(convoy))), serialized(convoy));
  }
}

// The tests above compare values by their serialized bytes, which must tell values apart.
TEST(Serialize, WritesEachFieldAndTheLengthOfEachList) {
  EXPECT_EQ(serialized(Parcel{5, {Ticket{1}, Ticket{300}}}), "\x05\x02\x01\xac\x02");
}

TEST(StateCompressor, TakesNoMoreThanItsMaskForWhatIsEmpty) {
  EXPECT_EQ(ConvoyCompressor().compress({}).size(), 3);
}

}  // namespace
}  // namespace schedcheck
