// Counts and resource quantities, exact to a thousandth. An API server rounds every quantity of a
// pod or a node up to a thousandth, so nothing that a scheduler sees is lost.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace schedcheck {

__extension__ using Int128 = __int128;

struct Number {
  Int128 thousandths = 0;

  static Number of(std::int64_t whole) { return {Int128{whole} * 1000}; }

  bool isWhole() const { return thousandths % 1000 == 0; }
  std::int64_t whole() const { return static_cast<std::int64_t>(thousandths / 1000); }
  Number ceiling() const;

  Number operator+(Number other) const { return {thousandths + other.thousandths}; }
  Number operator-(Number other) const { return {thousandths - other.thousandths}; }
  auto operator<=>(const Number&) const = default;
};

/// Reads "100m", "1.5Gi", "1e3" and the like. As upstream, it caps the result at 2^63 - 1.
std::optional<Number> parseQuantity(std::string_view text);

/// Reads a decimal integer of 64 bits, with an optional sign.
std::optional<Number> parseInteger(std::string_view text);

std::string formatQuantity(Number number);

}  // namespace schedcheck
