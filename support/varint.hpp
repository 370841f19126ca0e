// Variable-length integers (LEB128). Each byte holds seven bits, so small numbers take one byte.
#pragma once

#include <cstddef>
#include <cstdint>

namespace schedcheck {

constexpr std::size_t longestVarint = 10;

template <class Out>
inline void writeVarint(std::uint64_t number, Out& out) {
  for (; number >= 128; number >>= 7U) *out++ = static_cast<char>(number | 128U);
  *out++ = static_cast<char>(number);
}

inline std::uint64_t readVarint(const char*& in) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    number |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return number;
  }
}

}  // namespace schedcheck
