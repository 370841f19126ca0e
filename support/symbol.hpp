// An interned string. It takes four bytes, and equality is one integer comparison.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace schedcheck {

class Symbol {
 public:
  Symbol() = default;
  Symbol(const std::string& text);
  Symbol(const char* text);

  /// The inverse of number().
  static Symbol fromNumber(std::uint32_t number) { return std::bit_cast<Symbol>(number); }

  /// Returns the string's id, which may differ from run to run. The empty string has the id 0.
  std::uint32_t number() const { return number_; }
  const std::string& text() const;
  bool empty() const { return number_ == 0; }

  bool operator==(const Symbol&) const = default;
  /// Symbols are ordered by their text, so that the order is the same in every run.
  std::strong_ordering operator<=>(const Symbol& other) const {
    return *this == other ? std::strong_ordering::equal : text() <=> other.text();
  }

 private:
  std::uint32_t number_ = 0;
};

}  // namespace schedcheck
