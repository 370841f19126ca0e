// An interned string: four bytes that compare in one instruction.
#pragma once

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

  static Symbol fromNumber(std::uint32_t number) {
    Symbol symbol;
    symbol.number_ = number;
    return symbol;
  }

  std::uint32_t number() const { return number_; }
  const std::string& text() const;
  bool empty() const { return number_ == 0; }

  bool operator==(const Symbol&) const = default;
  /// Orders by text, which is the same in every run.
  std::strong_ordering operator<=>(const Symbol& other) const {
    return *this == other ? std::strong_ordering::equal : text() <=> other.text();
  }

 private:
  std::uint32_t number_ = 0;
};

}  // namespace schedcheck
