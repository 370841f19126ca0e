// Fixed-point numbers for counts and resource quantities, exact to a thousandth. An API server
// rounds every quantity of a pod or a node up to a thousandth, so nothing that a scheduler sees is
// lost.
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

/// Parses a Kubernetes quantity such as "100m", "1.5Gi" or "1e3". Like upstream, it caps the result
/// at 2^63 - 1.
std::optional<Number> parseQuantity(std::string_view text);

/// Parses a 64-bit decimal integer with an optional sign.
std::optional<Number> parseInteger(std::string_view text);

/// Parses the whole text as a floating-point number, for values that a Number cannot hold.
std::optional<double> parseDouble(std::string_view text);
std::string formatQuantity(Number number);

}  // namespace schedcheck
